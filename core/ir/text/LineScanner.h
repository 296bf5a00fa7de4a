#pragma once

#include "core/protocol/engine/Debugging.h"

#include <unordered_map>

namespace passlight::ir {

/// Scans lines of IR one after another, and keeps track of aliases and brackets.
class LineScanner {
public:
  explicit LineScanner(PrintStyle style) : style(style) {}

  /// Scans one line and sets the fields below. Appends the line to `output`, without the locations
  /// and large constants that the style leaves out.
  void scan(std::string_view text, std::string &output);

  /// Returns false if the line surely has neither a location nor a large constant to leave out.
  static bool mayShorten(std::string_view line);

  /// The line in a form that can be compared: without blanks, comments, locations and the names of
  /// values and blocks, and with aliases expanded.
  std::string normalized;
  /// The values that the line mentions, such as "%0#1".
  std::vector<std::string_view> values;
  /// The parenthesized part of the line's last loc(...).
  std::string_view location;
  /// The change in bracket depth over the line, at its lowest point and at its end.
  int minDepth = 0;
  int depth = 0;

  /// Makes `alias` stand for `text` from now on.
  void defineAlias(std::string_view alias, std::string text);

private:
  size_t scanWord(std::string_view text, size_t at, std::string &output);
  size_t scanAlias(std::string_view text, size_t at);
  void scanPunctuation(char c);
  void replace(std::string_view text, size_t from, size_t to, std::string_view by,
               std::string &output);

  PrintStyle style;
  std::unordered_map<std::string_view, std::string> aliases;
  /// The braces and angle brackets that are open in the text that is being scanned.
  std::string openBrackets;
  /// The length of the part of the current line that is already in the output.
  size_t copied = 0;
};

} // namespace passlight::ir
