#include "core/workbench/files/Settings.h"

#include <QFileInfo>

namespace passlight::workbench {

void Settings::addRecentFile(const QString &path) {
  constexpr int maxFiles = 8;
  QString absolute = QFileInfo(path).absoluteFilePath();
  QStringList files = recentFiles();
  files.removeAll(absolute);
  files.prepend(absolute);
  set("recentFiles", files.mid(0, maxFiles));
}

void Settings::addRemoteMachine(const QString &url) {
  constexpr int maxMachines = 5;
  QStringList machines = remoteMachines();
  machines.removeAll(url);
  machines.prepend(url);
  set("remoteMachines", machines.mid(0, maxMachines));
}

void Settings::removeRemoteMachine(const QString &url) {
  QStringList machines = remoteMachines();
  machines.removeAll(url);
  set("remoteMachines", machines);
}

void Settings::set(const QString &key, const QVariant &value) {
  store.setValue(key, value);
  if (!store.contains("version"))
    store.setValue("version", formatVersion);
}

} // namespace passlight::workbench
