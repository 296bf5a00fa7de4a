#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace passlight {

/// An argument or result of the entry function.
struct ValueSpec {
  /// As MLIR prints it: "f32", "i1", "index", "complex<f64>".
  std::string element;
  /// A tensor or memref, which may still have rank 0.
  bool isBuffer = false;
  /// The sizes to run with. A result's are known only once it has run.
  std::vector<int64_t> shape;
  std::vector<bool> isDynamic;
  /// Negative where the layout leaves a stride open.
  std::vector<int64_t> strides;
  int64_t offset = 0;
  /// Its type puts it in the GPU's global memory.
  bool onDevice = false;

  /// How many scalars and pointers the value is made of in the LLVM calling convention.
  size_t slotCount() const;
};

struct EntrySignature {
  std::string name;
  std::vector<ValueSpec> arguments;
  std::vector<ValueSpec> results;
  /// The value of generated integer arguments, and the bound of generated integer data. No buffer
  /// is smaller along any dimension, so both are safe as indices and trip counts.
  int64_t extent = 0;
};

enum class NumberKind : uint8_t { Bool, Integer, Float, BFloat, Complex };

struct ElementType {
  const char *name;
  NumberKind kind;
  int bytes;
  /// NumPy's "descr".
  const char *npy;
};

/// Null for a type that arguments and results cannot have.
const ElementType *findElementType(const std::string &name);

/// Of a complex number, these take the real part; the imaginary one is half the size further on.
double readNumber(const ElementType &type, const void *from);
void writeNumber(const ElementType &type, void *to, double value);

} // namespace passlight
