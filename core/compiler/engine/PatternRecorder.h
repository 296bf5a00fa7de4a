#pragma once

#include "core/compiler/engine/StageIr.h"
#include "core/protocol/engine/Patterns.h"
#include "core/protocol/pipeline/Pipeline.h"

namespace passlight::compiler {

/// Runs the step, and records each pattern that any driver tries, with the reason that it gives to
/// notifyMatchFailure. If the pass fails, the record ends there. The stage must be thrown away
/// afterwards. Throws InputError if this build of MLIR does not let its drivers be watched.
PatternLog recordPatterns(StageIr &stage, const PassStep &step);

} // namespace passlight::compiler
