#pragma once

#include "core/workbench/Workbench.h"
#include "views/common/AfterPaint.h"
#include "views/common/PanelBar.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>

namespace passlight::views {

/// Searches all stages as the user types. It lists the stages at which the number of matches
/// changes, and the matching lines of the displayed stage.
class SearchPanel : public QWidget {
  Q_OBJECT

public:
  explicit SearchPanel(Workbench &workbench);

signals:
  void opPicked();
  /// Emitted with the expression whose matches the diff should mark, which may be empty.
  void patternChanged(const QRegularExpression &pattern);

protected:
  void showEvent(QShowEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;

private:
  void applyQuery();
  void showState();
  void listStages();
  void findLines();
  void listLines(const Listing &listing, const std::vector<int> &found);
  /// Selects a stage, and its first matching line once that is known.
  void goToStage(int stage);

  Workbench &workbench;
  PipelineSearch &search = workbench.search();
  QComboBox *kind = named(new QComboBox, "searchKind");
  QLineEdit *field = named(new QLineEdit, "searchField");
  QCheckBox *matchesCase = new QCheckBox("Match case");
  QLabel *summary = named(newHint({}), "searchSummary");
  QTreeWidget *stages = named(new QTreeWidget, "searchStages");
  QTreeWidget *lines = named(new QTreeWidget, "searchLines");
  /// The stage that `lines` is about, and the one whose first match is to be selected, or -1.
  int listedStage = -1;
  int wantedStage = -1;
  /// Whether the user has pressed Enter before the first match was known.
  bool wantsFirstMatch = false;
  LatestRequest finding;
  AfterPaint deferredLines{[this] { findLines(); }};
};

} // namespace passlight::views
