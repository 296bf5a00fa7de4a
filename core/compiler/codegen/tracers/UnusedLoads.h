#pragma once

#include "core/compiler/analysis/Mlir.h"

namespace passlight::compiler {

/// Stores the value of each of the kernels' loads that nothing needs to a private buffer. The
/// lowering would otherwise erase those loads, and a profile counts all that the stage has.
void keepUnusedLoads(ModuleOp module);

} // namespace passlight::compiler
