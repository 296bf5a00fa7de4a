#pragma once

#include "core/tools/lowering/LoweringReport.h"
#include "core/workbench/Workbench.h"
#include "views/common/PanelBar.h"
#include "views/debug/DialectChart.h"

namespace passlight::views {

/// Charts the dialects of each stage, and lists the ops that a lowering has left. It computes both
/// only while it is visible.
class LoweringPanel : public QWidget {
  Q_OBJECT

public:
  explicit LoweringPanel(Workbench &workbench);

signals:
  void opPicked();

private:
  void refresh();
  void showReport(const Result<LoweringReport> &report);

  Workbench &workbench;
  ElidedLabel *summary = named(new ElidedLabel, "loweringSummary");
  DialectChart *chart = named(new DialectChart, "dialectChart");
  QTreeWidget *leftovers = named(new QTreeWidget, "leftovers");
  bool isUpToDate = false;
  LatestRequest examining;
};

} // namespace passlight::views
