#include "views/input/CodeEditor.h"

#include "core/support/qt/Encoding.h"
#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

#include <QRegularExpression>
#include <QScrollBar>
#include <QSyntaxHighlighter>

namespace passlight::views {
namespace {

class MlirHighlighter : public QSyntaxHighlighter {
public:
  using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
  void highlightBlock(const QString &text) override {
    for (Token token : tokenize(text))
      setFormat(token.start, token.length, colorOf(token.kind));
  }
};

} // namespace

CodeEditor::CodeEditor(QWidget *parent) : QPlainTextEdit(parent) {
  setFont(codeFont());
  setFrameShape(QFrame::NoFrame);
  setLineWrapMode(NoWrap);
  // A dropped file is for the window to open, not to paste as a URL.
  setAcceptDrops(false);
  setTabStopDistance(2 * fontMetrics().horizontalAdvance(' '));
  onEvent(this, QEvent::PaletteChange, [highlighter = new MlirHighlighter(document())] {
    QTimer::singleShot(0, highlighter, &QSyntaxHighlighter::rehighlight);
  });
  onEvent(this, QEvent::FontChange, [this] { placeGutter(); });
  onEvent(this, QEvent::Show, [this] {
    if (!unloaded.isEmpty())
      loading.start();
  });
  onEvent(gutter, QEvent::Paint, [this] { paintGutter(); });
  connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeEditor::placeGutter);
  connect(this, &QPlainTextEdit::updateRequest, gutter, qOverload<>(&QWidget::update));
  connect(&loading, &QTimer::timeout, this, &CodeEditor::loadPiece);
}

void CodeEditor::load(const QByteArray &text, bool isEditable) {
  if (!pendingPlace)
    pendingPlace = {textCursor().blockNumber() + 1, 1, verticalScrollBar()->value()};
  willBeEditable = isEditable;
  unloaded = text;
  setUndoRedoEnabled(false);
  setReadOnly(true);
  clear();
  loadPiece();
}

void CodeEditor::loadPiece() {
  constexpr qsizetype pieceBytes = 16 << 10;
  qsizetype lineEnd = unloaded.indexOf('\n', pieceBytes);
  qsizetype length = lineEnd < 0 ? unloaded.size() : lineEnd + 1;
  QTextCursor end(document());
  end.movePosition(QTextCursor::End);
  end.insertText(decodeLosslessly(unloaded.first(length)));
  unloaded.remove(0, length);
  if (pendingPlace && isLoaded(pendingPlace->line)) {
    std::optional<int> scrolledBy = pendingPlace->scrolledBy;
    goTo(pendingPlace->line, pendingPlace->column);
    verticalScrollBar()->setValue(scrolledBy.value_or(verticalScrollBar()->value()));
  }
  showMark();
  unloaded.isEmpty() || !isVisible() ? loading.stop() : loading.start();
  setUndoRedoEnabled(unloaded.isEmpty());
  setReadOnly(!unloaded.isEmpty() || !willBeEditable);
}

bool CodeEditor::replaceText(const QByteArray &text) {
  if (!willBeEditable)
    return false;
  while (!unloaded.isEmpty())
    loadPiece();
  int line = textCursor().blockNumber() + 1;
  QTextCursor whole(document());
  whole.beginEditBlock();
  whole.select(QTextCursor::Document);
  whole.insertText(decodeLosslessly(text));
  whole.endEditBlock();
  goTo(line);
  return true;
}

QByteArray CodeEditor::toBytes() const {
  return encodeLosslessly(document()->toRawText().replace(QChar::ParagraphSeparator, '\n'));
}

/// Returns a cursor at a line and a column, which counts bytes as MLIR does.
QTextCursor CodeEditor::cursorAt(int line, int column) const {
  QTextBlock block = document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1);
  QTextCursor cursor(block);
  qsizetype characters =
      decodeLosslessly(encodeLosslessly(block.text()).left(std::max(column, 1) - 1)).size();
  cursor.setPosition(block.position() + static_cast<int>(characters));
  return cursor;
}

void CodeEditor::goTo(int line, int column) {
  pendingPlace = isLoaded(line) ? std::nullopt : std::optional(Place{line, column});
  setTextCursor(cursorAt(pendingPlace ? 1 : line, column));
  centerCursor();
}

void CodeEditor::markError(const Diagnostic *error) {
  marked = error ? std::optional(*error) : std::nullopt;
  showMark();
}

void CodeEditor::showMark() {
  QList<QTextEdit::ExtraSelection> marks;
  if (errorLine() > 0 && isLoaded(errorLine())) {
    QTextEdit::ExtraSelection row{cursorAt(marked->line, marked->column), {}};
    QTextEdit::ExtraSelection word = row;
    row.format.setBackground(tint(Theme::current().error, 0.14));
    row.format.setProperty(QTextFormat::FullWidthSelection, true);
    word.cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
    word.cursor.movePosition(QTextCursor::EndOfWord, QTextCursor::KeepAnchor);
    word.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
    word.format.setUnderlineColor(Theme::current().error);
    marks = {row, word};
  }
  setExtraSelections(marks);
  gutter->update();
}

void CodeEditor::placeGutter() {
  int width = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10)) + "000");
  setViewportMargins(width, 0, 0, 0);
  gutter->setGeometry(0, 0, width, height());
}

void CodeEditor::resizeEvent(QResizeEvent *event) {
  QPlainTextEdit::resizeEvent(event);
  placeGutter();
}

void CodeEditor::keyPressEvent(QKeyEvent *event) {
  static const QRegularExpression indentation("^[ \\t]*");
  if (event->key() == Qt::Key_Tab && !textCursor().hasSelection() && !isReadOnly()) {
    insertPlainText("  ");
  } else if (event->key() == Qt::Key_Return && !isReadOnly()) {
    QString before = textCursor().block().text().left(textCursor().positionInBlock());
    insertPlainText('\n' + indentation.match(before).captured());
    ensureCursorVisible();
  } else {
    QPlainTextEdit::keyPressEvent(event);
  }
}

void CodeEditor::paintGutter() {
  const Theme &theme = Theme::current();
  QPainter painter(gutter);
  painter.fillRect(gutter->rect(), palette().base());
  for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
    QRectF row = blockBoundingGeometry(block).translated(contentOffset());
    if (row.top() > height())
      break;
    row = QRectF(0, row.top(), gutter->width(), fontMetrics().height());
    bool isError = block.blockNumber() + 1 == errorLine();
    if (isError)
      painter.fillRect(row, theme.error);
    painter.setPen(isError ? palette().base().color() : theme.dimText);
    painter.drawText(row.adjusted(0, 0, -10, 0), Qt::AlignRight,
                     QString::number(block.blockNumber() + 1));
  }
}

} // namespace passlight::views
