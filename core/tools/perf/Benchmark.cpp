#include "core/tools/perf/Benchmark.h"

#include "core/support/Text.h"
#include "core/support/qt/Coroutine.h"
#include "core/tools/profile/Diagnosis.h"
#include "core/tools/profile/ProfileText.h"
#include "core/tools/profile/Profiling.h"

namespace passlight::tools {

std::string Measurement::describe(Measure measure) const {
  if (time(measure).samples > 0)
    return measure == Measure::Estimate ? formatEstimate(static_cast<double>(estimate.medianNs))
                                        : time(measure).describe();
  constexpr const char *texts[] = {"",      "no kernel", "no kernel", "wrong result",
                                   "fails", "no kernel"};
  return isOverBudget && status == MeasurementStatus::Fails ? "over budget"
                                                            : texts[static_cast<int>(status)];
}

TimeChange Measurement::changeFrom(const Measurement &before, Measure measure) const {
  if (!isRanked(measure) || !before.isRanked(measure))
    return TimeChange::Unknown;
  if (measure != Measure::Estimate)
    return changeBetween(before.time(measure), time(measure));
  // An estimate has no noise, but the model is too coarse for a smaller difference to mean much.
  constexpr double margin = 1.05;
  double ratio = ratioOf(estimate.medianNs, before.estimate.medianNs);
  return ratio > margin       ? TimeChange::Slower
         : ratio < 1 / margin ? TimeChange::Faster
                              : TimeChange::None;
}

std::string Measurement::describeChangeFrom(const Measurement &before, Measure measure) const {
  TimeChange change = changeFrom(before, measure);
  if (change == TimeChange::Unknown)
    return "";
  if (measure != Measure::Estimate)
    return describeChange(before.time(measure), time(measure));
  if (change == TimeChange::None)
    return "no difference";
  return "about " + formatFactor(before.estimate.medianNs, estimate.medianNs) +
         (change == TimeChange::Faster ? " as fast" : " as slow");
}

/// The search for races is short, since the programs that are timed are large and many.
Benchmark::Benchmark(Stage *input, RunOptions given)
    : options(std::move(given)),
      checker(input, {.call = options.call, .limits = options.limits, .raceSeconds = 1}) {
  options.variant = RunVariant::Compared;
  options.keepValues = true;
  options.check = options.sanitize = options.countWork = options.measurePeakRates = false;
}

std::string Benchmark::caveat() const {
  return firstThatRan ? "The input runs past the time limit, so results are checked only against "
                        "each other. "
                      : "";
}

Future<Measurement> Benchmark::estimate(Stage *stage) {
  ProfileOptions profiling{options.call, options.limits, *options.profile,
                           /*asksForRegisters=*/false};
  Result<Profile> profiled = co_await profileStage(*this, stage, profiling);
  if (!profiled.value)
    co_return Measurement{MeasurementStatus::Fails, profiled.outcome.errorMessage()};
  const Profile &profile = *profiled.value;
  Measurement measurement{MeasurementStatus::Estimated};
  measurement.report.device.name = describeProduct(profile.chip);
  if (profile.kernels.empty())
    co_return measurement;
  for (const KernelProfile &kernel : profile.kernels)
    if (KernelDiagnosis found = diagnose(kernel, profile.chip); found.problem == Problem::OverLimit)
      co_return Measurement{MeasurementStatus::Fails, found.bottleneck, /*isOverBudget=*/true,
                            measurement.report};
  for (const KernelProfile &kernel : profile.kernels)
    measurement.report.events.push_back(
        {.site = {EventKind::Kernel, kernel.name}, .launch = kernel.launch});
  measurement.estimate = Timing::of({std::llround(profile.estimatedNanoseconds())});
  auto slowest = std::ranges::max_element(
      profile.kernels, {}, [](const KernelProfile &each) { return each.estimate.nanoseconds; });
  measurement.bottleneck = describeBound(slowest->estimate.bottleneck());
  co_return measurement;
}

Future<Measurement> Benchmark::of(Stage *stage) {
  Result<StageSummary> summary = co_await stage->summary();
  if (!summary.value)
    co_return Measurement{MeasurementStatus::Fails, stage->explainFailure().errorMessage()};
  if (options.profile)
    co_return co_await estimate(stage);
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
