#pragma once

// What the attributes of a block access mean, to the lowering and the static analysis alike.

#include "core/compiler/analysis/Mlir.h"

#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

namespace passlight::compiler {

/// Returns how many elements of the type fill 32 bits, as the packed (VNNI) layout has them.
inline int64_t packingOf(Type shaped) {
  return std::max<int64_t>(32 / getElementTypeOrSelf(shaped).getIntOrFloatBitWidth(), 1);
}

/// Returns whether the load has a `transpose` other than the identity.
inline bool isTransposing(xegpu::LoadNdOp load) {
  std::optional<ArrayRef<int64_t>> order = load.getTranspose();
  return order && !llvm::is_sorted(*order);
}

} // namespace passlight::compiler
