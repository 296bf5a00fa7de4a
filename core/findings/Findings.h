#pragma once

#include "core/analysis/Mlir.h"
#include "core/model/Finding.h"

namespace passlight {

/// Finds memory faults without running the program. Tracer.h says how.
std::vector<Finding> findMemoryFaults(ModuleOp module, AsmState &names,
                                      function_ref<OpPlace(Operation *)> placeOf);

} // namespace passlight
