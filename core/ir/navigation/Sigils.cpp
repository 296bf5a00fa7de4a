#include "core/ir/navigation/Sigils.h"

#include "core/ir/text/OpLine.h"
#include "core/support/Text.h"

namespace passlight::ir {

static size_t endOfSigilName(std::string_view line, size_t sigil) {
  if (line.substr(sigil).starts_with("@\""))
    return endOfString(line, sigil + 1);
  size_t end = endOfName(line, sigil + 1);
  if (line[sigil] != '%' && line[sigil] != '^')
    return end;
  // A name such as %c-1 has a hyphen, but %0->%1 has two names.
  while (line.substr(end).starts_with('-') && !line.substr(end).starts_with("->"))
    end = endOfName(line, end + 1);
  if (line[sigil] == '%' && line.substr(end).starts_with('#'))
    end = endOfName(line, end + 1);
  return end;
}

std::vector<SigilName> sigilNamesIn(std::string_view line) {
  std::vector<SigilName> names;
  bool isInComment = false;
  size_t lastEnd = npos;
  for (size_t at = 0; at < line.size();) {
    switch (line[at]) {
    case '"':
      at = endOfString(line, at);
      break;
    case '/':
      isInComment |= line.substr(at++).starts_with("//");
      break;
    case '%':
    case '^':
    case '@':
    case '#':
    case '!': {
      size_t end = endOfSigilName(line, at);
      bool isNested = line[at] == '@' && lastEnd != npos && names.back().sigil() == '@' &&
                      line.substr(lastEnd, at - lastEnd) == "::";
      if (end > at + 1) {
        names.push_back({line.substr(at, end - at), isInComment, isNested});
        lastEnd = end;
      }
      at = end;
      break;
    }
    default:
      ++at;
    }
  }
  return names;
}

std::string_view bareSymbolName(std::string_view text) {
  text.remove_prefix(text.starts_with('@'));
  return text.size() >= 2 && text.starts_with('"') ? text.substr(1, text.size() - 2) : text;
}

} // namespace passlight::ir
