#pragma once

#include "core/compiler/passes/openacc/AccOps.h"

namespace passlight::compiler {

/// Turns data clauses into gpu.alloc and gpu.memcpy, and points compute constructs at the copies.
///
/// OpenACC looks variables up in a present table at run time. This function computes that table
/// statically, within each function. Where it cannot, no variable gets a copy, as OpenACC allows on
/// a device with host-shared memory, and insert-gpu-allocs does the copying. Returns whether it
/// could.
FailureOr<bool> lowerDataClauses(ModuleOp module);

} // namespace passlight::compiler
