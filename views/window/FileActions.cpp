#include "views/window/FileActions.h"

#include "core/session/Library.h"
#include "views/common/Dialogs.h"
#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

#include <QMessageBox>

namespace passlight {

constexpr const char *fileFilter = "MLIR (*.mlir *.mlirbc);;All files (*)";
constexpr const char *openFilter =
    "MLIR, a log, or a bundle's report (*.mlir *.mlirbc *.log *.txt *.json);;All files (*)";

FileActions::FileActions(Document &document, QWidget *window)
    : QObject(window), document(document), window(window), actions(new QMenu("&File", window)),
      sections(new QMenu(window)),
      open(newAction(this, "&Open…", QKeySequence::Open, [this] { askToOpen(); }, icon("open"))) {
  actions->addAction(open);
  actions->addAction(newAction(this, "Open a &Folder of Dumps…", {"Ctrl+Shift+O"}, [this] {
    askForInput("Open a Folder from --mlir-print-ir-tree-dir", QFileDialog::Directory);
  }));
  QMenu *recent = actions->addMenu("Open &Recent");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecentFiles(recent); });
  QMenu *examplesMenu = actions->addMenu("Open &Example");
  for (const Preset &preset : presets()) {
    examplesMenu->addSection(preset.name);
    for (const Example &example : examples())
      if (example.preset == preset.name)
        examplesMenu->addAction(example.title, this,
                                [this, &example] { openExample(example.name); });
  }
  QAction *take =
      newAction(this, "&Take the Stage as Input", {"Ctrl+Shift+I"}, [this] { emit stageWanted(); });
  actions->addAction(take);
  actions->addSeparator();

  QAction *saveAction =
      newAction(this, "&Save Input", QKeySequence::Save, [this] { save(false, [] {}); });
  QAction *saveAs =
      newAction(this, "Save Input &As…", {"Ctrl+Shift+S"}, [this] { save(true, [] {}); });
  actions->addActions({saveAction, saveAs});
  QAction *allow = actions->addAction("Allow &Unregistered Dialects", &document,
                                      &Document::setAllowUnregisteredDialects);
  allow->setCheckable(true);
  actions->addMenu(sections);
  connect(sections, &QMenu::aboutToShow, this, &FileActions::listSections);
  actions->addSeparator();
  actions->addAction(newAction(this, "&Quit", {"Ctrl+Q"}, [window] { window->close(); }));

  auto refresh = [=, this, &document] {
    int count = document.sectionCount();
    sections->menuAction()->setVisible(count > 1);
    sections->setTitle(document.section()
                           ? QString("Section %1 of %2").arg(document.section()).arg(count)
                           : "All Sections");
    take->setEnabled(document.isOpen());
    saveAction->setEnabled(document.isOpen());
    saveAs->setEnabled(document.isOpen());
    allow->setChecked(document.allowsUnregisteredDialects());
  };
  refresh();
  connect(&document, &Document::stateChanged, this, refresh);
  connect(&document, &Document::failed, this,
          [window](const QString &message) { showError(window, message); });
  connect(&document, &Document::opened, this, [this] {
    if (const QString &path = this->document.source().path; !path.isEmpty())
      settings.addRecentFile(path);
  });
}

void FileActions::listSections() {
  sections->clear();
  for (int number = 0, count = document.sectionCount(); number <= count; ++number) {
    QAction *choice =
        sections->addAction(number ? QString("Section %1").arg(number) : "All, as One Module", this,
                            [this, number] { document.setSection(number); });
    choice->setCheckable(true);
    choice->setChecked(number == document.section());
  }
}

void FileActions::listRecentFiles(QMenu *menu) {
  menu->clear();
  for (const QString &path : settings.recentFiles())
    menu->addAction(QString(path).replace("&", "&&"), this, [this, path] { openFile(path); });
  if (menu->isEmpty())
    menu->addAction("None yet")->setEnabled(false);
}

void FileActions::askToOpen() { askForInput("Open MLIR", QFileDialog::ExistingFile); }

void FileActions::askForInput(const QString &title, QFileDialog::FileMode mode) {
  auto *dialog =
      new QFileDialog(window, title, QFileInfo(document.source().path).path(), openFilter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(mode);
  connect(dialog, &QFileDialog::fileSelected, this, &FileActions::openFile, Qt::QueuedConnection);
  dialog->open();
}

void FileActions::openFile(const QString &path) {
  whenSafe([this, path] { document.openFile(path); });
}

void FileActions::openExample(const QString &name) {
  whenSafe([this, &example = findExample(name)] {
    document.open(example.source);
    emit exampleOpened(example.preset);
  });
}

void FileActions::whenSafe(const std::function<void()> &proceed) {
  emit document.editsNeeded();
  if (!document.isModified())
    return proceed();
  QMessageBox *question =
      openMessageBox(window, "Save your edits to " + document.source().name + "?",
                     QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
  connect(
      question, &QMessageBox::finished, this,
      [this, proceed](int answer) {
        if (answer == QMessageBox::Save)
          save(false, proceed);
        else if (answer == QMessageBox::Discard)
          proceed();
      },
      Qt::QueuedConnection);
}

void FileActions::save(bool askForName, const std::function<void()> &proceed) {
  emit document.editsNeeded();
  auto write = [this, proceed](const QString &path) {
    document.saveAs(path).then(this, [proceed](const Result<bool> &written) {
      if (written.value)
        proceed();
    });
  };
  const Source &source = document.source();
  if (!askForName && !source.path.isEmpty() && !QFileInfo(source.path).isDir())
    return write(source.path);
  QString suggested =
      source.name.endsWith(".mlir") || !source.path.isEmpty() ? source.name : "input.mlir";
  askWhereToSave(window, {"Save the Input", suggested, fileFilter}, write);
}

} // namespace passlight
