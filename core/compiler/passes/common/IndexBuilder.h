#pragma once

#include "core/compiler/analysis/Mlir.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace passlight::compiler {

/// A builder for index arithmetic that folds constants, so that static shapes leave none of it.
struct IndexBuilder : ImplicitLocOpBuilder {
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  Value constant(int64_t value) { return arith::ConstantIndexOp::create(*this, value); }
  Value zeroOf(Type type) { return arith::ConstantOp::create(*this, getZeroAttr(type)); }
  Value valueOf(OpFoldResult index) {
    return getValueOrCreateConstantIndexOp(*this, getLoc(), index);
  }

  /// Converts between index and an integer type.
  Value castIndex(Value value, Type type) {
    return getValueOrCreateCastToIndexLike(*this, getLoc(), type, value);
  }
  /// Changes the type, but not the bits. A later conversion makes the two types the same.
  Value retype(Value value, Type type) {
    return value.getType() == type
               ? value
               : UnrealizedConversionCastOp::create(*this, type, value).getResult(0);
  }

  Value add(Value a, Value b) { return createOrFold<arith::AddIOp>(a, b); }
  Value subtract(Value a, Value b) { return createOrFold<arith::SubIOp>(a, b); }
  Value multiply(Value a, Value b) { return createOrFold<arith::MulIOp>(a, b); }
  Value divide(Value a, Value b) { return createOrFold<arith::DivUIOp>(a, b); }
  Value divideUp(Value a, Value b) { return createOrFold<arith::CeilDivUIOp>(a, b); }
  Value remainder(Value a, Value b) { return createOrFold<arith::RemUIOp>(a, b); }
  Value atLeast(Value a, int64_t bound) { return createOrFold<arith::MaxSIOp>(a, constant(bound)); }
  Value min(Value a, Value b) { return createOrFold<arith::MinSIOp>(a, b); }
  /// Builds an unsigned comparison, so a negative index is not below any size.
  Value isBelow(Value index, Value size) {
    return createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, index, size);
  }
  /// Builds the conjunction of two conditions. A null condition always holds.
  Value both(Value a, Value b) { return a && b ? createOrFold<arith::AndIOp>(a, b) : a ? a : b; }

  Value tripCount(Value lower, Value upper, Value step) {
    return divideUp(atLeast(subtract(upper, lower), 0), step);
  }

  SmallVector<Value> tripCounts(scf::ParallelOp loop) {
    SmallVector<Value> counts;
    for (auto [lower, upper, step] :
         llvm::zip(loop.getLowerBound(), loop.getUpperBound(), loop.getStep()))
      counts.push_back(tripCount(lower, upper, step));
    return counts;
  }

  /// Builds the index that the loop has along the dimension in an iteration, counted from 0.
  Value indexAt(scf::ParallelOp loop, unsigned dimension, Value iteration) {
    return add(multiply(iteration, loop.getStep()[dimension]), loop.getLowerBound()[dimension]);
  }

  Value product(ValueRange factors) {
    Value result = constant(1);
    for (Value factor : factors)
      result = multiply(result, factor);
    return result;
  }

  /// Builds the number of this thread in its workgroup, and the number of threads there.
  std::pair<Value, Value> linearThreadIdAndCount() {
    Value thread = constant(0);
    Value count = constant(1);
    for (gpu::Dimension axis : {gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z}) {
      thread = add(thread, multiply(gpu::ThreadIdOp::create(*this, axis), count));
      count = multiply(gpu::BlockDimOp::create(*this, axis), count);
    }
    return {thread, count};
  }

  /// Returns the indices of the element that comes at `position` in row-major order.
  SmallVector<Value> delinearize(Value position, ValueRange sizes) {
    SmallVector<Value> indices(sizes.size());
    for (size_t at = sizes.size(); at-- > 0;) {
      indices[at] = at > 0 ? remainder(position, sizes[at]) : position;
      position = at > 0 ? divide(position, sizes[at]) : position;
    }
    return indices;
  }

  /// Builds the distance in elements from a memref's base buffer to the element at the indices.
  Value offsetOf(memref::ExtractStridedMetadataOp metadata, ValueRange indices) {
    Value offset = valueOf(metadata.getConstifiedMixedOffset());
    for (auto [index, stride] : llvm::zip(indices, metadata.getConstifiedMixedStrides()))
      offset = add(offset, multiply(index, valueOf(stride)));
    return offset;
  }

  /// Builds a loop, and leaves the builder in its body, which must yield the `carried` values.
  scf::ForOp enterLoop(Value lower, Value upper, Value step, ValueRange carried = {}) {
    auto loop = scf::ForOp::create(*this, lower, upper, step, carried);
    setInsertionPointToStart(loop.getBody());
    return loop;
  }

  /// Calls `build` inside a new scf.if, or in place if the condition is null or the constant true.
  void buildIf(Value condition, function_ref<void()> build) {
    InsertionGuard guard(*this);
    if (condition && !matchPattern(condition, m_One()))
      setInsertionPointToStart(scf::IfOp::create(*this, condition, false).thenBlock());
    build();
  }

  /// Builds a subview with unit strides that starts at the buffer's first element.
  Value subviewAtOrigin(Value buffer, ArrayRef<OpFoldResult> sizes) {
    SmallVector<OpFoldResult> zeros(sizes.size(), getIndexAttr(0));
    SmallVector<OpFoldResult> ones(sizes.size(), getIndexAttr(1));
    return memref::SubViewOp::create(*this, buffer, zeros, sizes, ones);
  }

  SmallVector<Value> dynamicSizesOf(Value buffer) {
    return decomposeMixedValues(memref::getMixedSizes(*this, getLoc(), buffer)).second;
  }
};

} // namespace passlight::compiler
