#include "core/session/stages/Stage.h"

#include "core/model/FindingHistory.h"
#include "core/model/Protocol.h"
#include "core/session/Coroutine.h"
#include "core/session/Worker.h"
#include "core/session/stages/EngineStage.h"
#include "core/session/stages/RecordedStage.h"
#include "core/session/stages/ToolStage.h"

namespace passlight {

Stage::Stage(Engine &engine, Input input) : engine(engine), input(std::move(input)) {}

Stage::Stage(Stage *previous, PassStep step)
    : QObject(previous), engine(previous->engine), first(previous->first), step(std::move(step)) {}

std::unique_ptr<Stage> Stage::open(Engine &engine, Input input) {
  if (input.source.dumps > 1)
    return std::make_unique<RecordedStage>(engine, std::move(input));
  if (!input.toolchain.optTool.empty())
    return std::make_unique<ToolStage>(engine, std::move(input));
  return std::make_unique<EngineStage>(engine, std::move(input));
}

Stage *Stage::after(const PassStep &next) {
  for (Stage *child : findChildren<Stage *>(Qt::FindDirectChildrenOnly))
    if (child->isMadeBy(next))
      return child;
  return makeNext(next);
}

Stage *Stage::afterAll(const Pipeline &steps) {
  Stage *last = this;
  for (const PassStep &next : steps)
    last = last->after(next);
  return last;
}

Stage *Stage::reference() const {
  const Pipeline *passes = first->recordedPasses();
  const auto &summary = first->made.result().value;
  return passes && !passes->empty() && summary && summary->ops == 0 ? first->after(passes->front())
                                                                    : first;
}

Pipeline Stage::pipeline() const {
  if (!previous())
    return {};
  Pipeline steps = previous()->pipeline();
  steps.push_back(step);
  return steps;
}

Outcome Stage::explainFailure() const {
  if (previous() && !outcome().failed())
    return previous()->explainFailure();
  return Outcome::failure(Status::Error, (previous() ? step.pass : "the parser") +
                                             " fails: " + outcome().errorMessage());
}

bool Stage::allowsUnregisteredDialects() const {
  const std::shared_ptr<const StageSummary> &loaded = first->made.result().value;
  return first->input.allowUnregisteredDialects || (loaded && loaded->allowsUnregisteredDialects);
}

Later<Listing> Stage::listing(PrintStyle style) {
  auto compute = [this, style] {
    Later<Listing> later;
    made.thenOrFail(this, later, [this, later, style](const auto &summary) {
      // A pass may change locations and nothing else.
      bool isSame = previous() && !summary->changed && !style.hasLocations;
      (isSame ? previous()->listing(style) : list(style)).forwardTo(this, later);
    });
    return later;
  };
  return style.hasAllConstants ? compute() : remembered(listed[style], compute);
}

Later<StageDetails> Stage::details(PrintStyle style) {
  return remembered(detailed[style], [this, style] { return describe(style); });
}

Later<std::vector<OpRemark>> Stage::remarks() {
  return ready(Result<std::vector<OpRemark>>::of({}));
}

static Outcome needsOwnEngine() {
  return Outcome::failure(
      Status::Error, "only a pass that runs in Passlight itself, or in a plugin, can be opened");
}

Later<RewriteLog> Stage::rewrites() { return ready<RewriteLog>({needsOwnEngine()}); }
Later<Diff> Stage::diffOfRewrite(int64_t, QObject *) { return ready<Diff>({needsOwnEngine()}); }

Later<StageSummary> Stage::tryPass(const PassStep &, QObject *) {
  return ready<StageSummary>({{Status::Skipped}});
}

Later<Origins> Stage::origins() { return ready(Result<Origins>::of({})); }

Later<Shrunk> Stage::shrink(const ShrinkEdit &edit, QObject *owner) {
  return valueOf<Shrunk>(
      owner, askAbout(owner, {{"kind", RequestKind::Shrink}, {"edit", edit}}, engine.limits));
}

Later<Diff> Stage::diffWithItself() {
  return remembered(alone, [this] {
    Later<Diff> later;
    listing().thenOrFail(this, later, [=, this](const std::shared_ptr<const Listing> &both) {
      inBackground(this, [both] { return computeDiff(both, both); }).forwardTo(this, later);
    });
    return later;
  });
}

Later<Diff> Stage::diff() {
  if (!previous())
    return diffWithItself();
  return remembered(compared, [this] {
    Later<Diff> later;
    Later<Listing> before = previous()->listing();
    Later<Origins> sources;
    made.then(this, [this, sources](const Result<StageSummary> &summary) {
      (summary.value && summary.value->changed ? origins() : Stage::origins())
          .forwardTo(this, sources);
    });
    listing().thenOrFail(this, later, [=, this](const std::shared_ptr<const Listing> &newSide) {
      before.thenOrFail(this, later, [=, this](const std::shared_ptr<const Listing> &oldSide) {
        sources.thenOrFail(this, later, [=, this](const std::shared_ptr<const Origins> &origins) {
          inBackground(this, [=] {
            return computeDiff(oldSide, newSide, *origins);
          }).forwardTo(this, later);
        });
      });
    });
    return later;
  });
}

Later<BufferGraph> Stage::buffers() {
  return remembered(graphed, [this] {
    return valueOf<BufferGraph>(this,
                                askAbout(this, {{"kind", RequestKind::Buffers}}, engine.limits));
  });
}

Later<MemoryReport> Stage::memory() {
  return remembered(tracedBack, [this] {
    Later<MemoryReport> later;
    analysis().thenOrFail(this, later, [this, later](const auto &own) {
      if (previous() && !made.result().value->changed)
        previous()->memory().forwardTo(this, later);
      else if (previous() && !keysToTraceBack(*own).empty())
        withEarlierFindings(own).forwardTo(this, later);
      else
        later.resolve({{Status::Ok}, own});
    });
    return later;
  });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own its parameters.
Later<MemoryReport> Stage::withEarlierFindings(std::shared_ptr<const MemoryReport> own) {
  std::set<FindingKey> keys = keysToTraceBack(*own);
  std::optional<MemoryReport> report;
  std::vector<Stage *> earlier;
  for (Stage *stage = previous(); stage; stage = stage->previous())
    earlier.push_back(stage);
  for (auto index = static_cast<int>(earlier.size()); Stage *stage : earlier) {
    Result<MemoryReport> shown = co_await stage->analysis();
    for (FindingKey key : shown.value ? keysToTraceBack(*shown.value) : std::set<FindingKey>())
      keys.erase(key);
    Result<DeepFindings> deep;
    if (keys.empty())
      break;
    if (shown.value)
      deep = co_await stage->deepAnalysis();
    noteEarlierFindings(report ? *report : report.emplace(*own), keys, --index, deep.value.get());
    if (keys.empty())
      break;
  }
  if (report)
    co_return *report;
  co_return Result<MemoryReport>{{Status::Ok}, own};
}

Later<DeepFindings> Stage::deepAnalysis() {
  return remembered(analyzedDeeply, [this] {
    if (previous() && !made.result().value->changed)
      return previous()->deepAnalysis();
    return valueOf<DeepFindings>(
        this, askAbout(this, {{"kind", RequestKind::DeepFindings}}, engine.limits));
  });
}

Later<RaceRisk> Stage::raceRisk() {
  return remembered(assessed, [this] {
    return valueOf<RaceRisk>(this,
                             askAbout(this, {{"kind", RequestKind::RaceRisk}}, engine.limits));
  });
}

Later<MemoryReport> Stage::analysis() {
  return remembered(analyzed, [this] {
    Later<MemoryReport> later;
    made.thenOrFail(this, later, [this, later](const auto &summary) {
      if (previous() && !summary->changed)
        return previous()->analysis().forwardTo(this, later);
      valueOf<MemoryReport>(this, askAbout(this, {{"kind", RequestKind::Memory}}, engine.limits))
          .thenOrFail(this, later, [this, later](const auto &own) {
            withKernelFindings(own).forwardTo(this, later);
          });
    });
    return later;
  });
}

Later<MemoryReport> Stage::withKernelFindings(const std::shared_ptr<const MemoryReport> &own) {
  Later<MemoryReport> later;
  if (!previous() || !own->hasLoweredKernels) {
    later.resolve({{Status::Ok}, own});
    return later;
  }
  previous()->analysis().thenOrFail(this, later, [=, this](const auto &before) {
    if (std::ranges::none_of(before->findings, &Finding::isInKernel))
      return later.resolve({{Status::Ok}, own});
    listing().thenOrFail(this, later, [=, this](const auto &listed) {
      inBackground(this, [=] {
        MemoryReport report = *own;
        inheritKernelFindings(report, *listed, *before);
        return report;
      }).forwardTo(this, later);
    });
  });
  return later;
}

Later<EntrySignature> Stage::describeEntry(const std::string &name) {
  return remembered(entries[name], [this, name] {
    Json request{{"kind", RequestKind::DescribeEntry}, {"entry", name}};
    return valueOf<EntrySignature>(this, askAbout(this, request, engine.limits));
  });
}

Later<Manifest> Stage::compile(const BundleRequest &bundle, QObject *owner) {
  Json request{{"kind", RequestKind::Compile},
               {"directory", bundle.directory},
               {"target", bundle.target},
               {"entry", bundle.entry},
               {"portable", bundle.portable},
               {"sanitize", bundle.sanitize},
               {"countsWork", bundle.countsWork},
               {"checkCode", bundle.checkCode},
               {"progressFile", bundle.progressFile}};
  // Compiling is many passes, so a limit that is tight for one pass does not apply.
  Limits limits = engine.limits;
  if (limits.seconds > 0)
    limits.seconds = std::max(limits.seconds, Limits().seconds);
  return valueOf<Manifest>(owner, askAbout(owner, request, limits));
}

void Stage::markAsUsed() {
  static uint64_t uses = 0;
  usedAt = ++uses;
}

template <typename T>
static const T *valueIn(const std::optional<Later<T>> &slot) {
  return slot ? slot->result().value.get() : nullptr;
}

int64_t Stage::cachedBytes() const {
  // With their strings and lists.
  constexpr int64_t bytesOfRecord = 256;
  int64_t bytes = 0;
  for (const auto &[style, slot] : listed)
    if (const Listing *listing = valueIn(slot))
      bytes += listing->bytes();
  for (const auto &[style, slot] : detailed)
    if (const StageDetails *details = valueIn(slot))
      bytes += std::ssize(details->values) * bytesOfRecord;
  for (const Diff *diff : {valueIn(compared), valueIn(alone)})
    if (diff)
      bytes += std::ssize(diff->rows) *
               static_cast<int64_t>(sizeof(DiffRow) + sizeof(Change) + 4 * sizeof(OpIndex));
  if (const BufferGraph *graph = valueIn(graphed))
    bytes += std::ssize(graph->nodes) * bytesOfRecord;
  return bytes;
}

void Stage::forgetAnswers() {
  listed.clear();
  detailed.clear();
  compared.reset();
  alone.reset();
  graphed.reset();
  // Its diff holds this stage's listing too.
  for (Stage *next : findChildren<Stage *>(Qt::FindDirectChildrenOnly))
    next->compared.reset();
}

} // namespace passlight
