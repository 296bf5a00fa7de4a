#pragma once

// Finds regions and blocks in the lines of a listing, and so for any dialect.

#include "core/protocol/engine/Listing.h"

namespace passlight::ir {

/// Returns whether the line is a block's label, such as `^bb1(%0: i32):`.
bool isBlockLabel(const Listing &listing, int line);
/// Returns whether the line ends with the brace that opens a region.
bool isRegionStart(const Listing &listing, int line);
/// Returns whether the line begins with the brace that closes a region.
bool isRegionEnd(const Listing &listing, int line);

/// Returns whether the line opens a region, or labels a block, that has at least one line.
bool canFoldAt(const Listing &listing, int line);
/// Returns the last line inside the region that `line` opens, or inside the block that it labels.
int lastFoldedLine(const Listing &listing, int line);
/// Returns the line that opens the innermost region around a line, or 0.
int enclosingRegionStart(const Listing &listing, int line);

struct ListedBlock {
  /// The line of the label, or 0 for an entry block that has none.
  int labelLine = 0;
  /// The ops that are printed, which an implicit terminator is not.
  std::vector<OpIndex> ops;
};

struct ListedRegion {
  int startLine = 0;
  std::vector<ListedBlock> blocks;
};

/// Returns the regions that the op prints.
std::vector<ListedRegion> regionsOf(const Listing &listing, OpIndex op);

} // namespace passlight::ir
