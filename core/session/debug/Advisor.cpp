#include "core/session/debug/Advisor.h"

#include "core/model/PassGuard.h"
#include "core/session/Coroutine.h"

#include <deque>

namespace passlight {

std::string describe(Trouble trouble, const std::string &pass) {
  constexpr std::array texts{" fails.", " changes nothing here.",
                             "The pipeline ends with no kernel to launch.",
                             "The pipeline ends with kernels that use host memory."};
  return pass + texts[static_cast<size_t>(trouble)];
}

static bool comesThroughAnyOf(Stage *last, std::initializer_list<std::string_view> passes) {
  for (Stage *stage = last; stage->previous(); stage = stage->previous())
    if (std::ranges::count(passes, stage->pass().pass) > 0)
      return true;
  return false;
}

// NOLINTNEXTLINE(misc-unused-parameters): it owns the coroutine.
Later<std::optional<Trouble>> diagnose([[maybe_unused]] QObject &context, Stage *last) {
  std::optional<Trouble> trouble;
  Result<StageSummary> summary = co_await last->summary();
  if (!summary.value)
    co_return trouble = Trouble::Fails;
  if (!comesThroughAnyOf(
          last, {"gpu-kernel-outlining", "map-to-threads", "convert-parallel-loops-to-gpu"}))
    co_return trouble;
  if (summary.value->launches == 0)
    co_return trouble = Trouble::LeavesNoKernel;
  if (!comesThroughAnyOf(last, {"insert-gpu-allocs"}))
    co_return trouble;
  Result<MemoryReport> memory = co_await last->memory();
  if (memory.value && std::ranges::count(memory.value->findings, FindingKind::HostMemoryOnDevice,
                                         &Finding::kind) > 0)
    trouble = Trouble::LeavesHostMemory;
  co_return trouble;
}

Advisor::Advisor(const Session &session, Limits limits, Trouble trouble, int step)
    : session(session), original(session.pipeline()), trouble(trouble), step(step) {
  // An order that takes long is no advice worth waiting for.
  constexpr double patientSeconds = 10;
  engine.limits = limits;
  engine.limits.seconds =
      limits.seconds > 0 ? std::min(limits.seconds, patientSeconds) : patientSeconds;
  for (Stage *stage : session.stages())
    if (const auto &summary = stage->summary().result().value; summary && summary->changed)
      busyPasses.insert(stage->pass().pass);
  for (const char *cleanUp : {"canonicalize", "cse", "symbol-dce"})
    busyPasses.erase(cleanUp);
  input = Stage::open(engine, session.input());
  done = search();
}

Advisor::~Advisor() { qDeleteAll(QObjectList(children())); }

std::vector<Advisor::Candidate> Advisor::listCandidates() const {
  auto count = static_cast<int>(original.size());
  std::vector<Candidate> candidates;
  for (int at = 0; at < count; ++at) {
    if (original[at].enabled || reachesOutside(original[at]))
      continue;
    candidates.push_back({{"switch on " + original[at].pass, original},
                          trouble == Trouble::DoesNothing ? step : at});
    candidates.back().advice.pipeline[at].enabled = true;
  }
  auto addMove = [&](int from, int to) {
    if (to < 0 || to >= count || !original[from].enabled || !original[to].enabled)
      return;
    // Passes that do nothing are common, so the search for them is kept short.
    if (trouble == Trouble::DoesNothing && from != step)
      return;
    Pipeline moved = original;
    moved.erase(moved.begin() + from);
    moved.insert(moved.begin() + to, original[from]);
    if (moved != original && (step < 0 || std::min(from, to) <= step))
      candidates.push_back({{"move " + original[from].pass + (to < from ? " before " : " after ") +
                                 original[to].pass,
                             moved},
                            to});
  };
  for (int distance = 1; distance < count; ++distance)
    for (int direction : {-1, 1})
      for (int from = 0; from < count; ++from)
        addMove(from, from + direction * distance);
  return candidates;
}

Later<bool> Advisor::works(Candidate candidate) {
  const Pipeline &pipeline = candidate.advice.pipeline;
  std::vector<Stage *> stages{input.get()};
  for (const PassStep &each : session.effectiveFormOf(pipeline))
    stages.push_back(stages.back()->after(each));
  // Those that this order shares with the next are kept, and no others.
  for (size_t at = 0; at + 1 < stages.size(); ++at)
    for (Stage *other : stages[at]->findChildren<Stage *>(Qt::FindDirectChildrenOnly))
      if (other != stages[at + 1])
        delete other;
  auto index = std::count_if(pipeline.begin(), pipeline.begin() + candidate.step + 1,
                             std::mem_fn(&PassStep::enabled));
  Result<StageSummary> summary = co_await stages[index]->summary();
  if (!summary.value || !summary.value->changed)
    co_return false;
  Result<std::optional<Trouble>> left = co_await diagnose(*this, stages.back());
  std::set<std::string> idle = busyPasses;
  for (Stage *stage : stages)
    if (const auto &made = stage->summary().result().value; made && made->changed)
      idle.erase(stage->pass().pass);
  co_return !left.value->has_value() && idle.empty();
}

Later<bool> Advisor::search() {
  constexpr size_t mostAdvice = 3;
  std::vector<Candidate> candidates = listCandidates();
  for (size_t at = 0; at < candidates.size() && found.size() < mostAdvice; ++at) {
    // Neither the same order in other words, nor moving one pass a little further, is other advice.
    auto subjectOf = [](const Advice &advice) {
      return advice.text.substr(0, advice.text.find(' ', 5));
    };
    if (std::ranges::count(found, candidates[at].advice.pipeline, &Advice::pipeline) > 0)
      continue;
    if (candidates[at].advice.text.starts_with("move") &&
        std::ranges::count(found, subjectOf(candidates[at].advice), subjectOf) > 0)
      continue;
    Result<bool> result = co_await works(candidates[at]);
    if (*result.value) {
      found.push_back(candidates[at].advice);
      emit adviceFound();
    }
  }
  co_return true;
}

Later<bool> findEffectivePasses(QObject &context, Stage *stage, std::vector<std::string> passes,
                                std::function<void(const std::string &, bool)> tell) {
  constexpr size_t together = 3;
  std::deque<Later<StageSummary>> asked;
  for (size_t at = 0; at < passes.size(); ++at) {
    while (asked.size() < together && at + asked.size() < passes.size())
      asked.push_back(stage->tryPass({passes[at + asked.size()]}, &context));
    Result<StageSummary> summary = co_await asked.front();
    asked.pop_front();
    tell(passes[at], summary.value && summary.value->changed);
  }
  co_return true;
}

} // namespace passlight
