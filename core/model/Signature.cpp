#include "core/model/Signature.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace passlight {

size_t ValueSpec::slotCount() const {
  if (isBuffer)
    return 3 + 2 * shape.size();
  return element.starts_with("complex") ? 2 : 1;
}

const ElementType *findElementType(const std::string &name) {
  using enum NumberKind;
  static constexpr ElementType types[] = {
      {"i1", Bool, 1, "|b1"},
      {"i8", Integer, 1, "|i1"},
      {"i16", Integer, 2, "<i2"},
      {"i32", Integer, 4, "<i4"},
      {"i64", Integer, 8, "<i8"},
      {"index", Integer, 8, "<i8"},
      {"f16", Float, 2, "<f2"},
      {"bf16", BFloat, 2, "<V2"},
      {"f32", Float, 4, "<f4"},
      {"f64", Float, 8, "<f8"},
      {"complex<f32>", Complex, 8, "<c8"},
      {"complex<f64>", Complex, 16, "<c16"},
  };
  for (const ElementType &type : types)
    if (name == type.name)
      return &type;
  return nullptr;
}

template <typename T>
static T load(const void *from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
static void store(void *to, T value) {
  std::memcpy(to, &value, sizeof value);
}

static int partBytes(const ElementType &type) {
  return type.kind == NumberKind::Complex ? type.bytes / 2 : type.bytes;
}

double readNumber(const ElementType &type, const void *from) {
  if (type.kind == NumberKind::Bool)
    return load<uint8_t>(from) & 1;
  if (type.kind == NumberKind::BFloat)
    return std::bit_cast<float>(uint32_t{load<uint16_t>(from)} << 16);
  bool isInteger = type.kind == NumberKind::Integer;
  switch (partBytes(type)) {
  case 1:
    return load<int8_t>(from);
  case 2:
    return isInteger ? load<int16_t>(from) : static_cast<double>(load<_Float16>(from));
  case 4:
    return isInteger ? load<int32_t>(from) : static_cast<double>(load<float>(from));
  default:
    return isInteger ? static_cast<double>(load<int64_t>(from)) : load<double>(from);
  }
}

void writeNumber(const ElementType &type, void *to, double value) {
  if (type.kind == NumberKind::Bool) {
    store<uint8_t>(to, value != 0);
  } else if (type.kind == NumberKind::Integer) {
    int64_t whole = std::llround(value);
    std::memcpy(to, &whole, type.bytes);
  } else if (type.kind == NumberKind::BFloat) {
    store<uint16_t>(to, std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16);
  } else if (partBytes(type) == 2) {
    store(to, static_cast<_Float16>(value));
  } else if (partBytes(type) == 4) {
    store(to, static_cast<float>(value));
  } else {
    store(to, value);
  }
}

} // namespace passlight
