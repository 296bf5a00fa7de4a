#pragma once

#include "core/compiler/passes/coalescing/AffineForms.h"
#include "core/compiler/passes/common/IndexBuilder.h"

namespace passlight::compiler {

/// A buffer that an ElementwiseNest reads or writes.
struct NestOperand {
  Value buffer;
  /// The map from the nest's loops to the buffer's subscripts.
  AffineMap map;
  /// The value in the nest's body that is loaded from the buffer, or stored to it.
  Value element;

  SmallVector<Value> subscriptsAt(IndexBuilder &b, ValueRange point) const;
};

/// A computation that writes each element of its outputs once, from one element of each input: a
/// linalg op on memrefs with only parallel loops, or a perfect nest of loops like this one.
///
///   scf.parallel (%i, %j) = (0, 0) to (%m, %n) step (1, 1) {
///     %x = memref.load %a[%j, %i]
///     memref.store %x, %b[%i, %j]
///   }
///
/// Its iterations are independent unless its buffers overlap.
class ElementwiseNest {
public:
  /// Returns the nest that the op is, or is the outermost loop of, or else nothing.
  static std::optional<ElementwiseNest> match(Operation *op);

  /// Builds the number of iterations of each loop.
  SmallVector<Value> buildExtents(IndexBuilder &b) const;

  /// Returns whether the body does nothing but pass elements on.
  bool onlyCopies() const;

  /// Moves the body to the builder's place as the iteration at `point`, with `loaded` for the
  /// elements of the inputs, and stores its results. What is left of `op` must then be erased.
  void moveBody(IndexBuilder &b, ValueRange point, ValueRange loaded) const;

  Operation *op = nullptr;
  /// The number of iterations of each loop, or ShapedType::kDynamic.
  SmallVector<int64_t> staticExtents;
  /// The operands that the body reads, which may include outputs.
  SmallVector<NestOperand> inputs;
  SmallVector<NestOperand> outputs;

private:
  bool matchLinalgOp();
  bool matchLoops();
  bool matchAccess(Operation *access);

  Block *body = nullptr;
  /// The dimensions of a nest of loops. A linalg op has none.
  SmallVector<LoopDimension, 0> loops;
};

} // namespace passlight::compiler
