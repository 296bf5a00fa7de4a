#pragma once

#include "core/compiler/codegen/LlvmTarget.h"

namespace passlight::compiler {

/// Cleans up inlined kernels, and rewrites what LLVM's SPIR-V back end would reject or get wrong.
void legalizeForSpirv(llvm::Module &module, const LlvmTarget &target);

// These steps of legalizeForSpirv() are in SpirvTypes.cpp, SpirvAtomics.cpp and SpirvVectors.cpp.

/// Splits each select, phi, load and store of an aggregate, such as a memref or a complex number,
/// on which the back end crashes. Simplification can then remove every aggregate and every bf16.
void splitAggregates(llvm::Module &module);

/// Computes narrow integers in 64 bits. The back end does no arithmetic on booleans, and widens an
/// i4 without clearing its upper bits. This must come last, since simplification would undo it.
void legalizeNarrowIntegers(llvm::Module &module);

/// Turns booleans into integers in memory and as a kernel's arguments, and bf16 everywhere. In
/// SPIR-V the first have no size, and the second does not exist.
void useStorageTypes(llvm::Module &module);

/// Rewrites atomics on floats, and on fewer than 32 bits, as loops that compare and swap a whole
/// integer. Many devices lack the first, and OpenCL lacks the second.
void expandAtomics(llvm::Module &module);

/// Passes whole vectors to each dpas, and loads their blocks as late as possible.
void restoreMatrixOperands(llvm::Module &module, const LlvmTarget &target);

} // namespace passlight::compiler
