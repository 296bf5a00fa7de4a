#include "core/tools/perf/Benchmark.h"

#include "core/support/qt/Coroutine.h"

namespace passlight::tools {

std::string Measurement::describe(Measure measure) const {
  if (time(measure).samples > 0)
    return time(measure).describe();
  constexpr const char *texts[] = {"", "no kernel", "no kernel", "wrong result", "fails"};
  return isOverBudget && status == MeasurementStatus::Fails ? "over budget"
                                                            : texts[static_cast<int>(status)];
}

TimeChange Measurement::changeFrom(const Measurement &before, Measure measure) const {
  return status == MeasurementStatus::Right && before.status == MeasurementStatus::Right
             ? changeBetween(before.time(measure), time(measure))
             : TimeChange::Unknown;
}

std::string Measurement::describeChangeFrom(const Measurement &before, Measure measure) const {
  return changeFrom(before, measure) == TimeChange::Unknown
             ? ""
             : describeChange(before.time(measure), time(measure));
}

/// The search for races is short, since the programs that are timed are large and many.
Benchmark::Benchmark(Stage *input, RunOptions given)
    : options(std::move(given)),
      checker(input, {.call = options.call, .limits = options.limits, .raceSeconds = 1}) {
  options.variant = RunVariant::Compared;
  options.keepValues = options.countWork = true;
  options.check = options.sanitize = options.measurePeakRates = false;
}

std::string Benchmark::caveat() const {
  return firstThatRan ? "The input runs past the time limit, so results are checked only against "
                        "each other. "
                      : "";
}

Future<Measurement> Benchmark::of(Stage *stage) {
  Result<StageSummary> summary = co_await stage->summary();
  if (!summary.value)
    co_return Measurement{MeasurementStatus::Fails, stage->explainFailure().errorMessage()};
  Result<RunResult> ran = co_await runOnce(stage, options, this);
  if (!ran.value->outcome.ok())
    co_return Measurement{MeasurementStatus::Fails, ran.value->outcome.errorMessage(),
                          ran.value->report.isOverLimit};
  Result<Comparison> compared = co_await checker.check(stage, *ran.value, options.device);
  if (checker.isInputTooSlow()) {
    firstThatRan = firstThatRan ? firstThatRan : ran.value;
    compared = co_await compareWithReference(this, *firstThatRan, *ran.value);
  }
  if (compared.value->verdict == Verdict::Different)
    co_return Measurement{MeasurementStatus::Wrong,
                          firstThatRan
                              ? "it differs from the first that ran, which may be the wrong one"
                              : compared.value->explanation};
  Measurement measurement{.status = MeasurementStatus::Right, .report = ran.value->report};
  measurement.report.timeline = std::vector<TimelineSpan>();
  if (compared.value->verdict == Verdict::Inconclusive) {
    measurement.status = MeasurementStatus::Unchecked;
    measurement.detail = "not checked: " + compared.value->explanation;
  }
  co_return measurement;
}

} // namespace passlight::tools
