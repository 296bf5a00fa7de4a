#include "core/workbench/Selection.h"

namespace passlight::workbench {

void Selection::selectRow(int row) {
  selectedRow = std::clamp(row, 0, rows.count() - 1);
  emit rowSelected(selectedRow);
}

void Selection::selectLine(int line) {
  selectedLine = line;
  selectedRemovedOp.reset();
  emit lineSelected(line);
}

void Selection::selectRemovedOp(StageOp op) {
  selectedLine = 0;
  selectedRemovedOp = op;
  emit lineSelected(0);
}

} // namespace passlight::workbench
