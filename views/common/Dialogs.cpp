#include "views/common/Dialogs.h"

#include "core/session/Later.h"
#include "core/session/Source.h"
#include "views/common/Theme.h"

#include <QFileDialog>
#include <QPushButton>

namespace passlight {

QMessageBox *openMessageBox(QWidget *window, const QString &text,
                            QMessageBox::StandardButtons buttons) {
  auto *box = new QMessageBox(QMessageBox::Warning, "Passlight", text, buttons, window);
  box->setTextFormat(Qt::PlainText);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->open();
  return box;
}

void showError(QWidget *window, const QString &message) {
  openMessageBox(window, asSentence(message), QMessageBox::Ok);
}

void confirm(QWidget *window, const QString &question, const QString &verb,
             const std::function<void()> &proceed) {
  QMessageBox *box = openMessageBox(window, question, QMessageBox::Cancel);
  QObject::connect(box->addButton(verb, QMessageBox::AcceptRole), &QPushButton::clicked, window,
                   proceed);
}

QString besideInput(const QString &inputName, const QString &suffix) {
  QFileInfo input(inputName == "<stdin>" ? "input" : inputName);
  return input.dir().filePath(input.completeBaseName() + suffix);
}

void askWhereToSave(QWidget *parent, const SaveRequest &request,
                    const std::function<void(const QString &)> &use) {
  auto *dialog = new QFileDialog(parent, request.title, request.suggestedName, request.filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(QFileInfo(request.suggestedName).suffix());
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, use);
  dialog->open();
}

void writeInBackground(QWidget *parent, const QString &path,
                       const std::function<std::string()> &text) {
  inBackground(parent, [=] {
    writeFile(path, QByteArray::fromStdString(text()));
    return true;
  }).then(parent, [parent](const Result<bool> &written) {
    if (!written.value)
      showError(parent, toQt(written.outcome.errorMessage()));
  });
}

void askToWrite(QWidget *parent, const SaveRequest &request,
                const std::function<std::string(const QString &)> &textFor) {
  askWhereToSave(parent, request, [=](const QString &path) {
    writeInBackground(parent, path, [=] { return textFor(path); });
  });
}

} // namespace passlight
