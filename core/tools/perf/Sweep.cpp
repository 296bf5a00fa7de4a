#include "core/tools/perf/Sweep.h"

#include "core/support/qt/Coroutine.h"

#include <QThread>

namespace passlight::tools {

Sweep::Sweep(Stage::Input input, Pipeline given, std::vector<SweepAxis> varied, RunOptions settings)
    : pipeline(std::move(given)), variedAxes(std::move(varied)), options(std::move(settings)),
      combinations(1) {
  for (const SweepAxis &axis : variedAxes)
    for (const Variant &shorter : std::exchange(combinations, {}))
      for (size_t value = 0; value < axis.values.size(); ++value)
        combinations.emplace_back(shorter).choices.push_back(value);
  session.setLimits(options.limits);
  session.setTarget(input.target.withDevice(options.device.target));
  session.setInput(std::move(input));
  done = tryAll();
}

/// The coroutines hold stages of the session, so they must end before those are dropped.
void Sweep::stop() {
  qDeleteAll(QObjectList(children()));
  session.clearInput();
  otherSessions.clear();
}

Pipeline Sweep::appliedTo(const Pipeline &steps, const Variant &variant) const {
  return steps.edited([&](PassStep &step) {
    for (size_t at = 0; at < variedAxes.size(); ++at) {
      const SweepAxis &axis = variedAxes[at];
      const std::string &value = axis.values[variant.choices[at]];
      if (axis.isAbout(step) && axis.option.empty())
        step.enabled = value == "on";
      else if (axis.isAbout(step))
        step.options = withOption(step.options, {axis.option, value});
    }
  });
}

bool Sweep::isAbout(const Session &other, const DeviceInfo &device) const {
  // Applying a variant may put the options in another order.
  auto normalized = [&](const Pipeline &steps) {
    return appliedTo(steps, combinations.front()).edited([](PassStep &step) {
      std::vector<OptionValue> given = parseOptions(std::exchange(step.options, {}));
      std::ranges::sort(given, {}, &OptionValue::name);
      for (const OptionValue &option : given)
        step.options = withOption(step.options, option);
    });
  };
  return other.input().source.bytes == session.input().source.bytes &&
         device.id == options.device.id &&
         other.target().withDevice(device.target) == session.target() &&
         normalized(other.pipeline()) == normalized(pipeline);
}

std::string Sweep::titleOf(const Variant &variant, size_t axisCount) const {
  std::vector<std::string> parts;
  for (size_t at = 0; at < std::min(axisCount, variedAxes.size()); ++at) {
    const SweepAxis &axis = variedAxes[at];
    parts.push_back((axis.option.empty() ? axis.pass : axis.option) + '=' +
                    axis.values[variant.choices[at]]);
  }
  return join(parts, " ");
}

/// Returns why a variant is over budget, if it is: a pass gave something up for lack of workgroup
/// memory, or a kernel takes too much of it.
static std::string findExcess(const std::vector<Stage *> &stages, const RunReport &report,
                              int64_t budget) {
  for (Stage *stage : stages)
    if (const Diagnostic *remark = stage->outcome().find(DiagnosticKind::OverBudget))
      return remark->message;
  for (const TimedEvent &event : report.events)
    if (int64_t bytes = event.launch.resources.workgroupBytes; bytes > budget)
      return event.site.name + " takes " + describeOverBudget(bytes, budget);
  return {};
}

Future<Measurement> Sweep::tryPipeline(Session *own, Pipeline steps, Benchmark *benchmark,
                                       int64_t budget) {
  own->setPipeline(std::move(steps));
  Result<Measurement> tried = co_await benchmark->of(own->stages().back());
  Measurement measurement = *tried.value;
  std::string excess = findExcess(own->stages(), measurement.report, budget);
  measurement.isOverBudget |= !excess.empty();
  if (!excess.empty() &&
      (measurement.status == MeasurementStatus::Right || measurement.detail.empty()))
    measurement.detail = excess;
  co_return measurement;
}

Future<bool> Sweep::tryRemaining(Session *own, Benchmark *benchmark, int64_t budget) {
  co_await own->lastStage();
  while (started < combinations.size()) {
    Variant &variant = combinations[started++];
    emit progressed(finished);
    Result<Measurement> tried =
        co_await tryPipeline(own, appliedTo(pipeline, variant), benchmark, budget);
    variant.measurement = *tried.value;
    caveat = benchmark->caveat();
    ++finished;
  }
  own->clearInput();
  co_return true;
}

Future<bool> Sweep::tryAll() {
  Result<Stage *> input = co_await session.lastStage();
  if (!input.value)
    co_return input.outcome;
  Result<MemoryReport> memory = co_await (*input.value)->memory();
  if (!memory.value)
    co_return memory.outcome;
  Benchmark benchmark(*input.value, options);
  int64_t budget = memory.value->workgroupBudget;
  Result<Measurement> first = co_await tryPipeline(&session, pipeline, &benchmark, budget);
  asGiven = *first.value;

  // Timed runs would take each other's cores, but estimates can be made side by side.
  constexpr int maxAtOnce = 4;
  int atOnce = options.profile ? std::min(QThread::idealThreadCount(), maxAtOnce) : 1;
  std::vector<Future<bool>> shares{tryRemaining(&session, &benchmark, budget)};
  while (std::ssize(shares) < atOnce) {
    Session &other = otherSessions.emplace_back();
    other.setLimits(options.limits);
    other.setTarget(session.target());
    other.setInput(session.input());
    shares.push_back(tryRemaining(&other, &benchmark, budget));
  }
  for (const Future<bool> &share : shares)
    co_await share;
  co_return true;
}

const Variant *Sweep::best(Measure measure) const {
  const Variant *fastest = nullptr;
  for (const Variant &variant : combinations) {
    const Timing &time = variant.measurement.time(measure);
    if (variant.measurement.isRanked(measure) && !variant.measurement.isOverBudget &&
        (!fastest || time.medianNs < fastest->measurement.time(measure).medianNs))
      fastest = &variant;
  }
  return fastest;
}

std::string Sweep::conclude(Measure measure) const {
  const Variant *fastest = best(measure);
  bool isEstimate = measure == Measure::Estimate;
  if (!fastest && isEstimate)
    return "There is no best: no variant launches a kernel and is within budget.";
  if (!fastest)
    return "There is no best: no variant is timed, within budget, and known to be right.";
  std::string text = caveat + (isEstimate ? "Best by estimate, and not checked: " : "Best: ") +
                     titleOf(*fastest) + ", " + fastest->measurement.describe(measure) + ".";
  if (fastest->measurement.changeFrom(fastest->measurement, measure) == TimeChange::Unknown)
    return text + " With so few repeats, that may well be noise.";
  if (std::string change = fastest->measurement.describeChangeFrom(asGiven, measure);
      !change.empty())
    text += " Against the pipeline as it was: " + change + ".";
  auto ties = std::ranges::count_if(combinations, [&](const Variant &other) {
    return &other != fastest &&
           other.measurement.changeFrom(fastest->measurement, measure) == TimeChange::None;
  });
  std::string near = isEstimate ? " Within 5% of it: " : " Within the noise of it: ";
  return ties ? text + near + countOf(ties, "other") + "." : text;
}

std::string Sweep::deviceName() const {
  for (const Variant &variant : combinations)
    if (!variant.measurement.report.device.name.empty())
      return variant.measurement.report.device.name;
  return asGiven.report.device.name;
}

std::string Sweep::toCsv(Measure measure) const {
  std::vector<std::string> cells;
  for (const SweepAxis &axis : variedAxes)
    cells.push_back(axis.title());
  // An estimate has a column of another name, so that no script takes it for a measurement.
  bool isEstimate = measure == Measure::Estimate;
  cells.insert(cells.end(), {"status", "over_budget", isEstimate ? "estimate_ns" : "median_ns",
                             "spread_ns", "change", "device", "detail"});
  std::string text = formatCsvRow(cells);
  for (const auto &[choices, measurement] : combinations) {
    cells.clear();
    for (size_t axis = 0; axis < variedAxes.size(); ++axis)
      cells.push_back(variedAxes[axis].values[choices[axis]]);
    const Timing &time = measurement.time(measure);
    cells.insert(cells.end(),
                 {nameOf(measurement.status), measurement.isOverBudget ? "true" : "false",
                  time.samples ? std::to_string(time.medianNs) : "",
                  time.samples && !isEstimate ? std::to_string(time.spreadNs()) : "",
                  nameOf(measurement.changeFrom(asGiven, measure)), measurement.report.device.name,
                  measurement.detail});
    text += formatCsvRow(cells);
  }
  return text;
}

} // namespace passlight::tools
