#include "views/diff/DiffPainter.h"

#include "core/diff/DiffText.h"
#include "core/model/Text.h"
#include "views/common/Banner.h"
#include "views/common/Syntax.h"
#include "views/common/Theme.h"
#include "views/common/TimeBar.h"

#include <QApplication>

namespace passlight {

QString shownTextOf(const Listing &listing, int line) {
  constexpr size_t longest = 3000;
  std::string_view text = listing.lineText(line);
  return text.size() > longest ? toQt(text.substr(0, longest)) + " …" : toQt(text);
}

static QColor colorOf(ChangeKind kind) {
  const Theme &theme = Theme::current();
  const QColor colors[] = {theme.dimText, theme.added, theme.removed, theme.changed, theme.moved};
  return colors[static_cast<int>(kind)];
}

/// The tokens between the longest common start and end. Values are renumbered so often that they
/// count only if nothing else differs.
static std::pair<qsizetype, qsizetype>
findDifference(const QString &text, const QList<Token> &tokens, const QString &otherText) {
  QList<Token> others = tokenize(otherText);
  qsizetype shorter = std::min(tokens.size(), others.size());
  for (bool ignoreValues : {true, false}) {
    auto isSame = [&](Token a, Token b) {
      return (ignoreValues && a.kind == TokenKind::Value && b.kind == TokenKind::Value) ||
             QStringView(text).mid(a.start, a.length) ==
                 QStringView(otherText).mid(b.start, b.length);
    };
    qsizetype head = !ignoreValues && shorter > 0 && tokens[0].kind == TokenKind::Value ? 1 : 0;
    while (head < shorter && isSame(tokens[head], others[head]))
      ++head;
    qsizetype tail = 0;
    while (head + tail < shorter &&
           isSame(tokens[tokens.size() - 1 - tail], others[others.size() - 1 - tail]))
      ++tail;
    if (head + tail < std::max(tokens.size(), others.size()))
      return {head, tokens.size() - tail};
  }
  return {0, 0};
}

DiffPainter::DiffPainter(QWidget *viewport, const Diff &diff, const DiffMetrics &metrics,
                         const CostOverlay &overlay)
    : painter(viewport), diff(diff), metrics(metrics), overlay(overlay) {
  painter.setFont(codeFont());
}

void DiffPainter::paintRow(int y, const DiffRow &row, bool isOldSelected, bool isNewSelected) {
  if (metrics.divide > 0)
    paintCell(y, row, /*isAfter=*/false, isOldSelected);
  paintCell(y, row, /*isAfter=*/true, isNewSelected);
  paintDivide(y, metrics.rowHeight);
}

void DiffPainter::paintCell(int y, const DiffRow &row, bool isAfter, bool isSelected) {
  const Theme &theme = Theme::current();
  DiffCell cell = isAfter ? row.after : row.before;
  QRect area(QPoint(isAfter ? metrics.divide : 0, y),
             QPoint((isAfter ? metrics.width : metrics.divide) - 1, y + metrics.rowHeight - 1));
  if (cell.line == 0)
    return painter.fillRect(area, tint(theme.dimText, 0.05));
  if (cell.kind != ChangeKind::Same)
    painter.fillRect(area, tint(colorOf(cell.kind), 0.15));
  if (isSelected) {
    QColor veil = theme.accent;
    veil.setAlpha(48);
    painter.fillRect(area, veil);
    painter.fillRect(area.left() + 1, y, 3, metrics.rowHeight, theme.accent);
  }

  int markerWidth = qRound(2.5 * metrics.characterWidth);
  QRect number(area.left(), y, metrics.numberWidth - markerWidth, metrics.rowHeight);
  painter.setPen(tint(theme.dimText, 0.85));
  painter.drawText(number, Qt::AlignRight | Qt::AlignVCenter, QString::number(cell.line));
  painter.setPen(colorOf(cell.kind).darker(110));
  painter.drawText(QRect(number.right(), y, markerWidth, metrics.rowHeight), Qt::AlignCenter,
                   QString(QChar(markerOf(cell.kind))));
  if (auto time = overlay.byLine.find(cell.line); isAfter && time != overlay.byLine.end())
    paintTime({area.left() + metrics.numberWidth, y, metrics.timeWidth - 8, metrics.rowHeight},
              time->second);

  DiffCell other = isAfter ? row.before : row.after;
  bool isPair = cell.kind == ChangeKind::Changed && other.kind == ChangeKind::Changed;
  QString counterpart =
      isPair ? shownTextOf(isAfter ? *diff.before : *diff.after, other.line) : QString();
  area.setLeft(metrics.textLeft(isAfter));
  paintText(area, shownTextOf(isAfter ? *diff.after : *diff.before, cell.line),
            isPair ? &counterpart : nullptr);
}

void DiffPainter::paintText(const QRect &area, const QString &text, const QString *counterpart) {
  painter.save();
  painter.setClipRect(area);
  auto xOf = [&](int column) {
    return area.left() - metrics.scrolledBy + column * metrics.characterWidth;
  };
  QList<Token> tokens = tokenize(text);
  if (auto [first, end] = counterpart ? findDifference(text, tokens, *counterpart)
                                      : std::pair<qsizetype, qsizetype>();
      first < end) {
    Token last = tokens[end - 1];
    painter.fillRect(QRectF(QPointF(xOf(tokens[first].start), area.top()),
                            QPointF(xOf(last.start + last.length), area.bottom() + 1)),
                     tint(Theme::current().changed, 0.38));
  }
  QFontMetricsF font(painter.font());
  double baseline = qRound(area.top() + (area.height() - font.height()) / 2 + font.ascent());
  for (Token token : tokens) {
    if (xOf(token.start) > area.right())
      break;
    painter.setPen(colorOf(token.kind));
    painter.drawText(QPointF(xOf(token.start), baseline), text.mid(token.start, token.length));
  }
  painter.restore();
}

void DiffPainter::paintTime(const QRect &area, const LineCost &time) {
  QRect track = area.adjusted(0, 1, 0, -1);
  paintTimeBar(painter, track, time.share, overlay.isStale);
  painter.drawText(track.adjusted(0, 0, -4, 0), Qt::AlignRight | Qt::AlignVCenter, toQt(time.text));
  painter.setFont(codeFont());
}

void DiffPainter::paintFold(int y, int hiddenRows, bool isCurrent) {
  const Theme &theme = Theme::current();
  QRect area(0, y, metrics.width, metrics.rowHeight);
  painter.fillRect(area, tint(theme.accent, isCurrent ? 0.22 : 0.08));
  painter.setPen(theme.dimText);
  QString text = "⋯ " + toQt(countOf(hiddenRows, "unchanged line"));
  for (bool isAfter : {false, true})
    if (isAfter || metrics.divide > 0)
      painter.drawText(area.translated(metrics.textLeft(isAfter), 0), Qt::AlignVCenter, text);
  paintDivide(y, metrics.rowHeight);
}

void DiffPainter::paintFindingMark(int y, Severity severity) {
  int size = metrics.rowHeight - 4;
  iconOf(severity).paint(&painter, metrics.divide + 4, y + 2, size, size);
}

void DiffPainter::paintNote(int y, const DiffNote &note, const DiffRow &row) {
  bool isAfter = note.severity != Severity::Remark;
  QString text = toQt(note.text);
  QRect area(QPoint(isAfter ? metrics.divide : 0, y),
             QPoint(metrics.width - 1, y + metrics.rowHeight - 1));
  size_t indent =
      (isAfter ? diff.after->lineText(row.after.line) : diff.before->lineText(row.before.line))
          .find_first_not_of(' ');
  // A long sentence gives up its indentation, and then its side, before its end.
  int iconSize = metrics.rowHeight - 4;
  int needed = QFontMetrics(QApplication::font()).horizontalAdvance(text) + iconSize + 16;
  int left = std::clamp(metrics.width - needed, 4,
                        metrics.textLeft(isAfter) +
                            qRound(static_cast<double>(indent) * metrics.characterWidth));
  painter.fillRect(area.adjusted(std::min(left - 4 - area.left(), 0), 0, 0, 0),
                   tint(colorOf(note.severity), 0.13));
  area.setLeft(left);
  iconOf(note.severity).paint(&painter, area.left(), y + 2, iconSize, iconSize);
  area.adjust(iconSize + 5, 0, -4, 0);
  painter.setFont(QApplication::font());
  painter.setPen(QApplication::palette().color(QPalette::Text));
  painter.drawText(area, Qt::AlignVCenter | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(text, Qt::ElideRight, area.width()));
  painter.setFont(codeFont());
}

void DiffPainter::paintDivide(int y, int height) {
  if (metrics.divide > 0)
    painter.fillRect(metrics.divide, y, 1, height, Theme::current().line);
}

} // namespace passlight
