#include "core/workbench/OpTrail.h"

#include <QTimer>

namespace passlight::workbench {

/// Returns the op of the old side that a new op is or was made from, or noOp.
static OpIndex opBefore(const Diff &diff, OpIndex op) {
  OpIndex old = diff.matching.standsFor[op];
  return old == noOp && op < std::ssize(diff.origins) ? diff.origins[op] : old;
}

/// Returns the op of the new side that an old op is or has become, or noOp. Of several ops that
/// were made from it, this is the one with the most lines, such as a loop and not its bounds.
static OpIndex opAfter(const Diff &diff, OpIndex old) {
  if (OpIndex same = diff.matching.newOf[old]; same != noOp)
    return same;
  OpIndex best = noOp;
  int mostLines = 0;
  for (OpIndex op = 0; op < diff.after->opCount(); ++op) {
    if (diff.matching.standsFor[op] == old)
      return op;
    int line = diff.after->ops[op].line;
    if (int lines = diff.after->lastLineOf(op) - line + 1;
        line && lines >= mostLines && opBefore(diff, op) == old)
      std::tie(best, mostLines) = std::pair(op, lines);
  }
  return best;
}

bool OpTrail::hasSelectionChanged() const {
  return selection.line() != ownLine || selection.removedOp() != ownRemovedOp;
}

void OpTrail::select(int line, std::optional<StageOp> removed) {
  ownLine = line;
  ownRemovedOp = removed;
  removed ? selection.selectRemovedOp(*removed) : selection.selectLine(line);
}

void OpTrail::startAtSelection(const DisplayedStage &displayed) {
  ops.clear();
  const Listing *listing = displayed.listing();
  if (std::optional<StageOp> removed = selection.removedOp())
    ops[removed->stage] = removed->op;
  else if (OpIndex op = listing ? listing->opAtLine(selection.line()) : noOp; op != noOp)
    ops[displayed.stage] = op;
}

/// Forgets the ops of the stages that an edit has replaced.
void OpTrail::adopt(const std::vector<Stage *> &currentStages) {
  auto isSame = [](const QPointer<Stage> &known, Stage *current) { return known == current; };
  auto kept = std::ranges::mismatch(stages, currentStages, isSame).in1 - stages.begin();
  ops.erase(ops.lower_bound(static_cast<int>(kept)), ops.end());
  stages.assign(currentStages.begin(), currentStages.end());
}

void OpTrail::moveTo(const DisplayedStage &next, const DisplayedStage &last,
                     const std::vector<Stage *> &currentStages, int wantedLine) {
  QObject *context = waiting.renew();
  if (hasSelectionChanged())
    startAtSelection(last);
  adopt(currentStages);
  bool isSameListing = next.listing() && next.listing() == last.listing();
  if (wantedLine || (isSameListing && selection.line())) {
    select(wantedLine ? wantedLine : selection.line());
    if (wantedLine || ops.empty())
      startAtSelection(next);
    return;
  }
  if (std::optional<StageOp> removed = selection.removedOp();
      isSameListing && removed && ops.contains(removed->stage))
    return select(0, removed);
  select(0);
  if (ops.empty() || !next.listing())
    return;
  // A view that jumps long after the user has begun to read it is worse than a lost selection.
  QTimer::singleShot(std::chrono::seconds(5), context, [this] {
    QMetaObject::invokeMethod(this, &OpTrail::pause, Qt::QueuedConnection);
  });
  extendTo(next.stage, next.diff.value->after, context);
}

void OpTrail::extendTo(int target, const std::shared_ptr<const Listing> &listing,
                       QObject *context) {
  while (!ops.contains(target)) {
    bool isForward = target > ops.rbegin()->first;
    auto [from, op] = isForward ? *ops.rbegin() : *ops.begin();
    Stage *later = stages[from + isForward];
    if (!later)
      return;
    OpIndex followed = op;
    if (!later->isUnchanged()) {
      Future<Diff> diff = later->diff();
      if (!diff.isReady())
        return diff.then(context, [=, this](const Result<Diff> &computed) {
          if (computed.value && !hasSelectionChanged())
            extendTo(target, listing, context);
        });
      if (!diff.result().value)
        return;
      followed = (isForward ? opAfter : opBefore)(*diff.result().value, op);
    }
    if (followed == noOp)
      return select(0, isForward ? std::optional(StageOp{from, op}) : std::nullopt);
    ops[from + (isForward ? 1 : -1)] = followed;
  }
  OpIndex op = ops[target];
  select(op < listing->opCount() ? listing->ops[op].line : 0);
}

} // namespace passlight::workbench
