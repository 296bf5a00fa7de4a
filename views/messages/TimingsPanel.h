#pragma once

#include "core/protocol/run/TimingGroups.h"
#include "core/workbench/Workbench.h"
#include "views/common/Banner.h"
#include "views/common/CpuCaveat.h"
#include "views/common/PanelBar.h"

#include <QComboBox>

namespace passlight::views {

/// Lists the last run's times, slowest first or in groups, and what changed since the run before.
class TimingsPanel : public QWidget {
  Q_OBJECT

public:
  explicit TimingsPanel(Workbench &workbench);

private:
  void refresh();
  void addGroups(const RunReport &report, Grouping chosen);
  void showSummary();
  void showStaleness();

  Workbench &workbench;
  Banner *summary = named(new Banner, "timingSummary");
  CpuCaveat *cpuCaveat = new CpuCaveat(/*hasTwoLines=*/true);
  QComboBox *grouping = named(new QComboBox, "timingGrouping");
  QTreeWidget *table = new QTreeWidget;
};

} // namespace passlight::views
