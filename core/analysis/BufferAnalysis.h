#pragma once

#include "core/analysis/Accesses.h"

namespace passlight {

/// Answers which memory the buffers of one function stand for, and who touches it.
///
///   func.func @f(%arg: memref<8xf32>, %flag: i1) {
///     %new = memref.alloc() : memref<8xf32>
///     %any = arith.select %flag, %arg, %new : memref<8xf32>
///     %top = memref.subview %any[0] [4] [1] : ...
///     linalg.fill ins(...) outs(%top : ...)
///
/// %arg and %new are roots: buffers that are not made from other buffers. rootsOf(%top) is both,
/// so the fill is among the accessesTo() each. They do not alias each other, since %new is fresh.
///
/// It looks at nothing outside the function, so passes that run on functions in parallel may use
/// it.
class BufferAnalysis {
public:
  explicit BufferAnalysis(Operation *function);

  /// The buffers that flow straight into this one: by a view, a select, a loop or a branch.
  ArrayRef<Value> sourcesOf(Value buffer) const;

  /// The buffer, its sources, theirs, and so on.
  llvm::SmallSetVector<Value, 8> flowsInto(Value buffer) const;

  /// All handles to one global have the first of them as their root.
  SmallVector<Value, 2> rootsOf(Value buffer) const;

  bool mayAlias(Value a, Value b) const;

  /// Whether code outside the function may know the buffer's memory.
  bool isExposed(Value buffer) const;

  ArrayRef<Access> accessesTo(Value root) const;

  /// The ops that return, store or pass on the root or a view of it.
  ArrayRef<Operation *> escapesOf(Value root) const;

private:
  void recordFlows(Operation *op);
  bool rootsMayAlias(Value a, Value b) const;

  DenseMap<Value, SmallVector<Value, 1>> sources;
  DenseMap<StringRef, Value> firstHandles;
  DenseMap<Value, SmallVector<Access>> accesses;
  DenseMap<Value, SmallVector<Operation *, 1>> escapes;
};

/// Made by an allocation in this function.
bool isFresh(Value root);

} // namespace passlight
