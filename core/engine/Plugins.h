#pragma once

#include "core/model/Toolchain.h"

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace passlight {

/// Registers their passes and dialects. A plugin cannot be unloaded, so only a fork may call this.
/// Throws InputError.
void loadPlugins(const Toolchain &toolchain, mlir::DialectRegistry &registry);

} // namespace passlight
