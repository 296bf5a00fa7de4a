#pragma once

#include "core/codegen/LlvmTarget.h"

namespace passlight {

/// Writes the module's kernels to `path` as PTX, which NVIDIA's driver compiles. Mathematical
/// functions come from libclc, so that no CUDA toolkit is needed.
llvm::Error emitPtx(llvm::Module &module, const LlvmTarget &target, const Twine &path);

} // namespace passlight
