#include "core/model/Listing.h"
#include "core/model/Text.h"

#include <cctype>
#include <map>

namespace passlight {

static bool isNameCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '.' || c == '$';
}

static std::string withoutValueNames(std::string_view line) {
  std::string stripped;
  bool inName = false;
  for (char c : line) {
    inName = inName && isNameCharacter(c);
    if (!inName)
      stripped += c;
    inName = inName || c == '%';
  }
  return stripped;
}

static std::string guessOpName(std::string_view line) {
  if (size_t equals = line.find('='); line.starts_with('%') && equals != std::string_view::npos)
    line = trim(line.substr(equals + 1));
  if (line.starts_with('"'))
    line.remove_prefix(1);
  size_t length = 0;
  while (length < line.size() && isNameCharacter(line[length]))
    ++length;
  return length ? std::string(line.substr(0, length)) : "text";
}

Listing listPlainText(std::string text) {
  Listing listing;
  listing.text = std::move(text);
  listing.names = {"text"};
  listing.ops.emplace_back();

  std::map<std::string, int> nameIndices;
  std::vector<std::pair<size_t, OpIndex>> open;
  int number = 0;
  for (std::string_view line : splitLines(listing.text)) {
    ++number;
    size_t indent = line.find_first_not_of(" \t");
    line = trim(line);
    if (line.empty() || line.starts_with("//") || line.starts_with('}') || line.starts_with('^'))
      continue;
    while (!open.empty() && open.back().first >= indent)
      open.pop_back();
    auto [name, isNew] = nameIndices.emplace(guessOpName(line), listing.names.size());
    if (isNew)
      listing.names.push_back(name->first);
    listing.ops.push_back({.signature = hashText(withoutValueNames(line)),
                           .name = name->second,
                           .parent = open.empty() ? 0 : open.back().second,
                           .line = number,
                           .sourceLine = number});
    open.emplace_back(indent, listing.opCount() - 1);
  }
  listing.indexLines();
  return listing;
}

} // namespace passlight
