// The part of DiffView that moves the text cursor and selects text, as an editor does.

#include "views/diff/DiffView.h"

#include "core/ir/navigation/Regions.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QScrollBar>

namespace passlight::views {

TextPosition DiffView::positionAt(QPoint position) const {
  int item = itemIndexAt(position.y());
  if (item < 0)
    return {0, 0};
  if (item >= folding.size())
    return positionAfterItems(folding.size());
  int row = folding.at(item).row;
  int column = qRound(columnAt(position.x(), selection.isAfterIn(diff->rows[row])));
  return {row, std::clamp<int>(column, 0, textOfRow(row).size())};
}

/// Returns the position that many items below the text cursor. Past the last, it is the diff's end.
TextPosition DiffView::positionAfterItems(int count) const {
  int item = currentRow() < 0 ? -1 : folding.itemOf(currentRow());
  if (count >= folding.size()) {
    int last = static_cast<int>(diff->rows.size()) - 1;
    return {last,
            static_cast<int>(isFoldedAway(last) ? 2 * maxShownColumns : textOfRow(last).size())};
  }
  int next = std::clamp(item + count, 0, folding.size() - 1);
  while (next > 0 && next < item && folding.at(next).note)
    --next;
  int row = folding.at(next).row;
  return {row, std::min<int>(wantedColumn, textOfRow(row).size())};
}

TextPosition DiffView::positionBeside(int direction, bool byWord) const {
  auto [row, column] = selection.cursor;
  QString text = textOfRow(row);
  if (direction < 0 ? column > 0 && !text.isEmpty() : column < text.size()) {
    int next = byWord ? nextWordStart(text, column, direction) : column + direction;
    return {row, next + (next < text.size() && text[next].isLowSurrogate() ? direction : 0)};
  }
  int next = positionAfterItems(direction).row;
  if (next == row)
    return selection.cursor;
  return {next, direction < 0 ? static_cast<int>(textOfRow(next).size()) : 0};
}

/// Returns the position that a key moves the text cursor to, if it is such a key.
std::optional<TextPosition> DiffView::positionFor(const QKeyEvent &event) const {
  bool hasControl = event.modifiers().testFlag(Qt::ControlModifier);
  bool dropsSelection = !selection.isEmpty() && !event.modifiers().testFlag(Qt::ShiftModifier);
  int page = std::min(verticalScrollBar()->pageStep(), folding.size() - 1);
  const QMap<int, int> steps{
      {Qt::Key_Up, -1}, {Qt::Key_Down, 1}, {Qt::Key_PageUp, -page}, {Qt::Key_PageDown, page}};
  if (steps.contains(event.key()))
    return positionAfterItems(steps[event.key()]);
  int row = currentRow();
  switch (event.key()) {
  case Qt::Key_Left:
  case Qt::Key_Right: {
    bool isLeft = event.key() == Qt::Key_Left;
    if (dropsSelection && !hasControl)
      return isLeft ? selection.first() : selection.last();
    return row < 0 ? TextPosition{0, 0} : positionBeside(isLeft ? -1 : 1, hasControl);
  }
  case Qt::Key_Home: {
    if (hasControl || row < 0)
      return TextPosition{0, 0};
    QString text = textOfRow(row);
    int start = text.startsWith(' ') ? nextWordStart(text, 0, 1) : 0;
    return TextPosition{row, selection.cursor.column == start ? 0 : start};
  }
  case Qt::Key_End:
    return hasControl || row < 0 ? positionAfterItems(folding.size())
                                 : TextPosition{row, static_cast<int>(textOfRow(row).size())};
  default:
    return std::nullopt;
  }
}

void DiffView::moveCursor(TextPosition to, bool keepsAnchor) {
  heldY.reset();
  if (currentRow() < 0 || (!keepsAnchor && to.row != currentRow())) {
    pickRow(to.row, !selection.side.value_or(true), to.column);
  } else {
    selection.cursor = to;
    selection.anchor = keepsAnchor ? selection.anchor : to;
    wantedColumn = to.column;
    scrollToRow(to.row);
    emit cursorMoved();
  }
}

void DiffView::keyPressEvent(QKeyEvent *event) {
  if (folding.size() == 0 || event->modifiers().testFlag(Qt::AltModifier))
    return QAbstractScrollArea::keyPressEvent(event);
  int key = event->key();
  if (std::optional<TextPosition> to = positionFor(*event)) {
    bool isVertical = key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp ||
                      key == Qt::Key_PageDown;
    int column = wantedColumn;
    moveCursor(*to, event->modifiers().testFlag(Qt::ShiftModifier));
    if (isVertical)
      wantedColumn = column;
    else if (!isFoldedAway(to->row))
      scrollToColumn(to->column, selection.isAfterIn(diff->rows[to->row]));
  } else if (event->matches(QKeySequence::Copy)) {
    copy();
  } else if (event->matches(QKeySequence::SelectAll)) {
    selectAll();
  } else if (key == Qt::Key_N || key == Qt::Key_P) {
    goToChange(key == Qt::Key_N ? 1 : -1);
  } else if (key == Qt::Key_O && isSideBySide && currentRow() >= 0) {
    pickRow(currentRow(), selection.side.value_or(true), selection.cursor.column);
  } else if (key == Qt::Key_Return && currentRow() >= 0) {
    isFoldedAway(currentRow()) ? folding.unfold(folding.at(folding.itemOf(currentRow())))
                               : requestSource();
    updateMetrics();
  } else {
    QAbstractScrollArea::keyPressEvent(event);
  }
}

void DiffView::selectAll() {
  if (folding.size() == 0)
    return;
  heldY.reset();
  selection.side = isSideBySide ? std::optional(selection.side.value_or(true)) : std::nullopt;
  selection.cursor = positionAfterItems(folding.size());
  selection.anchor = {0, 0};
  viewport()->update();
}

void DiffView::copy() const {
  if (QString text = selection.isEmpty() ? selectedText() : selection.textIn(*diff);
      !text.isEmpty())
    QGuiApplication::clipboard()->setText(text);
}

void DiffView::pressOnRow(const QMouseEvent &event, int row) {
  QPoint position = event.pos();
  bool isAfter = isOnNewSide(position, diff->rows[row]);
  int line = cellOf(diff->rows[row], isAfter).line;
  int numbersEnd = (isAfter ? metrics.dividerX : 0) + metrics.numberWidth;
  bool isLeft = event.button() == Qt::LeftButton;
  if (isLeft && position.x() < numbersEnd && position.x() >= numbersEnd - metrics.foldWidth() &&
      canFoldAt(listingOf(*diff, isAfter), line)) {
    folding.regionAt(row + 1) ? folding.unfoldRegions(row + 1, row + 1)
                              : foldRegionOf(line, isAfter);
    return updateMetrics();
  }
  bool isOnText = position.x() >= metrics.textLeft(isAfter);
  bool isOnCount = isAfter && costOverlay.kind == CostKind::Counts &&
                   costOverlay.byLine.contains(line) && rectOfCost(line).contains(position);
  bool isTripleClick = row == currentRow() && !tripleClick.hasExpired();
  pickRow(row, !isAfter, isOnText ? qRound(columnAt(position.x(), isAfter)) : 0);
  if (!isLeft)
    return;
  if (isOnCount) {
    emit countClicked();
  } else if (isOnText && event.modifiers() == Qt::ControlModifier) {
    emit definitionRequested();
  } else if (isTripleClick) {
    selection.anchor.column = 0;
    wantedColumn = selection.cursor.column = static_cast<int>(textOfRow(row).size());
  } else {
    dragPosition = position;
  }
}

void DiffView::mousePressEvent(QMouseEvent *event) {
  std::optional<Folding::Item> item = itemAt(event->pos());
  // The context menu is for the selected text, if there is any.
  if (!item || (event->button() != Qt::LeftButton && !selection.isEmpty()))
    return;
  if (event->modifiers() == Qt::ShiftModifier && currentRow() >= 0) {
    moveCursor(positionAt(event->pos()), /*keepsAnchor=*/true);
    dragPosition = event->pos();
  } else if (item->hiddenRows) {
    heldY.reset();
    folding.unfold(*item);
    updateMetrics();
  } else {
    pressOnRow(*event, item->row);
  }
}

void DiffView::dragTo(QPoint position) {
  dragPosition = position;
  position.setY(std::clamp(position.y(), -1, viewport()->height()));
  TextPosition to = positionAt(position);
  moveCursor(to, /*keepsAnchor=*/true);
  bool isAfter = selection.isAfterIn(diff->rows[to.row]);
  int right = isSideBySide && !isAfter ? metrics.dividerX : metrics.width;
  QScrollBar *bar = horizontalScrollBar();
  if (position.x() < metrics.textLeft(isAfter))
    bar->setValue(bar->value() - bar->singleStep());
  else if (position.x() >= right && to.column < textOfRow(to.row).size())
    bar->setValue(bar->value() + bar->singleStep());
}

void DiffView::mouseMoveEvent(QMouseEvent *event) {
  if (dragPosition && event->buttons().testFlag(Qt::LeftButton)) {
    // A hand that trembles in a click must not select a character, which Copy would then take.
    if (!autoScroll.isActive() && (event->pos() - *dragPosition).manhattanLength() < 4)
      return;
    autoScroll.start();
    return dragTo(event->pos());
  }
  std::optional<Folding::Item> item = itemAt(event->pos());
  bool isOnText =
      item && item->isRow() &&
      event->pos().x() >= metrics.textLeft(isOnNewSide(event->pos(), diff->rows[item->row]));
  viewport()->setCursor(isOnText ? Qt::IBeamCursor : Qt::ArrowCursor);
}

void DiffView::mouseReleaseEvent(QMouseEvent *event) {
  if (event->button() != Qt::LeftButton)
    return;
  dragPosition.reset();
  autoScroll.stop();
  if (QClipboard *clipboard = QGuiApplication::clipboard();
      clipboard->supportsSelection() && !selection.isEmpty())
    clipboard->setText(selection.textIn(*diff), QClipboard::Selection);
}

void DiffView::mouseDoubleClickEvent(QMouseEvent *event) {
  std::optional<Folding::Item> item = itemAt(event->pos());
  if (!item || item->hiddenRows || event->button() != Qt::LeftButton)
    return;
  bool isAfter = isOnNewSide(event->pos(), diff->rows[item->row]);
  int x = event->pos().x() - (isAfter ? metrics.dividerX : 0);
  if (item->note || x < metrics.numberWidth - metrics.foldWidth())
    return requestSource();
  if (event->pos().x() < metrics.textLeft(isAfter))
    return pressOnRow(*event, item->row);
  int column = qFloor(columnAt(event->pos().x(), isAfter));
  pickRow(item->row, !isAfter, column);
  std::tie(selection.anchor.column, selection.cursor.column) =
      wordAround(textOfRow(item->row), column);
  wantedColumn = selection.cursor.column;
  tripleClick.setRemainingTime(QApplication::doubleClickInterval());
}

} // namespace passlight::views
