#include "core/model/Text.h"

#include <array>
#include <cstdio>

namespace passlight {

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos)
    return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> splitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    size_t end = text.find('\n');
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  }
  return lines;
}

std::string join(const std::vector<std::string> &parts, std::string_view separator) {
  std::string joined;
  for (const std::string &part : parts) {
    if (&part != &parts.front())
      joined += separator;
    joined += part;
  }
  return joined;
}

static std::string formatScaled(double value, double step, std::array<const char *, 4> units) {
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit)
    value /= step;
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(), value >= 999.5 ? "%.0f %s" : "%.3g %s", value,
                units[unit]);
  return text.data();
}

std::string formatBytes(int64_t bytes) {
  if (bytes < 0)
    return "dynamic size";
  return formatScaled(static_cast<double>(bytes), 1024, {"B", "KiB", "MiB", "GiB"});
}

std::string formatDuration(int64_t nanoseconds) {
  return formatScaled(static_cast<double>(nanoseconds), 1000, {"ns", "µs", "ms", "s"});
}

std::string countOf(int64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

} // namespace passlight
