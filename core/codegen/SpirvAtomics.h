#pragma once

#include "llvm/IR/Module.h"

namespace passlight {

/// Rewrites atomics on floats, and on fewer than 32 bits, as loops that compare and swap a whole
/// integer. Many devices lack the first, and OpenCL lacks the second.
void expandAtomics(llvm::Module &module);

} // namespace passlight
