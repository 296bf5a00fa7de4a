#pragma once

#include "core/session/Document.h"
#include "core/session/Workbench.h"

#include <QMainWindow>
#include <QStackedWidget>
#include <QTabWidget>

namespace passlight {

class BuffersPanel;
class ComparePanel;
class DiffPanel;
class FileActions;
class HistoryPanel;
class InputPanel;
class KernelsPanel;
class OutputPanel;
class PipelineEditor;
class PipelinePanel;
class ProblemsPanel;
class RewritesPanel;
class RunActions;
class StagesPanel;
class StageTimesPanel;
class SweepPanel;
class TimelinePanel;
class TimingsPanel;
class ToolchainAction;
class TrafficPanel;
class ValuesPanel;

/// What the window opens with, from the command line.
struct StartUp {
  /// A path, "-", or empty.
  QString file;
  QString example;
  std::optional<Pipeline> pipeline;
  Limits limits;
  int64_t cacheMiB = StageCache::defaultMiB;
  bool allowUnregisteredDialects = false;
  Toolchain toolchain;
};

/// Arranges the panels, and decides which of them is in front.
class MainWindow : public QMainWindow {
  Q_OBJECT

public:
  /// Throws InputError for an example that does not exist.
  explicit MainWindow(const StartUp &startUp = {});
  MainWindow(const MainWindow &) = delete;
  MainWindow &operator=(const MainWindow &) = delete;
  ~MainWindow() override;

  Workbench &workbench() { return theWorkbench; }

protected:
  void closeEvent(QCloseEvent *event) override;
  void dragEnterEvent(QDragEnterEvent *event) override;
  void dropEvent(QDropEvent *event) override;

private:
  QWidget *arrangePanels();
  QWidget *makeStartPage();
  QMenu *makeViewMenu();
  QMenu *makeMeasureMenu();
  void buildMenus();
  void buildToolBar();
  void followEvents();
  void followPanels();
  void followDebugPanels();
  void followPerformancePanels();
  void showInputOutcome();
  void takeStageAsInput();
  void applyEdits();
  void showSource(int line, int column);
  void showRunResult();

  Workbench theWorkbench;
  Document document;
  PipelineEditor *editor;
  FileActions *files;
  RunActions *runs;
  ToolchainAction *toolchain;
  PipelinePanel *pipeline;
  DiffPanel *diff;
  InputPanel *input;
  ValuesPanel *values;
  BuffersPanel *buffers;
  ProblemsPanel *problems;
  TimingsPanel *timings;
  OutputPanel *output;
  TrafficPanel *traffic;
  HistoryPanel *history;
  RewritesPanel *rewrites;
  ComparePanel *compare;
  StagesPanel *stages;
  TimelinePanel *timeline;
  KernelsPanel *kernels;
  StageTimesPanel *stageTimes;
  SweepPanel *sweep;
  QMenu *debugMenu = nullptr;
  QMenu *measureMenu = nullptr;
  QStackedWidget *pages = new QStackedWidget;
  QTabWidget *codeTabs = new QTabWidget;
  QTabWidget *messageTabs = new QTabWidget;
  int knownErrors = 0;
  /// The next file that opens keeps the pipeline that was given with it.
  bool hasGivenPipeline = false;
  bool isNewlyOpened = false;
  bool mayClose = false;
};

} // namespace passlight
