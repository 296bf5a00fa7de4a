#pragma once

// How XeGPU's layouts deal the elements of a tile out to subgroups, instructions and lanes.

#include "core/protocol/memory/Finding.h"

namespace passlight::protocol {

/// The sizes of a tile, or a position in it, with a number for each dimension.
using Extents = std::vector<int64_t>;

/// One level of a layout, which cuts a tile into blocks and deals them out to a grid of *owners*:
/// subgroups or lanes. If the blocks outnumber the owners along a dimension, they go round-robin.
/// If there are fewer, they wrap around, so that several owners share each.
struct LayoutLevel {
  /// The number of owners, or zero if the layout lacks this level.
  int64_t count = 0;
  /// The size of the owners' grid along each dimension of the tile: `sg_layout` or `lane_layout`.
  /// A slice leaves dimensions out, along which the owners share their blocks.
  Extents grid;
  /// The difference between the ids of neighbours in the grid, which follows from `order`.
  Extents strides;
  /// The size of a block: `sg_data` or `lane_data`.
  Extents block;

  bool exists() const { return count > 0; }
  /// Returns whether the owner holds the element at `index` of a tile of that shape.
  bool holds(int64_t owner, const Extents &index, const Extents &shape) const;
  std::vector<int64_t> ownersOf(const Extents &index, const Extents &shape) const;
  /// Returns the number of blocks that each owner has along each dimension.
  Extents roundsIn(const Extents &shape) const;
  /// Returns where each of the owner's blocks begins, in row-major order.
  std::vector<Extents> originsOf(int64_t owner, const Extents &shape) const;
};

/// The layout of one or more values of an op. The block of a subgroup is cut into instruction
/// tiles, and each of those is distributed to the lanes.
struct TileLayout {
  /// The printed names of the values, such as "%desc, %tile".
  std::string names;
  /// What the values are to the op, such as "A" for a dpas, or nothing.
  std::string role;
  std::string element;
  /// The layout as MLIR prints it.
  std::string attribute;
  Extents shape;
  /// Why the layout cannot be drawn, or nothing. If there is a problem, the fields below are empty.
  std::string problem;
  LayoutLevel subgroups;
  /// The size of an instruction tile: `inst_data`, or else all of a subgroup's block.
  Extents instruction;
  LayoutLevel lanes;

  /// Returns the size of a subgroup's block, which is the whole tile below workgroup level.
  const Extents &subgroupBlock() const { return subgroups.exists() ? subgroups.block : shape; }
  std::vector<int64_t> subgroupsOf(const Extents &index) const;
  std::vector<int64_t> lanesOf(const Extents &index) const;
  /// Returns the layout of the first instruction tile alone.
  TileLayout ofOneInstruction() const;

  /// Returns a text such as "A: %a, 256×32 f16".
  std::string title() const;
  /// Returns a phrase for each level, such as "8×4 subgroups with blocks of 32×32".
  std::vector<std::string> describeLevels() const;
  /// Returns a line that names the element, and one for each level that says where it goes.
  std::vector<std::string> describeElement(const Extents &index) const;
};

struct OpLayouts {
  std::string op;
  OpPlace place;
  std::vector<TileLayout> tiles;
};

/// The ops of a stage that have a value with a layout, in textual order.
struct LayoutReport {
  std::vector<OpLayouts> ops;
};

/// Returns a text such as "8×16".
std::string formatShape(const Extents &shape);
/// Returns a text such as "[3, 17]".
std::string formatIndex(const Extents &index);
/// Formats ascending ids briefly, as in "5", "4-7", "1,5" or "1,5..29".
std::string formatOwners(const std::vector<int64_t> &owners);
/// Returns the multiples of `step` that lie within the shape, in row-major order.
std::vector<Extents> originsIn(const Extents &shape, const Extents &step);

} // namespace passlight::protocol
