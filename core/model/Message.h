#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace passlight {

/// What passes between the session and the engine: JSON, and bulk data that JSON would slow down.
struct Message {
  std::string json;
  std::string payload;
};

std::string encodeMessage(const Message &message);

/// Takes the first message off the bytes received so far, once it is complete.
std::optional<Message> takeMessage(std::string &received);

template <typename Array>
void appendArray(std::string &bytes, const Array &array) {
  uint64_t size = array.size() * sizeof(typename Array::value_type);
  bytes.append(reinterpret_cast<const char *>(&size), sizeof size);
  bytes.append(reinterpret_cast<const char *>(array.data()), size);
}

template <typename Array>
Array takeArray(std::string_view &bytes) {
  uint64_t size = 0;
  bytes.copy(reinterpret_cast<char *>(&size), sizeof size);
  if (bytes.size() < sizeof size || bytes.size() - sizeof size < size)
    throw std::length_error("a worker's message is cut short");
  Array array;
  array.resize(size / sizeof(typename Array::value_type));
  bytes.copy(reinterpret_cast<char *>(array.data()), size, sizeof size);
  bytes.remove_prefix(sizeof size + size);
  return array;
}

} // namespace passlight
