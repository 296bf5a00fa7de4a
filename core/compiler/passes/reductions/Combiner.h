#pragma once

#include "core/compiler/passes/common/Payload.h"

namespace passlight::compiler {

/// The part of a reduction's body that combines a new element with the accumulators. An associative
/// combiner can also combine two partial results.
///
///   ^bb0(%x, %best, %at):
///     %i = linalg.index 1                      the elements are %x and %i
///     %wins = arith.cmpf ogt, %x, %best        these three ops are the combiner
///     %new = arith.select %wins, %x, %best
///     %where = arith.select %wins, %i, %at
class Combiner {
public:
  /// Returns the op's combiner if each result is one commutative op, or a selection by comparisons
  /// that is proved associative.
  static std::optional<Combiner> of(LinalgOp op);

  /// Returns the value of the body that is combined with each accumulator.
  ArrayRef<Value> getElements() const { return elements; }

  /// Returns whether ties make the order of the elements matter, as in an argmax.
  bool isOrdered() const { return !selections.empty(); }

  /// Returns whether combining partial results changes the rounding of floats.
  bool reassociatesFloats() const;

  /// Returns the results that are selected by comparing floats. The proof of associativity does not
  /// hold where one of their elements is NaN.
  SmallVector<unsigned> findComparedFloats() const;

  /// Returns the gpu.subgroup_reduce that computes each result, or nothing if any has none.
  std::optional<SmallVector<gpu::AllReduceOperation>> asSubgroupReductions() const;

  /// Builds the combination of two partial results, of which `left` covers the earlier elements.
  SmallVector<Value> combine(OpBuilder &b, ValueRange left, ValueRange right) const;

private:
  /// The ops that compute one result, in order, and the results whose accumulators they use.
  struct Slice {
    SetVector<Operation *> ops;
    SetVector<unsigned> accumulators;
  };

  explicit Combiner(LinalgOp op);
  bool matchSingleOp(unsigned result);
  bool findElement(Value value, unsigned result);
  bool addToSlice(Value value, Slice &slice) const;
  bool comparesWithinResults(const Slice &slice) const;
  SmallVector<Attribute> fold(ArrayRef<Attribute> left, ArrayRef<Attribute> right) const;
  bool isAssociative() const;

  Block::BlockArgListType accumulators;
  ValueRange yields;
  /// The values of the body that depend on an accumulator.
  DenseSet<Value> dependent;
  SmallVector<Value> elements;
  SmallVector<Slice, 2> slices;
  /// The results that are selected by comparisons, and not computed by one op.
  SmallVector<unsigned> selections;
};

} // namespace passlight::compiler
