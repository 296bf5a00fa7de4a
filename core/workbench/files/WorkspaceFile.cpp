#include "core/workbench/files/WorkspaceFile.h"

#include "core/protocol/pipeline/NamedFiles.h"
#include "core/protocol/pipeline/PassGuard.h"

#include <QFileInfo>

namespace passlight::workbench {

WorkspaceFile::WorkspaceFile(Workbench &workbench, Document &document)
    : workbench(workbench), document(document) {
  connect(&document, &Document::workspaceRead, this, &WorkspaceFile::open);
  connect(&document, &Document::opened, this, [this] {
    whileOpen = opening.renew();
    notesText.clear();
    proposedToolchain = {};
    setFile({}, {});
  });
  connect(&watcher, &FileWatcher::changed, this, [this] { reread(/*dropChanges=*/false); });
  connect(&document, &Document::stateChanged, this, &WorkspaceFile::changed);
  connect(&workbench.session(), &Session::stagesReplaced, this, &WorkspaceFile::changed);
  connect(&workbench.session(), &Session::pipelineChanged, this, &WorkspaceFile::changed);
  connect(&workbench.session(), &Session::toolchainChanged, this, [this] {
    proposedToolchain = {};
    emit changed();
  });
}

bool WorkspaceFile::isModified() const {
  if (file.isEmpty())
    return document.isModified() || !notesText.isEmpty();
  Workspace now = snapshot();
  now.selection = savedSnapshot.selection;
  const QByteArray &input = document.source().bytes;
  return now != savedSnapshot || (!input.isSharedWith(savedInput) && input != savedInput);
}

bool WorkspaceFile::hasUnsavedPipeline() const {
  auto isUnsaved = [this](const Pipeline &pipeline) {
    return !pipeline.empty() && std::ranges::count(storedPipelines, pipeline) == 0;
  };
  Workspace now = snapshot();
  return document.isOpen() &&
         (isUnsaved(now.pipeline) || isUnsaved(now.pinned.value_or(Pipeline())));
}

void WorkspaceFile::markAsStored(const Pipeline &pipeline) {
  if (std::ranges::count(storedPipelines, pipeline) == 0)
    storedPipelines.push_back(pipeline);
}

void WorkspaceFile::markAsSaved(const Workspace &workspace, const QByteArray &input) {
  savedSnapshot = workspace;
  savedInput = input;
  markAsStored(workspace.pipeline);
  markAsStored(workspace.pinned.value_or(Pipeline()));
}

Inputs WorkspaceFile::inputs() const {
  return {{document.source().path, file},
          {snapshot(), {.toolchain = workbench.session().input().toolchain}}};
}

void WorkspaceFile::setNotes(const QString &text) {
  if (std::exchange(notesText, text) != text)
    emit changed();
}

Workspace WorkspaceFile::snapshot() const {
  const Session &session = workbench.session();
  // A workspace is passed on, and the folders of this machine mean nothing elsewhere.
  Workspace workspace{.inputName = QFileInfo(document.source().name).fileName().toStdString(),
                      .section = document.section(),
                      .allowUnregisteredDialects = document.allowsUnregisteredDialects(),
                      .toolchain = proposedToolchain.files().empty() ? session.input().toolchain
                                                                     : proposedToolchain,
                      .chip = std::string(session.target().chip ? session.target().chip->name : ""),
                      .subgroupSize = session.target().subgroupSize,
                      .pipeline = session.isLog() ? Pipeline() : session.pipeline(),
                      .pinned = session.pinnedPipeline(),
                      .entry = workbench.runner().settings().call.entry,
                      .notes = notesText.toStdString(),
                      .selection = {workbench.selection().row(), workbench.selection().line()}};
  workspace.toolchain.revision = 0;
  workspace.arguments = workbench.runner().settings().call.arguments;
  return workspace;
}

void WorkspaceFile::open(const Source &onDisk, const Workspace &workspace) {
  load(workspace, sourceOf(workspace.inputName, workspace.input), /*isUnsaved=*/false);
  markAsSaved(snapshot(), document.source().bytes);
  setFile(onDisk.path, onDisk.bytes);
  emit loaded();
}

void WorkspaceFile::restore(const Workspace &copy, const Source &input) {
  load(copy, input, copy.origin->isInputEdited);
  savedSnapshot = {};
  setFile(QString::fromStdString(copy.origin->workspaceFile), {});
  emit loaded();
}

void WorkspaceFile::load(Workspace workspace, const Source &input, bool isUnsaved) {
  Session &session = workbench.session();
  std::string warning = disableUnsafeSteps(workspace.pipeline);
  std::string pinnedWarning = workspace.pinned ? disableUnsafeSteps(*workspace.pinned) : "";
  if (!workspace.chip.empty())
    workbench.devices().chooseChip(findChip(workspace.chip));
  if (workspace.subgroupSize > 0)
    workbench.devices().chooseSubgroupSize(workspace.subgroupSize);
  document.setAllowUnregisteredDialects(workspace.allowUnregisteredDialects);
  document.open(input, {.bringsPipeline = true, .isUnsaved = isUnsaved});
  if (document.section() != workspace.section)
    document.setSection(workspace.section);
  session.setPipeline(workspace.pipeline);
  session.pin(workspace.pinned);
  RunOptions runSettings = workbench.runner().settings();
  runSettings.call.entry = workspace.entry;
  runSettings.call.arguments = workspace.arguments;
  workbench.runner().setSettings(runSettings);
  notesText = QString::fromStdString(workspace.notes);
  select(workspace.selection);
  if (!warning.empty() || !pinnedWarning.empty())
    emit warned(QString::fromStdString(warning.empty() ? pinnedWarning : warning));
  if (!workspace.toolchain.isSameChoiceAs(session.input().toolchain))
    proposedToolchain = workspace.toolchain;
  if (!proposedToolchain.files().empty())
    emit toolchainNamed(proposedToolchain);
}

/// Selects the row now, and again after parsing, when a log's rows and the lines are known.
void WorkspaceFile::select(Workspace::Selection selection) {
  workbench.selection().selectRow(selection.row);
  auto again = [this, selection] {
    workbench.selection().selectRow(selection.row);
    if (selection.line > 0 && workbench.selection().stage())
      workbench.display().reveal(workbench.rows().stageIndexOf(selection.row), selection.line);
  };
  connect(&workbench.session(), &Session::inputChecked, whileOpen, again, Qt::SingleShotConnection);
}

void WorkspaceFile::setFile(const QString &path, const QByteArray &bytes) {
  rereading.renew();
  file = path;
  fileBytes = bytes;
  outOfDate = false;
  watcher.watch(path.isEmpty() ? QStringList() : QStringList(path));
  if (!path.isEmpty())
    emit fileUsed(path);
  emit changed();
}

void WorkspaceFile::reread(bool dropChanges) {
  QObject *context = rereading.renew();
  inBackground(context, [path = file] {
    Source source = readSource(path);
    std::string name = path.toStdString();
    return std::pair(source, resolvePaths(parseWorkspace(name, source.view()), name));
  }).then(context, [this, dropChanges](const auto &read) {
    if (!read.value && dropChanges)
      emit document.failed(QString::fromStdString(read.outcome.errorMessage()));
    if (!read.value || (!dropChanges && read.value->first.bytes == fileBytes))
      return;
    emit document.editsNeeded();
    outOfDate = !dropChanges && isModified();
    if (outOfDate)
      return emit changed();
    // Opening cancels this request, which must not happen from within its own callback.
    QTimer::singleShot(0, whileOpen, [this, read] { open(read.value->first, read.value->second); });
  });
}

Future<bool> WorkspaceFile::write(const QString &path, bool overwrites) {
  Workspace workspace = snapshot();
  QByteArray input = document.source().bytes;
  std::optional<QByteArray> known = overwrites ? std::nullopt : std::optional(fileBytes);
  Future<QByteArray> written = inBackground(this, [=] {
    Workspace whole = relativizePaths(workspace, path.toStdString());
    whole.input = input.toStdString();
    QByteArray bytes = QByteArray::fromStdString(printWorkspace(whole));
    return writeUnlessChanged(path, bytes, known) ? bytes : QByteArray();
  });
  QPointer isStillOpen(whileOpen);
  return written.continueWith(this, [=, this](const Result<QByteArray> &result) {
    if (!result.value) {
      emit document.failed(QString::fromStdString(result.outcome.errorMessage()));
      return ready<bool>({result.outcome});
    }
    if (!result.value->isEmpty() && isStillOpen) {
      markAsSaved(workspace, input);
      setFile(path, *result.value);
    }
    return ready(Result<bool>::of(!result.value->isEmpty()));
  });
}

} // namespace passlight::workbench
