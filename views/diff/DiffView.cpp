#include "views/diff/DiffView.h"

#include "core/ir/diff/Arrangement.h"
#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

#include <QHelpEvent>
#include <QScrollBar>
#include <QToolTip>

namespace passlight::views {

DiffView::DiffView() {
  setFrameShape(QFrame::NoFrame);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  setAccessibleName("IR of the selected stage");
  onEvent(this, QEvent::FontChange, [this] {
    textCache.clear();
    updateMetrics();
  });
}

void DiffView::setDiff(std::shared_ptr<const Diff> newDiff, std::vector<OpRemark> newRemarks,
                       bool sideBySide) {
  bool keepsScrollPosition = diff && newDiff && diff->before == newDiff->before &&
                             diff->after == newDiff->after &&
                             diff->rows.size() == newDiff->rows.size() &&
                             (diff == newDiff || diff->before == diff->after) &&
                             remarks == newRemarks && isSideBySide == sideBySide;
  diff = std::move(newDiff);
  remarks = std::move(newRemarks);
  isSideBySide = sideBySide;
  if (keepsScrollPosition)
    return;
  currentRow = -1;
  selectedOld = selectedNew = noOp;
  costOverlay = {};
  findings = share({});
  listingOfFindings.reset();
  blame = nullptr;
  unfoldedLines.clear();
  rowOfLine.assign(diff ? diff->after->lineCount() + 1 : 0, -1);
  for (int row = 0; diff && row < std::ssize(diff->rows); ++row)
    rowOfLine[diff->rows[row].after.line] = row;
  refold();
  verticalScrollBar()->setValue(0);
}

void DiffView::setBlame(std::function<QString(int line)> passAt, QString passOfStage) {
  blame = std::move(passAt);
  currentPass = std::move(passOfStage);
  updateMetrics();
}

void DiffView::setFolded(bool fold) {
  isFolded = fold;
  refold();
  if (currentRow >= 0)
    scrollToRow(currentRow);
}

void DiffView::refold() {
  folding = {};
  if (diff)
    folding.reset(*diff, rowOfLine, remarks, isFolded && diff->before != diff->after);
  placeFindings();
  setOverlay(costOverlay);
}

void DiffView::setFindings(SharedFindings all, std::shared_ptr<const Listing> listing,
                           std::vector<int> newFindingLines) {
  if (!diff || (all == findings && newFindingLines == unfoldedLines))
    return;
  findings = std::move(all);
  listingOfFindings = std::move(listing);
  unfoldedLines = std::move(newFindingLines);
  placeFindings();
  updateMetrics();
}

int DiffView::lineOf(OpPlace place) const {
  return sameLineIn(*diff->after, *listingOfFindings, place.line);
}

void DiffView::placeFindings() {
  std::vector<DiffNote> notes;
  severityOfLine.assign(rowOfLine.size(), std::nullopt);
  for (const Finding &finding : *findings) {
    if (int line = lineOf(finding.place()); hasRow(line))
      notes.push_back({rowOfLine[line], {}, &finding});
    for (OpPlace place : finding.places)
      if (int line = lineOf(place); hasRow(line))
        severityOfLine[line] =
            std::min(severityOfLine[line].value_or(Severity::Remark), finding.severity());
  }
  std::vector<int> rows;
  for (int line : unfoldedLines)
    if (hasRow(line))
      rows.push_back(rowOfLine[line]);
  folding.setFindings(notes, rows);
}

void DiffView::setOverlay(const CostOverlay &costs) {
  costOverlay = costs;
  costColumns = 11;
  for (const auto &[line, cost] : costOverlay.byLine)
    costColumns = std::max(costColumns, static_cast<int>(toQt(cost.text).size()) + 1);
  std::vector<int> rows;
  for (const auto &[line, time] : costOverlay.byLine)
    if (hasRow(line))
      rows.push_back(rowOfLine[line]);
  if (!rows.empty())
    folding.reveal(rows);
  updateMetrics();
}

void DiffView::updateMetrics() {
  QFontMetricsF font(codeFont());
  metrics.rowHeight = qCeil(font.height()) + 3;
  metrics.characterWidth = font.horizontalAdvance('x');
  int digits = static_cast<int>(QString::number(diff ? diff->rows.size() : 0).size());
  metrics.numberWidth = qCeil((std::max(digits, 2) + 5) * metrics.characterWidth);
  metrics.timeWidth = costOverlay.byLine.empty() && !costOverlay.isPending
                          ? 0
                          : qCeil(costColumns * metrics.characterWidth) + 8;
  metrics.blameWidth = blame ? qCeil(20 * metrics.characterWidth) : 0;
  metrics.width = viewport()->width();
  metrics.dividerX =
      isSideBySide ? (metrics.width - metrics.timeWidth - metrics.blameWidth) / 2 : 0;
  emit dividerMoved(metrics.dividerX);

  int visibleRows = viewport()->height() / metrics.rowHeight;
  verticalScrollBar()->setRange(0, std::max(0, folding.size() - visibleRows));
  verticalScrollBar()->setPageStep(visibleRows);
  int textWidth = metrics.width - metrics.textLeft(true);
  size_t longest = diff ? std::max(diff->before->longestLine(), diff->after->longestLine()) : 0;
  int columns = static_cast<int>(std::min(longest, maxShownColumns)) + 2;
  horizontalScrollBar()->setRange(0,
                                  std::max(0, qCeil(columns * metrics.characterWidth) - textWidth));
  horizontalScrollBar()->setPageStep(textWidth);
  horizontalScrollBar()->setSingleStep(qCeil(4 * metrics.characterWidth));
  viewport()->update();
}

void DiffView::paintEvent(QPaintEvent *) {
  if (!diff)
    return;
  metrics.scrolledBy = horizontalScrollBar()->value();
  DiffPainter painter(viewport(), *diff, metrics, costOverlay, textCache);
  auto isSelected = [](const Listing &listing, OpIndex op, int line) {
    return op != noOp && listing.opAtLine(line) == op;
  };
  painter.paintDivider(0, height());
  int y = 0;
  for (int item = verticalScrollBar()->value(); item < folding.size() && y < height(); ++item) {
    auto [row, hiddenRows, note] = folding.at(item);
    const DiffRow &cells = diff->rows[row];
    bool isRowWithoutOp = row == currentRow && selectedOld == noOp && selectedNew == noOp;
    if (note) {
      painter.paintNote(y, *note, cells);
    } else if (hiddenRows) {
      painter.paintFold(y, hiddenRows, row == currentRow);
    } else {
      painter.paintRow(y, cells,
                       isRowWithoutOp || isSelected(*diff->before, selectedOld, cells.before.line),
                       isRowWithoutOp || isSelected(*diff->after, selectedNew, cells.after.line));
      if (std::optional<Severity> mark = severityOfLine[cells.after.line])
        painter.paintFindingMark(y, *mark);
      if (QString pass = blameAt(cells.after.line); !pass.isEmpty())
        painter.paintBlame(y, pass, pass == currentPass);
    }
    y += metrics.rowHeight;
  }
}

void DiffView::scrollToRow(int row) {
  int item = folding.itemOf(row);
  int top = verticalScrollBar()->value();
  int page = verticalScrollBar()->pageStep();
  if (item == top - 1 || item == top + page)
    verticalScrollBar()->setValue(item < top ? item : top + 1);
  else if (item < top || item >= top + page)
    verticalScrollBar()->setValue(item - page / 3);
  viewport()->update();
}

void DiffView::showLine(int line) {
  if (!hasRow(line)) {
    selectedNew = noOp;
    return viewport()->update();
  }
  currentRow = rowOfLine[line];
  selectedNew = diff->after->opAtLine(line);
  selectedOld = selectedNew == noOp ? noOp : diff->matching.standsFor[selectedNew];
  if (folding.at(folding.itemOf(currentRow)).hiddenRows)
    folding.reveal({currentRow});
  updateMetrics();
  scrollToRow(currentRow);
}

void DiffView::showOldOp(OpIndex op) {
  auto row = std::ranges::find(diff->rows, diff->before->ops[op].line,
                               [](const DiffRow &each) { return each.before.line; });
  if (row != diff->rows.end())
    revealAndPickRow(static_cast<int>(row - diff->rows.begin()), /*prefersOld=*/true);
}

void DiffView::revealAndPickRow(int row, bool prefersOld) {
  folding.reveal({row});
  updateMetrics();
  pickRow(row, prefersOld);
}

void DiffView::pickRow(int row, bool prefersOld) {
  auto [before, after] = diff->rows[row];
  bool isFold = folding.at(folding.itemOf(row)).hiddenRows > 0;
  bool usesOld = !isFold && before.line && (prefersOld || !after.line);
  OpIndex oldOp = usesOld ? diff->before->opAtLine(before.line) : noOp;
  OpIndex newOp = oldOp == noOp ? noOp : diff->matching.newOf[oldOp];
  int line = isFold ? 0 : !usesOld ? after.line : newOp == noOp ? 0 : diff->after->ops[newOp].line;
  int top = verticalScrollBar()->value();
  selectedOld = oldOp;
  emit linePicked(line);
  // The scroll position is restored, since a moved op's new place may be far from the picked row.
  verticalScrollBar()->setValue(top);
  currentRow = row;
  scrollToRow(row);
}

void DiffView::goToChange(int direction) {
  int count = diff ? static_cast<int>(diff->rows.size()) : 0;
  int start = currentRow < 0 && direction < 0 ? 0 : currentRow;
  for (int step = 1; step <= count; ++step) {
    int row = ((start + direction * step) % count + count) % count;
    if (diff->rows[row].isChange() && (row == 0 || !diff->rows[row - 1].isChange()))
      return pickRow(row, diff->rows[row].after.kind == ChangeKind::Same);
  }
}

bool DiffView::find(const QString &text, int direction) {
  int count = diff ? static_cast<int>(diff->rows.size()) : 0;
  std::string wanted = text.toStdString();
  auto has = [&](const Listing &listing, int line) {
    return line && listing.lineText(line).find(wanted) != std::string_view::npos;
  };
  for (int step = 1; step <= count; ++step) {
    int row = ((currentRow + direction * step) % count + count) % count;
    bool isNew = has(*diff->after, diff->rows[row].after.line);
    if (isNew || has(*diff->before, diff->rows[row].before.line)) {
      revealAndPickRow(row, /*prefersOld=*/!isNew);
      return true;
    }
  }
  return false;
}

std::optional<Folding::Item> DiffView::itemAt(QPoint position) const {
  int item = verticalScrollBar()->value() + position.y() / metrics.rowHeight;
  return item >= 0 && item < folding.size() ? std::optional(folding.at(item)) : std::nullopt;
}

std::optional<ValueMention> DiffView::valueAt(QPoint position) const {
  std::optional<Folding::Item> item = itemAt(position);
  if (!item || !item->isRow())
    return std::nullopt;
  bool isAfter = isOnNewSide(position, diff->rows[item->row]);
  const Listing &listing = listingOf(*diff, isAfter);
  int line = cellOf(diff->rows[item->row], isAfter).line;
  if (line == 0 || position.x() < metrics.textLeft(isAfter))
    return std::nullopt;
  double column = (position.x() - metrics.textLeft(isAfter) + horizontalScrollBar()->value()) /
                  metrics.characterWidth;
  QString text = shownTextOf(listing, line);
  for (Token token : tokenize(text))
    if (token.kind == TokenKind::Value && column >= token.start &&
        column < token.start + token.length)
      return ValueMention{isAfter, listing.opAtLine(line), text.mid(token.start, token.length)};
  return std::nullopt;
}

QPoint DiffView::pointOf(int line, int column) const {
  return {metrics.textLeft(true) + qRound((column + 0.5) * metrics.characterWidth) -
              horizontalScrollBar()->value(),
          rectOfLine(line).center().y()};
}

void DiffView::mousePressEvent(QMouseEvent *event) {
  std::optional<Folding::Item> item = itemAt(event->pos());
  if (!item)
    return;
  if (auto value = valueAt(event->pos()); value && event->modifiers() == Qt::ControlModifier) {
    emit valueClicked(*value);
  } else if (item->hiddenRows) {
    folding.unfold(*item);
    updateMetrics();
  } else {
    int line = diff->rows[item->row].after.line;
    bool isOnCount = costOverlay.kind == CostKind::Counts && costOverlay.byLine.contains(line) &&
                     rectOfCost(line).contains(event->pos());
    pickRow(item->row, event->pos().x() < metrics.dividerX);
    if (isOnCount)
      emit countClicked();
  }
}

void DiffView::requestSource() {
  int line = selectedNew != noOp   ? diff->after->ops[selectedNew].sourceLine
             : selectedOld != noOp ? diff->before->ops[selectedOld].sourceLine
                                   : 0;
  if (line > 0)
    emit sourceRequested(line);
}

void DiffView::keyPressEvent(QKeyEvent *event) {
  int page = verticalScrollBar()->pageStep();
  const QMap<int, int> steps{{Qt::Key_Up, -1},
                             {Qt::Key_Down, 1},
                             {Qt::Key_PageUp, -page},
                             {Qt::Key_PageDown, page},
                             {Qt::Key_Home, -folding.size()},
                             {Qt::Key_End, folding.size()}};
  int item = currentRow < 0 ? -1 : folding.itemOf(currentRow);
  if (steps.contains(event->key()) && folding.size() > 0) {
    int next = std::clamp(item + steps[event->key()], 0, folding.size() - 1);
    while (next > 0 && next < item && folding.at(next).note)
      --next;
    pickRow(folding.at(next).row);
  } else if (event->key() == Qt::Key_N || event->key() == Qt::Key_P) {
    goToChange(event->key() == Qt::Key_N ? 1 : -1);
  } else if (event->key() == Qt::Key_Return && item >= 0) {
    folding.at(item).hiddenRows ? folding.unfold(folding.at(item)) : requestSource();
    updateMetrics();
  } else {
    QAbstractScrollArea::keyPressEvent(event);
  }
}

QString DiffView::describeFindingsAt(int line) const {
  QStringList lines;
  for (const Finding &finding : *findings)
    for (size_t at = 0; at < finding.places.size(); ++at)
      if (lineOf(finding.places[at]) == line)
        lines +=
            toQt(finding.describe()) + (at > 0 ? QString(" (%1)").arg(finding.roleOf(at)) : "");
  return lines.join('\n');
}

QString DiffView::toolTipAt(QPoint position) const {
  std::optional<Folding::Item> item = itemAt(position);
  if (!item)
    return {};
  if (!item->isRow())
    return item->note ? toQt(item->note->text()) : "Click to unfold";
  bool isAfter = isOnNewSide(position, diff->rows[item->row]);
  DiffCell cell = cellOf(diff->rows[item->row], isAfter);
  if (position.x() >= metrics.textLeft(isAfter) || cell.line == 0)
    return {};
  if (isAfter && severityOfLine[cell.line] && position.x() < metrics.dividerX + metrics.numberWidth)
    return describeFindingsAt(cell.line);
  if (isAfter && position.x() >= metrics.textLeft(true) - metrics.blameWidth)
    return blameAt(cell.line);
  if (auto time = costOverlay.byLine.find(cell.line); isAfter && time != costOverlay.byLine.end())
    return toQt(describeCost(time->second, costOverlay));
  OpIndex op = listingOf(*diff, isAfter).opAtLine(cell.line);
  if (cell.kind != ChangeKind::Moved || op == noOp)
    return cell.kind == ChangeKind::Same ? QString() : nameOf(cell.kind);
  return isAfter
             ? QString("moved from line %1").arg(diff->before->ops[diff->matching.oldOf[op]].line)
             : QString("moved to line %1").arg(diff->after->ops[diff->matching.newOf[op]].line);
}

bool DiffView::viewportEvent(QEvent *event) {
  if (event->type() != QEvent::ToolTip)
    return QAbstractScrollArea::viewportEvent(event);
  auto *help = static_cast<QHelpEvent *>(event);
  if (std::optional<ValueMention> value = valueAt(help->pos()))
    emit valueHovered(*value, help->globalPos());
  else
    QToolTip::showText(help->globalPos(), plainToolTip(toolTipAt(help->pos())), viewport());
  return true;
}

QString DiffView::selectedText() const {
  if (selectedNew == noOp && selectedOld == noOp)
    return {};
  const Listing &listing = listingOf(*diff, /*isAfter=*/selectedNew != noOp);
  OpIndex op = selectedNew != noOp ? selectedNew : selectedOld;
  QString text;
  for (int line = std::max(listing.ops[op].line, 1); line <= listing.lastLineOf(op); ++line)
    text += toQt(listing.lineText(line)) + '\n';
  return text;
}

QStringList DiffView::unfoldedText(bool isAfter) const {
  QStringList lines;
  for (int item = 0; item < folding.size(); ++item)
    if (int line = cellOf(diff->rows[folding.at(item).row], isAfter).line;
        line && folding.at(item).isRow())
      lines += shownTextOf(listingOf(*diff, isAfter), line);
  return lines;
}

QStringList DiffView::noteTexts() const {
  QStringList texts;
  for (int item = 0; item < folding.size(); ++item)
    if (auto [row, hiddenRows, note] = folding.at(item); note) {
      bool isAfter = note->finding;
      QString below = shownTextOf(listingOf(*diff, isAfter), cellOf(diff->rows[row], isAfter).line);
      texts += toQt(note->text()) + '\t' + below.trimmed();
    }
  return texts;
}

QRect DiffView::rectOfLine(int line) const {
  int y = (folding.itemOf(rowOfLine.at(line)) - verticalScrollBar()->value()) * metrics.rowHeight;
  return {metrics.dividerX, y, metrics.width - metrics.dividerX, metrics.rowHeight};
}

QRect DiffView::rectOfCost(int line) const {
  return {metrics.dividerX + metrics.numberWidth, rectOfLine(line).top(), metrics.timeWidth,
          metrics.rowHeight};
}

} // namespace passlight::views
