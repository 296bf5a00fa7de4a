#include "core/model/FindingHistory.h"

#include <map>
#include <set>
#include <unordered_map>

namespace passlight {

std::vector<TrackedFinding> trackFindings(const MemoryReports &reports) {
  std::vector<TrackedFinding> tracked;
  // By key: the latest of that key.
  std::unordered_map<int64_t, size_t> latest;
  for (int stage = 0; stage < std::ssize(reports); ++stage) {
    if (!reports[stage])
      continue;
    for (const Finding &finding : reports[stage]->findings) {
      auto [kind, line] = finding.key();
      auto [entry, isNew] = latest.try_emplace(int64_t{line} << 8 | static_cast<int>(kind));
      if (isNew || tracked[entry->second].lastStage() < stage - 1) {
        entry->second = tracked.size();
        tracked.push_back({stage, stage > 0 && !reports[stage - 1]});
      }
      TrackedFinding &each = tracked[entry->second];
      each.byStage.resize(stage - each.firstStage + 1);
      each.byStage.back().push_back(&finding);
    }
  }
  for (TrackedFinding &each : tracked) {
    each.severity = std::ranges::min(each.byStage.back(), {}, &Finding::severity)->severity();
    each.isGone = each.lastStage() + 1 < std::ssize(reports) && reports[each.lastStage() + 1];
  }
  return tracked;
}

std::span<const TrackedFinding> findingsFrom(int stage,
                                             const std::vector<TrackedFinding> &tracked) {
  auto [first, last] = std::ranges::equal_range(tracked, stage, {}, &TrackedFinding::firstStage);
  return {first, first != last && first->mayBeOlder ? first : last};
}

/// For each line of the input, the op that stands for it best: an access, or else the first.
static std::map<int, int> linesBySource(const Listing &listing) {
  std::map<int, int> accesses;
  std::map<int, int> others;
  for (OpIndex op = 0; op < listing.opCount(); ++op) {
    const std::string &name = listing.nameOf(op);
    if (listing.ops[op].line > 0)
      (name.ends_with(".load") || name.ends_with(".store") ? accesses : others)
          .emplace(listing.ops[op].sourceLine, listing.ops[op].line);
  }
  accesses.merge(others);
  return accesses;
}

void inheritKernelFindings(MemoryReport &report, const Listing &listing,
                           const MemoryReport &before) {
  // A launch still shows these two by its operands, so a later pass may be seen to mend them.
  auto showsAtLaunch = [](const Finding &finding) {
    return finding.isInKernel && (finding.kind == FindingKind::HostMemoryOnDevice ||
                                  finding.kind == FindingKind::UseAfterFree);
  };
  std::map<int, int> lines = linesBySource(listing);
  std::set<FindingKind> ownKinds;
  for (const Finding &own : report.findings)
    ownKinds.insert(own.kind);
  std::vector<Finding> inherited;
  std::set<FindingKind> inheritedKinds;
  for (Finding finding : before.findings) {
    if (!finding.isInKernel || (showsAtLaunch(finding) && !ownKinds.contains(finding.kind)))
      continue;
    if (!before.hasLoweredKernels)
      finding.message += ", as found before the kernel was lowered";
    for (OpPlace &place : finding.places)
      place.line = lines[place.sourceLine];
    inheritedKinds.insert(finding.kind);
    inherited.push_back(std::move(finding));
  }
  std::erase_if(report.findings, [&](const Finding &own) {
    return own.isInKernel && inheritedKinds.contains(own.kind);
  });
  report.findings.insert(report.findings.end(), inherited.begin(), inherited.end());
}

} // namespace passlight
