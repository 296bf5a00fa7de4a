#include "views/window/MainWindow.h"

#include "core/session/Library.h"
#include "views/common/Dialogs.h"
#include "views/common/PanelBar.h"
#include "views/common/Theme.h"
#include "views/debug/ComparePanel.h"
#include "views/debug/HistoryPanel.h"
#include "views/debug/RewritesPanel.h"
#include "views/debug/StagesPanel.h"
#include "views/diff/DiffPanel.h"
#include "views/flow/BuffersPanel.h"
#include "views/flow/FlowPanel.h"
#include "views/graph/GraphPanel.h"
#include "views/input/InputPanel.h"
#include "views/messages/OutputPanel.h"
#include "views/messages/ProblemsPanel.h"
#include "views/messages/TimingsPanel.h"
#include "views/messages/TrafficPanel.h"
#include "views/performance/KernelsPanel.h"
#include "views/performance/StageTimesPanel.h"
#include "views/performance/SweepPanel.h"
#include "views/performance/TimelinePanel.h"
#include "views/pipeline/PipelinePanel.h"
#include "views/start/StartPage.h"
#include "views/values/ValuesPanel.h"
#include "views/window/BundleMenu.h"
#include "views/window/ExportActions.h"
#include "views/window/FileActions.h"
#include "views/window/RunActions.h"
#include "views/window/StatusLine.h"
#include "views/window/ToolchainAction.h"

#include <QDropEvent>
#include <QFileInfo>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QToolBar>

