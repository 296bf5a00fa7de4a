#pragma once

// A stamp is an op's index, put in its location before a pass. Each op after the pass then tells
// which op it came from.

#include "core/analysis/Mlir.h"
#include "core/model/Listing.h"

namespace passlight {

/// They replace any earlier ones. One that a pass has copied into an attribute stays, and prints as
/// the location under it. Gives the number of ops.
OpIndex stampOps(ModuleOp module);
OpIndex readStamp(Location location);
/// For each op, the index that it has inherited.
std::vector<OpIndex> readStamps(ModuleOp module);

} // namespace passlight
