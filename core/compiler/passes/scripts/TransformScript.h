#pragma once

#include "core/compiler/analysis/Mlir.h"

namespace passlight::compiler {

/// Parses the script of transform-script. Returns null after reporting an error.
OwningOpRef<ModuleOp> parseTransformScript(StringRef file, MLIRContext *context);

} // namespace passlight::compiler
