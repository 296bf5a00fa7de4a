#include "core/session/perf/Trials.h"

#include "core/session/Coroutine.h"

namespace passlight {

std::string Trial::describe(Measure measure) const {
  if (time(measure).samples > 0)
    return time(measure).describe();
  constexpr const char *texts[] = {"", "no kernel", "no kernel", "wrong result", "fails"};
  return isOverBudget && status == TrialStatus::Fails ? "over budget"
                                                      : texts[static_cast<int>(status)];
}

TimeChange Trial::changeFrom(const Trial &before, Measure measure) const {
  return status == TrialStatus::Right && before.status == TrialStatus::Right
             ? changeBetween(before.time(measure), time(measure))
             : TimeChange::Unknown;
}

std::string Trial::describeChangeFrom(const Trial &before, Measure measure) const {
  return changeFrom(before, measure) == TimeChange::Unknown
             ? ""
             : describeChange(before.time(measure), time(measure));
}

/// The programs that are timed are large and many, and the sanitizer would get through few.
static RunOptions withShortRaceSearch(RunOptions options) {
  options.raceSeconds = 1;
  return options;
}

Trials::Trials(Stage *input, RunOptions given)
    : options(withShortRaceSearch(std::move(given))), checker(input, options) {
  options.variant = RunVariant::Compared;
  options.keepValues = options.countWork = true;
  options.check = options.sanitize = options.measureRoofs = false;
}

std::string Trials::caveat() const {
  return firstThatRan ? "The input runs past the time limit, so results are checked only against "
                        "each other. "
                      : "";
}

Later<Trial> Trials::of(Stage *stage) {
  Result<StageSummary> summary = co_await stage->summary();
  if (!summary.value)
    co_return Trial{TrialStatus::Fails, stage->explainFailure().errorMessage()};
  Result<RunResult> ran = co_await runOnce(stage, options, this);
  if (!ran.value->outcome.ok())
    co_return Trial{TrialStatus::Fails, ran.value->outcome.errorMessage(),
                    ran.value->report.isOverLimit};
  Result<Comparison> compared = co_await checker.check(stage, *ran.value, options.device);
  if (checker.isInputTooSlow()) {
    firstThatRan = firstThatRan ? firstThatRan : ran.value;
    compared = co_await compareWithReference(this, *firstThatRan, *ran.value);
  }
  if (compared.value->verdict == Verdict::Different)
    co_return Trial{TrialStatus::Wrong,
                    firstThatRan ? "it differs from the first that ran, which may be the wrong one"
                                 : compared.value->explanation};
  Trial trial{.status = TrialStatus::Right, .report = ran.value->report};
  trial.report.timeline = std::vector<Span>();
  if (compared.value->verdict == Verdict::Inconclusive) {
    trial.status = TrialStatus::Unchecked;
    trial.detail = "not checked: " + compared.value->explanation;
  }
  co_return trial;
}

} // namespace passlight
