#include "core/ir/navigation/DiffSearch.h"

#include "core/support/InputError.h"

namespace passlight::ir {

constexpr size_t maxDiffMatches = 1'000'000;

static std::vector<DiffSpan> matchesInLine(const Listing &listing, int line, DiffSpan place,
                                           const QRegularExpression &pattern) {
  std::vector<DiffSpan> spans;
  QString text = line ? QString::fromUtf8(QByteArrayView(listing.lineText(line))) : QString();
  // An iterator would not tell a pattern that has given up from one that does not match.
  for (qsizetype from = 0; from < text.size() && spans.size() < maxDiffMatches;) {
    QRegularExpressionMatch match =
        pattern.match(text, from, QRegularExpression::NormalMatch,
                      QRegularExpression::DontCheckSubjectStringMatchOption);
    if (!match.isValid())
      throw InputError("the pattern backtracks too much in line " + std::to_string(line));
    if (!match.hasMatch())
      break;
    place.column = static_cast<int>(match.capturedStart());
    place.length = static_cast<int>(match.capturedLength());
    if (place.length > 0)
      spans.push_back(place);
    from = std::max(from + 1, match.capturedEnd() + (place.length == 0));
    from += from < text.size() && text[from].isLowSurrogate();
  }
  return spans;
}

DiffMatches findInDiff(const Diff &diff, const QRegularExpression &pattern, bool hasTwoColumns,
                       const std::stop_token &stop) {
  DiffMatches matches;
  for (int row = 0; row < std::ssize(diff.rows) && !stop.stop_requested(); ++row) {
    if (matches.counted.size() >= maxDiffMatches) {
      matches.isCutOff = true;
      break;
    }
    auto [before, after] = diff.rows[row];
    std::vector<DiffSpan> inNew = matchesInLine(*diff.after, after.line, {row, true}, pattern);
    std::vector<DiffSpan> inOld = matchesInLine(
        *diff.before, hasTwoColumns || !after.line ? before.line : 0, {row, false}, pattern);
    std::vector<DiffSpan> &ofOld =
        diff.rows[row].isChange() || inNew.empty() ? matches.counted : matches.mirrored;
    ofOld.insert(ofOld.end(), inOld.begin(), inOld.end());
    matches.counted.insert(matches.counted.end(), inNew.begin(), inNew.end());
  }
  return matches;
}

} // namespace passlight::ir
