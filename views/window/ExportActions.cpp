#include "views/window/ExportActions.h"

#include "core/tools/perf/CrossCompiler.h"
#include "core/tools/report/Report.h"
#include "views/common/Dialogs.h"
#include "views/common/Theme.h"

#include <QClipboard>
#include <QDir>
#include <QGuiApplication>
#include <QProgressDialog>

namespace passlight::views {

ExportActions::ExportActions(Workbench &workbench, Document &document,
                             const WorkspaceFile &workspace, QWidget *window)
    : QObject(window), bundles(new QMenu("Export a &Bundle", window)), workbench(workbench),
      document(document), workspace(workspace), window(window) {
  connect(&workbench.devices(), &DeviceList::changed, this, &ExportActions::listBundleDevices);
  bundles->setEnabled(false);
  connect(&workbench.session(), &Session::stagesReplaced, this,
          [this] { bundles->setEnabled(!this->workbench.session().stages().empty()); });
}

void ExportActions::exportSelected(ExportKind kind) {
  Stage *stage = workbench.selection().stage();
  QString name = (stage ? toQt(stage->pass().pass) : "") +
                 (kind == ExportKind::LitTest ? ".mlir" : "-reproducer.mlir");
  exportStage(*this, stage, kind).then(this, [this, name](const Result<std::string> &text) {
    if (!text.value)
      return showError(window, toQt(text.outcome.errorMessage()));
    auto write = [this, name, text] {
      askToWrite(window, {"Export the Pass", name, "MLIR (*.mlir)"},
                 [text](const QString &) { return *text.value; });
    };
    if (text.outcome.diagnostics.empty())
      return write();
    confirm(window, asSentence(toQt(text.outcome.diagnostics.front().message)) + '.', "Export",
            write);
  });
}

/// The command is for the selected pass, or for the one that failed if the selected one never ran.
void ExportActions::copyDebuggerCommand(Debugger debugger) {
  Stage *stage = workbench.selection().stage();
  while (stage && stage->outcome().status == Status::Skipped)
    stage = stage->previous();
  testCaseOfStage(*this, stage).then(this, [this, debugger](const Result<TestCase> &test) {
    if (!test.value)
      return showError(window, toQt(test.outcome.errorMessage()));
    QString name = toQt(test.value->command.pipeline[0].pass) + "-input.mlir";
    askWhereToSave(window, {"Save the Pass's Input for the Debugger", name, "MLIR (*.mlir)"},
                   [=, this](const QString &path) { saveForDebugger(debugger, test.value, path); });
  });
}

void ExportActions::saveForDebugger(Debugger debugger, const std::shared_ptr<const TestCase> &test,
                                    const QString &path) {
  inBackground(this, [=] {
    std::string command = debuggerCommand(debugger, *test, path.toStdString());
    writeOutput(path.toStdString(), printWithRunLine(*test));
    return command;
  }).then(this, [this](const Result<std::string> &command) {
    if (!command.value)
      return showError(window, toQt(command.outcome.errorMessage()));
    QGuiApplication::clipboard()->setText(toQt(*command.value));
    openMessageBox(window,
                   "The command is copied. It stops as the pass starts. Continue from there to "
                   "reach the crash or the error.\n\n" +
                       toQt(*command.value),
                   QMessageBox::Ok)
        ->setIcon(QMessageBox::Information);
  });
}

void ExportActions::askForReport() {
  emit document.editsNeeded();
  QString name = besideInput(workbench.session().input().source.name, ".html");
  askWhereToSave(window, {"Export a Report", name, "HTML (*.html)"},
                 [this](const QString &path) { writeReport(path); });
}

void ExportActions::writeReport(const QString &path) {
  Session &session = workbench.session();
  if (!session.inputOutcome().ok())
    return showError(window, "the report was not written, because the input does not parse.");
  Report draft{.notes = workspace.notes().toStdString()};
  if (const std::optional<PastRun> &run = workbench.runs().timedRun();
      run && workbench.runs().isCurrent(*run)) {
    draft.run = run->result;
    draft.runStage = run->stageIndex;
  }
  auto *progress = new QProgressDialog("Gathering the stages…", "Cancel", 0, 0, window);
  progress->setAttribute(Qt::WA_DeleteOnClose);
  progress->open();
  auto *context = new QObject(this);
  connect(context, &QObject::destroyed, progress, &QWidget::close);
  connect(progress, &QProgressDialog::canceled, context, &QObject::deleteLater);
  connect(&session, &Session::stagesReplaced, context, [this, context] {
    showError(window, "the report was not written, because the stages changed during the export.");
    delete context;
  });
  gatherReport(*context, &session, draft).then(context, [=, this](const Result<Report> &gathered) {
    context->deleteLater();
    if (gathered.value)
      writeInBackground(window, path, [gathered] { return formatHtml(*gathered.value); });
    else
      showError(window, toQt(gathered.outcome.errorMessage()));
  });
}

void ExportActions::listBundleDevices() {
  bundles->clear();
  for (const DeviceInfo &device : workbench.devices().all())
    bundles->addAction("For &" + toQt(device.id) + "…", this, [this, device] {
      askWhereToSave(
          window,
          {"Export a Bundle: Name Its Folder", "bundle", {}, {}, OutputFolder::Kind::Bundle},
          [this, device](const QString &folder) { exportBundle(folder, device); });
    });
}

void ExportActions::exportBundle(const QString &folder, const DeviceInfo &device) {
  emit document.editsNeeded();
  RunOptions options = workbench.runner().options();
  options.device = device;
  options.bundleDirectory = folder;
  options.sanitize = false;
  options.countWork = options.measurePeakRates = true;
  auto *compiler = new CrossCompiler(this);
  compiler->compile(workbench.session().input(), workbench.session().pipeline(), options)
      .then(this, [this, folder, compiler](const Result<RunResult> &result) {
        compiler->deleteLater();
        if (!result.value)
          return showError(window, toQt(result.outcome.errorMessage()));
        openMessageBox(window,
                       QString("The bundle is written. Copy it and the program passlight-run to "
                               "the other machine, and run there:\n\npasslight-run %1 --report "
                               "report.json\n\nThen open report.json here.")
                           .arg(QDir(folder).dirName()),
                       QMessageBox::Ok)
            ->setIcon(QMessageBox::Information);
      });
}

} // namespace passlight::views
