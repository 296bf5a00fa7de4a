#pragma once

// The lowering of upstream's ordinary dialects, which host code and kernels share.

#include "core/compiler/analysis/Mlir.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace passlight::compiler {

LogicalResult runPassPipeline(ModuleOp module, StringRef pipeline, bool verifies = true);

/// Parses a pipeline of Passlight's own making, which is to run on ops of the name `anchor`.
OpPassManager parseKernelPasses(StringRef pipeline,
                                StringRef anchor = gpu::GPUModuleOp::getOperationName());

/// Takes any stage to loops on buffers. OpenACC's constructs become launches of one thread.
LogicalResult lowerToBuffers(ModuleOp module);

/// The passes that take linalg, loops and vector transfers down to branches and simple ops.
constexpr const char *structureLowering = "convert-linalg-to-loops,"
                                          "expand-math-and-vector-ops,"
                                          "scf-forall-to-for,"
                                          "affine-expand-index-ops,"
                                          "lower-affine,"
                                          "convert-vector-to-scf{full-unroll=true},"
                                          "memref-expand,"
                                          "expand-strided-metadata,"
                                          "lower-affine,"
                                          "convert-complex-to-standard,"
                                          "convert-scf-to-cf";

/// Adds the patterns that take what is left to the LLVM dialect.
void populateStandardToLLVM(const LLVMTypeConverter &converter, RewritePatternSet &patterns);

/// Gives every memref type under `root` the memory space that `choose` picks for its present one.
void replaceMemorySpaces(Operation *root, function_ref<Attribute(Attribute)> choose);

/// Replaces types in a module, after all ops that take the old ones have been expanded.
/// `choose` returns null for a type that stays.
void replaceTypes(Operation *module, function_ref<Type(Type)> choose);

/// Removes the casts that conversions left, makes addresses hold for negative strides, and reports
/// the first op that is not in the LLVM dialect. `where` finishes the sentence "there is no
/// lowering for this op ...".
LogicalResult finishLowering(Operation *root, const Twine &where);

} // namespace passlight::compiler
