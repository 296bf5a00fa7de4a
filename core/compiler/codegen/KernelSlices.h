#pragma once

// Cuts a kernel of any format down to the part that decides its paths or its addresses. If that
// part reads no memory, it runs on the CPU without the kernel's data.

#include "core/compiler/codegen/Rewriting.h"

namespace passlight::compiler {

using Slice = SetVector<llvm::Instruction *>;

/// Returns the backward slice of the kernel's terminators and of `roots`, some of which may be
/// null. Returns nothing if one of those depends on memory or on other threads.
std::optional<Slice> sliceWithControlFlow(llvm::Function &kernel, ArrayRef<llvm::Value *> roots);

/// Erases those of the `candidates` that are not in the slice.
void eraseOutsideSlice(llvm::Function &kernel, ArrayRef<llvm::Instruction *> candidates,
                       const Slice &slice);

/// Computes a lane's and a subgroup's id from the thread's, in a kernel for SPIR-V. Level Zero's
/// driver may form its subgroups otherwise, which changes no total.
void expandSubgroupIds(llvm::Function &kernel, int64_t subgroupSize);

} // namespace passlight::compiler
