#pragma once

// Keeps vectors in private buffers, so that loops can index them. Builders refer to a vector's
// buffer through a cast. A pair of casts cancels, and one that is left becomes a load or a store.

#include "core/compiler/passes/subgroups/SubgroupBuilder.h"

namespace passlight::compiler {

/// The elements of a vector in row-major order. Those of fewer than eight bits each take a byte.
struct VectorBuffer {
  Value memref;
  Type element;

  int64_t count() const { return cast<MemRefType>(memref.getType()).getNumElements(); }
};

/// Returns whether the op accesses a VectorBuffer, which stands for registers and not for memory.
bool isRegisterAccess(Operation *op);

struct VectorBuilder : SubgroupBuilder {
  using SubgroupBuilder::SubgroupBuilder;

  /// Returns the type of the memref that holds a vector, or a single number.
  static MemRefType bufferTypeOf(Type type);

  VectorBuffer newBuffer(Type type);
  /// Returns the buffer that holds the value, which must not be written.
  VectorBuffer bufferOf(Value value);
  /// Returns the value that the buffer holds. Only the op that makes the value may write it.
  Value valueIn(VectorBuffer buffer, Type type);
  /// Replaces an op that has one result by the value in the buffer.
  void replace(Operation *op, VectorBuffer buffer);

  /// Loads one element, or a vector of `count` if that is given.
  Value load(VectorBuffer buffer, Value position, std::optional<int64_t> count = std::nullopt);
  void store(Value value, VectorBuffer buffer, Value position);
  void copy(VectorBuffer from, VectorBuffer to);

  /// Builds a nest of loops over the shape, with `build` in the innermost. If the nest has at most
  /// `maxUnrolled` iterations, it builds each of them instead.
  void forEachIndex(ArrayRef<int64_t> shape, function_ref<void(ValueRange)> build);
  void forEach(int64_t count, function_ref<void(Value)> build) {
    forEachIndex(count, [&](ValueRange indices) { build(indices[0]); });
  }
  Value linearize(ValueRange indices, ArrayRef<int64_t> shape);
  /// Builds `value * factor + offset`.
  Value scale(Value value, int64_t factor, Value offset) {
    return add(multiply(value, constant(factor)), offset);
  }

  /// Builds `sum + a * b`, of integers or floats.
  Value multiplyAdd(Value a, Value b, Value sum);

  /// A GPU keeps a buffer in registers only if all its indices are constants.
  int64_t maxUnrolled = 0;
};

/// Resolves the casts to and from the function's buffers, and returns their total bytes. With
/// `hasHeap`, the buffers that would overflow the stack of a fiber are allocated on the heap.
int64_t finishVectorBuffers(FunctionOpInterface function, bool hasHeap);

} // namespace passlight::compiler
