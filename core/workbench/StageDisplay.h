#pragma once

#include "core/client/MemoryHistory.h"
#include "core/workbench/Selection.h"

namespace passlight::workbench {

class OpTrail;

/// The user's choices of how the diff is presented.
struct DiffSettings {
  /// The stage to compare with. Without one, a stage is compared with the stage before it.
  std::optional<int> baseline;
  PrintStyle style;
  bool isUnified = false;
  /// The only function to show, or empty to show them all.
  std::string function;

  bool operator==(const DiffSettings &) const = default;
};

/// What the panels display for the selected row.
struct DisplayedStage {
  /// The index of the stage. A row that has no stage of its own displays the last one before it.
  int stage = -1;
  /// Whether the stage is the row's own, and its pass changed something.
  bool hasChanges = false;
  /// Whether another stage, or another view of this one, is about to be displayed.
  bool isLoading = false;
  /// The diff against the stage before, in the default print style. Line numbers refer to it.
  Result<Diff> diff;
  /// The buffer graph, which is computed only after StageDisplay::setGraphWanted(true).
  Result<BufferGraph> graph;
  /// The remarks of the row's own pass, which are about the old side of the diff.
  std::vector<OpRemark> remarks;
  /// The diff under the DiffSettings. Its new side has the same ops, perhaps on other lines.
  Result<Diff> presented;
  /// The stage on the old side of `presented`, which is `stage` if there is only one side.
  int baseline = -1;
  PrintStyle style;

  /// Returns the listing that line numbers refer to, or null if there is none.
  const Listing *listing() const { return diff.value ? diff.value->after.get() : nullptr; }
};

/// Loads what the panels display for the selected row, and keeps the selected line on its op.
class StageDisplay : public QObject {
  Q_OBJECT

public:
  StageDisplay(Session &session, MemoryHistory &memory, Selection &selection);

  const DisplayedStage &current() const { return displayed; }
  /// Returns the displayed stage's listing with no constant elided.
  Future<Listing> wholeListing() const;
  /// Sets whether to compute the buffer graph, which takes long for a large stage.
  void setGraphWanted(bool isWanted);

  const DiffSettings &diffSettings() const { return settings; }
  void setDiffSettings(DiffSettings chosen);

  /// Selects a stage, and then one of its lines once it is displayed.
  void reveal(int stageIndex, int line);

signals:
  /// Emitted when current() has begun to load, and when it has been replaced.
  void changed();
  /// Emitted after changed() when current() has been replaced.
  void loaded();

private:
  void beginLoading();
  void loadSoon();
  void load();
  Future<Diff> present(QObject *context, const Future<Diff> &plain) const;
  void finishLoading(DisplayedStage next);

  Session &session;
  MemoryHistory &memory;
  Selection &selection;
  OpTrail *trail;
  DisplayedStage displayed;
  DiffSettings settings;
  /// The line to select when the stage that is loading is displayed, or 0.
  int pendingLine = 0;
  LatestRequest loading;
  bool isLoadQueued = false;
  bool isGraphWanted = false;
};

} // namespace passlight::workbench
