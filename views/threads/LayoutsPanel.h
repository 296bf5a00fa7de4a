#pragma once

#include "core/workbench/Workbench.h"
#include "views/common/Banner.h"
#include "views/common/PanelBar.h"
#include "views/threads/LayoutView.h"

#include <QComboBox>
#include <QSpinBox>

namespace passlight::views {

/// The page of the Threads panel that draws the XeGPU layouts of the selected op.
class LayoutsPanel : public QWidget {
  Q_OBJECT

public:
  /// The bar begins with a button for `trace`, which leaves this page.
  LayoutsPanel(Workbench &workbench, QAction *trace);

  /// Sets the stage whose layouts are wanted, which is null while the Threads panel is hidden.
  void follow(Stage *displayed);
  bool hasLayouts() const { return report && !report->ops.empty(); }

signals:
  void layoutsChanged();

private:
  QWidget *makeBar(QAction *trace);
  void listOps(std::shared_ptr<const LayoutReport> found);
  void followLine();
  void showOp();
  void showHint();

  Workbench &workbench;
  QPointer<Stage> stage;
  std::shared_ptr<const LayoutReport> report;
  LayoutView *view = new LayoutView;
  Banner *verdict = named(new Banner, "layoutVerdict");
  QComboBox *op = named(new QComboBox, "layoutOp");
  QComboBox *level = named(new QComboBox, "layoutLevel");
  QSpinBox *owner = named(new QSpinBox, "layoutOwner");
  /// The entry of `level` that the user chose last, which an op may not have.
  int wantedLevel = 0;
  LatestRequest request;
};

} // namespace passlight::views
