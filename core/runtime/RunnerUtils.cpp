// The functions of MLIR's runner utilities that test programs call, printing the same text. MLIR's
// own libraries would bring all of LLVM into this process.

#include "core/runtime/Sanitizer.h"

#include <bit>
#include <cinttypes>
#include <cmath>
#include <cstring>

using namespace passlight;

namespace {

struct UnrankedMemRef {
  int64_t rank;
  const MemRefDescriptor *descriptor;
};

void printNumber(const ElementType &type, const char *address) {
  if (type.kind == NumberKind::Complex) {
    std::printf("(%g,%g)", readNumber(type, address), readNumber(type, address + type.bytes / 2));
  } else if (type.kind != NumberKind::Integer) {
    std::printf("%g", readNumber(type, address));
  } else if (type.bytes == 1) {
    std::putchar(*address);
  } else if (type.bytes == sizeof(int64_t)) {
    int64_t value = 0;
    std::memcpy(&value, address, sizeof value);
    std::printf("%" PRId64, value);
  } else {
    std::printf("%.0f", readNumber(type, address));
  }
}

void printElements(const ElementType &type, UnrankedMemRef memref, int64_t dimension, int64_t at) {
  const MemRefDescriptor &buffer = *memref.descriptor;
  if (dimension == memref.rank) {
    char *element = buffer.aligned + at * type.bytes;
    if (Sanitizer *sanitizer = Sanitizer::current())
      element = sanitizer->access(sanitizer->printingOp, buffer.aligned, element, type.bytes,
                                  Touch::Read);
    return printNumber(type, element);
  }
  std::putchar('[');
  for (int64_t index = 0; index < buffer.size(dimension); ++index) {
    if (index > 0)
      std::printf(", %s%*s", dimension + 1 < memref.rank ? "\n" : "",
                  static_cast<int>(dimension) + 1, "");
    printElements(type, memref, dimension + 1, at + index * buffer.stride(memref.rank, dimension));
  }
  std::putchar(']');
}

void printShape(const char *title, UnrankedMemRef memref) {
  const MemRefDescriptor &buffer = *memref.descriptor;
  std::printf("%s base@ = %p rank = %" PRId64 " offset = %" PRId64, title,
              static_cast<void *>(buffer.aligned), memref.rank, buffer.offset);
  for (auto [name, first] : {std::pair("sizes", int64_t{0}), {"strides", memref.rank}}) {
    std::printf(" %s = [", name);
    for (int64_t dimension = 0; dimension < memref.rank; ++dimension)
      std::printf("%s%" PRId64, dimension ? ", " : "", buffer.size(first + dimension));
    std::putchar(']');
  }
}

void printMemRef(const char *title, const char *element, UnrankedMemRef memref) {
  printShape(title, memref);
  std::printf(" data = \n%s", memref.rank == 0 ? "[" : "");
  printElements(*findElementType(element), memref, 0, memref.descriptor->offset);
  std::puts(memref.rank == 0 ? "]" : "");
}

void printBits(const char *element, uint16_t bits) {
  std::printf("%g", readNumber(*findElementType(element), &bits));
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" {

#define PASSLIGHT_PRINT_MEMREF(SUFFIX, ELEMENT)                                                    \
  void _mlir_ciface_printMemref##SUFFIX(const UnrankedMemRef *memref) {                            \
    printMemRef("Unranked Memref", ELEMENT, *memref);                                              \
  }                                                                                                \
  void printMemref##SUFFIX(int64_t rank, const MemRefDescriptor *descriptor) {                     \
    printMemRef("Unranked Memref", ELEMENT, {rank, descriptor});                                   \
  }                                                                                                \
  void _mlir_ciface_printMemref1d##SUFFIX(const MemRefDescriptor *descriptor) {                    \
    printMemRef("Memref", ELEMENT, {1, descriptor});                                               \
  }                                                                                                \
  void _mlir_ciface_printMemrefShape##SUFFIX(const UnrankedMemRef *memref) {                       \
    printShape("Unranked Memref", *memref);                                                        \
    std::putchar('\n');                                                                            \
  }
PASSLIGHT_PRINT_MEMREF(I8, "i8")
PASSLIGHT_PRINT_MEMREF(I16, "i16")
PASSLIGHT_PRINT_MEMREF(I32, "i32")
PASSLIGHT_PRINT_MEMREF(I64, "i64")
PASSLIGHT_PRINT_MEMREF(Ind, "index")
PASSLIGHT_PRINT_MEMREF(F16, "f16")
PASSLIGHT_PRINT_MEMREF(BF16, "bf16")
PASSLIGHT_PRINT_MEMREF(F32, "f32")
PASSLIGHT_PRINT_MEMREF(F64, "f64")
PASSLIGHT_PRINT_MEMREF(C32, "complex<f32>")
PASSLIGHT_PRINT_MEMREF(C64, "complex<f64>")
#undef PASSLIGHT_PRINT_MEMREF

void printI64(int64_t value) { std::printf("%" PRId64, value); }
void printU64(uint64_t value) { std::printf("%" PRIu64, value); }
void printF64(double value) { std::printf("%g", value); }
void printF32(float value) { printF64(value); }
void printF16(uint16_t bits) { printBits("f16", bits); }
void printBF16(uint16_t bits) { printBits("bf16", bits); }
void printString(const char *text) { std::fputs(text, stdout); }
void printOpen() { printString("( "); }
void printClose() { printString(" )"); }
void printComma() { printString(", "); }
void printNewline() { printString("\n"); }
void printFlops(double flops) { std::fprintf(stderr, "%f GFLOPS\n", flops / 1e9); }

double rtclock() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

int64_t _mlir_ciface_nanoTime() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

void memrefCopy(int64_t elementBytes, const UnrankedMemRef *from, const UnrankedMemRef *to) {
  forEachStretch(elementBytes, from->rank, *from->descriptor, *to->descriptor, std::memmove);
}

/// LLVM calls this on CPUs without bf16, and GCC's runtime has it only from version 13. The result
/// goes in a floating-point register.
float __truncsfbf2(float value) {
  auto bits = std::bit_cast<uint32_t>(value);
  uint32_t rounded = std::isnan(value) ? bits | 0x400000 : bits + 0x7fff + ((bits >> 16) & 1);
  return std::bit_cast<float>(rounded >> 16);
}

float __truncdfbf2(double value) { return __truncsfbf2(static_cast<float>(value)); }

} // extern "C"
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
