#include "core/client/stages/Stage.h"

#include "core/client/stages/EngineStage.h"
#include "core/client/stages/RecordedStage.h"
#include "core/client/stages/ToolStage.h"
#include "core/client/workers/Worker.h"
#include "core/ir/diff/FindingHistory.h"
#include "core/ir/text/PatternTrace.h"
#include "core/protocol/pipeline/ScheduleJson.h"
#include "core/support/qt/Coroutine.h"

#include <QLoggingCategory>

namespace passlight::client {

static Q_LOGGING_CATEGORY(stageLog, "passlight.stage", QtWarningMsg);

Stage::Stage(Engine &engine, Input input) : engine(engine), input(std::move(input)) {}

Stage::Stage(Stage *previous, PassStep step)
    : QObject(previous), engine(previous->engine), first(previous->first),
      depth(previous->depth + 1), step(std::move(step)) {}

std::unique_ptr<Stage> Stage::open(Engine &engine, Input input) {
  if (input.source.dumps > 1)
    return std::make_unique<RecordedStage>(engine, std::move(input));
  if (!input.toolchain.optTool.empty())
    return std::make_unique<ToolStage>(engine, std::move(input));
  return std::make_unique<EngineStage>(engine, std::move(input));
}

Stage *Stage::after(const PassStep &next) {
  for (Stage *child : findChildren<Stage *>(Qt::FindDirectChildrenOnly))
    if (child->isReusable && child->step == next)
      return child;
  qCDebug(stageLog) << "starting" << printStep(next).c_str();
  return makeNext(next);
}

std::vector<Stage *> Stage::chainFor(const Pipeline &pipeline) {
  std::vector<Stage *> chain{this};
  for (const PassStep &next : pipeline.steps())
    chain.push_back(chain.back()->after(next));
  return chain;
}

Stage *Stage::lastRunnableAs(KernelFormat format) {
  const StageSummary *known = knownSummary();
  bool isLoweredForAnother = known && known->kernelFormat.value_or(format) != format;
  return isLoweredForAnother && previous() ? previous()->lastRunnableAs(format) : this;
}

Stage *Stage::reference() const {
  const Pipeline *passes = first->recordedPasses();
  const StageSummary *summary = first->knownSummary();
  return passes && !passes->empty() && summary && summary->ops == 0 ? first->after((*passes)[0])
                                                                    : first;
}

Pipeline Stage::pipeline() const {
  if (!previous())
    return {};
  Pipeline steps = previous()->pipeline();
  steps.append(step);
  return steps;
}

Outcome Stage::explainFailure() const {
  if (previous() && !outcome().failed())
    return previous()->explainFailure();
  return Outcome::failure(Status::Error, (previous() ? step.pass : "the parser") +
                                             " fails: " + outcome().errorMessage());
}

bool Stage::allowsUnregisteredDialects() const {
  const StageSummary *loaded = first->knownSummary();
  return first->input.allowUnregisteredDialects || (loaded && loaded->allowsUnregisteredDialects);
}

Future<Listing> Stage::listing(PrintStyle style) {
  auto compute = [this, style] {
    return summaryFuture.andThen(this, [this, style](const auto &) {
      // A pass may change locations and nothing else.
      return isUnchanged() && !style.hasLocations ? previous()->listing(style) : list(style);
    });
  };
  return style.hasAllConstants ? compute() : cached(cachedListings[style], compute);
}

Future<StageDetails> Stage::details(PrintStyle style) {
  return cached(cachedDetails[style], [this, style] { return describe(style); });
}

static Outcome needsOwnEngine() {
  return Outcome::failure(
      Status::Error, "only a pass that runs in Passlight itself, or in a plugin, can be opened");
}

Future<RewriteLog> Stage::rewrites() { return ready<RewriteLog>({needsOwnEngine()}); }
Future<Diff> Stage::diffOfRewrite(int64_t, QObject *) { return ready<Diff>({needsOwnEngine()}); }

/// A log has the patterns if its compiler printed them between the dumps.
Future<PatternLog> Stage::triedPatterns() {
  return summaryFuture.continueWith(this, [this](const Result<StageSummary> &summary) {
    return inBackground(this, [printed = summary.outcome.log] {
      PatternLog log = readDebugOutput(printed, nullptr);
      if (log.trials.empty())
        throw InputError("the log does not tell which patterns the pass tried; that needs a "
                         "compiler that is built with assertions, and run with "
                         "--mlir-disable-threading --mlir-print-debuginfo --debug-only=" +
                         std::string(patternDebugTypes));
      return log;
    });
  });
}

Future<StageSummary> Stage::tryPass(const PassStep &, QObject *) {
  return ready<StageSummary>({{Status::Skipped}});
}

template <typename T>
Future<T> Stage::askFor(QObject *owner, const Json &request) {
  return valueOf<T>(owner, askAbout(owner, request, engine.limits));
}

Future<ShrinkResult> Stage::shrink(const ShrinkEdit &edit, QObject *owner) {
  return askFor<ShrinkResult>(owner, {{"kind", RequestKind::Shrink}, {"edit", edit}});
}

/// Returns the steps up to a stage that preload transform libraries.
static Pipeline preloadingStepsOf(const Stage &stage) {
  std::vector<PassStep> steps = stage.pipeline().steps();
  std::erase_if(steps, std::not_fn(preloadsLibrary));
  return Pipeline(steps);
}

Stage *Stage::restartPoint() const {
  const Stage *start = this;
  while (start->previous() && continuesSchedule(start->previous()->step, start->step))
    start = start->previous();
  return start->previous();
}

Pipeline Stage::passesFromRestartPoint() const {
  if (!runsSchedule(wholePassOf(step)))
    return {step};
  Stage *start = restartPoint();
  Pipeline passes = preloadingStepsOf(*start);
  Pipeline all = pipeline();
  passes.append(all.slice(start->pipeline().size(), all.size()));
  return passes;
}

Future<ScheduleOutline> Stage::outlineSchedule(const PassStep &next, QObject *owner) {
  // A stage of the engine has its libraries loaded already.
  Pipeline libraries = toolchain().optTool.empty() ? Pipeline() : preloadingStepsOf(*this);
  return askFor<ScheduleOutline>(
      owner, {{"kind", RequestKind::OutlineSchedule}, {"step", next}, {"libraries", libraries}});
}

Future<Pipeline> Stage::expand(const PassStep &next, QObject *owner) {
  if (runsSchedule(next))
    return outlineSchedule(next, owner).andThen(owner, [next](const auto &outline) {
      return ready(Result<Pipeline>::of(outline->stepsFor(next)));
    });
  return askFor<Pipeline>(owner, {{"kind", RequestKind::Expand}, {"step", next}});
}

Future<Diff> Stage::diffWithItself() {
  return cached(cachedSelfDiff, [this] {
    return listing().andThen(this, [this](const std::shared_ptr<const Listing> &both) {
      return inBackground(this, [both] { return computeDiff(both, both); });
    });
  });
}

Future<Diff> Stage::diff() {
  if (!previous())
    return diffWithItself();
  return cached(cachedDiff, [this] {
    Future<Listing> before = previous()->listing();
    Future<Origins> sources = summaryFuture.continueWith(this, [this](const auto &result) {
      return result.value && result.value->changed ? origins() : Stage::origins();
    });
    return listing().andThen(this, [=, this](const std::shared_ptr<const Listing> &newSide) {
      return before.andThen(this, [=, this](const std::shared_ptr<const Listing> &oldSide) {
        return sources.andThen(this, [=, this](const std::shared_ptr<const Origins> &origins) {
          return inBackground(this, [=] { return computeDiff(oldSide, newSide, *origins); });
        });
      });
    });
  });
}

Future<BufferGraph> Stage::buffers() {
  return cached(cachedGraph,
                [this] { return askFor<BufferGraph>(this, {{"kind", RequestKind::Buffers}}); });
}

Future<MemoryReport> Stage::memory() {
  return cached(cachedMemory, [this] {
    return analysis().andThen(this, [this](const auto &own) {
      if (isUnchanged())
        return previous()->memory();
      if (previous() && !keysToTraceBack(*own).empty())
        return withEarlierFindings(own);
      return ready<MemoryReport>({{Status::Ok}, own});
    });
  });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own its parameters.
Future<MemoryReport> Stage::withEarlierFindings(std::shared_ptr<const MemoryReport> own) {
  std::set<FindingKey> keys = keysToTraceBack(*own);
  std::optional<MemoryReport> report;
  for (Stage *stage = previous(); stage && !keys.empty(); stage = stage->previous()) {
    Result<MemoryReport> analyzed = co_await stage->analysis();
    if (analyzed.value)
      for (FindingKey key : keysToTraceBack(*analyzed.value))
        keys.erase(key);
    if (keys.empty())
      break;
    Result<DeepFindings> deep;
    if (analyzed.value)
      deep = co_await stage->deepAnalysis();
    noteEarlierFindings(report ? *report : report.emplace(*own), keys, stage->index(),
                        deep.value.get());
  }
  if (report)
    co_return *report;
  co_return Result<MemoryReport>{{Status::Ok}, own};
}

Future<DeepFindings> Stage::deepAnalysis() {
  return cached(cachedDeepAnalysis, [this] {
    if (isUnchanged())
      return previous()->deepAnalysis();
    return askFor<DeepFindings>(this, {{"kind", RequestKind::DeepFindings}});
  });
}

Future<RaceRisk> Stage::raceRisk() {
  return cached(cachedRaceRisk,
                [this] { return askFor<RaceRisk>(this, {{"kind", RequestKind::RaceRisk}}); });
}

Future<LayoutReport> Stage::layouts() {
  return cached(cachedLayouts,
                [this] { return askFor<LayoutReport>(this, {{"kind", RequestKind::Layouts}}); });
}

Future<MemoryReport> Stage::analysis() {
  return cached(cachedAnalysis, [this] {
    return summaryFuture.andThen(this, [this](const auto &) {
      if (isUnchanged())
        return previous()->analysis();
      return askFor<MemoryReport>(this, {{"kind", RequestKind::Memory}})
          .andThen(this, [this](const auto &own) { return withKernelFindings(own); });
    });
  });
}

Future<MemoryReport> Stage::withKernelFindings(const std::shared_ptr<const MemoryReport> &own) {
  Future<MemoryReport> unchanged = ready<MemoryReport>({{Status::Ok}, own});
  if (!previous() || !own->hasLoweredKernels)
    return unchanged;
  return previous()->analysis().andThen(this, [=, this](const auto &before) {
    if (std::ranges::none_of(before->findings, &Finding::isInKernel))
      return unchanged;
    return listing().andThen(this, [=, this](const auto &listed) {
      return inBackground(this, [=] {
        MemoryReport report = *own;
        inheritKernelFindings(report, *listed, *before);
        return report;
      });
    });
  });
}

Future<EntrySignature> Stage::describeEntry(const std::string &name) {
  return cached(cachedEntries[name], [this, name] {
    return askFor<EntrySignature>(this, {{"kind", RequestKind::DescribeEntry}, {"entry", name}});
  });
}

Future<Manifest> Stage::compile(const BundleRequest &bundle, QObject *owner) {
  Json request{{"kind", RequestKind::Compile},    {"directory", bundle.directory},
               {"target", bundle.format},         {"entry", bundle.entry},
               {"portable", bundle.portable},     {"sanitize", bundle.sanitize},
               {"countsWork", bundle.countsWork}, {"tracing", bundle.tracing},
               {"checkCode", bundle.checkCode},   {"progressFile", bundle.progressFile}};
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
static const T *valueIn(const std::optional<Future<T>> &slot) {
  return slot ? slot->result().value.get() : nullptr;
}

int64_t Stage::cachedBytes() const {
  // This is the rough size of one record with its strings and lists.
  constexpr int64_t bytesPerRecord = 256;
  int64_t bytes = 0;
  for (const auto &[style, slot] : cachedListings)
    if (const Listing *listing = valueIn(slot))
      bytes += listing->bytes();
  for (const auto &[style, slot] : cachedDetails)
    if (const StageDetails *details = valueIn(slot))
      bytes += std::ssize(details->values) * bytesPerRecord;
  for (const Diff *diff : {valueIn(cachedDiff), valueIn(cachedSelfDiff)})
    if (diff)
      bytes += std::ssize(diff->rows) *
               static_cast<int64_t>(sizeof(DiffRow) + sizeof(Change) + 4 * sizeof(OpIndex));
  if (const BufferGraph *graph = valueIn(cachedGraph))
    bytes += std::ssize(graph->nodes) * bytesPerRecord;
  if (const LayoutReport *report = valueIn(cachedLayouts))
    bytes += std::ssize(report->ops) * 4 * bytesPerRecord;
  return bytes;
}

void Stage::forgetAnswers() {
  cachedListings.clear();
  cachedDetails.clear();
  cachedDiff.reset();
  cachedSelfDiff.reset();
  cachedGraph.reset();
  cachedLayouts.reset();
  // The diff of a following stage holds this stage's listing too.
  for (Stage *next : findChildren<Stage *>(Qt::FindDirectChildrenOnly))
    next->cachedDiff.reset();
}

} // namespace passlight::client
