#include "views/window/ExportActions.h"

#include "views/common/Dialogs.h"
#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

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
      askToWrite(window, {"Export the Pass", name, "MLIR (*.mlir)"},
                 [text](const QString &) { return *text.value; });
    else
      showError(window, toQt(text.outcome.errorMessage()));
  });
}

} // namespace passlight
