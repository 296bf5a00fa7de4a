#pragma once

#include "core/analysis/Mlir.h"

namespace passlight {

#define GEN_PASS_DECL
#include "core/passes/Passes.h.inc"

/// Set by `lower-kernels` on each gpu.module, to the target that it was lowered for.
constexpr StringLiteral kernelTargetAttribute = "passlight.target";

/// Registers upstream's passes and ours.
void registerPasses();

/// Registers upstream's dialects, their extensions and their translations to LLVM IR.
void registerDialects(DialectRegistry &registry);

} // namespace passlight
