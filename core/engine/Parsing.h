#pragma once

#include "core/engine/StageIr.h"
#include "core/model/Protocol.h"

namespace passlight {

/// Reads MLIR text or bytecode into the stage, and verifies it. Failures are reported as
/// diagnostics, but a file that is gone throws InputError.
LogicalResult parseInput(StageIr &stage, const InputFile &input);

} // namespace passlight
