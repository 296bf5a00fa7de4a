#include "core/client/run/ResultChecker.h"

#include "core/support/qt/Coroutine.h"

#include <deque>

namespace passlight::client {

static std::string describeFailure(const Outcome &outcome) {
  const Diagnostic *error = firstError(outcome.diagnostics);
  return outcome.errorMessage() +
         (error && error->line > 0 ? " (line " + std::to_string(error->line) + ")" : "");
}

static std::string describeWithLine(const Finding &finding) {
  return finding.describe() + " (line " + std::to_string(finding.place().sourceLine) + ")";
}

static Outcome noVerdict(std::string reason) {
  return Outcome::failure(Status::Skipped, std::move(reason));
}

/// Returns whether the finding leaves the program's values undefined, and not just misplaced.
static bool isUndefinedBehavior(const Finding &finding) {
  return finding.isCertain &&
         (finding.kind == FindingKind::OutOfBounds || finding.kind == FindingKind::UseAfterFree);
}

/// Says what a stage's failure means on a set where the input runs.
static Result<Comparison> classifyFailure(const RunResult &actual, const InputSet &set) {
  std::string reason = describeFailure(actual.outcome);
  Status status = actual.outcome.status;
  if (set.mayTakeMore && status != Status::Crash)
    return {noVerdict(reason)};
  // A stage that the device refuses even on the default inputs cannot be run at all.
  bool isRefused = status == Status::Error &&
                   (set.assignments.empty() || actual.report.isOverLimit || actual.badCall);
  return Result<Comparison>::of({isRefused ? Verdict::Inconclusive : Verdict::Different, reason});
}

static Comparison withInputs(Comparison comparison, const InputSet &set, bool hasOtherSets) {
  comparison.arguments = set.assignments;
  if (!set.assignments.empty())
    comparison.explanation += ", on the inputs of " + printAssignments(set.assignments);
  else if (hasOtherSets && comparison.verdict == Verdict::Different)
    comparison.explanation += ", on the default inputs";
  return comparison;
}

ResultChecker::ResultChecker(Stage *input, const RunOptions &given, QObject *parent)
    : QObject(parent), input(input ? input->reference() : nullptr),
      inputIndex(input ? input->reference()->index() : 0),
      options{.call = given.call,
              .repeats = 0,
              .keepValues = true,
              .limits = given.limits,
              .raceSeconds = given.raceSeconds,
              .variant = RunVariant::Reference},
      inputRaces(this->input, given) {}

Future<bool> ResultChecker::compile() {
  if (!input)
    co_return noVerdict("the input has changed");
  Result<RunResult> bundle = co_await compileOnce(input, options, this);
  reference = *bundle.value;
  if (!reference.outcome.ok())
    co_return reference.outcome;
  sets = chooseInputSets(reference.manifest.entry, options.call.arguments);
  co_return true;
}

const RunResult *ResultChecker::defaultRun() const {
  auto first = runs.find({{}, RunVariant::Reference});
  return first == runs.end() ? nullptr : first->second.result().value.get();
}

bool ResultChecker::isInputTooSlow() const {
  return defaultRun() && defaultRun()->outcome.status == Status::Hang;
}

Future<RunResult> ResultChecker::runInput(const InputSet &set, RunVariant variant) {
  auto [run, isNew] = runs.try_emplace({set.assignments, variant});
  if (!isNew)
    return run->second;
  RunOptions chosen = options.withArguments(set.assignments);
  chosen.variant = variant;
  // Other inputs may make a loop endless, which should not take the whole time limit to find out.
  if (!set.assignments.empty())
    chosen.limits.seconds = options.limits.capSeconds((variant == RunVariant::Reference ? 1 : 10) *
                                                      (1 + 10 * defaultRun()->seconds));
  return run->second = runAgain(reference, chosen, this);
}

Future<RunResult> ResultChecker::runCandidate(const InputSet &set, const Candidate &candidate,
                                              double seconds) {
  if (!candidate.run)
    return runInput(set, RunVariant::Reference);
  if (set.assignments.empty() && candidate.run->hasStarted)
    return ready(Result<RunResult>::of(*candidate.run));
  RunOptions chosen = options.withArguments(set.assignments);
  chosen.device = candidate.device;
  chosen.variant = RunVariant::Compared;
  if (set.mayTakeMore)
    chosen.limits.seconds = options.limits.capSeconds(1 + 5 * (seconds + candidate.seconds));
  return runAgain(*candidate.run, chosen, this);
}

Future<ReferenceVariants> ResultChecker::runVariants(InputSet set, RunVariant last) {
  using enum RunVariant;
  // Signs make sums cancel and solvers ill-conditioned, and then two roundings say less.
  ReferenceVariants variants{.roundingFactor = set.assignments.empty() ? 2.0 : 8.0,
                             .canShowRounding = true};
  std::vector<std::pair<RunVariant, Future<RunResult>>> started;
  for (RunVariant variant : {PositiveFill, ZeroFill, NegativeFill, RoundUp, RoundDown})
    if (variant <= last)
      started.emplace_back(variant, runInput(set, variant));
  for (const auto &[variant, run] : started) {
    Result<RunResult> ran = co_await run;
    if (ran.value->outcome.ok())
      (variant < RoundUp ? variants.refilled : variants.rounded).push_back(ran.value->values());
    else if (variant < RoundUp)
      co_return noVerdict(
          title() + " depends on uninitialized memory: " + describeFailure(ran.value->outcome));
  }
  co_return variants;
}

Future<Comparison> ResultChecker::compareWithVariants(InputSet set, RunResult actual,
                                                      RunVariant last) {
  Result<ReferenceVariants> variants = co_await runVariants(set, last);
  if (!variants.value)
    co_return variants.outcome;
  if (!actual.outcome.ok())
    co_return classifyFailure(actual, set);
  Result<RunResult> expected = co_await runInput(set, RunVariant::Reference);
  co_return co_await compareWithReference(this, *expected.value, actual, *variants.value);
}

/// Fails if the sanitizer finds undefined behaviour in the input. It sees what the reference's own
/// checks do not: vector accesses, those of lowered code, and freed memory. If it cannot finish,
/// the difference stands.
Future<bool> ResultChecker::sanitize(InputSet set) {
  RunOptions chosen = options.withArguments(set.assignments);
  chosen.sanitize = true;
  chosen.keepValues = false;
  chosen.variant = RunVariant::Plain;
  chosen.limits.seconds = options.limits.capSeconds(10);
  Result<RunResult> bundle = co_await inputRaces.sanitizedBundle();
  if (!bundle.value->outcome.ok())
    co_return true;
  auto [run, isNew] = runs.try_emplace({set.assignments, RunVariant::Plain});
  if (isNew)
    run->second = runAgain(*bundle.value, chosen, this);
  Result<RunResult> ran = co_await run->second;
  const std::vector<Finding> &findings = ran.value->report.findings;
  if (auto fault = std::ranges::find_if(findings, isUndefinedBehavior); fault != findings.end())
    co_return noVerdict(title() + " is undefined: " + describeWithLine(*fault));
  co_return true;
}

/// A race in the input ends the check, where other faults only leave a set out: a racy program may
/// well be free of races on the sets that are left, such as those with one iteration.
Future<Comparison> ResultChecker::checkRaces(InputSet set, Candidate *candidate) {
  using Race = std::optional<Finding>;
  Future<Race> inStage = candidate->races ? candidate->races->on(set) : ready(Result<Race>::of({}));
  Result<Race> ofInput = co_await inputRaces.on(set);
  if (const Race &race = *ofInput.value)
    co_return Comparison{Verdict::Inconclusive,
                         title() + " has no defined result: " + describeWithLine(*race)};
  Result<Race> ofStage = co_await inStage;
  if (const Race &race = *ofStage.value)
    co_return Comparison{Verdict::Different, describeWithLine(*race)};
  co_return noVerdict("no race was found");
}

Future<Comparison> ResultChecker::checkSet(InputSet set, Candidate *candidate) {
  Future<RunResult> expecting = runInput(set, RunVariant::Reference);
  // Until some value is known to be defined, two runs may agree only in the fill of new memory.
  bool mayBeUndefined = candidate->counts.values() == 0 || candidate->counts.undefined > 0;
  if (mayBeUndefined && set.assignments.empty())
    runInput(set, RunVariant::PositiveFill);
  Result<RunResult> expected = co_await expecting;
  if (!expected.value->outcome.ok())
    co_return noVerdict(title() + " does not run: " + describeFailure(expected.value->outcome));
  Future<RunResult> running = runCandidate(set, *candidate, expected.value->seconds);
  Result<Comparison> racy = co_await checkRaces(set, candidate);
  Result<RunResult> actual = co_await running;
  if (racy.value)
    co_return racy;
  if (actual.value->isDeviceLost)
    co_return Comparison{Verdict::Inconclusive, actual.value->outcome.errorMessage()};
  if (actual.value->outcome.ok() && candidate->seconds == 0)
    candidate->seconds = actual.value->seconds;

  RunVariant last = mayBeUndefined ? RunVariant::PositiveFill : RunVariant::Reference;
  Result<Comparison> compared = co_await compareWithVariants(set, *actual.value, last);
  auto differs = [&] { return compared.value && compared.value->verdict == Verdict::Different; };
  if (differs())
    compared = co_await compareWithVariants(set, *actual.value, RunVariant::RoundDown);
  if (differs()) {
    Result<bool> isDefined = co_await sanitize(set);
    if (!isDefined.value)
      co_return isDefined.outcome;
  }
  co_return compared;
}

Future<Comparison> ResultChecker::checkSets(Candidate candidate) {
  // The first two sets are always run, and no further one is started after this long.
  constexpr int64_t timeBudgetMs = 20'000;
  Future<bool> compiling = compiled ? *compiled : compiled.emplace(compile());
  Result<bool> isCompiled = co_await compiling;
  if (!isCompiled.value)
    co_return Comparison{Verdict::Inconclusive,
                         title() + " does not run: " + describeFailure(isCompiled.outcome)};
  if (candidate.run &&
      candidate.run->manifest.entry.arguments.size() < reference.manifest.entry.arguments.size())
    co_return Comparison{Verdict::Inconclusive, "the entry no longer takes all its arguments"};

  std::deque<InputSet> queue(sets.begin(), sets.end());
  std::string firstReason;
  std::string hint =
      sets.size() > 1 ? "; if generated inputs do not suit it, give others with --arg" : "";
  int used = 0;
  int leftOut = 0;
  QElapsedTimer clock;
  for (clock.start(); !queue.empty() && (used + leftOut < 2 || !clock.hasExpired(timeBudgetMs));) {
    InputSet set = std::move(queue.front());
    queue.pop_front();
    // Nothing tells how large an argument that a pass has added would have to be.
    if (set.hasOtherShapes && candidate.run &&
        candidate.run->manifest.entry.arguments.size() > reference.manifest.entry.arguments.size())
      continue;
    currentActivity = sets.size() == 1
                          ? "running the reference, and looking for races"
                          : "set " + std::to_string(used + leftOut + 1) + " of the inputs";
    Result<Comparison> compared = co_await checkSet(set, &candidate);
    if (isInputTooSlow())
      co_return Comparison{Verdict::Inconclusive, compared.outcome.errorMessage() + hint};
    if (!compared.value) {
      firstReason = leftOut++ == 0 ? compared.outcome.errorMessage() : firstReason;
      queue.insert(queue.begin(), set.fallbacks.begin(), set.fallbacks.end());
      continue;
    }
    if (compared.value->verdict != Verdict::Same && !compared.value->isEmpty)
      co_return withInputs(*compared.value, set, sets.size() > 1);
    ++used;
    candidate.counts += compared.value->counts;
    if (!candidate.run && candidate.counts.equal > 0)
      break;
  }
  if (used == 0)
    co_return Comparison{Verdict::Inconclusive, firstReason + hint};
  co_return conclude(candidate, used, leftOut, queue.size());
}

Comparison ResultChecker::conclude(const Candidate &candidate, int used, int leftOut,
                                   size_t untried) const {
  const ComparedCounts &counts = candidate.counts;
  std::string races;
  if (inputRaces.isIncomplete() || (candidate.races && candidate.races->isIncomplete()))
    races =
        "; the sanitizer could not follow the whole run, so races were also looked for statically";
  if (sets.size() == 1)
    return concludeSame(counts, title(), races);
  if (counts.nans > 0 && counts.nans == counts.values())
    return {Verdict::Inconclusive, "all results are NaN on both sides, on every set of inputs"};
  std::string inputs = ", on " + countOf(used, "set") + " of inputs";
  if (leftOut > 0)
    inputs += "; " + std::to_string(leftOut) + " more had no defined result";
  if (untried > 0)
    inputs += "; there was no time for " + std::to_string(untried) + " more";
  return concludeSame(counts, title(), inputs + races);
}

Future<Comparison> ResultChecker::checkInput() {
  return inputVerdict ? *inputVerdict : inputVerdict.emplace(checkSets({}));
}

Future<Comparison> ResultChecker::check(Stage *stage, RunResult run, DeviceInfo device) {
  return checkSets(
      {std::move(run), std::move(device),
       stage && stage == input ? nullptr : std::make_unique<RaceSearch>(stage, options)});
}

} // namespace passlight::client
