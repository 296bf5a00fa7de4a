#include "views/window/ToolchainAction.h"

#include "core/client/workers/OptTool.h"
#include "core/support/InputError.h"
#include "views/common/Dialogs.h"
#include "views/common/Theme.h"

#include <QDialogButtonBox>
#include <QFileInfo>
#include <QGroupBox>

#include <set>

namespace passlight::views {

static QPushButton *newButton(const QString &text, const std::function<void()> &onClick) {
  auto *button = new QPushButton(text);
  button->setAutoDefault(false);
  QObject::connect(button, &QPushButton::clicked, button, onClick);
  return button;
}

/// Joins words as QProcess::splitCommand() reads them, where three quotes stand for one.
static QString joinCommandWords(const std::vector<std::string> &words) {
  QStringList quoted;
  for (const std::string &word : words) {
    QString text = toQt(word).replace('"', R"(""")");
    quoted +=
        std::ranges::any_of(text, [](QChar c) { return c.isSpace(); }) ? '"' + text + '"' : text;
  }
  return quoted.join(' ');
}

static std::vector<std::string> wordsIn(const QLineEdit &field) {
  std::vector<std::string> words;
  for (const QString &word : QProcess::splitCommand(field.text()))
    words.push_back(word.toStdString());
  return words;
}

ToolchainDialog::ToolchainDialog(Session &session, const Toolchain &given,
                                 std::function<void()> then, QWidget *parent)
    : QDialog(parent), session(session), then(std::move(then)) {
  setWindowTitle("Your Compiler");
  setAttribute(Qt::WA_DeleteOnClose);
  resize(fontMetrics().averageCharWidth() * 100, fontMetrics().height() * 35);
  auto *column = new QVBoxLayout(this);
  column->addWidget(banner);

  tool->setAccessibleName("Opt tool");
  tool->setText(toQt(given.optTool));
  tool->setPlaceholderText("None: Passlight's own MLIR 22");
  tool->setClearButtonEnabled(true);
  QPushButton *find = newButton("&Browse…", [this] {
    askWhatToOpen(this, "Choose an Opt Tool", {},
                  [this](const QString &path) { tool->setText(path); });
  });
  auto *toolBox = new QGroupBox("Opt &tool");
  auto *grid = new QGridLayout(toolBox);
  grid->addWidget(tool, 0, 0, 1, 2);
  grid->addWidget(find, 0, 2);
  grid->addWidget(newHint("Such as iree-opt or mlir-opt-19, of any LLVM version. It runs the "
                          "passes, and Add Pass lists the passes that it has."),
                  1, 0, 1, 3);
  auto addField = [grid](const QString &title, QLineEdit *field, const QString &text,
                         const QString &example) {
    auto *label = new QLabel(title);
    label->setBuddy(field);
    field->setText(text);
    field->setPlaceholderText(example);
    int row = grid->rowCount();
    grid->addWidget(label, row, 0);
    grid->addWidget(field, row, 1, 1, 2);
  };
  addField("&Arguments", arguments, joinCommandWords(given.toolArguments),
           "For every run, such as --debug-only=dialect-conversion");
  addField("&Environment", environment, joinCommandWords(given.toolEnvironment),
           "NAME=VALUE, with blanks between variables");
  grid->setColumnStretch(1, 1);
  column->addWidget(toolBox);

  dialectPlugins = addPluginList(column, "&Dialect plugins", given.dialectPlugins);
  passPlugins = addPluginList(column, "&Pass plugins", given.passPlugins);
  column->addWidget(newHint("When one of these files is rebuilt, the pipeline runs again."));
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  column->addWidget(buttons);
  buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
  buttons->addButton("&Use These", QDialogButtonBox::AcceptRole)->setDefault(true);
  connect(buttons, &QDialogButtonBox::accepted, this, &ToolchainDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

QListWidget *ToolchainDialog::addPluginList(QBoxLayout *column, const QString &title,
                                            const std::vector<std::string> &paths) {
  auto *list = new QListWidget;
  list->setAccessibleName(QString(title).remove('&'));
  list->setTextElideMode(Qt::ElideLeft);
  list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  for (const std::string &path : paths)
    list->addItem(toQt(path));
  QPushButton *add = newButton("Add…", [this, list] {
    askWhatToOpen(this, "Choose a Plugin", "Shared libraries (*.so *.so.*);;All files (*)",
                  [list](const QString &path) { list->addItem(path); });
  });
  QPushButton *remove = newButton("Remove", [list] { qDeleteAll(list->selectedItems()); });
  remove->setEnabled(false);
  connect(list, &QListWidget::itemSelectionChanged, remove,
          [list, remove] { remove->setEnabled(!list->selectedItems().isEmpty()); });
  auto *box = new QGroupBox(title);
  auto *grid = new QGridLayout(box);
  grid->addWidget(list, 0, 0, 3, 1);
  grid->addWidget(add, 0, 1);
  grid->addWidget(remove, 1, 1);
  column->addWidget(box, 1);
  return list;
}

static std::vector<std::string> pathsIn(const QListWidget &list) {
  std::vector<std::string> paths;
  for (int row = 0; row < list.count(); ++row)
    paths.push_back(list.item(row)->text().toStdString());
  return paths;
}

void ToolchainDialog::accept() {
  try {
    session.setToolchain(
        locate({pathsIn(*dialectPlugins), pathsIn(*passPlugins),
                tool->text().trimmed().toStdString(), wordsIn(*arguments), wordsIn(*environment)}));
    then();
    QDialog::accept();
  } catch (const InputError &error) {
    banner->showMessage(Severity::Error, asSentence(error.what()) + '.');
  }
}

ToolchainAction::ToolchainAction(Session &session, QWidget *window)
    : QAction(views::icon("plugin"), "Your &Compiler…", window), session(session), window(window) {
  setShortcut({"Ctrl+Shift+T"});
  connect(this, &QAction::triggered, this, [&session, window] {
    (new ToolchainDialog(session, session.input().toolchain, [] {}, window))->open();
  });
  connect(&session, &Session::toolchainChanged, this, &ToolchainAction::refresh);
  refresh();
}

void ToolchainAction::propose(const Toolchain &wanted, const std::function<void()> &then) {
  auto *dialog = new ToolchainDialog(session, wanted, then, window);
  dialog->banner->showMessage(Severity::Warning,
                              "A file or a pasted command asks for these programs. They run with "
                              "your permissions, so use them only if you trust them.");
  dialog->open();
}

void ToolchainAction::refresh() {
  const Toolchain &toolchain = session.input().toolchain;
  QString name =
      toolchain.optTool.empty() ? "MLIR 22" : QFileInfo(toQt(toolchain.optTool)).fileName();
  // One library often has both the dialects and the passes.
  std::set plugins(toolchain.dialectPlugins.begin(), toolchain.dialectPlugins.end());
  plugins.insert(toolchain.passPlugins.begin(), toolchain.passPlugins.end());
  if (!plugins.empty())
    name += " + " + toQt(countOf(std::ssize(plugins), "plugin"));
  setIconText(name.replace("&", "&&"));
  setToolTip(plainToolTip(
      ("The compiler that runs the passes (Ctrl+Shift+T)\n" + toQt(join(toolchain.files(), "\n")))
          .trimmed()));
}

} // namespace passlight::views
