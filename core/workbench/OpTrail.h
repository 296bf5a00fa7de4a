#pragma once

#include "core/workbench/StageDisplay.h"

namespace passlight::workbench {

/// Keeps the selection on its op while the displayed stage changes. It remembers the op in each
/// stage on the way, so that stepping back and forth returns to the same ops.
class OpTrail : public QObject {
public:
  OpTrail(Selection &selection, QObject *parent) : QObject(parent), selection(selection) {}

  /// Selects `wantedLine` in `next`, or without one the op that is selected in `last`. If the diffs
  /// between the two stages are not ready, the op is selected once they are.
  void moveTo(const DisplayedStage &next, const DisplayedStage &last,
              const std::vector<Stage *> &currentStages, int wantedLine);
  /// Stops waiting for diffs, until the next moveTo().
  void pause() { waiting.renew(); }

private:
  bool hasSelectionChanged() const;
  void startAtSelection(const DisplayedStage &displayed);
  void adopt(const std::vector<Stage *> &currentStages);
  void extendTo(int target, const std::shared_ptr<const Listing> &listing, QObject *context);
  void select(int line, std::optional<StageOp> removed = {});

  Selection &selection;
  /// The stages that the indices refer to.
  std::vector<QPointer<Stage>> stages;
  /// The op in each of some consecutive stages, by the stage's index.
  std::map<int, OpIndex> ops;
  /// The selection as this class last left it.
  int ownLine = 0;
  std::optional<StageOp> ownRemovedOp;
  LatestRequest waiting;
};

} // namespace passlight::workbench
