#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace passlight {

std::string_view trim(std::string_view text);
std::vector<std::string_view> splitLines(std::string_view text);
std::string join(const std::vector<std::string> &parts, std::string_view separator);

/// "512 B", "1.5 KiB", "4 MiB". A negative size is a dynamic one.
std::string formatBytes(int64_t bytes);
/// Three significant digits: "840 ns", "1.84 ms".
std::string formatDuration(int64_t nanoseconds);
/// "1 op", "3 ops".
std::string countOf(int64_t count, std::string_view noun);

inline uint64_t hashText(std::string_view text) { return std::hash<std::string_view>()(text); }

inline uint64_t mixHash(uint64_t seed, uint64_t value) {
  uint64_t mixed = (seed ^ (value + 0x9e3779b97f4a7c15ULL + (seed << 6))) * 0xff51afd7ed558ccdULL;
  return mixed ^ (mixed >> 32);
}

} // namespace passlight
