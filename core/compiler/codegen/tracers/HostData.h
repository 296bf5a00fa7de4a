#pragma once

#include "core/compiler/analysis/Mlir.h"

namespace passlight::compiler {

/// Returns whether the host code may do more with the values in buffers than to copy and print
/// them. If not, it makes the same launches whatever those values are. The kernels must be
/// outlined.
bool hostDependsOnData(ModuleOp module);

} // namespace passlight::compiler
