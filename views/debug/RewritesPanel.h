#pragma once

#include "core/workbench/Workbench.h"
#include "views/common/PanelBar.h"
#include "views/diff/DiffView.h"

#include <QComboBox>

namespace passlight::views {

/// Lists the selected pass's rewrites, with a diff for each, or else all the patterns that it
/// tried. It computes nothing while hidden.
class RewritesPanel : public QWidget {
  Q_OBJECT

public:
  explicit RewritesPanel(Workbench &workbench);

  /// Selects a rewrite, counted from 1, once the selected pass's rewrites are listed.
  void showRewrite(int number);
  /// Returns the action that shows the patterns which were tried on the selected op.
  QAction *whyNotAction() const { return whyNot; }

signals:
  void wanted();

private:
  void refresh();
  void listRewrites(const Result<RewriteLog> &log);
  void showDiffOf(QTreeWidgetItem *item);

  Workbench &workbench;
  QAction *whyNot = nullptr;
  QComboBox *mode = named(new QComboBox, "rewriteMode");
  QTreeWidget *list = new QTreeWidget;
  DiffView *view = named(new DiffView, "rewriteDiff");
  ElidedLabel *summary = named(new ElidedLabel, "rewriteSummary");
  ElidedLabel *changes = named(new ElidedLabel, "rewriteChanges");
  QPointer<Stage> listedStage;
  int pendingNumber = 1;
  LatestRequest listing;
  LatestRequest comparing;
};

} // namespace passlight::views
