#pragma once

#include "core/ir/diff/Diff.h"

#include <QString>

namespace passlight::views {

/// A place between two characters of a diff's row.
struct TextPosition {
  int row = -1;
  int column = 0;

  auto operator<=>(const TextPosition &) const = default;
};

/// A place in the listing of one side of a diff.
struct TextPlace {
  bool isAfter = true;
  int line = 0;
  int column = 0;

  bool operator==(const TextPlace &) const = default;
};

/// The text cursor of a diff, and the text between it and its anchor.
struct TextSelection {
  /// The side of the text. It is unset in a view with one column, whose rows show their new line,
  /// or else their old one.
  std::optional<bool> side;
  TextPosition anchor;
  TextPosition cursor;

  bool isEmpty() const { return anchor == cursor; }
  TextPosition first() const { return std::min(anchor, cursor); }
  TextPosition last() const { return std::max(anchor, cursor); }
  bool isAfterIn(const DiffRow &row) const { return side.value_or(row.after.line > 0); }

  /// Returns the selected text, with the lines that are folded away and the ends that are cut off.
  QString textIn(const Diff &diff) const;
};

/// Returns the first and the end column of the word at a column. A name includes its sigil.
std::pair<int, int> wordAround(const QString &text, int column);
/// Returns the start of the next word in a direction, 1 or -1, or else that end of the text.
int nextWordStart(const QString &text, int column, int direction);

} // namespace passlight::views
