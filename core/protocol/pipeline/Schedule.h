#pragma once

// A transform schedule is a transform.named_sequence that transform-interpreter or transform-script
// runs. Each of its top-level ops that may change the payload is a step, which a pipeline can hold
// in the pass's place. The step has the op's name, and the pass's options after two of its own:
//
//   transform.structured.tile_using_for{of=transform-interpreter step=2/3 entry-point=tile}
//
// An option with a dot in its name, of the pass or of its steps, replaces a size in the schedule:
//
//   transform-interpreter{tile_using_for.tile_sizes=0,0,16}

#include "core/protocol/pipeline/PipelineText.h"

namespace passlight::protocol {

/// Returns whether the step is a whole pass that runs a schedule.
bool runsSchedule(const PassStep &step);
/// Returns whether the step is one op of a schedule.
bool isScheduleStep(const PassStep &step);
bool preloadsLibrary(const PassStep &step);

/// The place of a step in its schedule.
struct StepNumber {
  /// The number of the step, from 1.
  int number = 0;
  int count = 0;
};
/// Returns the place of a step of a schedule. Throws InputError if its options do not tell it.
StepNumber numberOfStep(const PassStep &step);

/// Returns the pass that a step of a schedule is a part of. Any other step is returned as it is.
PassStep wholePassOf(PassStep step);
/// Returns whether `step` goes on with the run of a schedule that `before` belongs to.
bool continuesSchedule(const PassStep &before, const PassStep &step);
/// Returns the message for a step that another pass has cut off from the steps before it.
std::string describeInterruption(const PassStep &step);
/// Returns the first position, and the one past the last, of the steps that are one run of a
/// schedule with the step at `position`.
std::pair<size_t, size_t> scheduleAround(const Pipeline &pipeline, size_t position);
/// Replaces the steps of each schedule by its pass, where all of them are there and switched on.
Pipeline withWholeSchedules(const Pipeline &pipeline);

/// Returns the options that replace sizes in the step's schedule.
std::vector<OptionValue> sizeOptionsOf(const PassStep &step);
/// Returns the pass as MLIR knows it: the whole pass, without the options that replace sizes.
PassStep registeredPassOf(const PassStep &step);
/// Returns whether the step is one that MLIR's pass manager cannot run by itself.
bool needsScheduleRunner(const PassStep &step);

/// An integer, or a list of them, that an op of a schedule takes.
struct ScheduleSize {
  /// The name of the option that replaces it, such as "tile_using_for:2.tile_sizes".
  std::string name;
  std::vector<int64_t> values;
};

struct ScheduleOutline {
  /// The name of the op of each step.
  std::vector<std::string> steps;
  std::vector<ScheduleSize> sizes;

  /// Returns the steps that stand for `pass`, or the pass itself if the schedule has none.
  Pipeline stepsFor(const PassStep &pass) const;
};

/// The entry point of the library that the engine writes for an opt tool, with some of the steps.
constexpr const char *stepsEntryPoint = "__passlight_steps";

} // namespace passlight::protocol
