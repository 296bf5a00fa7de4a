#pragma once

// Carries the ids of a kernel's accesses and branches through the translation to LLVM IR, which
// keeps no other trace of an op.

#include "core/compiler/codegen/Instrumentation.h"
#include "core/compiler/codegen/Rewriting.h"

namespace passlight::compiler {

/// This stands for the op of a loop that copies a large vector, which a GPU keeps in its registers.
constexpr int32_t registerCopyMark = -2;

/// Puts a call with the op's id before each access and each terminator of a lowered gpu.module.
void markOps(gpu::GPUModuleOp module, OpIdFn opIdOf);

/// Turns those calls into metadata, which survives inlining and hinders no optimization.
void attachOpMarks(llvm::Module &module);

/// Returns the id of the op that an access or a terminator comes from, or a negative number.
int32_t markedOpOf(const llvm::Instruction &instruction);

void removeOpMarks(llvm::Module &module);

} // namespace passlight::compiler
