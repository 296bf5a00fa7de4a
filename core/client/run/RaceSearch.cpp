#include "core/client/run/RaceSearch.h"

#include "core/support/qt/Coroutine.h"

namespace passlight::client {

static std::optional<Finding> firstRaceAmong(const std::vector<Finding> &findings) {
  auto race = std::ranges::find_if(findings, &Finding::isSureRace);
  return race == findings.end() ? std::nullopt : std::optional(*race);
}

/// Kernels that are lowered for a GPU do not run on the CPU, and lowering changes no race.
RaceSearch::RaceSearch(Stage *stage, const RunOptions &given)
    : stage(stage ? stage->lastRunnableAs(KernelFormat::Cpu) : nullptr),
      options{.call = given.call,
              .repeats = 0,
              .sanitize = true,
              .findsOnlyRaces = true,
              .limits = given.limits},
      secondsLeft(given.limits.capSeconds(given.raceSeconds)) {}

Future<RunResult> RaceSearch::sanitizedBundle() {
  if (!compiled)
    compiled = stage ? compileOnce(stage, options, this)
                     : ready(Result<RunResult>::of({{Status::Skipped}}));
  return *compiled;
}

Future<std::optional<Finding>> RaceSearch::search(InputSet set) {
  std::optional<Finding> race;
  if (!risk && stage) {
    Result<RaceRisk> analyzed = co_await stage->raceRisk();
    risk = analyzed.value ? *analyzed.value : RaceRisk::DependsOnInputs;
  }
  if (risk == RaceRisk::None ||
      (risk == RaceRisk::SameOnAllInputs && hasFinishedRun && !set.hasOtherShapes))
    co_return race;
  Result<RunResult> bundle = co_await sanitizedBundle();
  if (bundle.value->outcome.ok() && secondsLeft > 0) {
    RunOptions chosen = options.withArguments(set.assignments);
    chosen.limits.seconds = secondsLeft;
    Result<RunResult> ran = co_await runAgain(*bundle.value, chosen, this);
    secondsLeft -= ran.value->seconds;
    race = firstRaceAmong(ran.value->report.findings);
    hasFinishedRun |= ran.value->outcome.ok();
    if (race || ran.value->outcome.ok())
      co_return race;
  }
  hasGivenUp = true;
  if (!stage)
    co_return race;
  Result<MemoryReport> analyzed = co_await stage->memory();
  co_return analyzed.value ? firstRaceAmong(analyzed.value->findings) : race;
}

Future<std::optional<Finding>> RaceSearch::on(const InputSet &set) {
  auto [answer, isNew] = answers.try_emplace(set.assignments);
  if (isNew)
    answer->second = search(set);
  return answer->second;
}

} // namespace passlight::client
