#pragma once

#include "core/support/Diagnostic.h"

#include <QPlainTextEdit>
#include <QTimer>

#include <optional>

namespace passlight::views {

/// A text editor with line numbers, MLIR's colours, and a mark at an error.
class CodeEditor : public QPlainTextEdit {
  Q_OBJECT

public:
  explicit CodeEditor(QWidget *parent = nullptr);

  /// Replaces the text, and keeps the cursor's line. A long text is loaded in pieces while the
  /// editor is visible, and is read-only until the last piece is there.
  void load(const QByteArray &text, bool isEditable);

  /// Replaces the text as one edit that can be undone. Returns false if the text is not editable.
  bool replaceText(const QByteArray &text);

  /// Marks the place of an error, or clears the mark if `error` is null.
  void markError(const Diagnostic *error);
  int errorLine() const { return marked ? marked->line : 0; }
  void goTo(int line, int column = 1);

  /// Returns the text. Unlike toPlainText(), it keeps no-break spaces and bytes that are not UTF-8.
  QByteArray toBytes() const;

protected:
  void resizeEvent(QResizeEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;

private:
  QTextCursor cursorAt(int line, int column) const;
  void loadPiece();
  bool isLoaded(int line) const { return unloaded.isEmpty() || line < blockCount(); }
  void showMark();
  void placeGutter();
  void paintGutter();

  QWidget *gutter = new QWidget(this);
  std::optional<Diagnostic> marked;
  QByteArray unloaded;
  bool willBeEditable = true;
  QTimer loading;
  /// A place to move the cursor to, once its line has been loaded.
  struct Place {
    int line = 1;
    int column = 1;
    std::optional<int> scrolledBy;
  };
  std::optional<Place> pendingPlace;
};

} // namespace passlight::views
