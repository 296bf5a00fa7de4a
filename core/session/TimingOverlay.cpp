#include "core/session/TimingOverlay.h"

#include "core/model/Text.h"

#include <cmath>

namespace passlight {

std::string labelOf(const LineTime &time) {
  long percent = std::lround(100 * time.share);
  return formatDuration(time.nanoseconds) + " · " + (percent ? std::to_string(percent) : "<1") +
         "%";
}

std::string describeTime(const LineTime &time, const TimingOverlay &overlay) {
  return labelOf(time) + " of the run, in " + countOf(time.calls, "call") + "\nTimed on " +
         time.measuredOn + (overlay.isStale ? "\nOut of date: run again" : "");
}

/// The lines of launches and copies, by kind and by line in the input.
static std::map<std::pair<EventKind, int>, std::vector<int>> findSites(const Listing &listing) {
  static const std::map<std::string, EventKind> kinds = {{"gpu.launch", EventKind::Kernel},
                                                         {"gpu.launch_func", EventKind::Kernel},
                                                         {"gpu.memcpy", EventKind::Copy},
                                                         {"gpu.memset", EventKind::Copy},
                                                         {"memref.copy", EventKind::Copy}};
  std::map<std::pair<EventKind, int>, std::vector<int>> sites;
  for (OpIndex op = 0; op < listing.opCount(); ++op)
    if (auto kind = kinds.find(listing.nameOf(op)); kind != kinds.end())
      sites[{kind->second, listing.ops[op].sourceLine}].push_back(listing.ops[op].line);
  return sites;
}

static std::map<int, int> matchSites(const Listing &measured, const Listing &shown) {
  auto shownSites = findSites(shown);
  std::map<int, int> lines;
  for (const auto &[key, from] : findSites(measured))
    if (const std::vector<int> &to = shownSites[key]; to.size() == from.size())
      for (size_t at = 0; at < from.size(); ++at)
        lines[from[at]] = to[at];
  return lines;
}

std::map<int, LineTime> placeTimes(const RunReport &report, const Listing &measured,
                                   const Listing &shown) {
  bool isSame = &measured == &shown;
  std::map<int, int> matched = isSame ? std::map<int, int>() : matchSites(measured, shown);
  double total = static_cast<double>(std::max<int64_t>(report.totalNs(), 1));
  std::map<int, LineTime> times;
  for (const TimedEvent &event : report.events) {
    int line = isSame ? event.site.line : matched[event.site.line];
    if (line == 0 || (event.site.kind != EventKind::Kernel && event.site.kind != EventKind::Copy))
      continue;
    LineTime &time = times[line];
    time.nanoseconds += event.medianNs;
    time.share = static_cast<double>(time.nanoseconds) / total;
    time.calls += event.calls;
    time.measuredOn = event.measuredOn;
  }
  return times;
}

} // namespace passlight
