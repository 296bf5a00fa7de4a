#pragma once

// What the OpenACC passes share.

#include "core/passes/common/IndexBuilder.h"

#include "mlir/Dialect/OpenACC/OpenACC.h"

namespace passlight {

inline bool isComputeConstruct(Operation *op) { return isa<ACC_COMPUTE_CONSTRUCT_OPS>(op); }

/// The clauses that give a construct or a loop a variable of its own.
inline bool isPrivatizing(Operation *op) {
  return isa_and_present<acc::PrivateOp, acc::FirstprivateOp, acc::ReductionOp>(op);
}

SmallVector<Operation *> privatizingClausesOf(Operation *owner);

/// Whether the op is inside a compute construct, or inside a launch that one has become.
bool isOffloaded(Operation *op);

/// Moves the region's ops to the builder's place, without their terminator.
void inlineRegion(IndexBuilder &b, Region &region, ValueRange arguments = {});

/// Reports the first thing under `root` that the lowering cannot take.
LogicalResult checkAccIsSupported(Operation *root, SymbolTableCollection &symbols);

/// Makes each body name its private variables by their clauses, and not by the originals.
void usePrivateNames(Operation *root);

} // namespace passlight
