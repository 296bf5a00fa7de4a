#pragma once

#include "core/ir/text/AssembledIr.h"

#include <functional>
#include <stop_token>

namespace passlight::ir {

enum class SearchKind : uint8_t { Text, Regex, Op, Type, Attribute };

struct SearchQuery {
  SearchKind kind = SearchKind::Text;
  std::string text;
  bool ignoresCase = false;

  bool operator==(const SearchQuery &) const = default;
};

/// A query that is compiled to be matched against lines of IR, from any thread. It calls PCRE2,
/// on which QRegularExpression is built too, since that class would need a log in UTF-16.
class SearchPattern {
public:
  /// Throws InputError if the query is empty, or is a malformed regular expression.
  explicit SearchPattern(const SearchQuery &query);

  /// Returns the regular expression that the query stands for, to be matched against one line.
  const std::string &regex() const { return expression; }

  // The functions below return early after a stop request. They throw InputError if the expression
  // backtracks too much.

  /// Returns the numbers of the lines that have a match, from 1.
  std::vector<int> linesIn(std::string_view listing, const std::stop_token &stop = {}) const;
  /// Counts the matches, which do not overlap, are not empty, and stay within a line.
  int64_t countIn(std::string_view listing, const std::stop_token &stop = {}) const;
  /// Counts the matches that the fragment has in a listing, without locations and large constants.
  int64_t countIn(const DumpFragment &fragment, const std::stop_token &stop = {}) const;

private:
  class Matcher;
  struct Code;

  /// Calls `visit` with each line that has a match, and with the number of its matches.
  void scan(std::string_view text, bool isDump, const std::stop_token &stop,
            const std::function<void(std::string_view, int64_t)> &visit) const;

  std::string expression;
  std::shared_ptr<const Code> code;
  /// Whether a match in the whole text is always one in a line, so that lines can be skipped.
  bool staysInLine = true;
};

} // namespace passlight::ir
