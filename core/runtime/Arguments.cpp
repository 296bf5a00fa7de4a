#include "core/runtime/Arguments.h"

#include "core/protocol/values/GeneratedInputs.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"

#include <cmath>
#include <cstring>

namespace passlight::runtime {
namespace {

using Shape = std::vector<int64_t>;

/// A memref's sizes, and then its strides, follow the slots of a MemRefDescriptor.
constexpr size_t firstSizeSlot = sizeof(MemRefDescriptor) / bundle::slotBytes;

std::string describe(const Shape &shape, const std::string &element,
                     const std::vector<bool> &isDynamic = {}) {
  std::string text;
  for (size_t at = 0; at < shape.size(); ++at)
    text += (at < isDynamic.size() && isDynamic[at] ? "?" : std::to_string(shape[at])) + "x";
  return text + element;
}

std::string describe(const ValueSpec &spec) {
  return describe(spec.shape, spec.element, spec.isDynamic);
}

/// Returns whether a .npy file of the type `saved` can supply `wanted`. MLIR's integers are mostly
/// signless, so either sign will do. PyTorch cannot hand bf16 to NumPy, so its users save the bits
/// as 16-bit integers, or the values as f32.
bool canHold(const ElementType &saved, const ElementType &wanted) {
  if (wanted.kind == NumberKind::BFloat &&
      ((saved.kind == NumberKind::Integer && saved.bytes == 2) || &saved == findElementType("f32")))
    return true;
  return saved.kind == wanted.kind && saved.bytes == wanted.bytes;
}

DenseArray readAs(const ElementType &type, const std::string &path) {
  DenseArray saved = readNpy(path);
  if (saved.type->bytes == type.bytes)
    return {&type, saved.shape, std::move(saved.bytes)};
  DenseArray array{&type, saved.shape, std::string(saved.numberCount() * type.bytes, 0)};
  for (size_t at = 0; at < array.numberCount(); ++at) {
    writeNumber(type, &array.bytes[at * type.bytes], saved.numberAt(at));
    if (array.numberAt(at) != saved.numberAt(at) && !std::isnan(saved.numberAt(at)))
      throw InputError("the file holds " + std::string(saved.type->name) + ", and " + type.name +
                       " cannot hold its element " + std::to_string(at) + " exactly");
  }
  return array;
}

/// Parses an integer of this type. A signless integer may be given with either sign.
std::optional<ExactNumber> parseInteger(const ElementType &type, const std::string &text) {
  std::optional<ExactNumber> number = parseNumber<uint64_t>(text);
  if (!number)
    number = parseNumber<int64_t>(text);
  ExactNumber count = std::ldexp(1.0L, 8 * type.bytes);
  if (number && (*number >= count || *number < (type.isUnsigned ? 0 : -count / 2)))
    throw InputError(text + " is outside the range of " + type.name);
  return number;
}

DenseArray filledWith(const ValueSpec &spec, const Shape &shape, const std::string &text) {
  const ElementType &type = *findElementType(spec.element);
  std::optional<ExactNumber> number = parseNumber<double>(text);
  if (type.kind == NumberKind::Integer)
    number = parseInteger(type, text);
  if (!number)
    throw InputError("expected a number, a shape or a .npy file that fits " + describe(spec) +
                     ", or one of positive, small, signs, ties, edges and nans");
  DenseArray array{&type, shape, std::string(elementCount(shape) * type.bytes, 0)};
  for (size_t at = 0; at < array.bytes.size(); at += type.bytes)
    writeNumber(type, &array.bytes[at], *number);
  return array;
}

Shape shapeOf(const ValueSpec &spec, const GivenArgument &given) {
  if (!given.value.ends_with(".npy"))
    return given.shape.value_or(spec.shape);
  DenseArray header = readNpyHeader(given.value);
  if (!canHold(*header.type, *findElementType(spec.element)) || !fitsShape(spec, header.shape))
    throw InputError("the array in the file is " + describe(header.shape, header.type->name) +
                     ", and the argument is " + describe(spec));
  return header.shape;
}

/// Returns the bytes that an argument takes, with the gaps of a strided layout. The result is a
/// double so that it cannot overflow.
double bytesToHold(const ValueSpec &spec, const Shape &shape) {
  double count = 1;
  auto span = static_cast<double>(spec.offset);
  for (size_t at = 0; at < shape.size(); ++at) {
    count *= static_cast<double>(shape[at]);
    if (at < spec.strides.size() && spec.strides[at] > 0)
      span += static_cast<double>(shape[at] - 1) * static_cast<double>(spec.strides[at]);
  }
  return std::max(count, span) * findElementType(spec.element)->bytes;
}

/// Returns a memref descriptor for the array's own bytes.
EntrySlots denseDescriptor(const DenseArray &array) {
  auto address = reinterpret_cast<int64_t>(array.bytes.data());
  EntrySlots slots{address, address, 0};
  slots.insert(slots.end(), array.shape.begin(), array.shape.end());
  slots.resize(slots.size() + array.shape.size());
  int64_t stride = 1;
  for (size_t at = array.shape.size(); at-- > 0; stride *= array.shape[at])
    slots[firstSizeSlot + array.shape.size() + at] = stride;
  return slots;
}

void copyElements(const DenseArray &array, const int64_t *from, const int64_t *to,
                  Execution &execution) {
  forEachContiguousRange(array.type->bytes, std::ssize(array.shape), asDescriptor(from),
                         asDescriptor(to), [&](char *target, const char *source, size_t bytes) {
                           execution.read(target, source, bytes);
                         });
}

} // namespace

std::vector<DenseArray> prepareArguments(const EntrySignature &entry,
                                         const std::vector<std::string> &assignments,
                                         int64_t memoryLimit, bool fillsBuffers) {
  std::vector<GivenArgument> given = parseGivenArguments(entry, assignments);
  auto forEachArgument = [&](const auto &step) {
    for (size_t at = 0; at < given.size(); ++at) {
      try {
        step(at, entry.arguments[at]);
      } catch (const InputError &error) {
        if (!given[at].assignment.empty())
          throw InputError("--arg " + given[at].assignment + ": " + error.what());
        throw InputError("argument " + std::to_string(at) + " of @" + entry.name + ": " +
                         error.what());
      }
    }
  };

  std::vector<DenseArray> arrays(given.size());
  double total = 0;
  forEachArgument([&](size_t at, const ValueSpec &spec) {
    arrays[at].shape = shapeOf(spec, given[at]);
    total += bytesToHold(spec, arrays[at].shape);
    // The program gets a copy of each argument, so that every repeat starts from the same values.
    if (fillsBuffers && 2 * total > static_cast<double>(memoryLimit))
      throw InputError(describe(arrays[at].shape, spec.element) +
                       " is too large: with it the arguments take " + formatQuantity(total, "B") +
                       ", a run needs twice that, and the memory limit is " +
                       formatBytes(memoryLimit));
  });
  forEachArgument([&](size_t at, const ValueSpec &spec) {
    const std::string &value = given[at].value;
    if (spec.isBuffer && !fillsBuffers)
      arrays[at].type = findElementType(spec.element);
    else if (value.ends_with(".npy"))
      arrays[at] = readAs(*findElementType(spec.element), value);
    else if (!value.empty())
      arrays[at] = filledWith(spec, arrays[at].shape, value);
    else
      arrays[at] = generateArgument(entry, at, arrays[at].shape,
                                    given[at].generator.value_or(InputGenerator()));
  });
  return arrays;
}

EntrySlots toSlots(const ValueSpec &spec, const DenseArray &array, Execution &execution) {
  if (!spec.isBuffer) {
    EntrySlots slots(spec.slotCount());
    size_t partBytes = array.bytes.size() / slots.size();
    for (size_t part = 0; part < slots.size(); ++part)
      std::memcpy(&slots[part], &array.bytes[part * partBytes], partBytes);
    return slots;
  }

  EntrySlots dense = denseDescriptor(array);
  EntrySlots slots = dense;
  size_t rank = array.shape.size();
  int64_t span = 1;
  for (size_t at = rank; at-- > 0;) {
    int64_t &stride = slots[firstSizeSlot + rank + at];
    stride = spec.strides[at] < 0 ? span : spec.strides[at];
    span += std::max<int64_t>(array.shape[at] - 1, 0) * stride;
  }
  size_t bytes = (spec.offset + span) * array.type->bytes;
  void *memory =
      spec.onDevice ? execution.allocateHostShared(bytes) : execution.allocateOnHost(bytes, 1);
  slots[0] = slots[1] = reinterpret_cast<int64_t>(memory);
  slots[2] = spec.offset;
  if (execution.skipsData)
    return slots;
  std::memset(memory, 0, bytes);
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
  array.shape.assign(slots + firstSizeSlot, slots + firstSizeSlot + spec.shape.size());
  array.bytes.resize(elementCount(array.shape) * array.type->bytes);
  copyElements(array, slots, denseDescriptor(array).data(), execution);
  return array;
}

} // namespace passlight::runtime
