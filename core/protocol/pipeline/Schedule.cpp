#include "core/protocol/pipeline/Schedule.h"

#include "core/protocol/pipeline/NamedFiles.h"
#include "core/protocol/pipeline/PassCatalog.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"

#include <algorithm>
#include <charconv>

namespace passlight::protocol {

bool runsSchedule(const PassStep &step) {
  return step.pass == "transform-interpreter" || step.pass == "transform-script";
}

bool isScheduleStep(const PassStep &step) {
  return step.pass.find('.') != npos && runsSchedule({valueOfOption(step, "of").value_or("")});
}

bool preloadsLibrary(const PassStep &step) { return step.pass == "transform-preload-library"; }

bool isComposite(const PassStep &step) {
  return step.pass == "lower-kernels" || runsSchedule(step);
}

static std::optional<StepNumber> readStepNumber(const PassStep &step) {
  std::string text = valueOfOption(step, "step").value_or("");
  const char *end = text.data() + text.size();
  StepNumber place;
  const char *slash = std::from_chars(text.data(), end, place.number).ptr;
  if (slash == end || *slash != '/' || std::from_chars(slash + 1, end, place.count).ptr != end ||
      place.number < 1 || place.number > place.count)
    return std::nullopt;
  return place;
}

StepNumber numberOfStep(const PassStep &step) {
  if (std::optional<StepNumber> place = readStepNumber(step))
    return *place;
  throw InputError("'" + step.pass + "' needs its place in the schedule, such as step=2/3");
}

PassStep wholePassOf(PassStep step) {
  if (!isScheduleStep(step))
    return step;
  step.pass = valueOfOption(step, "of").value_or("");
  step.options = withOption(withOption(step.options, {"of", ""}), {"step", ""});
  return step;
}

bool continuesSchedule(const PassStep &before, const PassStep &step) {
  if (!isScheduleStep(before) || !isScheduleStep(step))
    return false;
  std::optional<StepNumber> first = readStepNumber(before);
  std::optional<StepNumber> second = readStepNumber(step);
  return first && second && first->number < second->number &&
         printStep(wholePassOf(before)) == printStep(wholePassOf(step));
}

std::string describeInterruption(const PassStep &step) {
  return step.pass + " cannot go on with its schedule, since another pass has run after the step "
                     "before it, and handles do not outlive a pass; move that pass, or apply it in "
                     "the schedule with transform.apply_registered_pass";
}

std::pair<size_t, size_t> scheduleAround(const Pipeline &pipeline, size_t position) {
  size_t first = position;
  size_t last = position + 1;
  while (first > 0 && continuesSchedule(pipeline[first - 1], pipeline[first]))
    --first;
  while (last < pipeline.size() && continuesSchedule(pipeline[last - 1], pipeline[last]))
    ++last;
  return {first, last};
}

Pipeline withWholeSchedules(const Pipeline &pipeline) {
  Pipeline joined;
  for (size_t at = 0; at < pipeline.size();) {
    size_t last = scheduleAround(pipeline, at).second;
    Pipeline run = pipeline.slice(at, last);
    std::optional<StepNumber> place =
        isScheduleStep(run[0]) ? readStepNumber(run[0]) : std::nullopt;
    if (place && place->count == std::ssize(run.withoutDisabled()))
      joined.append(wholePassOf(run[0]));
    else
      joined.append(run);
    at = last;
  }
  return joined;
}

std::vector<OptionValue> sizeOptionsOf(const PassStep &step) {
  if (!runsSchedule(step) && !isScheduleStep(step))
    return {};
  std::vector<OptionValue> options = parseOptions(step.options);
  std::erase_if(options, [](const OptionValue &option) { return option.name.find('.') == npos; });
  return options;
}

PassStep registeredPassOf(const PassStep &step) {
  PassStep pass = wholePassOf(step);
  for (const OptionValue &size : sizeOptionsOf(step))
    pass.options = withOption(pass.options, {size.name, ""});
  return pass;
}

bool needsScheduleRunner(const PassStep &step) {
  return isScheduleStep(step) || !sizeOptionsOf(step).empty();
}

Pipeline ScheduleOutline::stepsFor(const PassStep &pass) const {
  Pipeline pipeline;
  for (const std::string &op : steps) {
    PassStep step = pass;
    step.pass = op;
    step.options = trim("of=" + pass.pass + " step=" + std::to_string(pipeline.size() + 1) + '/' +
                        std::to_string(steps.size()) + ' ' + pass.options);
    pipeline.append(step);
  }
  return steps.empty() ? Pipeline{pass} : pipeline;
}

} // namespace passlight::protocol
