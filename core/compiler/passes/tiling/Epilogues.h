#pragma once

// Finds the elementwise ops around a thread's matmul, and computes them on its accumulators.

#include "core/compiler/passes/tiling/Tiles.h"

namespace passlight::compiler {

/// Returns whether the op can be computed on a whole tile at once. That includes elements past the
/// edge, which are never stored, so no op of the body may trap.
bool isVectorizable(LinalgOp op);

/// Builds the results of such an op for a tile. `read` gives an operand's tile, or a single number.
SmallVector<Value> evaluateOnVectors(IndexBuilder &b, LinalgOp op, ArrayRef<int64_t> shape,
                                     function_ref<Value(OpOperand &)> read);

/// One op for each part of a thread's tile.
using PartOps = SmallVector<LinalgOp, 4>;

struct Epilogue {
  /// The ops that initialize the accumulators, such as a fill. There may be none.
  PartOps init;
  /// The elementwise ops that follow the matmul, in order.
  SmallVector<PartOps, 1> steps;
};

/// Finds the ops on the same tiles as the matmul's `parts`, before `first` and after `last`.
Epilogue findEpilogue(ArrayRef<LinalgOp> parts, Operation *first, Operation *last,
                      const FunctionAliases &aliases);

/// The deferred stores for one part of a thread's tile. A read of a buffer with a pending store
/// gets the stored vector, so values stay in registers from op to op.
class PendingStores {
public:
  explicit PendingStores(ArrayRef<int64_t> shape) : shape(shape) {}

  /// Returns the vector that is pending for the buffer, or else loads one from it.
  Value read(IndexBuilder &b, Value buffer) const;
  void write(Value buffer, Value vector);

  /// Computes the op on whole vectors, and makes its results pending.
  void evaluate(IndexBuilder &b, LinalgOp op);

  /// Builds the pending stores, and returns their buffers.
  SmallVector<Value> flush(IndexBuilder &b);

private:
  Value readOperand(IndexBuilder &b, LinalgOp op, OpOperand &operand) const;

  SmallVector<int64_t, 2> shape;
  SmallVector<std::pair<Value, Value>, 2> pending;
};

} // namespace passlight::compiler
