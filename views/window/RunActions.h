#pragma once

#include "core/client/files/Document.h"
#include "core/workbench/Workbench.h"
#include "core/workbench/files/Settings.h"
#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

#include <QMenu>

namespace passlight::views {

/// The Run menu, which starts and stops runs and chooses the device.
class RunActions : public QObject {
  Q_OBJECT

public:
  RunActions(Workbench &workbench, Document &document, Settings &settings, QWidget *window);

  QMenu *const menu;
  /// The menu of devices, whose title names the chosen one.
  QMenu *const devices;
  QMenu *const chips;
  QAction *const runAll = newAction(this, icon("run", Theme::current().good), "&Run", {"F5"},
                                    [this] { request(Request::LastStage); });
  QAction *const runSelected = newAction(this, "Run Selected Sta&ge", {"Ctrl+F5"},
                                         [this] { request(Request::SelectedStage); });
  QAction *const stop =
      newAction(this, icon("stop", Theme::current().error), "&Stop", {"Shift+F5"}, [this] {
        workbench.runner().stop();
        request(Request::None);
      });
  QAction *const sanitize = newAction(this, icon("sanitize"), "Saniti&ze", {"F6"}, [] {});

private:
  enum class Request : uint8_t { None, LastStage, SelectedStage };

  void request(Request wanted);
  void listDevices();
  void listMachines();
  void startIfReady();
  void editSettings();

  Workbench &workbench;
  Document &document;
  Settings &settings;
  QWidget *window;
  Request pending = Request::None;
};

} // namespace passlight::views
