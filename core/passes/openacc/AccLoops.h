#pragma once

// From acc.loop to sequential scf loops, with private variables and reductions made explicit.

#include "core/passes/openacc/AccOps.h"

namespace passlight {

/// What the clauses said, which the lowered code no longer does.
struct LoopFacts {
  /// The scf.for ops whose iterations may run side by side.
  DenseSet<Operation *> independent;
  /// The allocas in which a reduction gathers its terms.
  DenseMap<Value, acc::ReductionRecipeOp> sums;
};

/// Lowers the loops and atomics in `root`, and its own private variables if it is a construct.
LoopFacts lowerToSequentialLoops(Operation *root, SymbolTableCollection &symbols);

/// A new alloca like `variable`, which holds the reduction's neutral value.
Value startSum(IndexBuilder &b, acc::ReductionRecipeOp recipe, Value variable);

void addToSum(IndexBuilder &b, acc::ReductionRecipeOp recipe, Value sum, Value term);

/// A new alloca with the variable's contents.
Value copyToStack(IndexBuilder &b, Value variable);

/// Moves the allocas of constant size in a function or launch out of its loops, each round of which
/// would take more stack.
void hoistAllocas(Operation *scope);

} // namespace passlight
