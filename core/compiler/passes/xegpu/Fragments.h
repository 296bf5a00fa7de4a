#pragma once

// Moves the tiles of a subgroup into its lanes, and back.
//
// A tile is either *uniform*, so that every lane has all of it, or *distributed*. The elements of a
// distributed tile are dealt out to the lanes in row-major order, a *run* of neighbours at a time,
// which XeGPU calls lane_data. Each lane keeps its share in a flat vector, its *fragment*.

#include "core/compiler/passes/xegpu/Emulation.h"

namespace passlight::compiler {

inline VectorType withShape(VectorType type, ArrayRef<int64_t> shape) {
  return VectorType::get(shape, type.getElementType());
}

/// Returns whether the type is a vector that can be dealt out to the lanes in runs of that length.
bool canDistribute(Type tile, int64_t run);

/// Returns the place in its lane's fragment of the tile's element with that row-major index.
inline int64_t positionInFragment(int64_t index, int64_t run) {
  return index / (run * xeSubgroupSize) * run + index % run;
}

/// Returns the run with which the tile is distributed, or nothing if it is uniform. A slice or a
/// broadcast of a distributed tile counts as distributed.
std::optional<int64_t> runOf(Value tile);

/// Returns the run that gives each lane a column of the tile, also if its rows are packed (VNNI).
int64_t runOfColumns(VectorType tile);

/// Returns whether each element of the op's result is a fixed element of one of its operands.
bool onlyMovesElements(Operation *op);

/// Some of a fragment's elements: element i of `values` is the one at `positions[i]`.
struct FragmentPart {
  Value values;
  SmallVector<int64_t> positions;
};

struct FragmentBuilder : VectorBuilder {
  using VectorBuilder::VectorBuilder;

  static VectorType fragmentTypeOf(Type tile);

  /// Builds this lane's fragment of any tile that can be distributed with that run.
  Value fragmentOf(Value tile, int64_t run);

  /// Returns a cast that stands for the tile of which each lane has this fragment.
  Value tileOf(Value fragment, int64_t run, Type tile);

  /// Builds a fragment from parts that together have all its elements.
  Value assemble(VectorType type, ArrayRef<FragmentPart> parts);
};

/// Erases the ops whose tiles nothing needs any more. Each cast from tileOf() that is still in use
/// becomes shuffles that make its tile uniform.
void gatherRemainingTiles(FunctionOpInterface kernel);

} // namespace passlight::compiler
