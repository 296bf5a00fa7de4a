#pragma once

#include "core/tools/perf/StageTimes.h"
#include "core/workbench/Workbench.h"
#include "views/common/Banner.h"
#include "views/common/CpuCaveat.h"
#include "views/common/PanelBar.h"
#include "views/performance/StageChart.h"
#include "views/profile/ChipOffer.h"

#include <QStackedWidget>

namespace passlight::views {

/// Times or estimates every stage, and plots which passes made the program faster or slower.
class StageTimesPanel : public QWidget {
  Q_OBJECT

public:
  explicit StageTimesPanel(Workbench &workbench);

  QAction *startAction() const { return timeAll; }

signals:
  void wanted();
  /// Emitted before the timing starts, so that edits that are still being typed are applied.
  void aboutToStart();

private:
  void start();
  void stop(const QString &why);
  void refresh();
  bool lacksChip() const { return measure->isEstimate() && !workbench.hasGpuTarget(); }

  Workbench &workbench;
  QAction *timeAll = nullptr;
  MeasureBox *measure = new MeasureBox;
  ElidedLabel *device = new ElidedLabel;
  CpuCaveat *cpuCaveat = new CpuCaveat;
  Banner *verdict = named(new Banner, "stageTimesVerdict");
  StageChart *chart = new StageChart;
  ChipOffer *chipOffer = new ChipOffer(workbench.devices(), "An estimate is for a particular GPU.");
  QStackedWidget *pages = new QStackedWidget;
  std::unique_ptr<StageTimes> times;
  /// The titles and the times, which stay on screen after their stages have been replaced.
  QStringList titles;
  std::vector<Measurement> measurements;
  bool areEstimates = false;
  bool isStale = false;
  /// The activity while `times` is at work, and the reason why it was stopped once it is null.
  QString status;
};

} // namespace passlight::views
