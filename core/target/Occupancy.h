#pragma once

#include "core/target/TargetInfo.h"

namespace passlight::target {

/// What each workgroup of a launch takes from its core.
struct WorkgroupDemand {
  int64_t threads = 1;
  int subgroupSize = 1;
  int64_t workgroupBytes = 0;
  /// The vendor's compiler gives this count for a thread on NVIDIA, and for a subgroup on Intel. It
  /// is negative if it is not known, and then limits nothing.
  int registers = -1;
  bool hasBarriers = false;
};

/// The resource of a core that runs out first. With `Subgroups`, that is the room for subgroups.
enum class OccupancyLimit : uint8_t { Subgroups, Workgroups, Barriers, WorkgroupMemory, Registers };
PASSLIGHT_ENUM_NAMES(OccupancyLimit, "subgroups", "workgroups", "barriers", "workgroup-memory",
                     "registers")

/// The theoretical occupancy, which does not depend on the size of the grid.
struct Occupancy {
  /// The resident subgroups as a share of the most that a core holds, from 0 to 1.
  double share = 0;
  /// The number of resident workgroups on a core, which is zero if a workgroup does not fit.
  int64_t workgroups = 0;
  OccupancyLimit limit = OccupancyLimit::Subgroups;
};

/// Computes the occupancy on a GPU as its vendor's occupancy calculator does.
Occupancy computeOccupancy(const TargetInfo &chip, const WorkgroupDemand &demand);

/// Returns the workgroup memory that a core sets aside for a workgroup that asks for `bytes`.
int64_t allocatedWorkgroupBytes(const TargetInfo &chip, int64_t bytes);

} // namespace passlight::target
