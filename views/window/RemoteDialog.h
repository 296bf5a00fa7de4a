#pragma once

#include "core/workbench/files/Settings.h"
#include "core/workbench/runs/DeviceList.h"
#include "views/common/Banner.h"

#include <QComboBox>
#include <QDialog>

namespace passlight::views {

/// Asks for another machine, and adds its devices to the list. Closing it cancels a connection.
class RemoteDialog : public QDialog {
public:
  RemoteDialog(DeviceList &devices, Settings &settings, QWidget *parent);

  /// Enters the address, and connects to it.
  void connectTo(const QString &address);

private:
  void forget();
  void enableButtons();

  DeviceList &devices;
  Settings &settings;
  QComboBox *machine = new QComboBox;
  Banner *state = new Banner;
  QPushButton *connectButton = new QPushButton("&Connect");
  QPushButton *forgetButton = new QPushButton("&Forget");
  LatestRequest connecting;
};

} // namespace passlight::views