namespace passlight {

MainWindow::MainWindow(const StartUp &startUp)
    : document(theWorkbench.session()), editor(new PipelineEditor(theWorkbench, document, this)),
      files(new FileActions(document, this)), runs(new RunActions(theWorkbench, this)),
      toolchain(new ToolchainAction(theWorkbench.session(), this)),
      pipeline(new PipelinePanel(theWorkbench, *editor)), diff(new DiffPanel(theWorkbench)),
      input(new InputPanel(theWorkbench.session(), document)),
      values(new ValuesPanel(theWorkbench)), buffers(new BuffersPanel(theWorkbench)),
      problems(new ProblemsPanel(theWorkbench)), timings(new TimingsPanel(theWorkbench)),
      output(new OutputPanel(theWorkbench)), traffic(new TrafficPanel(theWorkbench)),
      history(new HistoryPanel(theWorkbench)), rewrites(new RewritesPanel(theWorkbench)),
      compare(new ComparePanel(theWorkbench)), stages(new StagesPanel(theWorkbench)),
      timeline(new TimelinePanel(theWorkbench)), kernels(new KernelsPanel(theWorkbench)),
      stageTimes(new StageTimesPanel(theWorkbench)), sweep(new SweepPanel(theWorkbench)),
      hasGivenPipeline(startUp.pipeline && !(startUp.file + startUp.example).isEmpty()) {
  setWindowTitle("Passlight");
  setWindowIcon(QIcon(icon("passlight").pixmap(128)));
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  resize(QSize(1600, 1000).boundedTo(screen()->availableSize() * 0.94));
  pages->addWidget(makeStartPage());
  pages->addWidget(arrangePanels());
  setCentralWidget(pages);
  setStatusBar(new StatusLine(theWorkbench));
  buildMenus();
  buildToolBar();
  followEvents();
  followPanels();
  followDebugPanels();
  followPerformancePanels();

  theWorkbench.session().setLimits(startUp.limits);
  theWorkbench.session().setToolchain(startUp.toolchain);
  theWorkbench.session().cache().budgetMiB = startUp.cacheMiB;
  theWorkbench.refreshDevices();
  document.setAllowUnregisteredDialects(startUp.allowUnregisteredDialects);
  if (!startUp.example.isEmpty())
    files->openExample(startUp.example);
  else if (!startUp.file.isEmpty())
    files->openFile(startUp.file);
  if (startUp.pipeline)
    editor->replaceAll(*startUp.pipeline, "Load Pipeline");
}

/// The panels refer to the workbench and the document, so they have to go first.
MainWindow::~MainWindow() {
  delete takeCentralWidget();
  qDeleteAll(QObjectList{statusBar(), debugMenu, measureMenu, toolchain, runs, files, editor});
}

QWidget *MainWindow::arrangePanels() {
  codeTabs->setDocumentMode(true);
  codeTabs->addTab(diff, "Diff");
  codeTabs->addTab(input, "Input");
  codeTabs->addTab(rewrites, "Rewrites");
  codeTabs->addTab(compare, "A / B");
  codeTabs->addTab(values, "Values");
  codeTabs->addTab(kernels, "Kernels");
  codeTabs->addTab(stageTimes, "Time by Stage");
  codeTabs->addTab(sweep, "Sweep");
  messageTabs->setDocumentMode(true);
  messageTabs->addTab(problems, "Problems");
  messageTabs->addTab(history, "Op History");
  messageTabs->addTab(stages, "Stage Check");
  messageTabs->addTab(timings, "Timings");
  messageTabs->addTab(timeline, "Timeline");
  messageTabs->addTab(traffic, "Traffic");
  messageTabs->addTab(output, "Output");
  QSplitter *right = split(Qt::Vertical, {codeTabs, buffers, messageTabs}, {4600, 3700, 1700});
  connect(buffers, &BuffersPanel::enlarged, right,
          [right, usual = QList<int>()](bool isOn) mutable {
            usual = isOn ? right->sizes() : usual;
            right->setSizes(isOn ? QList{2400, 6200, 1400} : usual);
          });
  QSplitter *whole =
      split(Qt::Horizontal, {pipeline, right}, {fontMetrics().averageCharWidth() * 84, 1000});
  whole->setStretchFactor(1, 1);
  return whole;
}

QWidget *MainWindow::makeStartPage() {
  auto *page = new StartPage(files->recentFiles());
  connect(page, &StartPage::openRequested, files, &FileActions::askToOpen);
  connect(page, &StartPage::fileChosen, files, &FileActions::openFile);
  connect(page, &StartPage::exampleChosen, files, &FileActions::openExample);
  return page;
}

QMenu *MainWindow::makeViewMenu() {
  auto *view = new QMenu("&View", this);
  const std::tuple<QString, QWidget *, QTabWidget *> panels[] = {
      {"&Pipeline", pipeline, nullptr},
      {"&Diff", diff, codeTabs},
      {"&Input", input, codeTabs},
      {"&Buffers", buffers, nullptr},
      {"P&roblems", problems, messageTabs},
      {"&Timings", timings, messageTabs},
      {"&Output", output, messageTabs},
      {"Tr&affic", traffic, messageTabs},
      {"&Values", values, codeTabs},
      {"Op &History", history, messageTabs},
      {"Re&writes", rewrites, codeTabs},
      {"A / B &Comparison", compare, codeTabs},
      {"&Stage Check", stages, messageTabs},
      {"Time&line", timeline, messageTabs},
      {"&Kernels", kernels, codeTabs},
      {"Time by Sta&ge", stageTimes, codeTabs},
      {"Sw&eep", sweep, codeTabs}};
  for (const auto &[title, panel, tabs] : panels) {
    auto number = view->actions().size();
    QKeySequence key(number < 9 ? QString("Alt+%1").arg(number + 1)
                                : QString("Ctrl+%1").arg(number - 8));
    view->addAction(newAction(this, title, key, [panel = panel, tabs = tabs] {
      if (tabs)
        tabs->setCurrentWidget(panel);
      panel->setFocus();
    }));
  }
  return view;
}

QMenu *MainWindow::makeMeasureMenu() {
  auto *menu = new QMenu("&Measure", this);
  menu->addActions({stageTimes->startAction(), sweep->startAction()});
  menu->addSeparator();
  menu->addActions(timeline->menuActions());
  auto *bundles = new BundleMenu(theWorkbench, this, menu);
  menu->addMenu(bundles);
  connect(bundles, &BundleMenu::aboutToStart, this, &MainWindow::applyEdits);
  return menu;
}

void MainWindow::buildMenus() {
  files->addToMenu(toolchain);
  QMenu *view = makeViewMenu();
  measureMenu = makeMeasureMenu();
  runs->menu()->addSeparator();
  runs->menu()->addActions(values->menuActions());
  debugMenu = new QMenu("Debu&g", this);
  auto *exports = new ExportActions(theWorkbench, this);
  exports->setParent(debugMenu);
  for (const QList<QAction *> &group : {QList{stages->checkAction(), stages->reduceAction()},
                                        compare->menuActions(), exports->actions()}) {
    debugMenu->addSeparator();
    debugMenu->addActions(group);
  }
  auto *help = new QMenu("&Help", this);
  help->addAction("&About Passlight", this, [this] {
    QMessageBox::about(
        this, "About Passlight",
        "Passlight " PASSLIGHT_VERSION ", a workbench for MLIR pass pipelines.\n\n"
        "Apache License 2.0 with LLVM Exceptions.\nIt is built on MLIR, Qt and Graphviz.");
  });
  for (QMenu *menu : {files->menu(), pipeline->menu(), diff->menu(), buffers->menu(), runs->menu(),
                      measureMenu, debugMenu, view, help})
    menuBar()->addMenu(menu);
  for (QMenu *menu :
       {pipeline->menu(), diff->menu(), buffers->menu(), measureMenu, debugMenu, view}) {
    menu->menuAction()->setEnabled(false);
    connect(&document, &Document::opened, menu, [menu] { menu->menuAction()->setEnabled(true); });
  }
}

void MainWindow::buildToolBar() {
  QToolBar *bar = addToolBar("Main");
  bar->setMovable(false);
  bar->setIconSize({16, 16});
  bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  auto addMenu = [bar](QMenu *menu) {
    bar->addAction(menu->menuAction());
    static_cast<QToolButton *>(bar->widgetForAction(menu->menuAction()))
        ->setPopupMode(QToolButton::InstantPopup);
  };
  bar->addActions({files->openAction(), toolchain});
  addMenu(files->sectionMenu());
  addMenu(pipeline->presetMenu());
  bar->addSeparator();
  addMenu(runs->deviceMenu());
  bar->addActions(
      {runs->runAction(), runs->stopAction(), runs->sanitizeAction(), stages->checkAction()});
  bar->hide();
  connect(&document, &Document::opened, bar, &QWidget::show);
}

void MainWindow::followEvents() {
  connect(&document, &Document::editsNeeded, input, &InputPanel::flush);
  connect(&document, &Document::reportOpened, editor, &PipelineEditor::adoptReport);
  connect(files, &FileActions::stageWanted, this, &MainWindow::takeStageAsInput);
  connect(runs, &RunActions::aboutToRun, this, &MainWindow::applyEdits);
  connect(files, &FileActions::exampleOpened, this, [this](const QString &preset) {
    editor->replaceAll(findPreset(preset).pipeline, "Load " + preset);
  });
  connect(&document, &Document::opened, this, [this] {
    isNewlyOpened = true;
    theWorkbench.forgetRuns();
    DiffSettings settings = theWorkbench.diffSettings();
    theWorkbench.setDiffSettings({.style = settings.style, .isUnified = settings.isUnified});
    if (!std::exchange(hasGivenPipeline, false))
      editor->adoptOwnPipeline();
    pages->setCurrentIndex(1);
    codeTabs->setCurrentWidget(diff);
    pipeline->setFocus();
  });
  connect(&document, &Document::stateChanged, this, [this] {
    QString name =
        QFileInfo(document.source().name).fileName() + (document.isModified() ? "*" : "");
    setWindowTitle(name + " – Passlight");
    codeTabs->setTabText(codeTabs->indexOf(input), "Input: " + name.replace("&", "&&"));
  });
  connect(&theWorkbench.session(), &Session::inputChecked, this, &MainWindow::showInputOutcome);
  connect(&theWorkbench, &Workbench::runStateChanged, this, &MainWindow::showRunResult);
}

void MainWindow::followPanels() {
  auto showDiff = [this] { codeTabs->setCurrentWidget(diff); };
  connect(diff, &DiffPanel::wanted, this, showDiff);
  connect(diff, &DiffPanel::toolchainRequested, toolchain, &QAction::trigger);
  connect(pipeline, &PipelinePanel::toolchainProposed, toolchain, &ToolchainAction::propose);
  connect(pipeline, &PipelinePanel::rowPicked, this, [this] {
    if (codeTabs->currentWidget() == input || codeTabs->currentWidget() == values)
      codeTabs->setCurrentWidget(diff);
  });
  connect(history, &HistoryPanel::opPicked, this, showDiff);
  connect(buffers->graph(), &GraphPanel::linePicked, this, showDiff);
  connect(buffers->flow(), &FlowPanel::linePicked, this, showDiff);
  connect(problems, &ProblemsPanel::findingPicked, this, showDiff);
  connect(values, &ValuesPanel::wanted, this, [this] { codeTabs->setCurrentWidget(values); });
  connect(buffers->flow(), &FlowPanel::valuesRequested, this,
          [this](const QString &name, int sourceLine) {
            codeTabs->setCurrentWidget(values);
            values->showBuffer(name, sourceLine);
          });
  connect(diff, &DiffPanel::sourceRequested, this, [this](int line) { showSource(line, 1); });
  connect(problems, &ProblemsPanel::sourceRequested, this, &MainWindow::showSource);
  auto tellFailure = [this](const QString &message) { showError(this, message); };
  connect(buffers->graph(), &GraphPanel::failed, this, tellFailure);
  connect(diff, &DiffPanel::failed, this, tellFailure);
  connect(values, &ValuesPanel::failed, this, tellFailure);
  connect(problems, &ProblemsPanel::countsChanged, this, [this](int errors, int warnings) {
    messageTabs->setTabText(0, errors + warnings ? QString("Problems (%1)").arg(errors + warnings)
                                                 : "Problems");
    if (errors > std::exchange(knownErrors, errors))
      messageTabs->setCurrentWidget(problems);
  });
}

void MainWindow::followDebugPanels() {
  connect(compare, &ComparePanel::wanted, this, [this] { codeTabs->setCurrentWidget(compare); });
  connect(compare, &ComparePanel::restoreRequested, this,
          [this](const Pipeline &steps) { editor->replaceAll(steps, "Go Back to A"); });
  connect(stages, &StagesPanel::wanted, this, [this] { messageTabs->setCurrentWidget(stages); });
  connect(stages, &StagesPanel::aboutToStart, this, &MainWindow::applyEdits);
  connect(stages, &StagesPanel::rewriteRequested, this, [this](int number) {
    rewrites->showRewrite(number);
    codeTabs->setCurrentWidget(rewrites);
  });
  connect(stages, &StagesPanel::caseReduced, this,
          [this](const Source &source, const Pipeline &steps) {
            files->whenSafe([=, this] {
              document.open(source);
              editor->replaceAll(steps, "Take the Reduced Pipeline");
            });
          });
}

void MainWindow::followPerformancePanels() {
  connect(timeline, &TimelinePanel::opPicked, this, [this] { codeTabs->setCurrentWidget(diff); });
  connect(stageTimes, &StageTimesPanel::wanted, this,
          [this] { codeTabs->setCurrentWidget(stageTimes); });
  connect(stageTimes, &StageTimesPanel::aboutToStart, this, &MainWindow::applyEdits);
  connect(sweep, &SweepPanel::wanted, this, [this] { codeTabs->setCurrentWidget(sweep); });
  connect(sweep, &SweepPanel::aboutToStart, this, &MainWindow::applyEdits);
  connect(sweep, &SweepPanel::variantChosen, this,
          [this](const Pipeline &steps, const QString &title) {
            editor->replaceAll(steps, "Apply " + title);
          });
}

/// An error is most often a slip, unless it is about a dialect.
void MainWindow::showInputOutcome() {
  const Session &session = theWorkbench.session();
  const Diagnostic *error = firstError(session.inputOutcome().diagnostics);
  if (!std::exchange(isNewlyOpened, false))
    return;
  if (session.isLog())
    theWorkbench.selectRow(1);
  else if (error && error->line && !toQt(error->message).contains("dialect", Qt::CaseInsensitive))
    showSource(error->line, error->column);
}

void MainWindow::takeStageAsInput() {
  QString name = QString("%1-stage-%2.mlir")
                     .arg(QFileInfo(document.source().name).completeBaseName())
                     .arg(theWorkbench.shown().stage);
  theWorkbench.wholeListing().then(this, [this, name](const Result<Listing> &listing) {
    if (listing.value)
      files->whenSafe([this, name, listing] {
        document.open({name, {}, QByteArray::fromStdString(listing.value->text)});
        editor->replaceAll({}, "Remove All Passes");
      });
  });
}

void MainWindow::applyEdits() {
  input->flush();
  emit editor->fieldsNeeded();
}

void MainWindow::showSource(int line, int column) {
  codeTabs->setCurrentWidget(input);
  input->goTo(line, column);
}

void MainWindow::showRunResult() {
  if (theWorkbench.isRunning() || !theWorkbench.lastRun())
    return;
  const RunResult &result = theWorkbench.lastRun()->result;
  bool hasOnlyTimes = result.outcome.ok() && result.output.empty() && !result.check;
  QWidget *front = hasOnlyTimes ? static_cast<QWidget *>(timings) : output;
  if (std::ranges::any_of(result.report.findings, &Finding::isSureFault))
    front = problems;
  else if (result.outcome.ok() && result.report.isSanitized && !result.check)
    front = traffic;
  if (front != timings || messageTabs->currentWidget() != timeline)
    messageTabs->setCurrentWidget(front);
  if (result.outcome.ok() && codeTabs->currentWidget() != values &&
      codeTabs->currentWidget() != kernels)
    codeTabs->setCurrentWidget(diff);
}

void MainWindow::closeEvent(QCloseEvent *event) {
  input->flush();
  if (mayClose || !document.isModified())
    return;
  event->ignore();
  files->whenSafe([this] {
    mayClose = true;
    close();
  });
}

void MainWindow::dragEnterEvent(QDragEnterEvent *event) {
  if (event->mimeData()->urls().value(0).isLocalFile())
    event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent *event) {
  files->openFile(event->mimeData()->urls().value(0).toLocalFile());
}

} // namespace passlight
