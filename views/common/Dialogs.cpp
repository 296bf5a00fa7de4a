#include "views/common/Dialogs.h"

#include "core/session/Later.h"
#include "core/session/Source.h"
#include "views/common/Theme.h"

#include <QFileDialog>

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

void askWhereToSave(QWidget *parent, const SaveRequest &request,
                    const std::function<void(const QString &)> &use) {
  auto *dialog = new QFileDialog(parent, request.title, request.suggestedName, request.filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(QFileInfo(request.suggestedName).suffix());
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, use);
  dialog->open();
}

void askToWrite(QWidget *parent, const SaveRequest &request,
                const std::function<std::string(const QString &)> &textFor) {
  askWhereToSave(parent, request, [=](const QString &path) {
    inBackground(parent, [=] {
      writeFile(path, QByteArray::fromStdString(textFor(path)));
      return true;
    }).then(parent, [parent](const Result<bool> &written) {
      if (!written.value)
        showError(parent, toQt(written.outcome.errorMessage()));
    });
  });
}

} // namespace passlight
