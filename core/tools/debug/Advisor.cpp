#include "core/tools/debug/Advisor.h"

#include "core/client/files/Library.h"
#include "core/ir/diff/FindingHistory.h"
#include "core/protocol/pipeline/PassGuard.h"
#include "core/support/qt/Coroutine.h"
#include "core/tools/lowering/LoweringSearch.h"

#include <deque>

namespace passlight::tools {

static std::string describeLowering(const LoweringReport &report,
                                    const std::vector<Stage *> &stages) {
  if (!report.illegal)
    return std::string("The lowering to ") + titleOf(*report.goal.target()) + " is incomplete. " +
           report.describeLeftovers();
  std::string text = stages[report.failedStage]->pass().pass + " fails to legalize " +
                     (report.illegal->name.empty() ? "the IR" : report.illegal->name);
  // The earlier dumps of a log need not have had the op's function.
  bool isKnownToBeNew = !report.illegal->name.empty() && !stages.front()->recordedPasses();
  if (report.groups.empty())
    return text + (isKnownToBeNew ? ", which it made itself." : ".");
  if (report.groups.front().op == report.illegal->name && !report.groups.front().isCasts())
    return text + ", " + report.groups.front().describeOrigin() + '.';
  return text + ". " + report.describeLeftovers();
}

std::string describeNoAdvice(const Diagnosis &diagnosis, const std::optional<Advice> &partial) {
  if (partial)
    return "No pass was found for " + join(partial->remaining, ", ") + '.';
  return diagnosis.lowering ? "No edit was found that mends that."
                            : "No edit of one pass mends that.";
}

std::string describe(const Diagnosis &diagnosis, const std::vector<Stage *> &stages) {
  if (diagnosis.lowering)
    return describeLowering(*diagnosis.lowering, stages);
  constexpr std::array texts{
      " fails", " changes nothing here", "The pipeline ends with no kernel to launch",
      "The pipeline ends with kernels that use host memory", " brings in a fault, "};
  return (diagnosis.stage > 0 ? stages[diagnosis.stage]->pass().pass : "") +
         texts[static_cast<size_t>(diagnosis.problem)] + diagnosis.fault + '.';
}

static bool isMeantToMakeKernels(const Stage *stage) {
  const std::string &pass = stage->pass().pass;
  return pass == "gpu-kernel-outlining" || pass == "map-to-threads" ||
         pass == "convert-parallel-loops-to-gpu";
}

static std::optional<Diagnosis> findFaultOfPass(const MemoryReports &reports) {
  for (const TrackedFinding &tracked : trackFindings(reports)) {
    const Finding &finding = *tracked.byStage.back().front();
    if (tracked.firstStage > 0 && !tracked.mayBeOlder && !tracked.isGone && finding.isSureFault())
      return Diagnosis{PipelineProblem::MakesFault, tracked.firstStage,
                       nameOf(finding.kind) +
                           (" at line " + std::to_string(finding.place().sourceLine))};
  }
  return std::nullopt;
}

/// Returns whether launches were to be made and were not. Lowering them to calls loses none.
static bool lacksKernels(const std::vector<Stage *> &stages, const LoweringReport &lowering) {
  auto hasLaunches = [](Stage *stage) { return stage->knownSummary()->launches > 0; };
  return std::ranges::any_of(stages, isMeantToMakeKernels) &&
         (lowering.goal.host ? std::ranges::none_of(stages, hasLaunches)
                             : !hasLaunches(stages.back()));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own its parameters.
Future<std::optional<Diagnosis>> diagnose(QObject &context, std::vector<Stage *> stages,
                                          LoweringQuery query) {
  std::optional<Diagnosis> found;
  Result<LoweringReport> lowering = co_await examineLowering(context, stages, query);
  if (!lowering.value)
    co_return lowering.outcome;
  if (lowering.value->failedStage > 0 || !stages.front()->knownSummary()) {
    found = {PipelineProblem::Fails, lowering.value->failedStage};
    if (lowering.value->illegal)
      found->lowering = lowering.value;
    co_return found;
  }
  bool isLog = stages.front()->recordedPasses();
  if (!isLog && lacksKernels(stages, *lowering.value))
    co_return found = {PipelineProblem::LeavesNoKernel};
  if (lowering.value->isIncomplete())
    found = Diagnosis{.problem = PipelineProblem::LeavesOps, .lowering = lowering.value};
  if (found || isLog)
    co_return found;
  Result<MemoryReport> memory = co_await stages.back()->memory();
  if (!memory.value)
    co_return found;
  const std::vector<Finding> &findings = memory.value->findings;
  if (std::ranges::count(findings, FindingKind::HostMemoryOnDevice, &Finding::kind) > 0)
    co_return found = {PipelineProblem::LeavesHostMemory};
  if (std::ranges::none_of(findings, &Finding::isSureFault))
    co_return found;
  MemoryReports reports;
  for (Stage *stage : stages) {
    Result<MemoryReport> report = co_await stage->memory();
    reports.push_back(report.value);
  }
  co_return findFaultOfPass(reports);
}

/// Returns the position of the step that makes the stage, among all steps, or -1 for the input.
static int stepOfStage(const Pipeline &pipeline, int stage) {
  int step = -1;
  while (stage > 0)
    stage -= pipeline[++step].enabled;
  return step;
}

Advisor::Advisor(const Session &session, Limits limits, const Diagnosis &diagnosis)
    : original(session.pipeline()), problem(diagnosis.problem), lowering(diagnosis.lowering),
      step(stepOfStage(original, diagnosis.stage)) {
  // An edit that makes a pass this slow is no advice worth waiting for.
  constexpr double maxSeconds = 10;
  engine.limits = limits;
  engine.limits.seconds = limits.capSeconds(maxSeconds);
  for (Stage *stage : session.stages())
    if (const StageSummary *summary = stage->knownSummary(); summary && summary->changed)
      effectivePasses.insert(stage->pass().pass);
  for (const char *cleanUp : {"canonicalize", "cse", "symbol-dce"})
    effectivePasses.erase(cleanUp);
  input = Stage::open(engine, session.input());
  done = search();
}

Advisor::~Advisor() { qDeleteAll(QObjectList(children())); }

/// Returns the pass whose result this one is made for, or nothing.
static std::string_view prerequisiteOf(std::string_view pass) {
  constexpr std::pair<std::string_view, std::string_view> prerequisites[] = {
      {"acc-routine-to-gpu-func", "acc-implicit-routine"},
      {"acc-to-gpu-launch", "acc-routine-to-gpu-func"},
      {"lower-kernels", "gpu-kernel-outlining"},
      {"map-dma-to-workgroups", "lower-affine"},
      {"map-to-workgroups", "one-shot-bufferize"},
      {"propagate-abi-knowledge", "lower-kernels"},
      {"register-tiles", "tile-and-promote"},
      {"tile-and-promote", "map-to-workgroups"}};
  for (auto [user, prerequisite] : prerequisites)
    if (user == pass)
      return prerequisite;
  return {};
}

/// Adds the pass that is missing with the options that the presets give it, or gives it those.
std::optional<Advisor::Candidate> Advisor::findAddition() const {
  std::string_view wanted = step < 0 ? "" : prerequisiteOf(original[step].pass);
  size_t position = std::max(step, 0);
  if (problem == PipelineProblem::LeavesHostMemory) {
    wanted = "insert-gpu-allocs";
    position = original.find("gpu-kernel-outlining").value_or(original.size());
  }
  for (const Preset &preset : presets()) {
    std::optional<size_t> inPreset = preset.pipeline.find(wanted);
    if (!inPreset)
      continue;
    PassStep added = preset.pipeline[*inPreset];
    std::string spelled = printStep({added.pass, added.options});
    if (std::optional<size_t> present = original.find(wanted)) {
      Pipeline changed =
          original.edited(*present, [&](PassStep &each) { each.options = added.options; });
      if (changed == original)
        return std::nullopt;
      return Candidate{{"use " + spelled, changed}, static_cast<int>(*present)};
    }
    spelled += position == original.size() ? " at the end" : " before " + original[position].pass;
    return Candidate{{"add " + spelled, original.spliced(position, 0, {added})},
                     static_cast<int>(position) + (step >= 0)};
  }
  return std::nullopt;
}

std::vector<Advisor::Candidate> Advisor::listCandidates() const {
  auto count = static_cast<int>(original.size());
  std::vector<Candidate> candidates;
  for (int at = 0; at < count; ++at) {
    if (original[at].enabled || isUnsafeStep(original[at]))
      continue;
    Pipeline switched = original.edited(at, [](PassStep &each) { each.enabled = true; });
    candidates.push_back({{"switch on " + original[at].pass, switched},
                          problem == PipelineProblem::DoesNothing ? step : at});
  }
  if (std::optional<Candidate> addition = findAddition())
    candidates.push_back(*addition);
  auto addMove = [&](int from, int to) {
    if (to < 0 || to >= count || !original[from].enabled || !original[to].enabled)
      return;
    // Passes that do nothing are common, so the search for them is kept short.
    if (problem == PipelineProblem::DoesNothing && from != step)
      return;
    Pipeline moved = original.moved(from, to);
    std::string pass = original[from].pass;
    std::string place = (to < from ? " before " : " after ") + original[to].pass;
    if (moved != original && (step < 0 || std::min(from, to) <= step))
      candidates.push_back({{"move " + pass + place, moved}, to, pass});
  };
  for (int distance = 1; distance < count; ++distance)
    for (int direction : {-1, 1})
      for (int from = 0; from < count; ++from)
        addMove(from, from + direction * distance);
  return candidates;
}

Future<bool> Advisor::works(Candidate candidate) {
  const Pipeline &pipeline = candidate.advice.pipeline;
  std::vector<Stage *> stages = input->chainFor(Session::effectiveFormOf(pipeline));
  // Only the stages of this candidate are kept, since the next may share some of them.
  for (size_t at = 0; at + 1 < stages.size(); ++at)
    for (Stage *other : stages[at]->findChildren<Stage *>(Qt::FindDirectChildrenOnly))
      if (other != stages[at + 1])
        delete other;
  size_t index = pipeline.slice(0, candidate.step + 1).withoutDisabled().size();
  Result<StageSummary> summary = co_await stages[index]->summary();
  if (!summary.value || !summary.value->changed)
    co_return false;
  LoweringQuery query{.findsMakers = false};
  Result<std::optional<Diagnosis>> left = co_await diagnose(*this, stages, query);
  if (!left.value)
    co_return false;
  std::set<std::string> idle = effectivePasses;
  for (Stage *stage : stages)
    if (const StageSummary *known = stage->knownSummary(); known && known->changed)
      idle.erase(stage->pass().pass);
  // An incomplete lowering and a missing insert-gpu-allocs are separate problems, which the next
  // advice is about.
  const std::optional<Diagnosis> &after = *left.value;
  bool hidOps = problem == PipelineProblem::Fails || problem == PipelineProblem::LeavesNoKernel;
  bool isFixed = !after || (after->problem == PipelineProblem::LeavesOps && hidOps) ||
                 (after->problem == PipelineProblem::LeavesHostMemory &&
                  problem != after->problem && !pipeline.find("insert-gpu-allocs"));
  co_return idle.empty() && isFixed;
}

Future<bool> Advisor::searchLowering() {
  LoweringTask task{original, lowering ? lowering->goal : goalOfPasses(original.withoutDisabled()),
                    effectivePasses};
  Result<LoweringRepair> repair = co_await repairLowering(*this, input.get(), task);
  if (!repair.value || repair.value->edits.empty())
    co_return false;
  Advice advice{join(repair.value->edits, "; "), repair.value->pipeline, repair.value->remaining};
  if (repair.value->isComplete) {
    found.push_back(advice);
    emit adviceFound();
  } else if (!advice.remaining.empty()) {
    partial = advice;
  }
  co_return repair.value->isComplete;
}

Future<bool> Advisor::search() {
  // A conversion that comes too early may also fail in the verifier, which names no illegal op.
  if (lowering ||
      (problem == PipelineProblem::Fails && step >= 0 && targetOfPass(original[step].pass))) {
    Result<bool> isRepaired = co_await searchLowering();
    if (*isRepaired.value || problem == PipelineProblem::LeavesOps)
      co_return true;
  }
  constexpr size_t maxAdvice = 3;
  std::vector<Candidate> candidates = listCandidates();
  std::set<std::string> movedPasses;
  for (size_t at = 0; at < candidates.size() && found.size() < maxAdvice; ++at) {
    // Neither the same order in other words, nor moving one pass a little further, is new advice.
    const Candidate &candidate = candidates[at];
    if (std::ranges::count(found, candidate.advice.pipeline, &Advice::pipeline) > 0 ||
        movedPasses.contains(candidate.movedPass))
      continue;
    Result<bool> result = co_await works(candidate);
    if (*result.value) {
      found.push_back(candidate.advice);
      if (!candidate.movedPass.empty())
        movedPasses.insert(candidate.movedPass);
      emit adviceFound();
    }
  }
  co_return true;
}

Future<bool> findEffectivePasses(QObject &context, Stage *stage, std::vector<std::string> passes,
                                 std::function<void(const std::string &, bool)> onResult) {
  constexpr size_t maxConcurrent = 3;
  std::deque<Future<StageSummary>> asked;
  for (size_t at = 0; at < passes.size(); ++at) {
    while (asked.size() < maxConcurrent && at + asked.size() < passes.size())
      asked.push_back(stage->tryPass({passes[at + asked.size()]}, &context));
    Result<StageSummary> summary = co_await asked.front();
    asked.pop_front();
    onResult(passes[at], summary.value && summary.value->changed);
  }
  co_return true;
}

} // namespace passlight::tools
