#include "core/client/Session.h"

#include "core/client/stages/RecordedStage.h"
#include "core/protocol/pipeline/NamedFiles.h"
#include "core/protocol/pipeline/OptCommand.h"
#include "core/protocol/pipeline/Schedule.h"
#include "core/support/qt/Coroutine.h"

#include <QDateTime>
#include <QFileInfo>

namespace passlight::client {

static int64_t revisionOf(const std::vector<std::string> &files) {
  uint64_t hash = 0;
  for (const std::string &path : files) {
    QFileInfo file(QString::fromStdString(path));
    hash = mixHash(mixHash(hash, file.lastModified().toMSecsSinceEpoch()), file.size());
  }
  return static_cast<int64_t>(hash);
}

void Session::watchFiles() {
  watcher = std::make_unique<FileWatcher>();
  connect(watcher.get(), &FileWatcher::changed, this, [this] {
    setToolchain(latestInput.toolchain);
    rebuildStages();
  });
  renewWatcher();
}

void Session::renewWatcher() {
  if (!watcher)
    return;
  QStringList files;
  for (const std::string &path : latestInput.toolchain.files())
    files += QString::fromStdString(path);
  for (const Pipeline &each : {steps, pinned.value_or(Pipeline())})
    for (const PassStep &step : each.steps())
      for (const std::string &script : scriptsOf(step))
        files += QString::fromStdString(script);
  watcher->watch(files);
}

void Session::setToolchain(Toolchain toolchain) {
  toolchain.revision = revisionOf(toolchain.files());
  if (std::exchange(latestInput.toolchain, toolchain) == toolchain)
    return;
  renewWatcher();
  if (root || pendingRoot)
    setInput(latestInput);
  emit toolchainChanged();
}

void Session::setInput(Stage::Input input) {
  input.target = latestInput.target;
  latestInput = std::move(input);
  if (latestInput.source.bytes.size() <= maxEditableBytes)
    normalize(latestInput.source);
  parseOutcome = {};
  textFallback.reset();
  pendingRoot = Stage::open(ownEngine, latestInput);
  pendingRoot->summary().then(pendingRoot.get(), [this](const Result<StageSummary> &result) {
    const Source &source = latestInput.source;
    bool isOnlyText = !root || root->isUnparsed() || isLog();
    if (result.outcome.status == Status::Error && isOnlyText && !source.isBytecode() &&
        source.dumps < 2)
      return fallBackOnText(result.outcome);
    parseOutcome = result.outcome;
    if (parseOutcome.ok())
      setRoot(std::move(pendingRoot));
    emit inputChecked();
  });
}

/// Shows an input that does not parse as text, or as a log if it is a single dump.
void Session::fallBackOnText(const Outcome &failure) {
  textFallback = std::make_unique<RecordedStage>(ownEngine, latestInput);
  textFallback->summary().then(textFallback.get(), [this, failure](const auto &result) {
    parseOutcome = result.value && textFallback->recordedPasses() ? result.outcome : failure;
    if (result.value)
      setRoot(std::move(textFallback));
    emit inputChecked();
  });
}

void Session::setRoot(std::unique_ptr<Stage> stage) {
  bool wasLog = isLog();
  currentStages.clear();
  const Stage *pinnedInput = arePinnedStagesFinished() ? stagesOfPinned.front() : nullptr;
  if (!stage || !pinnedInput || pinnedInput->toolchain() != pinnedToolchain ||
      pinnedToolchain == stage->toolchain() ||
      pinnedInput->source().bytes != stage->source().bytes ||
      pinnedInput->target() != stage->target())
    stagesOfPinned.clear();
  else if (pinnedInput == root.get())
    pinnedRoot = std::move(root);
  root = std::move(stage);
  if (wasLog || isLog())
    emit pipelineChanged();
  rebuildStages();
}

void Session::clearInput() {
  pendingRoot.reset();
  textFallback.reset();
  parseOutcome = {};
  setRoot(nullptr);
  emit stagesReplaced();
}

void Session::setPipeline(Pipeline pipeline) {
  steps = std::move(pipeline);
  rebuildStages();
  emit pipelineChanged();
}

std::string Session::optCommandFor(const std::string &file) const {
  // The user's own tool has no pass that follows the target.
  Pipeline passes = latestInput.toolchain.optTool.empty() ? target().attachingPass() : Pipeline();
  passes.append(withWholeSchedules(effectivePipeline()));
  return printOptCommand(
      "passlight-opt", file,
      {passes, root && root->allowsUnregisteredDialects(), latestInput.toolchain});
}

void Session::pin(std::optional<Pipeline> pipeline) {
  pinned = std::move(pipeline);
  pinnedToolchain = latestInput.toolchain;
  stagesOfPinned.clear();
  rebuildStages();
}

Pipeline Session::effectiveFormOf(const Pipeline &pipeline) {
  return pipeline.withoutDisabled().edited(
      [](PassStep &step) { step.revision = revisionOf(scriptsOf(step)); });
}

void Session::setTarget(const TargetChoice &target) {
  if (std::exchange(latestInput.target, target) == target || (!root && !pendingRoot))
    return;
  setInput(latestInput);
}

void Session::setLimits(Limits limits) {
  ownEngine.limits = limits;
  auto failed =
      std::ranges::find_if(currentStages, [](Stage *stage) { return stage->outcome().failed(); });
  if (failed != currentStages.end()) {
    if (std::ranges::count(stagesOfPinned, *failed) > 0)
      stagesOfPinned.clear();
    delete *failed;
  }
  rebuildStages();
  if (parseOutcome.failed())
    setInput(latestInput);
}

int Session::lastGoodStage() const {
  auto firstUnknown = std::ranges::find(currentStages, nullptr, &Stage::knownSummary);
  return static_cast<int>(firstUnknown - currentStages.begin()) - 1;
}

bool Session::isSettled() const {
  return parseOutcome.status != Status::Pending &&
         (currentStages.empty() || currentStages.back()->summary().isReady());
}

Future<Stage *> Session::lastStage() {
  Stage *start = pendingRoot && !parseOutcome.ok() ? pendingRoot.get() : root.get();
  Result<StageSummary> input = co_await start->summary();
  Stage *last = input.value ? currentStages.back() : start;
  Result<StageSummary> summary = co_await last->summary();
  if (!summary.value)
    co_return last->explainFailure();
  co_return last;
}

/// An unfinished stage would go on with whatever compiler is on disk by then.
bool Session::arePinnedStagesFinished() const {
  return !stagesOfPinned.empty() && stagesOfPinned.back()->summary().isReady();
}

void Session::rebuildPinnedStages() {
  bool isWanted = pinned && root && !isLog();
  Pipeline wanted = isWanted ? effectiveFormOf(*pinned) : Pipeline();
  // A printed pipeline leaves out the revisions of its scripts.
  if (isWanted && arePinnedStagesFinished() &&
      printPipeline(stagesOfPinned.back()->pipeline()) == printPipeline(wanted))
    return;
  stagesOfPinned = isWanted ? root->chainFor(wanted) : std::vector<Stage *>();
  pinnedRoot.reset();
}

void Session::rebuildStages() {
  renewWatcher();
  rebuildPinnedStages();
  if (!root)
    return;
  currentStages = root->chainFor(effectivePipeline());
  std::vector<Stage *> needed = currentStages;
  needed.insert(needed.end(), stagesOfPinned.begin(), stagesOfPinned.end());
  stageCache.setNeeded(needed);

  QObject *context = stageWatch.renew();
  for (int index = 0; index < std::ssize(currentStages); ++index)
    if (!currentStages[index]->summary().isReady())
      currentStages[index]->summary().then(
          context, [this, index](const auto &) { emit stageFinished(index); });
  emit stagesReplaced();
}

} // namespace passlight::client
