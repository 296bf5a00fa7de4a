#pragma once

#include "core/session/Workbench.h"

#include <QMenu>

namespace passlight {

/// Running, stopping, and the choice of device.
class RunActions : public QObject {
  Q_OBJECT

public:
  RunActions(Workbench &workbench, QWidget *window);

  QMenu *menu() const { return actions; }
  /// Its title names the chosen device.
  QMenu *deviceMenu() const { return devices; }
  QAction *runAction() const { return runAll; }
  QAction *stopAction() const { return stop; }

private:
  void listDevices();
  void enableActions();
  void editSettings();

  Workbench &workbench;
  QWidget *window;
  RunOptions options;
  QMenu *actions;
  QMenu *devices;
  QAction *runAll;
  QAction *runSelected;
  QAction *stop;
};

} // namespace passlight
