#pragma once

#include "core/compiler/analysis/Mlir.h"
#include "core/protocol/pipeline/Schedule.h"

namespace passlight::compiler {

/// The transform schedule that a pass would run on one op, with the sizes that its options replace.
struct FoundSchedule {
  /// Finds the schedule for each op that the pass is nested under, as the pass itself does. So the
  /// symbols of a preloaded library are merged into the IR, if that has the entry point. Failures
  /// are reported as diagnostics.
  static FailureOr<std::vector<FoundSchedule>> findAll(ModuleOp module, const PassStep &pass);

  ScheduleOutline outline() const;
  /// Returns the top-level ops to run for a step, and takes them as done. These are the step's own
  /// op, those before it that only read the payload, and for the last step those after it. A whole
  /// pass gets all ops. It fails if the schedule no longer has the step, or if the step needs a
  /// handle from one that was left out.
  FailureOr<SmallVector<Operation *>> advanceTo(const PassStep &step);
  /// Returns a handle's name in the schedule's text, such as "%loop", or else its place.
  std::string nameOfHandle(Value handle) const;

  /// The op that the pass runs on.
  Operation *anchor = nullptr;
  /// The module with the schedule, unless that is a part of the IR.
  OwningOpRef<ModuleOp> script;
  /// The transform.named_sequence.
  Operation *entry = nullptr;
  /// The top-level ops that may change the payload.
  SmallVector<Operation *> steps;
  /// The first top-level op that has been neither run nor left out.
  Operation *next = nullptr;
  DenseSet<Operation *> leftOut;
};

/// Returns a transform library, in generic form, whose `stepsEntryPoint` runs only the given steps
/// of one schedule, or the given pass with its sizes replaced. `lineOf` gives the line in the
/// user's file of an op in the IR. The module must be thrown away afterwards.
FailureOr<std::string> writeScheduleLibrary(ModuleOp module, const Pipeline &steps,
                                            function_ref<int(Operation *)> lineOf);

} // namespace passlight::compiler
