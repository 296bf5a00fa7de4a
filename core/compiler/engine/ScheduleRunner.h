#pragma once

#include "core/compiler/analysis/Mlir.h"
#include "core/protocol/pipeline/Pipeline.h"

namespace passlight::compiler {

/// Runs transform schedules a step at a time. It keeps the interpreter's state between the steps,
/// and since a stage is a fork of the one before, the handles stay valid from stage to stage.
class ScheduleRunner {
public:
  ScheduleRunner();
  ~ScheduleRunner();

  /// Runs one step of a schedule, or a whole pass whose options replace sizes. Failures are
  /// reported as diagnostics. The IR is not verified.
  LogicalResult run(ModuleOp module, const PassStep &step);
  /// Drops the handles. This must come before any other pass, which could erase their ops.
  void interrupt();

  /// An op that a handle of the last step points to.
  struct HandleMark {
    /// The op, if it is among the step's results. An operand's op may be gone, and has null.
    Operation *op;
    Location location;
    std::string message;
  };
  std::vector<HandleMark> marks;
  /// Whether each step says in remarks what its handles point to.
  bool emitsRemarks = true;

private:
  struct Run;

  LogicalResult start(ModuleOp module, const PassStep &pass);
  LogicalResult apply(Run &run, Operation *op, bool isStep);
  void markOperands(const Run &run, Operation *step);
  void markHandle(const Run &run, Operation *step, Value handle, StringRef role);

  /// The run of the schedule on each op that its pass is nested under.
  std::vector<std::unique_ptr<Run>> runs;
  /// The step that ran last, until its schedule has ended.
  std::optional<PassStep> lastStep;
  bool isInterrupted = false;
};

/// Registers transform-steps, which lets passlight-opt run steps, and passes with replaced sizes.
void registerStepsPass();
/// Returns the pipeline with all that only ScheduleRunner can run wrapped in transform-steps.
Pipeline withStepsWrapped(const Pipeline &pipeline);

} // namespace passlight::compiler
