#include "views/diff/Folding.h"

#include "core/diff/DiffText.h"

namespace passlight {

constexpr int contextRows = 3;

void Folding::reset(const Diff &diff, const std::vector<OpRemark> &opRemarks, bool foldUnchanged) {
  shown = foldUnchanged ? rowsNearChanges(diff, contextRows) : std::vector(diff.rows.size(), true);
  std::vector<int> rowOfOldLine(diff.before->lineCount() + 1, -1);
  for (int row = 0; row < std::ssize(diff.rows); ++row)
    rowOfOldLine[diff.rows[row].before.line] = row;
  remarks.clear();
  for (const OpRemark &remark : opRemarks) {
    int line = remark.op < diff.before->opCount() ? diff.before->ops[remark.op].line : 0;
    if (line > 0 && rowOfOldLine[line] >= 0)
      shown[remarks.emplace(rowOfOldLine[line], DiffNote{remark.message})->first] = true;
  }

  const Listing &after = *diff.after;
  std::vector<bool> holdsChange(after.ops.size());
  for (size_t row = diff.rows.size(); row-- > 0;) {
    int line = diff.rows[row].after.line;
    OpIndex op = after.opAtLine(line);
    if (op == noOp)
      continue;
    if (holdsChange[op] && after.ops[op].line == line)
      shown[row] = true;
    if (shown[row] && op > 0)
      holdsChange[after.ops[op].parent] = true;
  }
  rebuild();
}

void Folding::setFindings(std::multimap<int, DiffNote> notes, const std::vector<int> &freshRows) {
  findings = std::move(notes);
  showAround(freshRows);
  rebuild();
}

void Folding::reveal(const std::vector<int> &rows) {
  if (rows.empty())
    return;
  showAround(rows);
  rebuild();
}

void Folding::showAround(const std::vector<int> &rows) {
  int count = static_cast<int>(shown.size());
  for (int row : rows)
    std::fill(shown.begin() + std::max(row - contextRows, 0),
              shown.begin() + std::min(row + contextRows + 1, count), true);
}

void Folding::unfold(int item) {
  std::fill_n(shown.begin() + items[item].row, items[item].hidden, true);
  rebuild();
}

void Folding::rebuild() {
  // A fold takes a row itself, so a very short one would save nothing.
  constexpr int shortestFold = 3;
  items.clear();
  std::array notes{std::pair(remarks.begin(), remarks.end()),
                   std::pair(findings.begin(), findings.end())};
  for (int row = 0; row < std::ssize(shown);) {
    int hidden =
        shown[row]
            ? 0
            : static_cast<int>(std::find(shown.begin() + row, shown.end(), true) - shown.begin()) -
                  row;
    for (auto &[note, end] : notes)
      for (; note != end && note->first <= row; ++note)
        if (note->first == row && hidden < shortestFold)
          items.push_back({row, 0, &note->second});
    items.push_back({row, hidden >= shortestFold ? hidden : 0});
    row += std::max(items.back().hidden, 1);
  }
}

int Folding::itemOf(int row) const {
  return static_cast<int>(std::ranges::upper_bound(items, row, {}, &Item::row) - items.begin()) - 1;
}

} // namespace passlight
