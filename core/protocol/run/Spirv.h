#pragma once

#include "core/Layers.h"

#include <string>
#include <string_view>

namespace passlight::protocol {

/// Returns the SPIR-V module with an OpConstant for each OpConstantNull of a number. LLVM writes
/// zeros in that way, and the SPIR-V reader in many of Intel's drivers ends its process on them.
/// A malformed module is returned as it is, for the driver to refuse.
std::string spellOutScalarNulls(std::string_view module);

} // namespace passlight::protocol
