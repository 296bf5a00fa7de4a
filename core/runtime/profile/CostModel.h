#pragma once

#include "core/runtime/profile/TraceCounts.h"

namespace passlight::runtime {

/// What a subgroup's requests did in one execution of a block.
struct BlockRequests {
  /// The passes through the L1 cache and over the banks.
  int64_t passes = 0;
  bool loads = false;
  bool missesL1 = false;
};

/// Returns the cycles that a subgroup takes for a block if no other competes with it.
double latencyOf(const TracedBlock &block, const BlockRequests &requests);

/// Guesses the registers of a thread from its data, in the unit of WorkgroupDemand. Estimates use
/// this and not the vendor's compiler, so that they are quick, and the same on every machine.
int estimateRegisters(const TargetInfo &chip, const TracedKernel &kernel, int64_t threads);

/// Estimates the time of a launch of that many workgroups, whose counts these are.
CostEstimate estimateCost(const TargetInfo &chip, const TracedKernel &kernel,
                          const TraceCounts &counts, const WorkgroupDemand &demand,
                          int64_t workgroups);

} // namespace passlight::runtime
