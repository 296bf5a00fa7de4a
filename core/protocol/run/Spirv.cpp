#include "core/protocol/run/Spirv.h"

#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <vector>

namespace passlight::protocol {

std::string spellOutScalarNulls(std::string_view module) {
  enum Opcode : uint8_t { TypeInt = 21, TypeFloat = 22, Constant = 43, ConstantNull = 46 };
  constexpr size_t headerWords = 5;
  std::vector<uint32_t> words(module.size() / sizeof(uint32_t));
  if (words.size() < headerWords)
    return std::string(module);
  std::memcpy(words.data(), module.data(), words.size() * sizeof(uint32_t));
  std::vector<uint32_t> result(words.begin(), words.begin() + headerWords);
  std::map<uint32_t, uint32_t> wordsOfType;
  for (auto rest = std::span(words).subspan(headerWords); !rest.empty();) {
    uint32_t opcode = rest[0] & 0xffff;
    uint32_t length = rest[0] >> 16;
    if (length == 0 || length > rest.size())
      return std::string(module);
    if ((opcode == TypeInt || opcode == TypeFloat) && length > 2)
      wordsOfType[rest[1]] = rest[2] > 32 ? 2 : 1;
    if (opcode == ConstantNull && length == 3 && wordsOfType.contains(rest[1])) {
      uint32_t valueWords = wordsOfType[rest[1]];
      result.insert(result.end(), {(length + valueWords) << 16 | Constant, rest[1], rest[2]});
      result.resize(result.size() + valueWords);
    } else {
      result.insert(result.end(), rest.begin(), rest.begin() + length);
    }
    rest = rest.subspan(length);
  }
  return {reinterpret_cast<const char *>(result.data()), result.size() * sizeof(uint32_t)};
}

} // namespace passlight::protocol
