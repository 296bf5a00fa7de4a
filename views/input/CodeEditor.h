#pragma once

#include "core/model/Diagnostic.h"

#include <QPlainTextEdit>

namespace passlight {

/// A text editor with line numbers, MLIR's colours, and a mark at an error.
class CodeEditor : public QPlainTextEdit {
  Q_OBJECT

public:
  explicit CodeEditor(QWidget *parent = nullptr);

  /// Null clears the mark.
  void markError(const Diagnostic *error);
  int errorLine() const { return markedLine; }
  void goTo(int line, int column = 1);

  /// Unlike toPlainText(), this keeps non-breaking spaces.
  QByteArray toUtf8() const;

protected:
  void resizeEvent(QResizeEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;
  bool eventFilter(QObject *watched, QEvent *event) override;

private:
  QTextCursor cursorAt(int line, int column) const;
  void placeGutter();
  void paintGutter();

  QWidget *gutter = new QWidget(this);
  int markedLine = 0;
};

} // namespace passlight
