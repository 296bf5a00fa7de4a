#pragma once

#include "core/ir/diff/Diff.h"
#include "core/protocol/memory/Finding.h"

#include <climits>
#include <map>

namespace passlight::views {

/// A row of text in the diff: a remark above an old or a new line, or a finding above a new line.
struct DiffNote {
  int row = 0;
  bool isOnNewSide = true;
  std::string remark;
  const Finding *finding = nullptr;

  Severity severity() const { return finding ? finding->severity() : Severity::Remark; }
  std::string text() const { return finding ? finding->describe() : remark; }
};

/// Maps the rows of a diff to the items on screen, which are rows, notes and folds.
class Folding {
public:
  struct Item {
    int row = 0;
    /// The number of rows that a fold hides, from `row` on. It is zero for any other item.
    int hiddenRows = 0;
    /// The note that this item shows above `row`, or null.
    const DiffNote *note = nullptr;

    bool isRow() const { return !hiddenRows && !note; }
  };

  /// Rows that the user has folded away, whether they changed or not.
  struct Region {
    int firstRow = 0;
    int endRow = 0;
    int changedRows = 0;
  };

  /// Shows the changes and the ops with remarks, with some context, and the lines that open the ops
  /// around them. `rowOfLine` is for the new side, and negative for a line that has no row.
  void reset(const Diff &diff, const std::vector<int> &rowOfLine,
             const std::vector<OpRemark> &remarks, bool foldUnchanged);

  /// Sets the notes of findings, each visible only while its row is, and reveals `newFindingRows`.
  void setFindings(const std::vector<DiffNote> &findings, const std::vector<int> &newFindingRows);

  /// Shows the rows with some context.
  void reveal(const std::vector<int> &rows);
  void unfold(Item fold);

  /// Folds the regions, each for as long as the row above it is shown. reset() keeps them.
  void foldRegions(const std::vector<Region> &folded, bool showsHeaders);
  /// Unfolds the regions that hide any row from `first` to `last`.
  void unfoldRegions(int first, int last);
  /// Returns the folded region that starts at the row, or null.
  const Region *regionAt(int firstRow) const;
  const std::map<int, Region> &foldedRegions() const { return regions; }

  int size() const { return itemCount; }
  Item at(int item) const;
  /// Returns the item that shows or hides the row.
  int itemOf(int row) const;

private:
  /// A fold, a note, or consecutive visible rows.
  struct Segment {
    int firstItem = 0;
    Item first;
  };

  void addRemarks(const Diff &diff, const std::vector<OpRemark> &remarks);
  void showEnclosingOps(const Diff &diff, const std::vector<int> &rowOfLine);
  /// Returns the first row at or after `from` whose visibility is `isShown`, or else `end`.
  int nextRow(int from, bool isShown, int end = INT_MAX) const;
  void rebuild();

  std::vector<bool> shown;
  /// The folded regions, by their first rows.
  std::map<int, Region> regions;
  std::vector<DiffNote> notes;
  std::vector<Segment> segments;
  int itemCount = 0;
};

} // namespace passlight::views
