#include "core/workbench/pipeline/PipelineOutline.h"

namespace passlight::workbench {

PipelineOutline::PipelineOutline(const Session &session, const PipelineRows &rows,
                                 Selection &selection)
    : session(session), rows(rows), selection(selection) {
  rebuildTimer.setSingleShot(true);
  rebuildTimer.setInterval(std::chrono::milliseconds(50));
  connect(&rebuildTimer, &QTimer::timeout, this, &PipelineOutline::rebuild);
  connect(&session, &Session::pipelineChanged, this, &PipelineOutline::followPipeline);
  connect(&session, &Session::stagesReplaced, this, &PipelineOutline::scanFunction);
  connect(&session, &Session::stageFinished, this, &PipelineOutline::rebuildSoon);
  connect(&selection, &Selection::rowSelected, this, &PipelineOutline::followSelection);
}

int PipelineOutline::entryOfRow(int row) const {
  auto after = std::ranges::upper_bound(listed, row, {}, &PipelineEntry::firstRow);
  return std::max(static_cast<int>(after - listed.begin()) - 1, 0);
}

int PipelineOutline::rowBeside(int row, int direction) const {
  for (int at = entryOfRow(row) + direction; at >= 0 && at < std::ssize(listed); at += direction)
    if (!listed[at].isHeading() || listed[at].isFolded)
      return listed[at].lastRow;
  return row;
}

void PipelineOutline::setFolded(int entry, bool isFolded) {
  int first = listed[entry].firstRow;
  int last = listed[entry].lastRow;
  if (isFolded)
    folded.emplace(first, last);
  else
    folded.erase({first, last});
  rebuild();
  if (isFolded && selection.row() >= first && selection.row() <= last)
    selection.selectRow(last);
}

void PipelineOutline::setAllFolded(bool areFolded) {
  folded.clear();
  for (const PipelineEntry &entry : listed)
    if (areFolded && entry.isHeading() && entry.depth == 0)
      folded.emplace(entry.firstRow, entry.lastRow);
  rebuild();
  selection.selectRow(listed[entryOfRow(selection.row())].lastRow);
}

void PipelineOutline::setHidesUnchanged(bool hides) {
  isHidingUnchanged = hides;
  rebuild();
}

void PipelineOutline::setFunction(std::string name) {
  functionName = std::move(name);
  scanFunction();
}

/// Forgets the folds of nests that an edit has moved or resized.
void PipelineOutline::followPipeline() {
  std::set<std::pair<int, int>> before = std::exchange(folded, {});
  if (!before.empty())
    rebuild();
  for (const PipelineEntry &entry : listed)
    if (before.contains({entry.firstRow, entry.lastRow}))
      folded.emplace(entry.firstRow, entry.lastRow);
  rebuild();
}

/// Unfolds the nests that would conceal the selected pass.
void PipelineOutline::followSelection() {
  size_t unfolded = std::erase_if(folded, [row = selection.row()](std::pair<int, int> nest) {
    return row >= nest.first && row < nest.second;
  });
  if (unfolded > 0 || isHidingUnchanged || functionChanges)
    rebuild();
}

void PipelineOutline::scanFunction() {
  functionChanges.reset();
  if (!functionName.empty()) {
    functionChanges = std::make_unique<FunctionChanges>(session.stages(), functionName);
    connect(functionChanges.get(), &StageScan::progressed, this, &PipelineOutline::rebuildSoon);
  }
  rebuild();
}

void PipelineOutline::rebuildSoon() {
  if ((isHidingUnchanged || functionChanges) && !rebuildTimer.isActive())
    rebuildTimer.start();
}

bool PipelineOutline::isHidden(int row) const {
  const Stage *stage = isHidingUnchanged || functionChanges ? rows.stageAt(row) : nullptr;
  if (!stage || row == selection.row() || !stage->outcome().ok() ||
      std::ranges::count(stage->outcome().diagnostics, Severity::Warning, &Diagnostic::severity))
    return false;
  return (isHidingUnchanged && stage->isUnchanged()) ||
         (functionChanges && functionChanges->isUntouchedBy(stage->index()));
}

void PipelineOutline::addElements(const std::vector<PipelineElement> &elements, int depth) {
  for (const PipelineElement &element : elements) {
    PipelineEntry entry{.firstRow = static_cast<int>(element.firstStep) + 1, .depth = depth};
    // Nests that hold nothing but each other share one entry.
    const PipelineElement *inner = &element;
    for (; inner->inner.size() == 1; inner = &inner->inner.front())
      entry.nests.push_back(inner->name);
    const PipelineElement *last = inner;
    while (last->isNest())
      last = &last->inner.back();
    entry.lastRow = static_cast<int>(last->firstStep) + 1;
    if (!inner->isNest() && isHidden(entry.firstRow)) {
      ++hidden;
      continue;
    }
    if (inner->isNest())
      entry.nests.push_back(inner->name);
    entry.isFolded = folded.contains({entry.firstRow, entry.lastRow});
    size_t position = listed.size();
    listed.push_back(entry);
    if (!inner->isNest())
      continue;
    addElements(inner->inner, depth + 1);
    if (listed.size() == position + 1)
      listed.pop_back();
    else if (entry.isFolded)
      listed.resize(position + 1);
  }
}

void PipelineOutline::rebuild() {
  rebuildTimer.stop();
  listed.assign(1, {});
  hidden = 0;
  addElements(session.pipeline().elements(), 0);
  emit changed();
}

} // namespace passlight::workbench
