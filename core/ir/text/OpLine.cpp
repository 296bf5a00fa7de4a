#include "core/ir/text/OpLine.h"

#include "core/support/Text.h"

namespace passlight::ir {

size_t endOfName(std::string_view text, size_t from) {
  while (from < text.size() && isNameCharacter(text[from]))
    ++from;
  return from;
}

size_t endOfString(std::string_view text, size_t quote) {
  for (size_t at = text.find('"', quote + 1); at != npos; at = text.find('"', at + 1))
    if ((at - text.find_last_not_of('\\', at - 1)) % 2 == 1)
      return at + 1;
  return text.size();
}

bool opensRegion(std::string_view line) { return trim(line).ends_with('{'); }

static std::string_view qualified(std::string_view name) {
  if (name.find('.') == npos)
    for (std::string_view full : opsPrintedWithoutDialect)
      if (full.substr(full.find('.') + 1) == name)
        return full;
  return name;
}

OpLine::OpLine(std::string_view line) : rest(line) {
  if (line.starts_with('%')) {
    size_t end = 0;
    while (end < line.size() &&
           (isNameCharacter(line[end]) || std::string_view("%-:, ").find(line[end]) != npos))
      ++end;
    if (!line.substr(end).starts_with('='))
      return;
    results = line.substr(0, end);
    line = trim(line.substr(end + 1));
  }
  size_t quotes = line.starts_with('"');
  size_t end = endOfName(line, quotes);
  if (end == quotes)
    return;
  name = qualified(line.substr(quotes, end - quotes));
  rest = line.substr(std::min(end + quotes, line.size()));
}

std::string_view OpLine::symbol() const {
  if (!results.empty())
    return {};
  constexpr std::string_view keywords = "abcdefghijklmnopqrstuvwxyz_\" ";
  size_t at = rest.find_first_not_of(keywords);
  // Some ops have attributes before their name, as in `omp.private {type = private} @x`.
  if (at != npos && rest[at] == '{')
    at = rest.find_first_not_of(keywords, std::min(rest.find('}', at), rest.size() - 1) + 1);
  if (at == npos || rest[at] != '@')
    return findSymName(rest);
  std::string_view text = rest.substr(at + 1);
  if (!text.starts_with('"'))
    return text.substr(0, endOfName(text, 0));
  return text.substr(1, std::max<size_t>(endOfString(text, 0), 2) - 2);
}

std::string_view findSymName(std::string_view text) {
  constexpr std::string_view key = "sym_name = \"";
  size_t at = text.find(key);
  text = at == npos ? "" : text.substr(at + key.size());
  return text.substr(0, text.find('"'));
}

std::string_view aliasDefinedBy(std::string_view line) {
  if (!line.starts_with('#') && !line.starts_with('!'))
    return {};
  size_t end = endOfName(line, 1);
  return end > 1 && trim(line.substr(end)).starts_with('=') ? line.substr(0, end) : "";
}

} // namespace passlight::ir
