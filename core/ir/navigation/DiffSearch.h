#pragma once

#include "core/ir/diff/Diff.h"

#include <QRegularExpression>

#include <stop_token>

namespace passlight::ir {

/// A range of columns in one side of a diff's row.
struct DiffSpan {
  int row = 0;
  bool isAfter = true;
  int column = 0;
  int length = 0;

  auto operator<=>(const DiffSpan &) const = default;
};

struct DiffMatches {
  /// The matches to step through, in order.
  std::vector<DiffSpan> counted;
  /// The matches on the old side of unchanged rows that match on the new side too.
  std::vector<DiffSpan> mirrored;
  /// Whether the search ended early, because there were too many matches.
  bool isCutOff = false;
};

/// Finds the matches within each line, except for empty ones. Without `hasTwoColumns`, a row shows
/// its old line only if it has no new one. Throws InputError if the pattern backtracks too much.
DiffMatches findInDiff(const Diff &diff, const QRegularExpression &pattern, bool hasTwoColumns,
                       const std::stop_token &stop = {});

} // namespace passlight::ir
