#include "views/window/RemoteDialog.h"

#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>

namespace passlight::views {

/// Drops the middle of a long message. A banner would drop its end, where ssh gives the cause.
static QString shortenFailure(const Outcome &failure) {
  constexpr qsizetype startLength = 130;
  constexpr qsizetype endLength = 260;
  QString text = asSentence(toQt(failure.errorMessage()).simplified());
  return text.size() <= startLength + endLength
             ? text
             : text.left(startLength) + " … " + text.right(endLength);
}

RemoteDialog::RemoteDialog(DeviceList &devices, Settings &settings, QWidget *parent)
    : QDialog(parent), devices(devices), settings(settings) {
  setWindowTitle("Add a GPU in Another Machine");
  setAttribute(Qt::WA_DeleteOnClose);
  named(this, "remoteDialog");
  named(state, "remoteState");

  auto *explanation =
      new QLabel("Passlight connects through your own ssh, which has to log in without a prompt. "
                 "The other machine needs only its GPU's driver.");
  explanation->setWordWrap(true);
  explanation->setMinimumWidth(fontMetrics().averageCharWidth() * 80);
  machine->setEditable(true);
  machine->setInsertPolicy(QComboBox::NoInsert);
  // Completion would turn the name of a new machine into a longer one that is remembered.
  machine->setCompleter(nullptr);
  machine->addItems(settings.remoteMachines());
  machine->setCurrentIndex(-1);
  machine->lineEdit()->setPlaceholderText("user@host:port, or a host from ~/.ssh/config");
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  buttons->addButton(connectButton, QDialogButtonBox::AcceptRole);
  buttons->addButton(forgetButton, QDialogButtonBox::ResetRole);
  forgetButton->setToolTip("Remove this machine from the device menu");
  auto *form = new QFormLayout(this);
  form->setSizeConstraint(QLayout::SetFixedSize);
  form->addRow(explanation);
  form->addRow("&Machine", machine);
  form->addRow(state);
  form->addRow(buttons);
  connectButton->setDefault(true);

  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(connectButton, &QPushButton::clicked, this,
          [this] { connectTo(machine->currentText()); });
  connect(forgetButton, &QPushButton::clicked, this, &RemoteDialog::forget);
  connect(machine, &QComboBox::editTextChanged, this, [this] {
    connecting.renew();
    state->hide();
    enableButtons();
  });
  connect(this, &QDialog::finished, this, [this] { connecting.renew(); });
  enableButtons();
}

void RemoteDialog::enableButtons() {
  connectButton->setEnabled(!machine->currentText().trimmed().isEmpty());
  forgetButton->setEnabled(machine->findText(machine->currentText()) >= 0);
}

void RemoteDialog::connectTo(const QString &address) {
  machine->setEditText(address);
  connectButton->setEnabled(false);
  state->showMessage(Severity::Note, "Connecting…");
  QObject *context = connecting.renew();
  devices.addMachine(address.trimmed().toStdString(), context)
      .then(context, [this](const Result<std::string> &added) {
        enableButtons();
        if (!added.value)
          return state->showMessage(Severity::Error, shortenFailure(added.outcome));
        settings.addRemoteMachine(toQt(*added.value));
        // Closing deletes the context, which is still delivering this result.
        QTimer::singleShot(0, this, &QDialog::accept);
      });
}

void RemoteDialog::forget() {
  QString url = machine->currentText();
  settings.removeRemoteMachine(url);
  devices.removeMachine(url.toStdString());
  machine->removeItem(machine->findText(url));
  machine->setCurrentIndex(-1);
  enableButtons();
}

} // namespace passlight::views
