#pragma once

#include "core/client/stages/Stage.h"
#include "core/tools/lowering/LoweringGoal.h"

#include <set>

namespace passlight::tools {

/// The edits that take a lowering furthest, which have all been run.
struct LoweringRepair {
  std::vector<std::string> edits;
  Pipeline pipeline;
  bool isComplete = false;
  /// The names of the ops that no pass was found for.
  std::vector<std::string> remaining;
};

struct LoweringTask {
  Pipeline pipeline;
  LoweringGoal goal;
  /// The passes that change the IR now. Unless they only lower, they must still do so afterwards.
  std::set<std::string> effectivePasses;
};

/// Repairs a lowering step by step. Each step takes the leftover op that a lowering would take
/// first, tries a few edits for it, and keeps the one that leaves the least.
///
/// The search makes and deletes stages after `input`, which must be its alone. Deleting `context`
/// stops it, and must come before `input` is deleted.
Future<LoweringRepair> repairLowering(QObject &context, Stage *input, LoweringTask task);

} // namespace passlight::tools
