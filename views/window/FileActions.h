#pragma once

#include "core/session/Document.h"
#include "core/session/Settings.h"

#include <QFileDialog>
#include <QMenu>

namespace passlight {

/// Opening and saving, and the question about unsaved edits that comes before losing them.
class FileActions : public QObject {
  Q_OBJECT

public:
  FileActions(Document &document, QWidget *window);

  QMenu *menu() const { return actions; }
  /// Hidden unless the input has sections. Its title names the chosen one.
  QMenu *sectionMenu() const { return sections; }
  QAction *openAction() const { return open; }
  QStringList recentFiles() const { return settings.recentFiles(); }

  /// Among the entries that say how the input is read.
  void addToMenu(QAction *action) { actions->insertAction(sections->menuAction(), action); }

  void askToOpen();
  void openFile(const QString &path);
  void openExample(const QString &name);

  /// Goes on at once if nothing would be lost, and otherwise if the user saves or discards it.
  void whenSafe(const std::function<void()> &proceed);

signals:
  void exampleOpened(const QString &preset);
  /// The stage on screen is to be the input.
  void stageWanted();

private:
  void save(bool askForName, const std::function<void()> &proceed);
  void askForInput(const QString &title, QFileDialog::FileMode mode);
  void listSections();
  void listRecentFiles(QMenu *menu);

  Document &document;
  QWidget *window;
  Settings settings;
  QMenu *actions;
  QMenu *sections;
  QAction *open;
};

} // namespace passlight
