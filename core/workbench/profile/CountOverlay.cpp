#include "core/workbench/profile/CountOverlay.h"

#include "core/tools/profile/ProfileText.h"

#include <cmath>

namespace passlight::workbench {

std::string labelOf(const AccessProfile &access, const TargetInfo &chip,
                    const ProfileChanges *changes) {
  std::string mean = formatMean(access.perRequest());
  bool isOne = mean == "1";
  const char *unit = access.space == AccessSpace::Workgroup ? (isOne ? "pass" : "passes")
                     : chip.vendor == Vendor::Nvidia        ? (isOne ? "sector" : "sectors")
                                                            : (isOne ? "line" : "lines");
  const AccessChange *change = changes ? changes->of(access) : nullptr;
  return (change ? formatMean(change->earlierPerRequest) + " → " : "") + mean + ' ' + unit;
}

/// An op can have several counts, as a copy has. The gutter shows the most wasteful one, and the
/// tool tip describes them all.
static void addCount(LineCost &line, LineCost count) {
  std::string detail = line.detail.empty() ? count.detail : line.detail + '\n' + count.detail;
  if (line.text.empty() || count.share > line.share)
    line = std::move(count);
  line.detail = std::move(detail);
}

static LineCost countOfAccess(const AccessProfile &access, const TargetInfo &chip,
                              const ProfileChanges *changes) {
  std::string detail = "The " + std::string(nameOf(access.kind)) + " takes " +
                       describeAccess(access, chip) + " (" + std::to_string(access.requests) +
                       " requests).";
  if (const AccessChange *change = changes ? changes->of(access) : nullptr)
    detail += "\nThis pass " + change->text + '.';
  return {access.transactions, ratioOf(access.excess(), access.transactions),
          labelOf(access, chip, changes), detail};
}

std::map<int, LineCost> placeCounts(const Profile &profile, const ProfileChanges *changes) {
  std::map<int, LineCost> counts;
  for (const KernelProfile &kernel : profile.kernels) {
    const CostEstimate &estimate = kernel.estimate;
    addCount(counts[kernel.place.line],
             {.amount = std::llround(estimate.nanoseconds),
              .text = formatEstimate(estimate.nanoseconds),
              .detail = "An estimate for " + kernel.name + ", bound by " +
                        describeBound(estimate.bottleneck()) + ".\nOccupancy is " +
                        describeOccupancy(kernel) + '.',
              .isEstimate = true});
    for (const AccessProfile &access : kernel.accesses)
      addCount(counts[access.place.line], countOfAccess(access, profile.chip, changes));
    for (const BranchProfile &branch : kernel.branches) {
      double active = branch.activeShare(kernel.subgroupSize);
      if (branch.divergent > 0)
        addCount(counts[branch.place.line],
                 {branch.divergent, 1 - active, formatShare(active) + " lanes",
                  "This " + branch.op + ' ' + describeBranch(branch, kernel.subgroupSize) + '.'});
    }
  }
  counts.erase(0);
  return counts;
}

} // namespace passlight::workbench
