#pragma once

#include "core/tools/builds/OtherBuild.h"
#include "core/workbench/Workbench.h"
#include "views/common/Banner.h"
#include "views/common/PanelBar.h"
#include "views/diff/DiffView.h"

namespace passlight::views {

/// Compares the window's stages, B, with those of another compiler or another log, A. It lists the
/// aligned passes, and shows the diff at the selected one.
class BuildsView : public QWidget {
  Q_OBJECT

public:
  explicit BuildsView(Workbench &workbench);

  QList<QAction *> menuActions() const { return {chooseTool, chooseLog, goToFirst}; }
  /// Returns the actions that choose A.
  QList<QAction *> choiceActions() const { return {chooseTool, chooseLog}; }
  /// Ends the comparison, and the other compiler's processes with it.
  void stop();

signals:
  void wanted();
  void stopped();

private:
  void askForTool();
  void openLog(const QString &path);
  void start(std::unique_ptr<OtherBuild> build);
  void enableActions();
  void showComparison();
  void addRow(const BuildComparison &comparison, size_t row);
  void selectFirstDifference();
  void showDiffAt(int row);

  Workbench &workbench;
  ElidedLabel *sides = named(new ElidedLabel, "buildNames");
  Banner *banner = named(new Banner, "buildsBanner");
  QTreeWidget *table = named(new QTreeWidget, "alignedPasses");
  ElidedLabel *diffTitle = named(new ElidedLabel, "buildsDiffTitle");
  DiffView *view = named(new DiffView, "buildsDiff");
  QAction *chooseTool = nullptr;
  QAction *chooseLog = nullptr;
  QAction *goToFirst = nullptr;
  /// The tool as the user last typed it.
  QString lastTool;
  std::unique_ptr<OtherBuild> other;
  LatestRequest reading;
  LatestRequest diffing;
};

} // namespace passlight::views
