#include "core/workbench/StageDisplay.h"

#include "core/ir/diff/Arrangement.h"
#include "core/tools/debug/StageComparison.h"
#include "core/workbench/Logging.h"
#include "core/workbench/OpTrail.h"

namespace passlight::workbench {

StageDisplay::StageDisplay(Session &session, MemoryHistory &memory, Selection &selection)
    : session(session), memory(memory), selection(selection), trail(new OpTrail(selection, this)) {
  connect(&session, &Session::stagesReplaced, this, &StageDisplay::beginLoading);
  connect(&session, &Session::stageFinished, this, [this](int index) {
    if (index == this->selection.stageIndex())
      loadSoon();
  });
  connect(&selection, &Selection::rowSelected, this, [this] {
    pendingLine = 0;
    this->memory.prefer(this->selection.stageIndex());
    beginLoading();
  });
}

Future<Listing> StageDisplay::wholeListing() const {
  if (displayed.stage < 0 || displayed.stage >= std::ssize(session.stages()))
    return ready<Listing>({{Status::Skipped}});
  return session.stages()[displayed.stage]->listing({.hasAllConstants = true});
}

void StageDisplay::setGraphWanted(bool isWanted) {
  isGraphWanted = isWanted;
  if (isWanted && !displayed.graph.value)
    beginLoading();
}

void StageDisplay::setDiffSettings(DiffSettings chosen) {
  if (std::exchange(settings, std::move(chosen)) != settings)
    selection.selectRow(selection.row());
}

void StageDisplay::reveal(int stageIndex, int line) {
  if (displayed.stage == stageIndex && !displayed.isLoading)
    return selection.selectLine(line);
  selection.selectStage(stageIndex);
  pendingLine = line;
}

void StageDisplay::beginLoading() {
  loading.renew();
  trail->pause();
  displayed.isLoading = true;
  memory.setPaused(true);
  loadSoon();
}

/// Queues one load for the several signals that an edit sends. Unlike a timer, a queued call comes
/// before the next paint, so a stage that is ready is displayed in one frame.
void StageDisplay::loadSoon() {
  if (!std::exchange(isLoadQueued, true))
    QMetaObject::invokeMethod(this, &StageDisplay::load, Qt::QueuedConnection);
}

/// Calls `receiver` with the results of all the futures. Unlike co_await, it does not wait for the
/// event loop if they are ready.
template <typename Receiver, typename First, typename... Rest>
static void whenAll(QObject *context, const Receiver &receiver, const Future<First> &first,
                    const Future<Rest> &...rest) {
  first.then(context, [=](const Result<First> &result) {
    if constexpr (sizeof...(rest) == 0)
      receiver(result);
    else
      whenAll(context, std::bind_front(receiver, result), rest...);
  });
}

void StageDisplay::load() {
  isLoadQueued = false;
  QObject *context = loading.renew();
  const std::vector<Stage *> &stages = session.stages();
  if (stages.empty())
    return finishLoading({});
  displayed.isLoading = true;
  emit changed();
  if (!stages[selection.stageIndex()]->summary().isReady())
    return;

  int index = std::min(selection.stageIndex(), session.lastGoodStage());
  Stage *stage = stages[index];
  bool isOwnStage = stage == selection.stage();
  // A log need not have the IR that its first pass was given.
  bool hasChanges = isOwnStage && stage->summary().result().value->changed &&
                    stage->previous()->summary().result().value->ops > 0;
  Future<Diff> diff = hasChanges ? stage->diff() : stage->diffWithItself();
  Future<std::vector<OpRemark>> remarks = (isOwnStage ? stage : stages.front())->remarks();
  int defaultBaseline = index - hasChanges;
  int baseline = std::min(settings.baseline.value_or(defaultBaseline), session.lastGoodStage());
  Future<Diff> presented =
      present(context, baseline == defaultBaseline && settings.style == PrintStyle()
                           ? diff
                           : compareStages(*context, stages[baseline], stage, settings.style));
  Future<BufferGraph> graph =
      isGraphWanted ? stage->buffers() : ready<BufferGraph>({{Status::Skipped}});
  auto finish = [=, this](const auto &graph, const auto &diff, const auto &remarks,
                          const auto &presented) {
    finishLoading({index, hasChanges, /*isLoading=*/false, diff, graph,
                   baseline == defaultBaseline ? *remarks.value : std::vector<OpRemark>(),
                   presented, baseline, settings.style});
  };
  whenAll(context, finish, graph, diff, remarks, presented);
}

Future<Diff> StageDisplay::present(QObject *context, const Future<Diff> &plain) const {
  if (!settings.isUnified && settings.function.empty())
    return plain;
  return plain.andThen(context, [=, wanted = settings](const std::shared_ptr<const Diff> &whole) {
    return inBackground(context, [=] {
      Diff diff = *whole;
      keepFunction(diff, wanted.function);
      if (wanted.isUnified)
        unify(diff);
      return diff;
    });
  });
}

void StageDisplay::finishLoading(DisplayedStage next) {
  qCDebug(workbenchLog) << "displaying stage" << next.stage << "against stage" << next.baseline;
  {
    // The panels must have the new listing before they are told of a line in it.
    QSignalBlocker blocker(selection);
    trail->moveTo(next, displayed, session.stages(), std::exchange(pendingLine, 0));
  }
  displayed = std::move(next);
  memory.setPaused(false);
  emit changed();
  emit loaded();
  emit selection.lineSelected(selection.line());
}

} // namespace passlight::workbench
