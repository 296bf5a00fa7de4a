#pragma once

// Describes loops and subscripts by affine maps, whichever dialect they are written in.

#include "core/compiler/analysis/Mlir.h"

#include "mlir/Dialect/Affine/IR/AffineValueMap.h"

namespace passlight::compiler {

using affine::AffineValueMap;

/// One induction variable of a loop. A bound has several results if it is a minimum or a maximum.
struct LoopDimension {
  Value index;
  AffineValueMap lower;
  AffineValueMap upper;
  OpFoldResult step;
};

/// Returns the dimensions of a counted loop of the scf or the affine dialect, or else none.
SmallVector<LoopDimension, 0> loopDimensionsOf(Operation *op);

/// The element at which a load, a store or an atomic op starts.
struct Subscripted {
  Value buffer;
  AffineValueMap subscripts;
};

/// Returns what an op of the memref, affine or vector dialect accesses by subscripts, or nothing.
std::optional<Subscripted> subscriptedBy(Operation *op);

/// Returns the vector that the op loads or stores along the last dimensions of a buffer of scalars,
/// or null for any other op. A transfer op has a map for its dimensions, and does not count.
VectorType contiguousVectorOf(Operation *op);

} // namespace passlight::compiler
