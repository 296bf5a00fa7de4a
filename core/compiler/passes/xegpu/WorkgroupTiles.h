#pragma once

// Builds the XeGPU ops with which a workgroup loads and stores its tiles of linalg's operands.

#include "core/compiler/passes/common/Payload.h"

#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

namespace passlight::compiler {

/// What a loop of a matmul, or of an elementwise op beside it, runs over.
enum class Axis : uint8_t { Rows, Columns, Depth, Batch };

/// Returns the axis of each of the operand's subscripts, with nothing for a constant one.
SmallVector<std::optional<Axis>> axesOf(LinalgOp op, OpOperand &operand);

/// Returns whether the operand's tiles have two dimensions, and so are accessed as blocks.
bool hasBlocks(LinalgOp op, OpOperand &operand);

/// The tile sizes along the rows, the columns and the depth.
struct XeTiling {
  std::array<int64_t, 3> workgroup;
  std::array<int64_t, 3> subgroup;

  int64_t sizeAlong(Axis axis) const { return workgroup[llvm::to_underlying(axis)]; }
  int64_t subgroupsAlong(Axis axis) const {
    return sizeAlong(axis) / subgroup[llvm::to_underlying(axis)];
  }
};

/// The axes along a tile's rows and along its columns.
using TileAxes = std::array<Axis, 2>;
constexpr TileAxes resultAxes{Axis::Rows, Axis::Columns};

class WorkgroupTiles {
public:
  WorkgroupTiles(IndexBuilder &b, const XeTiling &tiling) : b(b), tiling(tiling) {}

  /// Returns the layout of a tile. The operands of a dpas are shared by a row or a column of
  /// subgroups.
  xegpu::LayoutAttr layoutOf(TileAxes axes, bool isTransposed = false) const;
  VectorType typeOf(TileAxes axes, Type element) const;

  /// Gives the value a layout, where upstream's passes look for it.
  static Value withLayout(Value value, xegpu::DistributeLayoutAttr layout);

  /// Builds the tile of a buffer with those subscripts. It is transposed or broadcast to have the
  /// `wanted` axes, or is a single number if no subscript runs along them.
  Value load(Value buffer, ArrayRef<std::optional<Axis>> subscripts, TileAxes wanted);
  void store(Value tile, Value buffer, ArrayRef<std::optional<Axis>> subscripts);

  /// The first index of the current tile along each axis.
  std::array<Value, 4> origin;

private:
  Value originAlong(std::optional<Axis> axis) {
    return axis ? origin[llvm::to_underlying(*axis)] : b.constant(0);
  }

  /// Returns the view that is left when all subscripts but those of a tile are fixed.
  Value viewOf(Value buffer, ArrayRef<std::optional<Axis>> subscripts);
  Value describe(Value view, TileAxes axes, bool isTransposed);
  Value loadLine(Value view, Axis axis, bool isTransposed);
  Value transposed(Value tile, TileAxes wanted);

  IndexBuilder &b;
  const XeTiling &tiling;
};

} // namespace passlight::compiler
