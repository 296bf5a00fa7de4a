#pragma once

#include "core/workbench/profile/ProfileChanges.h"
#include "core/workbench/runs/CostOverlay.h"

namespace passlight::workbench {

/// Returns whether an access takes so many more transactions than the ideal that it is marked.
inline bool isWasteful(const AccessProfile &access) {
  return 2 * access.transactions >= 3 * access.idealTransactions && access.excess() > 0;
}

/// Returns the mean transactions of a request: "4 sectors", or "32 → 4 sectors" after a change.
std::string labelOf(const AccessProfile &access, const TargetInfo &chip,
                    const ProfileChanges *changes);

/// Returns the counts of accesses and of divergent branches, and the estimates of launches, by line
/// of the profiled stage. `changes` may be null.
std::map<int, LineCost> placeCounts(const Profile &profile, const ProfileChanges *changes);

} // namespace passlight::workbench
