#pragma once

#include "core/workbench/Workbench.h"
#include "views/common/Banner.h"
#include "views/common/CpuCaveat.h"
#include "views/common/PanelBar.h"
#include "views/performance/AxisField.h"
#include "views/performance/SweepChart.h"
#include "views/profile/ChipOffer.h"

#include <QStackedWidget>

namespace passlight::views {

/// Varies one or two options of the pipeline, plots the times or the estimates, and applies a
/// variant.
class SweepPanel : public QWidget {
  Q_OBJECT

public:
  explicit SweepPanel(Workbench &workbench);

  QAction *startAction() const { return sweepAll; }

signals:
  void wanted();
  /// Emitted before a sweep starts, so that edits that are still being typed are applied.
  void aboutToStart();
  void variantChosen(const passlight::protocol::Pipeline &pipeline, const QString &title);

private:
  QWidget *makeResultBar();
  /// Calls `use` with the catalog, and the sizes of the schedules that the pipeline runs.
  void withChoices(
      QObject *context,
      const std::function<void(const Result<PassCatalog> &, const std::vector<SweepAxis> &)> &use);
  void offerAxes();
  void start();
  void begin(std::vector<SweepAxis> axes);
  void stop(const QString &why);
  void refresh();
  void showVerdict(bool isShown, bool isCurrent);
  bool lacksChip() const { return measure->isEstimate() && !workbench.hasGpuTarget(); }
  RunOptions optionsOfSweep() const;
  void apply(const Variant &variant);

  Workbench &workbench;
  QAction *sweepAll = nullptr;
  QAction *applySelected = nullptr;
  QAction *save = nullptr;
  std::array<AxisField *, 2> fields{new AxisField(false), new AxisField(true)};
  MeasureBox *measure = new MeasureBox;
  QComboBox *style = new QComboBox;
  ElidedLabel *caption = named(new ElidedLabel, "sweepCaption");
  CpuCaveat *cpuCaveat = new CpuCaveat(/*hasTwoLines=*/true);
  Banner *verdict = named(new Banner, "sweepVerdict");
  SweepChart *chart = new SweepChart;
  ChipOffer *chipOffer = new ChipOffer(workbench.devices(), "An estimate is for a particular GPU.");
  QStackedWidget *pages = new QStackedWidget;
  std::unique_ptr<Sweep> sweep;
  LatestRequest offering;
  LatestRequest starting;
  bool areEstimates = false;
  /// Whether the chosen device was `cpu` when the sweep began.
  bool isOnCpu = false;
  /// The reason why the sweep was stopped, or an empty string if it was not.
  QString whyStopped;
};

} // namespace passlight::views
