#pragma once

// Rids kernels of the types that SPIR-V lacks, or that its back end crashes on.

#include "core/analysis/Mlir.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace passlight {

using LlvmBuilder = llvm::IRBuilder<>;

/// `rewrite` returns what replaces the instruction, or null to keep it.
template <typename Inst>
void rewriteEach(llvm::Module &module, function_ref<llvm::Value *(Inst &, LlvmBuilder &)> rewrite) {
  SmallVector<Inst *> found;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *match = dyn_cast<Inst>(&instruction))
        found.push_back(match);
  for (Inst *instruction : found) {
    LlvmBuilder b(instruction);
    if (llvm::Value *replacement = rewrite(*instruction, b)) {
      instruction->replaceAllUsesWith(replacement);
      instruction->eraseFromParent();
    }
  }
}

/// The back end crashes on a choice between aggregates, as memrefs and complex numbers are. After
/// this, simplification can remove every aggregate and every bf16.
void splitAggregates(llvm::Module &module);

/// The back end does no arithmetic on booleans, and widens an i4 without clearing its upper bits.
/// This must come last, since simplification would undo it.
void legalizeNarrowIntegers(llvm::Module &module);

/// Booleans have no size in SPIR-V and bf16 does not exist, so in memory and as a kernel's
/// arguments they become integers.
void useStorageTypes(llvm::Module &module);

} // namespace passlight
