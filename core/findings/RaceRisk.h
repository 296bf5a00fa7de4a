#pragma once

#include "core/analysis/Mlir.h"
#include "core/model/RaceRisk.h"

namespace passlight {

/// Errs towards the greater risk.
RaceRisk assessRaceRisk(ModuleOp module);

} // namespace passlight
