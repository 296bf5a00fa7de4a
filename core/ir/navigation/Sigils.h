#pragma once

#include "core/Layers.h"

#include <string_view>
#include <vector>

namespace passlight::ir {

/// A name with its sigil: `%value`, `^block`, `@symbol`, `#alias` or `!alias`.
struct SigilName {
  /// The name as it is written, with the number of a result, as in "%0#1".
  std::string_view text;
  bool isInComment = false;
  /// Whether `::` joins the name to the symbol before it.
  bool isNested = false;

  char sigil() const { return text.front(); }
};

/// Returns the names in one line of IR, in order, except for what only looks like one in a string.
std::vector<SigilName> sigilNamesIn(std::string_view line);

/// Returns a symbol's name without its @ and its quotes.
std::string_view bareSymbolName(std::string_view text);

} // namespace passlight::ir
