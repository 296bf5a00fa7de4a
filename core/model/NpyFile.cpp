#include "core/model/NpyFile.h"

#include "core/model/InputError.h"

#include <cstring>
#include <fstream>
#include <regex>
#include <sstream>

namespace passlight {

constexpr std::string_view magic = "\x93NUMPY";

int64_t elementCount(const std::vector<int64_t> &shape) {
  constexpr int64_t limit = int64_t{1} << 40;
  int64_t count = 1;
  for (int64_t size : shape)
    if (__builtin_mul_overflow(count, size, &count) || count > limit)
      throw InputError("an array may have at most 2^40 elements");
  return count;
}

static std::string headerField(const std::string &header, const std::string &pattern) {
  std::smatch match;
  if (!std::regex_search(header, match, std::regex(pattern)))
    throw InputError("its header is damaged");
  return match[1];
}

static const ElementType *typeOf(const std::string &descr) {
  for (const char *name : {"i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64",
                           "complex<f32>", "complex<f64>"})
    if (const ElementType *type = findElementType(name); descr == type->npy)
      return type;
  throw InputError("elements of type '" + descr + "' are not supported");
}

/// NumPy saves a transposed array in column-major order.
static std::string toRowMajor(const DenseArray &array) {
  std::string bytes(array.bytes.size(), 0);
  size_t width = array.type->bytes;
  for (size_t from = 0; from * width < bytes.size(); ++from) {
    size_t rest = from;
    size_t to = 0;
    for (int64_t size : array.shape) {
      to = to * size + rest % size;
      rest /= size;
    }
    std::memcpy(&bytes[to * width], &array.bytes[from * width], width);
  }
  return bytes;
}

static DenseArray parseNpy(const std::string &file) {
  constexpr size_t lengthAt = 8;
  constexpr uint32_t longestHeader = 4096;
  if (!file.starts_with(magic) || file.size() < lengthAt + 4)
    throw InputError("it is not a .npy file");
  size_t lengthBytes = file[magic.size()] == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, &file[lengthAt], lengthBytes);
  std::string header = file.substr(lengthAt + lengthBytes, std::min(length, longestHeader));

  DenseArray array{.type = typeOf(headerField(header, R"('descr':\s*'([^']*)')"))};
  std::istringstream sizes(headerField(header, R"('shape':\s*\(([0-9, ]*)\))"));
  for (int64_t size = 0; sizes >> size; sizes.ignore())
    array.shape.push_back(size);
  array.bytes = file.substr(std::min(file.size(), lengthAt + lengthBytes + length));
  if (std::ssize(array.bytes) != elementCount(array.shape) * array.type->bytes)
    throw InputError("its data does not have the size that its header gives");
  if (headerField(header, R"('fortran_order':\s*(\w+))") == "True")
    array.bytes = toRowMajor(array);
  return array;
}

DenseArray readNpy(const std::filesystem::path &path) {
  try {
    std::ifstream in(path, std::ios::binary);
    if (!in)
      throw InputError(std::strerror(errno));
    return parseNpy((std::ostringstream() << in.rdbuf()).str());
  } catch (const InputError &error) {
    throw InputError("cannot read " + path.string() + ": " + error.what());
  }
}

void writeNpy(const std::filesystem::path &path, const DenseArray &array) {
  std::string header =
      "{'descr': '" + std::string(array.type->npy) + "', 'fortran_order': False, 'shape': (";
  for (int64_t size : array.shape)
    header += std::to_string(size) + ", ";
  header += "), }";
  constexpr size_t prefixBytes = 10;
  constexpr size_t alignment = 64;
  header.append(alignment - 1 - (prefixBytes + header.size()) % alignment, ' ') += '\n';

  std::ofstream out(path, std::ios::binary);
  out << magic << '\1' << '\0' << static_cast<char>(header.size() & 0xff)
      << static_cast<char>(header.size() >> 8) << header << array.bytes;
  if (!out.flush())
    throw InputError("cannot write " + path.string() + ": " + std::strerror(errno));
}

} // namespace passlight
