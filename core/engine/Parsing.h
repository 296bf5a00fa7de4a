#pragma once

#include "core/engine/StageIr.h"

namespace passlight {

/// Reads MLIR text or bytecode into the stage, and verifies it. Failures are reported as
/// diagnostics.
LogicalResult parseInput(StageIr &stage, StringRef name, StringRef bytes);

} // namespace passlight
