#pragma once

#include "core/analysis/BufferAnalysis.h"

namespace passlight {

/// Answers whether two buffers of a function overlap, going by the calls in the module.
///
/// BufferAnalysis has to allow that any two arguments overlap. Like MLIR's affine passes, this
/// takes them not to, unless some call in the module shows that they may. It reads all functions,
/// so only code that has the whole module to itself may use it.
class CallSiteAliases {
public:
  explicit CallSiteAliases(ModuleOp module);

  bool mayOverlap(Value a, Value b);

  bool isCalled(Operation *function) const { return callers.contains(function); }

private:
  const BufferAnalysis &analysisOf(Operation *function);
  bool rootsMayOverlap(Value a, Value b);

  DenseMap<Operation *, SmallVector<func::CallOp>> callers;
  DenseMap<Operation *, std::unique_ptr<BufferAnalysis>> analyses;
  DenseMap<std::pair<Value, Value>, bool> known;
};

} // namespace passlight
