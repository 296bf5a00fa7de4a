#include "core/session/Session.h"

namespace passlight {

void Session::setInput(Stage::Input input) {
  latestInput = std::move(input);
  parsed = {};
  candidate = std::make_unique<Stage>(theEngine, latestInput);
  candidate->summary().then(candidate.get(), [this](const Result<StageSummary> &result) {
    parsed = result.outcome;
    if (parsed.ok()) {
      chain.clear();
      root = std::move(candidate);
      rebuildChain();
    }
    emit inputChecked();
  });
}

void Session::clearInput() {
  chain.clear();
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

Pipeline Session::effectivePipeline() const {
  Pipeline effective = enabledSteps(steps);
  for (PassStep &step : effective) {
    std::vector<OptionValue> options = parseOptions(step.options);
    if (step.pass == "lower-kernels" &&
        std::ranges::count(options, "target", &OptionValue::name) == 0)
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

void Session::rebuildChain() {
  if (!root)
    return;
  chain = {root.get()};
  for (const PassStep &step : effectivePipeline())
    chain.push_back(chain.back()->after(step));
  ++generation;
  for (Stage *stage : chain)
    stage->lastUsed = generation;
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
