#pragma once

#include <QSettings>

namespace passlight {

/// What is kept between starts of the window.
class Settings {
public:
  static constexpr int formatVersion = 1;

  /// The user's own, in ~/.config/passlight/passlight.ini.
  Settings();
  explicit Settings(const QString &file);

  /// The latest first.
  QStringList recentFiles() const;
  void addRecentFile(const QString &path);

private:
  QSettings store;
};

} // namespace passlight
