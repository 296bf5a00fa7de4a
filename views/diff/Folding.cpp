#include "views/diff/Folding.h"

#include "core/ir/diff/DiffText.h"

namespace passlight::views {

constexpr int contextRows = 3;

void Folding::reset(const Diff &diff, const std::vector<int> &rowOfLine,
                    const std::vector<OpRemark> &remarks, bool foldUnchanged) {
  shown = foldUnchanged ? rowsNearChanges(diff, contextRows) : std::vector(diff.rows.size(), true);
  notes.clear();
  if (!remarks.empty())
    addRemarks(diff, remarks);
  showEnclosingOps(diff, rowOfLine);
  setFindings({}, {});
}

void Folding::addRemarks(const Diff &diff, const std::vector<OpRemark> &remarks) {
  std::vector<int> rowOfOldLine(diff.before->lineCount() + 1, -1);
  std::vector<int> rowOfNewLine(diff.after->lineCount() + 1, -1);
  for (int row = 0; row < std::ssize(diff.rows); ++row)
    rowOfOldLine[diff.rows[row].before.line] = rowOfNewLine[diff.rows[row].after.line] = row;
  for (const OpRemark &remark : remarks) {
    const Listing &side = remark.isOnOutput ? *diff.after : *diff.before;
    int line = remark.op < side.opCount() ? side.ops[remark.op].line : 0;
    if (int row = (remark.isOnOutput ? rowOfNewLine : rowOfOldLine)[line]; line > 0 && row >= 0)
      shown[notes.emplace_back(DiffNote{row, remark.isOnOutput, remark.message}).row] = true;
  }
}

/// Shows the first line of each op that encloses a visible row. In consecutive visible rows, only
/// the first op that starts needs a look: a later op's ancestors are that op's too, or start in
/// those rows.
void Folding::showEnclosingOps(const Diff &diff, const std::vector<int> &rowOfLine) {
  const Listing &after = *diff.after;
  for (int row = nextRow(0, true); row < std::ssize(shown);) {
    int line = diff.rows[row].after.line;
    OpIndex op = after.opAtLine(line);
    for (OpIndex ancestor = op; ancestor > 0;) {
      ancestor = after.ops[ancestor].parent;
      if (int opening = after.ops[ancestor].line; opening > 0 && rowOfLine[opening] >= 0)
        shown[rowOfLine[opening]] = true;
    }
    bool startsOp = op != noOp && after.ops[op].line == line;
    row = nextRow(startsOp ? nextRow(row, false) : row + 1, true);
  }
}

void Folding::setFindings(const std::vector<DiffNote> &findings,
                          const std::vector<int> &newFindingRows) {
  std::erase_if(notes, std::mem_fn(&DiffNote::finding));
  notes.insert(notes.end(), findings.begin(), findings.end());
  reveal(newFindingRows);
}

void Folding::reveal(const std::vector<int> &rows) {
  int count = static_cast<int>(shown.size());
  for (int row : rows)
    std::fill(shown.begin() + std::max(row - contextRows, 0),
              shown.begin() + std::min(row + contextRows + 1, count), true);
  rebuild();
}

void Folding::unfold(Item fold) {
  regions.erase(fold.row);
  std::fill_n(shown.begin() + fold.row, fold.hiddenRows, true);
  rebuild();
}

void Folding::foldRegions(const std::vector<Region> &folded, bool showsHeaders) {
  for (const Region &region : folded) {
    regions[region.firstRow] = region;
    if (showsHeaders)
      shown[region.firstRow - 1] = true;
  }
  rebuild();
}

void Folding::unfoldRegions(int first, int last) {
  auto hidesSome = [&](const auto &entry) {
    return entry.second.firstRow <= last && entry.second.endRow > first;
  };
  if (std::erase_if(regions, hidesSome) > 0)
    rebuild();
}

const Folding::Region *Folding::regionAt(int firstRow) const {
  auto found = regions.find(firstRow);
  return found != regions.end() && shown[firstRow - 1] ? &found->second : nullptr;
}

int Folding::nextRow(int from, bool isShown, int end) const {
  auto limit = shown.begin() + std::min<ptrdiff_t>(end, std::ssize(shown));
  return static_cast<int>(std::find(shown.begin() + from, limit, isShown) - shown.begin());
}

void Folding::rebuild() {
  // A fold takes a row itself, so a very short one would save nothing.
  constexpr int minFoldRows = 3;
  segments.clear();
  itemCount = 0;
  auto add = [this](Item first, int count) {
    if (count > 0)
      segments.push_back({std::exchange(itemCount, itemCount + count), first});
  };
  std::vector<std::pair<int, const DiffNote *>> byRow;
  for (const DiffNote &note : notes)
    byRow.emplace_back(note.row, &note);
  std::ranges::sort(byRow);
  auto note = byRow.begin();
  auto region = regions.begin();
  for (int row = 0, end = 0; row < std::ssize(shown); row = end) {
    while (region != regions.end() && (region->first < row || !shown[region->first - 1]))
      ++region;
    int nextRegion = region == regions.end() ? INT_MAX : region->first;
    end = row == nextRegion ? region->second.endRow : nextRow(row, !shown[row], nextRegion);
    bool isFold = row == nextRegion || (!shown[row] && end - row >= minFoldRows);
    for (; note != byRow.end() && note->first < end; ++note) {
      if (isFold)
        continue;
      add({row}, note->first - row);
      row = note->first;
      add({row, 0, note->second}, 1);
    }
    add({row, isFold ? end - row : 0}, isFold ? 1 : end - row);
  }
}

Folding::Item Folding::at(int item) const {
  PASSLIGHT_ASSERT(item >= 0 && item < itemCount, "the item is in range");
  auto [firstItem, found] =
      *(std::ranges::upper_bound(segments, item, {}, &Segment::firstItem) - 1);
  found.row += item - firstItem;
  return found;
}

int Folding::itemOf(int row) const {
  auto rowOf = [](const Segment &segment) { return segment.first.row; };
  auto [firstItem, first] = *(std::ranges::upper_bound(segments, row, {}, rowOf) - 1);
  return firstItem + (first.hiddenRows ? 0 : row - first.row);
}

} // namespace passlight::views
