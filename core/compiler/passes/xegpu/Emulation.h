#pragma once

// The parts of emulate-xegpu. Those that take an op return false if it is not one of theirs.

#include "core/compiler/passes/subgroups/VectorBuffers.h"

#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

namespace passlight::compiler {

/// The most elements of a lane's fragment. A larger one could never stay in registers.
constexpr int64_t maxFragmentElements = 256;

/// Returns the shape of a vector, which is empty for a scalar.
inline ArrayRef<int64_t> shapeOf(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getShape() : ArrayRef<int64_t>();
}

struct EmulationOptions {
  bool checksBlocks = false;
  bool isForGpu = false;
  /// Whether the chip's own instructions take the place of the ops that they fit.
  bool usesDpas = false;
  bool usesBlockLoads = false;
};

/// Returns the type that holds one of XeGPU's descriptors, or null for any other type.
Type storageTypeOfDescriptor(Type type);

/// Expands an op that makes or moves a descriptor, or that accesses memory.
bool expandXeMemoryOp(Operation *op, const EmulationOptions &options);

/// Expands an xegpu.dpas or an xevm.mma.
bool expandXeMatrixProduct(Operation *op, const EmulationOptions &options);

bool isNamedBarrierOp(Operation *op);

/// Makes all threads of the kernel return at once, but for those whose `id` is zero.
void leaveToFirst(FunctionOpInterface kernel, function_ref<Value(SubgroupBuilder &)> id);

/// Expands the ops on vectors that are too large for LLVM to compile in good time into loops.
void expandLargeVectors(FunctionOpInterface function);

/// Inlines the functions that take or return such vectors, so that those can stay in buffers.
void inlineCallsWithLargeVectors(gpu::GPUModuleOp module);

/// Readies a module for the builders, which need each function's SubgroupModel.
inline LogicalResult prepareXeFunctions(gpu::GPUModuleOp module) {
  inlineCallsWithLargeVectors(module);
  return recordSubgroupModels(module);
}

/// Reports an op that expandLargeVectors() has left, and that LLVM would take minutes to compile.
LogicalResult checkVectorSizes(FunctionOpInterface function);

} // namespace passlight::compiler
