#pragma once

#include "core/tools/debug/Debugger.h"
#include "core/tools/debug/Export.h"
#include "core/workbench/files/WorkspaceFile.h"
#include "views/common/PanelBar.h"

#include <QMenu>

namespace passlight::views {

/// The actions that export the selected pass as a lit test or a reproducer or for a debugger, all
/// stages as a report, and the last stage as a bundle for any kind of device.
class ExportActions : public QObject {
public:
  ExportActions(Workbench &workbench, Document &document, const WorkspaceFile &workspace,
                QWidget *window);

  QAction *const litTest = newAction(this, "Export the Pass as a &Lit Test…", {"Ctrl+Alt+T"},
                                     [this] { exportSelected(ExportKind::LitTest); });
  QAction *const reproducer = newAction(this, "Export the Pass as a Repro&ducer…", {"Ctrl+Alt+R"},
                                        [this] { exportSelected(ExportKind::Reproducer); });
  QAction *const gdb = newAction(this, "Copy a &gdb Command…", {"Ctrl+Shift+D"},
                                 [this] { copyDebuggerCommand(Debugger::Gdb); });
  QAction *const lldb = newAction(this, "Copy an lld&b Command…", {"Ctrl+Alt+Shift+D"},
                                  [this] { copyDebuggerCommand(Debugger::Lldb); });
  QAction *const report =
      newAction(this, "Export a Re&port…", {"Ctrl+Alt+E"}, [this] { askForReport(); });
  QMenu *const bundles;

private:
  void exportSelected(ExportKind kind);
  void copyDebuggerCommand(Debugger debugger);
  void saveForDebugger(Debugger debugger, const std::shared_ptr<const TestCase> &test,
                       const QString &path);
  void askForReport();
  void writeReport(const QString &path);
  void listBundleDevices();
  void exportBundle(const QString &folder, const DeviceInfo &device);

  Workbench &workbench;
  Document &document;
  const WorkspaceFile &workspace;
  QWidget *window;
};

} // namespace passlight::views
