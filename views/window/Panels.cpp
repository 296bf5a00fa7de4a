#include "views/window/Panels.h"

#include "views/common/Dialogs.h"
#include "views/debug/ComparePanel.h"
#include "views/debug/HistoryPanel.h"
#include "views/debug/LoweringPanel.h"
#include "views/debug/RewritesPanel.h"
#include "views/lit/TestPanel.h"
#include "views/messages/OutputPanel.h"
#include "views/messages/TimingsPanel.h"
#include "views/messages/TrafficPanel.h"
#include "views/notes/NotesPanel.h"
#include "views/performance/KernelsPanel.h"
#include "views/performance/StageTimesPanel.h"
#include "views/performance/SweepPanel.h"
#include "views/performance/TimelinePanel.h"
#include "views/pipeline/AdviceBar.h"
#include "views/profile/ProfilePanel.h"
#include "views/search/SearchPanel.h"
#include "views/threads/ThreadsPanel.h"
#include "views/values/ValuesPanel.h"

#include <QFileInfo>

namespace passlight::views {

/// Adds a panel, and connects those of the common signals that it has.
template <typename Panel>
Panel *Panels::place(Panel *panel, Area area, const QString &title, const QKeySequence &key) {
  add(panel, area, title, key);
  if constexpr (requires { &Panel::wanted; })
    connect(panel, &Panel::wanted, this, [this, panel] { showPanel(panel); });
  if constexpr (requires { &Panel::aboutToStart; })
    connect(panel, &Panel::aboutToStart, this, &Panels::applyEdits);
  if constexpr (requires { &Panel::opPicked; })
    connect(panel, &Panel::opPicked, this, &Panels::showDiff);
  if constexpr (requires { &Panel::failed; })
    connect(panel, &Panel::failed, this,
            [this](const QString &text) { showError(window(), text); });
  return panel;
}

Panels::Panels(const State &state) : state(state) {
  addMainPanels();
  addResultPanels();
  addDebugPanels();
  addPerformancePanels();
  addProfilePanel();
  addTeachingPanels();
  connect(&state.document, &Document::editsNeeded, this, &Panels::applyEdits);
  connect(&state.document, &Document::opened, this, [this] {
    isNewlyOpened = true;
    showDiff();
  });
  connect(&state.document, &Document::stateChanged, this, [this, &document = state.document] {
    setTabText(input,
               "Input: " + QFileInfo(document.source().name).fileName() +
                   (document.isModified() && this->state.workspace.path().isEmpty() ? "*" : ""));
  });
  connect(&workbench.session(), &Session::inputChecked, this, &Panels::showInputOutcome);
  connect(&workbench.runner(), &StageRunner::stateChanged, this, &Panels::showRunResult);
}

void Panels::addMainPanels() {
  pipeline =
      place(new PipelinePanel(workbench, state.editor), Area::Pipeline, "&Pipeline", {"Alt+1"});
  diff = place(new DiffPanel(workbench), Area::Code, "&Diff", {"Alt+2"});
  input =
      place(new InputPanel(workbench.session(), state.document), Area::Code, "&Input", {"Alt+3"});
  buffers = place(new BuffersPanel(workbench), Area::Buffers, "&Buffers", {"Alt+4"});
  problems = place(new ProblemsPanel(workbench), Area::Messages, "P&roblems", {"Alt+5"});

  connect(pipeline, &PipelinePanel::rowPicked, this, [this] {
    if (isInFront(input) || isInFront(findChild<ValuesPanel *>()))
      showDiff();
  });
  connect(diff, &DiffPanel::sourceRequested, this, [this](int line) { showSource(line); });
  connect(buffers, &BuffersPanel::enlarged, this, &PanelLayout::setBuffersEnlarged);
  connect(buffers->graph(), &GraphPanel::linePicked, this, &Panels::showDiff);
  connect(buffers->flow(), &FlowPanel::linePicked, this, &Panels::showDiff);
  connect(buffers->graph(), &GraphPanel::failed, diff, &DiffPanel::failed);
  connect(problems, &ProblemsPanel::findingPicked, this, &Panels::showDiff);
  connect(problems, &ProblemsPanel::sourceRequested, this, &Panels::showSource);
  connect(problems, &ProblemsPanel::countsChanged, this, [this](int errors, int warnings) {
    setTabText(problems,
               errors + warnings ? QString("Problems (%1)").arg(errors + warnings) : "Problems");
    // Findings come and go while stages are analysed, which must not take the profile away.
    if (errors > std::exchange(knownErrors, errors) && !isInFront(findChild<ProfilePanel *>()))
      showPanel(problems);
  });
}

void Panels::addResultPanels() {
  place(new TimingsPanel(workbench), Area::Messages, "&Timings", {"Alt+6"});
  place(new OutputPanel(workbench), Area::Messages, "&Output", {"Alt+7"});
  place(new TrafficPanel(workbench), Area::Messages, "Tr&affic", {"Alt+8"});
  auto *values = place(new ValuesPanel(workbench), Area::Code, "&Values", {"Alt+9"});
  auto *threads = place(new ThreadsPanel(workbench), Area::Chart, "Threads", {"Ctrl+9"});
  runActions << threads->traceAction() << values->menuActions();
  connect(buffers->flow(), &FlowPanel::valuesRequested, this,
          [this, values](const QString &name, int sourceLine, int argument) {
            showPanel(values);
            values->showBuffer(name, sourceLine, argument);
          });
}

void Panels::addDebugPanels() {
  auto *search = place(new SearchPanel(workbench), Area::Results, "Search", {"Ctrl+Shift+H"});
  connect(search, &SearchPanel::patternChanged, diff, &DiffPanel::highlightMatches);
  place(new HistoryPanel(workbench), Area::Messages, "Op &History", {"Ctrl+1"});
  auto *rewrites = place(new RewritesPanel(workbench), Area::Code, "Re&writes", {"Ctrl+2"});
  auto *compare = place(new ComparePanel(workbench), Area::Code, "A / B", {"Ctrl+3"});
  stages = place(new StageCheckPanel(workbench), Area::Messages, "&Stage Check", {"Ctrl+4"});
  auto *lowering = place(new LoweringPanel(workbench), Area::Details, "Lowering", {"Ctrl+Alt+2"});
  connect(pipeline->findChild<AdviceBar *>(), &AdviceBar::leftoversWanted, this,
          [this, lowering] { showPanel(lowering); });
  auto *test = place(new TestPanel(workbench.session(), state.document, state.editor), Area::Chart,
                     "Test", {"Ctrl+Alt+1"});
  connect(test, &TestPanel::sourceRequested, this, &Panels::showSource);
  connect(test, &TestPanel::textProposed, input, &InputPanel::replaceText);
  debugMenu->addActions({stages->checkAction(), stages->reduceAction(), rewrites->whyNotAction()});
  debugMenu->addSeparator();
  debugMenu->addActions(test->menuActions());
  debugMenu->addSeparator();
  debugMenu->addActions(compare->menuActions());

  connect(compare, &ComparePanel::restoreRequested, this,
          [this](const Pipeline &steps) { state.editor.replaceAll(steps, "Go Back to A"); });
  connect(stages, &StageCheckPanel::rewriteRequested, this, [this, rewrites](int number) {
    rewrites->showRewrite(number);
    showPanel(rewrites);
  });
}

void Panels::addPerformancePanels() {
  auto *timeline = place(new TimelinePanel(workbench), Area::Messages, "Time&line", {"Ctrl+5"});
  auto *kernels = place(new KernelsPanel(workbench), Area::Chart, "&Kernels", {"Ctrl+6"});
  auto *times = place(new StageTimesPanel(workbench), Area::Chart, "Time by Sta&ge", {"Ctrl+7"});
  auto *sweep = place(new SweepPanel(workbench), Area::Chart, "Sw&eep", {"Ctrl+8"});
  measureMenu->addActions({times->startAction(), sweep->startAction(), kernels->pinAction()});
  measureMenu->addSeparator();
  measureMenu->addActions(timeline->menuActions());
  connect(timeline, &TimelinePanel::roomWanted, this, &PanelLayout::enlargeMessages);
  connect(sweep, &SweepPanel::variantChosen, this,
          [this](const Pipeline &steps, const QString &title) {
            state.editor.replaceAll(steps, "Apply " + title);
          });
}

/// This must follow the panels that show times, since their caveats lead to the profile.
void Panels::addProfilePanel() {
  auto *profile =
      place(new ProfilePanel(workbench, state.editor), Area::Details, "Pro&file", {"Shift+F4"});
  profileAction = profile->switchAction();
  measureMenu->insertAction(measureMenu->actions().front(), profileAction);
  connect(diff, &DiffPanel::profileWanted, profile, &ProfilePanel::wanted);
  for (CpuCaveat *caveat : findChildren<CpuCaveat *>())
    connect(caveat, &CpuCaveat::clicked, profile, &ProfilePanel::switchOn);
}

void Panels::addTeachingPanels() {
  place(new NotesPanel(state.workspace), Area::Messages, "&Notes", {"Alt+0"});
  lesson = place(new LessonPanel(state.player), Area::Lesson, "Lesson", {"Ctrl+Shift+L"});

  connect(&state.player, &LessonPlayer::stageCheckWanted, stages->checkAction(), &QAction::trigger);
  connect(&state.player, &LessonPlayer::panelWanted, this, [this](const QString &title) {
    if (QWidget *panel = findPanel(title))
      showPanel(panel);
    else
      emit state.player.failed("There is no panel called '" + title + "'.");
  });
  connect(&state.player, &LessonPlayer::stepChanged, this, [this] {
    state.editor.forget();
    if (state.player.lesson())
      return;
    lesson->hide();
    reset();
  });
}

void Panels::applyEdits() {
  input->flush();
  emit state.editor.fieldsNeeded();
}

void Panels::showSource(int line, int column) {
  showPanel(input);
  input->goTo(line, column);
}

/// Shows the first pass of a log that has just been opened, or the line of a parse error. An
/// unknown dialect calls for another toolchain and not for an edit, so its line is not shown.
void Panels::showInputOutcome() {
  const Session &session = workbench.session();
  const Diagnostic *error = firstError(session.inputOutcome().diagnostics);
  if (!std::exchange(isNewlyOpened, false))
    return;
  if (session.isLog())
    workbench.selection().selectRow(1);
  else if (error && error->line && error->kind != DiagnosticKind::UnknownDialectSyntax)
    showSource(error->line, error->column);
}

void Panels::showRunResult() {
  if (workbench.runner().isRunning() || !workbench.runs().lastRun())
    return;
  const RunResult &result = workbench.runs().lastRun()->result;
  bool succeeded = result.outcome.ok();
  if (std::ranges::any_of(result.report.findings, &Finding::isSureFault))
    showPanel(problems);
  else if (succeeded && result.report.isSanitized && !result.check)
    showPanel(findChild<TrafficPanel *>());
  else if (!succeeded || !result.output.empty() || result.check)
    showPanel(findChild<OutputPanel *>());
  else if (auto *timeline = findChild<TimelinePanel *>(); isInFront(timeline))
    showPanel(timeline);
  else
    showPanel(findChild<TimingsPanel *>());
  if (succeeded && !isInFront(findChild<ValuesPanel *>()) &&
      !isInFront(findChild<KernelsPanel *>()) && !isInFront(findChild<ThreadsPanel *>()))
    showDiff();
}

} // namespace passlight::views
