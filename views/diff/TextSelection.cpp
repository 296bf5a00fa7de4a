#include "views/diff/TextSelection.h"

#include "views/common/Theme.h"
#include "views/diff/DiffPainter.h"

namespace passlight::views {

QString TextSelection::textIn(const Diff &diff) const {
  std::string text;
  for (int row = first().row; !isEmpty() && row <= last().row; ++row) {
    bool isAfter = isAfterIn(diff.rows[row]);
    int line = cellOf(diff.rows[row], isAfter).line;
    if (!line)
      continue;
    std::string_view whole = listingOf(diff, isAfter).lineText(line);
    auto offsetOf = [&](int column) {
      QString shown = shownTextOf(listingOf(diff, isAfter), line);
      return column >= shown.size()
                 ? whole.size()
                 : std::min<size_t>(shown.left(column).toUtf8().size(), whole.size());
    };
    size_t from = row == first().row ? offsetOf(first().column) : 0;
    text += whole.substr(from, row == last().row ? offsetOf(last().column) - from : whole.size());
    if (row < last().row)
      text += '\n';
  }
  return toQt(text);
}

std::pair<int, int> wordAround(const QString &text, int column) {
  // A string, a comment and a shape are single tokens, but words in them are selected one by one.
  static const QRegularExpression word(R"([%^](?:[\w.$#]|-(?!>))+|[@#!]?[\w$]+(?:\.[\w$]+)*|\s+|.)",
                                       QRegularExpression::UseUnicodePropertiesOption);
  for (const QRegularExpressionMatch &match : word.globalMatch(text))
    if (column < match.capturedEnd() || match.capturedEnd() == text.size())
      return {match.capturedStart(), match.capturedEnd()};
  return {0, 0};
}

int nextWordStart(const QString &text, int column, int direction) {
  do {
    auto [first, end] = wordAround(text, column - (direction < 0));
    column = direction < 0 ? first : end;
  } while (column > 0 && column < text.size() && text[column].isSpace());
  return column;
}

} // namespace passlight::views
