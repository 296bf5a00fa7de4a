#pragma once

#include "core/diff/Lineage.h"
#include "core/session/stages/Stage.h"

namespace passlight {

/// Through all of these stages that can be made. Deleting `context` cancels it, and must come
/// before any of them is deleted.
Later<Lineage> traceLineage(QObject &context, std::vector<Stage *> stages);

/// Compares any two stages, in any style. If the first leads to the second, ops are followed
/// through the stages between.
Later<Diff> compareStages(QObject &context, Stage *before, Stage *after, PrintStyle style = {});

} // namespace passlight
