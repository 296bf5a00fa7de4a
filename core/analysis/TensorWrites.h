#pragma once

#include "core/analysis/Mlir.h"
#include "core/model/MemoryFlow.h"

namespace passlight {

/// Asks upstream's one-shot analysis, with function boundaries, as the presets run it. That leaves
/// attributes on the module's ops. Gives nothing if it cannot analyse the module.
std::vector<TensorWrite> predictBufferization(ModuleOp module, AsmState &names,
                                              function_ref<OpPlace(Operation *)> placeOf);

} // namespace passlight
