#pragma once

#include "core/diff/Diff.h"
#include "core/model/Finding.h"

#include <map>

namespace passlight {

/// A pass's remark, above a line of the old side; or a finding, above one of the new side.
struct DiffNote {
  std::string remark;
  const Finding *finding = nullptr;

  Severity severity() const { return finding ? finding->severity() : Severity::Remark; }
  std::string text() const { return finding ? finding->describe() : remark; }
};

/// Which rows of a diff are on screen. Each stretch of the others is one item that stands for them.
class Folding {
public:
  struct Item {
    int row = 0;
    /// How many rows from `row` on are folded into it. Zero for a row that is shown.
    int hidden = 0;
    /// If there is one, the item is this note, which stands above the row.
    const DiffNote *note = nullptr;
  };

  /// Shows the changes and the ops with remarks, with some context, and the lines that open the ops
  /// around them.
  void reset(const Diff &diff, const std::vector<OpRemark> &opRemarks, bool foldUnchanged);

  /// By row. Each shows only while its row does, and `freshRows` are revealed.
  void setFindings(std::multimap<int, DiffNote> notes, const std::vector<int> &freshRows);

  /// Shows the rows, and a little around them.
  void reveal(const std::vector<int> &rows);
  void unfold(int item);

  int size() const { return static_cast<int>(items.size()); }
  const Item &at(int item) const { return items[item]; }
  /// The item that is the row, or hides it.
  int itemOf(int row) const;

private:
  void showAround(const std::vector<int> &rows);
  void rebuild();

  std::vector<bool> shown;
  /// By row.
  std::multimap<int, DiffNote> remarks;
  std::multimap<int, DiffNote> findings;
  std::vector<Item> items;
};

} // namespace passlight
