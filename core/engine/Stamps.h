#pragma once

// A stamp is an op's index, put in its location before a pass. Each op after the pass then tells
// which op it came from.

#include "core/analysis/Mlir.h"
#include "core/model/Listing.h"

namespace passlight {

void stampOps(ModuleOp module);
OpIndex readStamp(Location location);
/// For each op, the index that it has inherited.
std::vector<OpIndex> readStamps(ModuleOp module);

/// From ops and block arguments. A pass may have copied one into an attribute too, where it prints
/// as the location under it.
void removeStamps(ModuleOp module);

} // namespace passlight
