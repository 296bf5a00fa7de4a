#pragma once

// Tells what a pipeline means to lower to, from the names of its passes and from what they did.

#include "core/protocol/engine/Listing.h"
#include "core/protocol/pipeline/Pipeline.h"
#include "core/support/EnumNames.h"

namespace passlight::tools {

/// A dialect that can be translated out of MLIR.
enum class LoweringTarget : uint8_t { Llvm, Spirv, EmitC };
PASSLIGHT_ENUM_NAMES(LoweringTarget, "llvm", "spirv", "emitc")

/// Returns "LLVM", "SPIR-V" or "EmitC".
const char *titleOf(LoweringTarget target);

/// Returns the target that a pass converts to, going by its flag or by the name of its class.
std::optional<LoweringTarget> targetOfPass(std::string_view pass);
bool isReconcilePass(std::string_view pass);

/// The parts of a program that a pipeline means to lower completely.
struct LoweringGoal {
  std::optional<LoweringTarget> host;
  /// The target of the ops in `gpu.module`s.
  std::optional<LoweringTarget> kernels;
  /// Whether the top module is meant even if no op of it has been lowered.
  bool isHostCertain = false;

  bool isEmpty() const { return !host && !kernels; }
  std::optional<LoweringTarget> target() const { return host ? host : kernels; }
};

/// Returns the goal that the names of the passes show. One conversion alone is a partial lowering,
/// unless it converts functions or the casts are reconciled after it.
LoweringGoal goalOfPasses(const Pipeline &passes);

/// Returns whether the listing defines a function of any target.
bool hasLoweredFunctions(const Listing &listing);

/// Returns the goal of passes that made `result` from `input`. Whatever their names, passes that
/// turned functions into those of a target mean to lower to it.
LoweringGoal goalOfRun(const Pipeline &passes, const Listing &input, const Listing &result);

} // namespace passlight::tools
