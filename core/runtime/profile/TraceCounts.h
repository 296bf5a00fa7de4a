#pragma once

#include "core/protocol/profile/TracePlan.h"

namespace passlight::runtime {

/// The counts of some workgroups of one kernel. They are real numbers so that samples can be
/// scaled.
struct TraceCounts {
  struct Access {
    double requests = 0;
    double transactions = 0;
    double ideal = 0;
    int64_t worstExcess = -1;
    std::vector<LaneAccess> worstRequest;
  };

  struct Block {
    double executions = 0;
    double lanes = 0;
    /// These count the executions of the op whose branch ends the block, and those that diverged.
    double branches = 0;
    double divergent = 0;
    /// These count the times that a subgroup went into a body of that op, and its lanes.
    double entries = 0;
    double enteringLanes = 0;
  };

  explicit TraceCounts(const TracedKernel &kernel)
      : accesses(kernel.accesses.size()), blocks(kernel.blocks.size()) {}

  void add(const TraceCounts &other, double weight);

  /// Each access has counts for each AccessSpace.
  std::vector<std::array<Access, 2>> accesses;
  std::vector<Block> blocks;
  /// The cycles in which the L1 cache serves global requests, at 128 aligned bytes in each.
  double l1Passes = 0;
  /// The next four count transactions of global memory.
  double loadsPastL1 = 0;
  double storesPastL1 = 0;
  double evicted = 0;
  /// The lines that the launch moves from and to memory, which is known only for a whole launch.
  double pastL2 = 0;
  /// The atomics of single lanes on global memory.
  double atomics = 0;
  /// The number of lines that those atomics go to, which is known only for a whole launch.
  double atomicLines = 0;
  /// The sum of the cycles that each workgroup would take if it had a core to itself.
  double latencyCycles = 0;
};

} // namespace passlight::runtime
