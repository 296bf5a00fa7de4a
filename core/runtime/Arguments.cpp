#include "core/runtime/Arguments.h"

#include "core/model/InputError.h"

#include <charconv>
#include <cstring>
#include <optional>
#include <random>

namespace passlight {
namespace {

using Shape = std::vector<int64_t>;

template <typename Number>
std::optional<Number> parseWhole(std::string_view text) {
  Number number{};
  auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<Shape> parseShape(std::string_view text) {
  Shape shape;
  for (size_t start = 0; start <= text.size();) {
    size_t end = std::min(text.find('x', start), text.size());
    shape.push_back(parseWhole<int64_t>(text.substr(start, end - start)).value_or(-1));
    if (shape.back() < 0)
      return std::nullopt;
    start = end + 1;
  }
  return shape;
}

std::string describe(const ValueSpec &spec) {
  std::string text;
  for (size_t at = 0; at < spec.shape.size(); ++at)
    text += (spec.isDynamic[at] ? "?" : std::to_string(spec.shape[at])) + "x";
  return text + spec.element;
}

bool fits(const ValueSpec &spec, const Shape &shape) {
  if (shape.size() != spec.shape.size())
    return false;
  for (size_t at = 0; at < shape.size(); ++at)
    if (!spec.isDynamic[at] && shape[at] != spec.shape[at])
      return false;
  return true;
}

DenseArray filled(const ElementType &type, const Shape &shape,
                  const std::function<double(int64_t)> &valueAt) {
  int64_t count = elementCount(shape);
  DenseArray array{&type, shape, std::string(count * type.bytes, 0)};
  for (int64_t index = 0; index < count; ++index)
    writeNumber(type, &array.bytes[index * type.bytes], valueAt(index));
  return array;
}

/// Floats are in (0, 1], and matrices are diagonally dominant, so that solvers stay finite.
DenseArray generate(const ValueSpec &spec, const Shape &shape, int64_t extent, size_t seed) {
  const ElementType &type = *findElementType(spec.element);
  std::minstd_rand random(seed + 1);
  return filled(type, shape, [&](int64_t index) -> double {
    auto draw = static_cast<int64_t>(random() >> 8);
    if (type.kind == NumberKind::Bool)
      return spec.isBuffer ? static_cast<double>(draw & 1) : 1;
    if (type.kind == NumberKind::Integer)
      return static_cast<double>(spec.isBuffer ? 1 + draw % std::max<int64_t>(extent - 1, 1)
                                               : extent);
    bool onDiagonal = shape.size() == 2 && index / shape[1] == index % shape[1];
    return static_cast<double>(1 + draw % 256) / 256 +
           (onDiagonal ? static_cast<double>(shape[1]) : 0);
  });
}

DenseArray readGiven(const ValueSpec &spec, const std::string &value, int64_t extent, size_t seed) {
  const ElementType &type = *findElementType(spec.element);
  if (value.ends_with(".npy")) {
    DenseArray array = readNpy(value);
    if (std::string_view(array.type->npy) != type.npy || !fits(spec, array.shape))
      throw InputError("the array in the file does not have the type " + describe(spec));
    return array;
  }
  std::optional<Shape> shape = parseShape(value);
  if (spec.isBuffer && shape && fits(spec, *shape))
    return generate(spec, *shape, extent, seed);

  bool isInteger = type.kind == NumberKind::Integer;
  if (std::optional<int64_t> whole = parseWhole<int64_t>(value);
      whole && isInteger && !spec.isBuffer)
    return {&type, {}, std::string(reinterpret_cast<const char *>(&*whole), type.bytes)};
  std::optional<double> number = parseWhole<double>(value);
  if (!number || (isInteger && !parseWhole<int64_t>(value)))
    throw InputError("expected a number, a shape or a .npy file that fits " + describe(spec));
  return filled(type, spec.shape, [&](int64_t) { return *number; });
}

/// A descriptor for the array's own bytes.
Slots denseDescriptor(const DenseArray &array) {
  auto address = reinterpret_cast<int64_t>(array.bytes.data());
  Slots slots{address, address, 0};
  slots.insert(slots.end(), array.shape.begin(), array.shape.end());
  slots.resize(slots.size() + array.shape.size());
  int64_t stride = 1;
  for (size_t at = array.shape.size(); at-- > 0; stride *= array.shape[at])
    slots[3 + array.shape.size() + at] = stride;
  return slots;
}

void copyElements(const DenseArray &array, const int64_t *from, const int64_t *to,
                  Execution &execution) {
  forEachStretch(array.type->bytes, std::ssize(array.shape),
                 *reinterpret_cast<const MemRefDescriptor *>(from),
                 *reinterpret_cast<const MemRefDescriptor *>(to),
                 [&](char *target, const char *source, size_t bytes) {
                   execution.read(target, source, bytes);
                 });
}

} // namespace

std::vector<DenseArray> prepareArguments(const EntrySignature &entry,
                                         const std::vector<std::string> &given) {
  std::vector<DenseArray> arrays(entry.arguments.size());
  for (const std::string &assignment : given) {
    try {
      size_t equals = assignment.find('=');
      size_t index = parseWhole<size_t>(assignment.substr(0, equals)).value_or(arrays.size());
      if (equals == std::string::npos || index >= arrays.size())
        throw InputError("expected N=VALUE, where N counts the " + std::to_string(arrays.size()) +
                         " arguments of @" + entry.name + " from 0");
      arrays[index] =
          readGiven(entry.arguments[index], assignment.substr(equals + 1), entry.extent, index);
    } catch (const InputError &error) {
      throw InputError("--arg " + assignment + ": " + error.what());
    }
  }
  for (size_t index = 0; index < arrays.size(); ++index)
    if (const ValueSpec &spec = entry.arguments[index]; !arrays[index].type)
      arrays[index] = generate(spec, spec.shape, entry.extent, index);
  return arrays;
}

Slots toSlots(const ValueSpec &spec, const DenseArray &array, Execution &execution) {
  if (!spec.isBuffer) {
    Slots slots(spec.slotCount());
    size_t partBytes = array.bytes.size() / slots.size();
    for (size_t part = 0; part < slots.size(); ++part)
      std::memcpy(&slots[part], &array.bytes[part * partBytes], partBytes);
    return slots;
  }

  Slots dense = denseDescriptor(array);
  Slots slots = dense;
  size_t rank = array.shape.size();
  int64_t span = 1;
  for (size_t at = rank; at-- > 0;) {
    int64_t &stride = slots[3 + rank + at];
    stride = spec.strides[at] < 0 ? span : spec.strides[at];
    span += std::max<int64_t>(array.shape[at] - 1, 0) * stride;
  }
  size_t bytes = (spec.offset + span) * array.type->bytes;
  void *memory =
      spec.onDevice ? execution.allocateShared(bytes) : execution.allocateOnHost(bytes, 1);
  std::memset(memory, 0, bytes);
  slots[0] = slots[1] = reinterpret_cast<int64_t>(memory);
  slots[2] = spec.offset;
  copyElements(array, dense.data(), slots.data(), execution);
  return slots;
}

DenseArray fromSlots(const ValueSpec &spec, const int64_t *slots, Execution &execution) {
  DenseArray array{findElementType(spec.element)};
  if (!spec.isBuffer) {
    for (size_t part = 0; part < spec.slotCount(); ++part)
      array.bytes.append(reinterpret_cast<const char *>(slots + part),
                         array.type->bytes / spec.slotCount());
    return array;
  }
  array.shape.assign(slots + 3, slots + 3 + spec.shape.size());
  array.bytes.resize(elementCount(array.shape) * array.type->bytes);
  copyElements(array, slots, denseDescriptor(array).data(), execution);
  return array;
}

} // namespace passlight
