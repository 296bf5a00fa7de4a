#pragma once

// Reads what a line of IR shows without knowledge of its dialect.

#include "core/Layers.h"

#include <algorithm>
#include <string_view>

namespace passlight::ir {

constexpr std::string_view opsPrintedWithoutDialect[] = {
    "builtin.module", "builtin.unrealized_conversion_cast", "func.return", "func.call",
    "func.call_indirect"};

inline bool isNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.' || c == '$';
}

inline size_t indentOf(std::string_view text) {
  return std::min(text.find_first_not_of(' '), text.size());
}

/// Returns the end of the name that continues at `from`.
size_t endOfName(std::string_view text, size_t from);
/// Returns the offset after the quote that closes the one at `quote`, or the end of the text.
size_t endOfString(std::string_view text, size_t quote);
/// Removes the first line from the text, and returns it without its LF or CRLF.
inline std::string_view takeLine(std::string_view &text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  while (line.ends_with('\r'))
    line.remove_suffix(1);
  return line;
}
inline std::string_view firstLineOf(std::string_view text) { return takeLine(text); }
bool opensRegion(std::string_view line);

/// The parts of a line such as `%0, %1 = foo.bar rest`. Results and quotes are optional.
struct OpLine {
  /// Splits a line whose indentation is already removed.
  explicit OpLine(std::string_view line);

  std::string_view results;
  /// The op's full name, even for `module` and `return`. It is empty if the line starts no op.
  std::string_view name;
  std::string_view rest;

  bool isModule() const { return name == "builtin.module"; }
  bool isFunction() const { return name.ends_with("func"); }
  /// Returns the @name that follows the op's keywords, or else its sym_name.
  std::string_view symbol() const;
};

/// Returns the value of a `sym_name = "..."` in the text.
std::string_view findSymName(std::string_view text);

/// Returns the alias that a line defines, such as `#map` for `#map = affine_map<...>`, or nothing.
std::string_view aliasDefinedBy(std::string_view line);

} // namespace passlight::ir
