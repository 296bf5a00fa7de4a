#pragma once

#include "core/client/Session.h"
#include "views/common/Banner.h"
#include "views/common/PanelBar.h"

#include <QAction>
#include <QBoxLayout>
#include <QDialog>
#include <QLineEdit>
#include <QListWidget>

namespace passlight::views {

/// The dialog for choosing an opt tool and plugins. Nothing is run until the user accepts.
class ToolchainDialog : public QDialog {
  Q_OBJECT

public:
  /// Makes the dialog, which calls `then` after it has set the session's toolchain.
  ToolchainDialog(Session &session, const Toolchain &given, std::function<void()> then,
                  QWidget *parent);

  void accept() override;

  Banner *const banner = named(new Banner, "toolchainBanner");

private:
  QListWidget *addPluginList(QBoxLayout *column, const QString &title,
                             const std::vector<std::string> &paths);

  Session &session;
  std::function<void()> then;
  QLineEdit *tool = named(new QLineEdit, "optTool");
  QLineEdit *arguments = named(new QLineEdit, "toolArguments");
  QLineEdit *environment = named(new QLineEdit, "toolEnvironment");
  QListWidget *dialectPlugins;
  QListWidget *passPlugins;
};

/// Names the compiler that runs the passes, and lets the user choose another.
class ToolchainAction : public QAction {
public:
  ToolchainAction(Session &session, QWidget *window);

  /// Shows the toolchain that a file asks for, and calls `then` only if the user accepts it.
  void propose(const Toolchain &wanted, const std::function<void()> &then);

private:
  void refresh();

  Session &session;
  QWidget *window;
};

} // namespace passlight::views
