#pragma once

#include <QMessageBox>

namespace passlight {

// None of these waits for its answer.

QMessageBox *openMessageBox(QWidget *window, const QString &text,
                            QMessageBox::StandardButtons buttons);

void showError(QWidget *window, const QString &message);

void confirm(QWidget *window, const QString &question, const QString &verb,
             const std::function<void()> &proceed);

/// A name to suggest: the input's, with another suffix.
QString besideInput(const QString &inputName, const QString &suffix);

struct SaveRequest {
  QString title;
  /// Its suffix goes on a name that is typed without one.
  QString suggestedName;
  QString filter;
};

void askWhereToSave(QWidget *parent, const SaveRequest &request,
                    const std::function<void(const QString &path)> &use);

/// Makes the text and writes it off the window's thread, and tells the user if that fails.
void writeInBackground(QWidget *parent, const QString &path,
                       const std::function<std::string()> &text);

/// Both in turn.
void askToWrite(QWidget *parent, const SaveRequest &request,
                const std::function<std::string(const QString &path)> &textFor);

} // namespace passlight
