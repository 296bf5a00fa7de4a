#pragma once

#include "core/tools/debug/PatternReport.h"
#include "core/workbench/Workbench.h"
#include "views/common/PanelBar.h"

#include <QCheckBox>
#include <QLineEdit>

namespace passlight::views {

/// Lists the patterns that the selected pass tried, on the selected op or on all ops, with the
/// reasons of those that failed. It computes nothing while hidden.
class TriedPatternsView : public QWidget {
  Q_OBJECT

public:
  explicit TriedPatternsView(Workbench &workbench);

  /// Returns the summary and the filters, which the panel puts into its bar.
  QWidget *controls() const { return bar; }

private:
  void refresh();
  /// Returns the op of the pass's input that the selected op is, or was made from. It is noOp for
  /// an op that has no such origin.
  std::optional<OpIndex> selectedOp() const;
  void showMessage(const QString &text);
  void showReport(const PatternLog &log, const PatternReport &report, const Listing *input);

  Workbench &workbench;
  QWidget *bar = new QWidget;
  ElidedLabel *summary = named(new ElidedLabel, "patternSummary");
  QCheckBox *followsSelection = named(new QCheckBox("Selected op"), "patternsOfSelection");
  QLineEdit *filter = named(new QLineEdit, "patternFilter");
  QTreeWidget *list = named(new QTreeWidget, "triedPatterns");
  QLabel *notes = named(newHint({}), "patternNotes");
  QPointer<Stage> listedStage;
  PatternQuery listedQuery;
  LatestRequest explaining;
};

} // namespace passlight::views
