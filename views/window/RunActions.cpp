#include "views/window/RunActions.h"

#include "core/client/run/RemoteAddress.h"
#include "views/performance/SelfTestDialog.h"
#include "views/window/ChipMenu.h"
#include "views/window/RemoteDialog.h"

#include <QActionGroup>
#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <QWidgetAction>

namespace passlight::views {

static bool canSanitizeOn(const DeviceInfo &device) {
  return device.isCpu() && !isRemote(device.id);
}

RunActions::RunActions(Workbench &workbench, Document &document, Settings &settings,
                       QWidget *window)
    : QObject(window), menu(new QMenu("&Run", window)),
      devices(new QMenu("Looking for devices…", window)),
      chips(new ChipMenu(workbench.devices(), window)), workbench(workbench), document(document),
      settings(settings), window(window) {
  sanitize->setCheckable(true);
  sanitize->setToolTip("Run on the CPU with checks for memory faults, and count bytes instead of "
                       "measuring time (F6)");
  connect(sanitize, &QAction::toggled, this, [this](bool isOn) {
    if (isOn && !canSanitizeOn(this->workbench.devices().chosen()))
      this->workbench.devices().choose({});
  });
  runAll->setToolTip("Run and time the last stage that succeeded (F5)");
  devices->setIcon(icon("device"));
  menu->addActions({runAll, runSelected, stop, sanitize});
  menu->addSeparator();
  menu->addMenu(devices);
  menu->addMenu(chips);
  menu->addAction("Settings and &Limits…", QKeySequence("Ctrl+,"), this, &RunActions::editSettings);

  Session *session = &workbench.session();
  connect(session, &Session::stagesReplaced, this, &RunActions::startIfReady);
  connect(session, &Session::stageFinished, this, &RunActions::startIfReady);
  connect(session, &Session::inputChecked, this, &RunActions::startIfReady);
  connect(&workbench.runner(), &StageRunner::stateChanged, this, &RunActions::startIfReady);
  // The menu is rebuilt later, since one of its own actions may have made the change.
  connect(&workbench.devices(), &DeviceList::changed, this, &RunActions::listDevices,
          Qt::QueuedConnection);
  startIfReady();
}

void RunActions::request(Request wanted) {
  emit document.editsNeeded();
  pending = wanted;
  startIfReady();
}

/// Starts the requested run once the edits have their stages, unless the input does not parse.
void RunActions::startIfReady() {
  const Session &session = workbench.session();
  bool hasInput = !session.stages().empty() && !session.inputOutcome().failed();
  if (!hasInput)
    pending = Request::None;
  int wanted = pending == Request::SelectedStage ? workbench.selection().stageIndex()
                                                 : static_cast<int>(session.stages().size()) - 1;
  if (pending != Request::None && session.inputOutcome().ok() &&
      wanted < std::ssize(session.stages()) && session.stages()[wanted]->summary().isReady()) {
    pending = Request::None;
    workbench.runner().setSanitized(sanitize->isChecked());
    workbench.runner().run(std::min(wanted, session.lastGoodStage()));
  }
  bool isBusy = workbench.runner().isRunning() || pending != Request::None;
  runAll->setEnabled(hasInput && !isBusy);
  runSelected->setEnabled(hasInput && !isBusy);
  stop->setEnabled(isBusy);
}

static QAction *newExplanationEntry(const QString &text, QObject *parent) {
  auto *label = new QLabel(asSentence(text));
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setContentsMargins(30, 0, 12, 8);
  label->setFixedWidth(label->fontMetrics().averageCharWidth() * 60);
  label->setFixedHeight(label->heightForWidth(label->width()));
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto *action = new QWidgetAction(parent);
  action->setDefaultWidget(label);
  return action;
}

void RunActions::listDevices() {
  devices->clear();
  auto *group = new QActionGroup(devices);
  std::string lastMachine;
  for (const DeviceInfo &device : workbench.devices().all()) {
    std::string id = withoutMachine(device.id);
    std::string machine = device.id.substr(0, device.id.size() - id.size());
    // Why another machine lacks a kind of GPU matters only if it has none at all.
    auto isGpuBesideIt = [&](const DeviceInfo &other) {
      return other.id.starts_with(machine) && other.available() && !other.isCpu();
    };
    if (isRemote(device.id) && !device.available() &&
        std::ranges::any_of(workbench.devices().all(), isGpuBesideIt))
      continue;
    if (std::exchange(lastMachine, machine) != machine)
      devices->addSeparator();
    QString title = toQt(id + ": " + device.name).replace("&", "&&");
    title += device.available() ? "" : " (not available)";
    QAction *choice =
        devices->addAction(title, this, [this, device] { workbench.devices().choose(device); });
    choice->setActionGroup(group);
    choice->setCheckable(true);
    choice->setEnabled(device.available());
    if (!device.available())
      devices->addAction(newExplanationEntry(toQt(device.problem), devices));
    if (device.id == workbench.devices().chosen().id) {
      choice->setChecked(true);
      devices->setTitle(title);
    }
  }
  sanitize->setChecked(sanitize->isChecked() && canSanitizeOn(workbench.devices().chosen()));
  devices->addSeparator();
  listMachines();
  devices->addAction("&Look Again", &workbench.devices(), &DeviceList::refresh);
  devices->addAction("Self-&Test…", this, [this] {
    emit workbench.runner().aboutToTime();
    (new SelfTestDialog(workbench.devices().all(), window))->open();
  });
}

/// Offers the remembered machines. Nothing connects to one until the user picks it here.
void RunActions::listMachines() {
  auto openDialog = [this] {
    auto *dialog = new RemoteDialog(workbench.devices(), settings, window);
    dialog->open();
    return dialog;
  };
  for (const QString &url : settings.remoteMachines())
    if (!workbench.devices().hasMachine(url.toStdString()))
      devices->addAction("Connect to " + QString(url).replace("&", "&&"), this,
                         [=] { openDialog()->connectTo(url); });
  devices->addAction("&Add a GPU in Another Machine…", this, openDialog);
}

/// Opens the window's counterpart of the flags of `passlight run`.
void RunActions::editSettings() {
  RunOptions options = workbench.runner().options();
  auto *dialog = new QDialog(window);
  dialog->setWindowTitle("Run Settings and Limits");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setMinimumWidth(520);

  auto *entry = new QLineEdit(toQt(options.call.entry));
  entry->setPlaceholderText("main, or the only public function");
  auto *arguments = new QPlainTextEdit(QString::fromStdString(join(options.call.arguments, "\n")));
  arguments->setPlaceholderText(
      "One on each line: 0=64x32, 1=2.5, 2=weights.npy or 3=signs. Other arguments are generated.");
  arguments->setTabChangesFocus(true);
  arguments->setFixedHeight(5 * dialog->fontMetrics().height());
  auto *libraries = new QLineEdit(QString::fromStdString(join(options.call.sharedLibraries, ",")));
  libraries->setPlaceholderText("libA.so, libB.so, with functions that the program calls");
  auto *repeats = new QSpinBox;
  repeats->setRange(-1, 1'000'000);
  repeats->setSpecialValueText("until the time is stable");
  repeats->setValue(options.repeats);
  auto *check = new QCheckBox("Compare the results with those of the input on the CPU");
  check->setChecked(options.check);

  auto *seconds = new QDoubleSpinBox;
  seconds->setRange(0, 1e6);
  seconds->setDecimals(1);
  seconds->setSuffix(" s");
  seconds->setSpecialValueText("none");
  seconds->setValue(options.limits.seconds);
  auto *memory = new QSpinBox;
  memory->setRange(0, 1 << 30);
  memory->setSingleStep(512);
  memory->setSuffix(" MiB");
  memory->setSpecialValueText("none");
  memory->setValue(static_cast<int>(options.limits.memoryMiB));

  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  auto *form = new QFormLayout(dialog);
  form->addRow("&Entry function", entry);
  form->addRow("&Arguments", arguments);
  form->addRow("Shared &libraries", libraries);
  form->addRow("Timed &repeats", repeats);
  form->addRow("", check);
  form->addRow("&Time limit for a pass or run", seconds);
  form->addRow("&Memory limit for a pass or run", memory);
  form->addRow(buttons);

  connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  connect(buttons, &QDialogButtonBox::accepted, this, [=, this] {
    RunOptions chosen{.call = {entry->text().trimmed().toStdString()},
                      .repeats = repeats->value(),
                      .check = check->isChecked(),
                      .limits = {seconds->value(), memory->value()}};
    for (const QString &line : arguments->toPlainText().split('\n', Qt::SkipEmptyParts))
      chosen.call.arguments.push_back(line.toStdString());
    for (const QString &path : libraries->text().trimmed().split(',', Qt::SkipEmptyParts))
      chosen.call.sharedLibraries.push_back(path.trimmed().toStdString());
    workbench.runner().setSettings(chosen);
    workbench.session().setLimits(chosen.limits);
    dialog->accept();
  });
  dialog->open();
}

} // namespace passlight::views
