#pragma once

// The labels and details of the nodes in the buffer graph.

#include "core/compiler/analysis/BufferAnalysis.h"
#include "core/protocol/memory/BufferGraph.h"

namespace passlight::compiler {

/// Returns the shape and element type of a buffer, such as "4x?xf32".
std::string shapeOf(Type type);

GraphNode describeBuffer(Value value, const BufferAnalysis &analysis, AsmState &names);

/// Returns whether the op is too small for a node of its own, as a load or a store is.
inline bool isSingleAccess(Operation *op) {
  return !isLaunch(op) && op->getNumRegions() == 0 && !isa<CallOpInterface, gpu::MemsetOp>(op);
}

/// Describes a launch, a piece of host code, or (if `op` is the function) its top-level accesses.
GraphNode describeCode(Operation *op, FunctionOpInterface function);

std::string qualifiedNameOf(FunctionOpInterface function);

} // namespace passlight::compiler
