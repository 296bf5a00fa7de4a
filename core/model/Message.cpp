#include "core/model/Message.h"

namespace passlight {

std::string encodeMessage(const Message &message) {
  uint64_t size = 3 * sizeof size + message.json.size() + message.payload.size();
  std::string bytes(reinterpret_cast<const char *>(&size), sizeof size);
  bytes.reserve(size);
  appendArray(bytes, message.json);
  appendArray(bytes, message.payload);
  return bytes;
}

std::optional<Message> takeMessage(std::string &received) {
  uint64_t size = 0;
  if (received.copy(reinterpret_cast<char *>(&size), sizeof size) < sizeof size ||
      received.size() < size)
    return std::nullopt;
  std::string_view bytes = std::string_view(received).substr(sizeof size);
  Message message;
  message.json = takeArray<std::string>(bytes);
  message.payload = takeArray<std::string>(bytes);
  received.erase(0, size);
  return message;
}

} // namespace passlight
