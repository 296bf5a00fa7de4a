#pragma once

#include "core/compiler/analysis/Buffers.h"
#include "core/protocol/layout/TileLayout.h"

namespace passlight::compiler {

/// Returns the XeGPU layouts that the module's types and attributes give to the values of its ops.
LayoutReport describeLayouts(ModuleOp module, AsmState &names, PlaceLookup placeOf);

/// Returns whether the module may have a layout, without walking it.
bool mayHaveLayouts(ModuleOp module);

} // namespace passlight::compiler
