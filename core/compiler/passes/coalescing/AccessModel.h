#pragma once

// A static model of what one subgroup's loads and stores cost.

#include "core/compiler/analysis/Target.h"
#include "core/compiler/passes/coalescing/LaneEvaluator.h"
#include "core/target/Transactions.h"

namespace passlight::compiler {

/// Returns the target whose subgroups, banks and transactions the model uses. The CPU has none of
/// its own, so an NVIDIA GPU stands in for it.
TargetInfo modelledTargetOf(Operation *op);

/// One load or store, as the lanes of a subgroup execute it together.
struct SubgroupAccess {
  /// The buffer at the start of the chain of views. For a select, it is the first choice.
  Value root;
  AccessType kind = AccessType::Load;
  /// The active lanes, of which there is at least one. Their addresses count from the root's start.
  SmallVector<LaneAccess, 0> lanes;
  /// The number of such requests, over all iterations and all parts of a long vector.
  double count = 1;
};

/// Returns the accesses of the kernel's first subgroup, without those in the functions it calls.
SmallVector<SubgroupAccess> sampleAccesses(const Kernel &kernel, LaneAxis axis = LaneAxis::X);

/// Returns the transactions that all executions of an access to global memory take.
double transactionsOf(const SubgroupAccess &access, const TargetInfo &target);

/// Returns the passes over the banks that all executions of an access to workgroup memory take.
double bankPassesOf(const SubgroupAccess &access, const TargetInfo &target);

/// Returns a number of transactions or passes as a whole number, for a remark.
std::string describeCost(double cost);

} // namespace passlight::compiler
