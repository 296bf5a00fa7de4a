#pragma once

#include "core/workbench/PipelineRows.h"

namespace passlight::workbench {

/// An op of any stage, as an index into that stage's listing.
struct StageOp {
  int stage = 0;
  OpIndex op = noOp;

  bool operator==(const StageOp &) const = default;
};

/// The one selection that all panels share: a row of the pipeline, and a line of its IR.
class Selection : public QObject {
  Q_OBJECT

public:
  explicit Selection(const PipelineRows &rows) : rows(rows) {}

  int row() const { return selectedRow; }
  /// Returns the selected row's own stage, or null if it has none.
  Stage *stage() const { return rows.stageAt(selectedRow); }
  /// Returns the index of the selected row's stage, or that of the last enabled row before it.
  int stageIndex() const { return rows.stageIndexOf(selectedRow); }
  /// Returns the selected line in the listing of the displayed stage, or 0 if there is none.
  int line() const { return selectedLine; }
  /// Returns the selected op if the displayed stage no longer has it. line() is then 0.
  std::optional<StageOp> removedOp() const { return selectedRemovedOp; }

  void selectRow(int row);
  void selectStage(int stageIndex) { selectRow(rows.rowOfStage(stageIndex)); }
  void selectLine(int line);
  void selectRemovedOp(StageOp op);

signals:
  void rowSelected(int row);
  void lineSelected(int line);

private:
  const PipelineRows &rows;
  int selectedRow = 0;
  int selectedLine = 0;
  std::optional<StageOp> selectedRemovedOp;
};

} // namespace passlight::workbench
