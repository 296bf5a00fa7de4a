#include "views/window/ExportActions.h"

#include "views/common/PanelBar.h"
#include "views/common/Theme.h"
#include "views/window/FileActions.h"

#include <QFileDialog>

namespace passlight {

ExportActions::ExportActions(Workbench &workbench, QWidget *window)
    : QObject(window), workbench(workbench), window(window),
      all{newAction(this, "Export the Pass as a &Lit Test…", {"Ctrl+Alt+T"},
                    [this] { exportSelected(ExportKind::LitTest); }),
          newAction(this, "Export the Pass as a Repro&ducer…", {"Ctrl+Alt+R"},
                    [this] { exportSelected(ExportKind::Reproducer); })} {}

void ExportActions::exportSelected(ExportKind kind) {
  Stage *stage = workbench.stageAt(workbench.selectedRow());
  QString name = (stage ? toQt(stage->pass().pass) : "") +
                 (kind == ExportKind::LitTest ? ".mlir" : "-reproducer.mlir");
  exportStage(*this, stage, kind).then(this, [this, name](const Result<std::string> &text) {
    if (text.value)
      askWhere(name, text.value);
    else
      showError(window, toQt(text.outcome.errorMessage()));
  });
}

void ExportActions::askWhere(const QString &name, const std::shared_ptr<const std::string> &text) {
  auto *dialog = new QFileDialog(window, "Export the Pass", name, "MLIR (*.mlir)");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  connect(dialog, &QFileDialog::fileSelected, this, [this, text](const QString &path) {
    inBackground(this, [=] {
      writeFile(path, QByteArray::fromStdString(*text));
      return true;
    }).then(this, [this](const Result<bool> &written) {
      if (!written.value)
        showError(window, toQt(written.outcome.errorMessage()));
    });
  });
  dialog->open();
}

} // namespace passlight
