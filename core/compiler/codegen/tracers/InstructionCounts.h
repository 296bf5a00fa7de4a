#pragma once

#include "core/compiler/codegen/Rewriting.h"
#include "core/protocol/profile/TracePlan.h"

#include "llvm/Analysis/LoopInfo.h"

namespace passlight::compiler {

/// Guesses what a GPU's compiler would make of a lightly optimized kernel: the instructions of each
/// block, the time that it has to hide a load, and the data that it keeps in registers. `blocks`
/// are in the order of `traced.blocks`.
void countInstructions(ArrayRef<llvm::BasicBlock *> blocks, const llvm::LoopInfo &loops,
                       TracedKernel &traced);

} // namespace passlight::compiler
