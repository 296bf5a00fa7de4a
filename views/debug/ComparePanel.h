#pragma once

#include "core/tools/perf/PipelineMetrics.h"
#include "core/workbench/Workbench.h"
#include "views/common/Banner.h"
#include "views/common/PanelBar.h"
#include "views/debug/BuildsView.h"
#include "views/diff/DiffView.h"

namespace passlight::views {

/// Compares a pinned pipeline, A, with the one being edited, B, by their metrics and final IR.
/// While A is another compiler or another log, it shows a BuildsView instead.
class ComparePanel : public QWidget {
  Q_OBJECT

public:
  explicit ComparePanel(Workbench &workbench);

  QList<QAction *> menuActions() const {
    return QList{pin, runBoth, restore} + builds->menuActions();
  }

signals:
  void wanted();
  void restoreRequested(const passlight::protocol::Pipeline &pipeline);

private:
  void refresh();
  void time();
  void showPage(QWidget *page);
  void showChange(const Measurement &a, const Measurement &b);
  /// Fills in the column of A if `side` is 0, or that of B if it is 1.
  void addMetrics(int side, const Result<PipelineMetrics> &metrics);

  Workbench &workbench;
  QWidget *pinnedPage = new QWidget;
  BuildsView *builds = new BuildsView(workbench);
  QTreeWidget *table = new QTreeWidget;
  DiffView *view = named(new DiffView, "compareDiff");
  Banner *banner = new Banner;
  ElidedLabel *summary = named(new ElidedLabel, "compareSummary");
  QAction *pin = nullptr;
  QAction *runBoth = nullptr;
  QAction *restore = nullptr;
  bool isUpToDate = false;
  LatestRequest comparing;
  LatestRequest timing;
};

} // namespace passlight::views
