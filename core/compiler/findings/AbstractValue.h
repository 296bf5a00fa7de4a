#pragma once

// The abstract domain of AbstractInterpreter: what it knows of an SSA value.

#include "core/checker/MemoryChecker.h"
#include "core/compiler/analysis/Mlir.h"

namespace passlight::compiler {

/// A sign-extended integer constant, or a symbolic unknown.
struct Scalar {
  /// The constant. For an unknown condition, 1 means its negation.
  int64_t value = 0;
  /// The id that tells unknown values apart, or zero for a constant.
  uint32_t unknown = 0;

  bool isKnown() const { return unknown == 0; }
  bool operator==(const Scalar &) const = default;
};

inline bool allKnown(ArrayRef<Scalar> scalars) {
  return llvm::all_of(scalars, std::mem_fn(&Scalar::isKnown));
}

/// A memref: a strided view of an allocation. Unknown sizes are replaced by stand-ins in `extents`.
struct View {
  Allocation *memory = nullptr;
  int64_t elementBytes = 1;
  SmallVector<Scalar, 4> sizes;

  /// Whether pointer, offset and strides are known. If not, the view may be any part of `memory`.
  bool hasKnownLayout = false;
  /// The byte offset of the aligned pointer from the start of the allocation.
  int64_t alignedPointer = 0;
  /// The offset from the aligned pointer. It counts elements, as the strides do.
  int64_t offset = 0;
  SmallVector<int64_t, 4> strides;
  /// The sizes, with a stand-in for each unknown one.
  SmallVector<int64_t, 4> extents;

  /// The elements of the allocation, if it is a constant global of integers.
  DenseIntElementsAttr contents;

  bool hasKnownSizes() const { return allKnown(sizes); }
  bool isEmpty() const { return llvm::is_contained(sizes, Scalar{0}); }
  int64_t firstByte() const { return alignedPointer + offset * elementBytes; }
  /// Returns the half-open range of bytes that the view spans.
  std::pair<int64_t, int64_t> byteRange() const;
  /// Returns whether the byte ranges of the two views intersect.
  bool mayOverlap(const View &other) const;
};

/// Splits a copy between two views into contiguous ranges. Returns nothing if a layout is unknown,
/// the shapes differ, or there would be too many ranges.
std::optional<SmallVector<CopyRange>> copyRangesBetween(const View &from, const View &to);

/// The place in an allocation that one of XeGPU's descriptors stands for.
struct Descriptor {
  /// The offset of the matrix, or of the base of a scattered descriptor, in the allocation.
  int64_t firstByte = 0;
  /// Whether `firstByte` is known. The other fields are of use without it.
  bool hasKnownBase = false;
  /// The matrix of a block descriptor, in elements.
  Scalar height;
  Scalar width;
  Scalar pitch;
  /// The row and the column of a block, or the offset of each chunk of a scattered descriptor.
  SmallVector<Scalar, 2> offsets;
};

struct AbstractValue {
  Scalar scalar;
  /// The memref, or null for another type or a buffer that the interpreter no longer tracks.
  /// For a descriptor it is the whole allocation.
  std::shared_ptr<const View> view;
  /// The place of a descriptor within `view`, or null if that is unknown.
  std::shared_ptr<const Descriptor> descriptor;
};

inline AbstractValue asValue(View view) {
  return {.view = std::make_shared<const View>(std::move(view))};
}

using AbstractValues = SmallVector<AbstractValue, 2>;

} // namespace passlight::compiler
