#pragma once

#include "core/model/Signature.h"

#include <filesystem>

namespace passlight {

/// A dense row-major array, as NumPy's .npy files hold.
struct DenseArray {
  const ElementType *type = nullptr;
  std::vector<int64_t> shape;
  std::string bytes;
};

int64_t elementCount(const std::vector<int64_t> &shape);

/// Both throw InputError.
DenseArray readNpy(const std::filesystem::path &path);
void writeNpy(const std::filesystem::path &path, const DenseArray &array);

} // namespace passlight
