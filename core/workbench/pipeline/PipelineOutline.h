#pragma once

#include "core/tools/search/StageScan.h"
#include "core/workbench/Selection.h"

#include <set>

namespace passlight::workbench {

/// A line of the pipeline's list: the input, a pass, or the heading of a nest of several passes.
struct PipelineEntry {
  /// The rows of PipelineRows that the entry stands for, which differ only for a heading.
  int firstRow = 0;
  int lastRow = 0;
  /// The number of headings that the entry is under.
  int depth = 0;
  /// The ops that a heading's passes run on. A pass that is alone in its nest has them too.
  std::vector<std::string> nests;
  bool isFolded = false;

  bool isHeading() const { return lastRow > firstRow; }
  bool operator==(const PipelineEntry &) const = default;
};

/// Decides what the pipeline's list shows: which nests are folded, and which passes are hidden. It
/// never hides a pass that is selected or switched off, or that has failed or warned.
class PipelineOutline : public QObject {
  Q_OBJECT

public:
  PipelineOutline(const Session &session, const PipelineRows &rows, Selection &selection);

  const std::vector<PipelineEntry> &entries() const { return listed; }
  /// Returns the index of the row's own entry, or of the folded heading that stands for it.
  int entryOfRow(int row) const;
  /// Returns the nearest listed row after or before `row`, or `row` if there is none.
  int rowBeside(int row, int direction) const;

  /// Folds or unfolds a heading. A folded nest is selected by its last pass.
  void setFolded(int entry, bool isFolded);
  void setAllFolded(bool areFolded);

  void setHidesUnchanged(bool hides);
  bool hidesUnchanged() const { return isHidingUnchanged; }
  /// Hides the passes that left this function as it was, or with an empty name shows them again.
  void setFunction(std::string name);
  const std::string &function() const { return functionName; }
  int hiddenCount() const { return hidden; }

signals:
  void changed();

private:
  void followPipeline();
  void followSelection();
  void scanFunction();
  void rebuild();
  void rebuildSoon();
  void addElements(const std::vector<PipelineElement> &elements, int depth);
  bool isHidden(int row) const;

  const Session &session;
  const PipelineRows &rows;
  Selection &selection;
  std::vector<PipelineEntry> listed{1};
  /// The folded headings, by their first and last rows.
  std::set<std::pair<int, int>> folded;
  bool isHidingUnchanged = false;
  std::string functionName;
  std::unique_ptr<FunctionChanges> functionChanges;
  int hidden = 0;
  QTimer rebuildTimer;
};

} // namespace passlight::workbench
