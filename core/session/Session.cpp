#include "core/session/Session.h"

#include "core/session/Coroutine.h"

#include <QDateTime>
#include <QFileInfo>

namespace passlight {

/// The file that the step reads, if any.
static QString scriptOf(const PassStep &step) {
  for (const OptionValue &option :
       step.pass == "transform-script" ? parseOptions(step.options) : std::vector<OptionValue>())
    if (option.name == "file")
      return QString::fromStdString(option.value.starts_with('{')
                                        ? option.value.substr(1, option.value.size() - 2)
                                        : option.value);
  return {};
}

Session::Session() {
  // Editors write a file in several steps.
  connect(&scripts, &QFileSystemWatcher::fileChanged, this, [this] {
    QTimer::singleShot(std::chrono::milliseconds(150), this, &Session::rebuildChain);
  });
}

void Session::setInput(Stage::Input input) {
  latestInput = std::move(input);
  parsed = {};
  candidate = std::make_unique<Stage>(theEngine, latestInput);
  candidate->summary().then(candidate.get(), [this](const Result<StageSummary> &result) {
    parsed = result.outcome;
    if (parsed.ok()) {
      chain.clear();
      pinnedChain.clear();
      root = std::move(candidate);
      rebuildChain();
    }
    emit inputChecked();
  });
}

void Session::clearInput() {
  chain.clear();
  pinnedChain.clear();
  root.reset();
  candidate.reset();
  parsed = {};
  emit stagesReplaced();
}

void Session::setPipeline(Pipeline pipeline) {
  steps = std::move(pipeline);
  rebuildChain();
  emit pipelineChanged();
}

void Session::pin(std::optional<Pipeline> pipeline) {
  pinned = std::move(pipeline);
  rebuildChain();
}

Pipeline Session::effectiveFormOf(const Pipeline &pipeline) const {
  Pipeline effective = enabledSteps(pipeline);
  for (PassStep &step : effective) {
    if (QString script = scriptOf(step); !script.isEmpty())
      step.revision = QFileInfo(script).lastModified().toMSecsSinceEpoch();
    std::vector<OptionValue> options = parseOptions(step.options);
    if (followsDevice(step) && std::ranges::count(options, "target", &OptionValue::name) == 0)
      step.options = withOption(step.options, {"target", targetOf(deviceId)});
  }
  return effective;
}

void Session::setDevice(const std::string &id) {
  deviceId = id;
  rebuildChain();
}

void Session::setLimits(Limits limits) {
  theEngine.limits = limits;
  auto failed = std::ranges::find_if(chain, [](Stage *stage) { return stage->outcome().failed(); });
  if (failed != chain.end())
    delete *failed;
  rebuildChain();
  if (parsed.failed())
    setInput(latestInput);
}

int Session::lastGoodStage() const {
  auto isGood = [](Stage *stage) { return stage->outcome().ok(); };
  return static_cast<int>(std::ranges::find_if_not(chain, isGood) - chain.begin()) - 1;
}

bool Session::isSettled() const {
  return parsed.status != Status::Pending && (chain.empty() || chain.back()->summary().isReady());
}

Later<Stage *> Session::lastStage() {
  Stage *start = candidate ? candidate.get() : root.get();
  Result<StageSummary> input = co_await start->summary();
  Stage *last = input.value ? chain.back() : start;
  Result<StageSummary> summary = co_await last->summary();
  if (!summary.value)
    co_return last->explainFailure();
  co_return last;
}

std::vector<Stage *> Session::stagesOf(const Pipeline &pipeline) {
  std::vector<Stage *> stages{root.get()};
  for (const PassStep &step : effectiveFormOf(pipeline)) {
    stages.push_back(stages.back()->after(step));
    if (QString script = scriptOf(step);
        QFileInfo::exists(script) && !scripts.files().contains(script))
      scripts.addPath(script);
  }
  for (Stage *stage : stages)
    stage->lastUsed = generation;
  return stages;
}

void Session::rebuildChain() {
  if (!root)
    return;
  ++generation;
  chain = stagesOf(steps);
  pinnedChain = pinned ? stagesOf(*pinned) : std::vector<Stage *>();
  pruneStages();

  QObject *context = watching.renew();
  for (int index = 0; index < std::ssize(chain); ++index)
    if (!chain[index]->summary().isReady())
      chain[index]->summary().then(context,
                                   [this, index](const auto &) { emit stageFinished(index); });
  emit stagesReplaced();
}

/// Each stage is a process. Of those that the pipeline no longer has, the unfinished and the failed
/// go at once, and the others when there are too many.
void Session::pruneStages() {
  constexpr size_t mostSpareStages = 32;
  QList<Stage *> all = root->findChildren<Stage *>();
  std::vector<QPointer<Stage>> spare;
  // Children come after their parents, and have not been used more recently.
  for (const QPointer<Stage> &stage : QList<QPointer<Stage>>(all.begin(), all.end())) {
    if (!stage || stage->lastUsed == generation)
      continue;
    if (stage->outcome().ok())
      spare.push_back(stage);
    else
      delete stage;
  }
  std::ranges::sort(spare, std::greater(), [](Stage *stage) { return stage->lastUsed; });
  for (; spare.size() > mostSpareStages; spare.pop_back())
    delete spare.back();
}

} // namespace passlight
