#pragma once

#include "core/tools/lowering/LoweringGoal.h"

namespace passlight::tools {

/// An op that keeps the IR from being translated: one of another dialect, or an unrealized cast.
struct Leftover {
  OpIndex op = noOp;
  bool isInKernel = false;
  /// For a cast, the op that makes or needs a value of the old type, or noOp if none does.
  OpIndex holder = noOp;
};

struct Leftovers {
  std::vector<Leftover> ops;
  std::vector<Leftover> casts;
};

/// Finds what is left in the modules that the goal is about. A nested module that has no op of the
/// target is for some other purpose, and so is a transform script.
Leftovers findLeftovers(const Listing &listing, const LoweringGoal &goal);

} // namespace passlight::tools
