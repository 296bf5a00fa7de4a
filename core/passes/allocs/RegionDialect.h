#pragma once

#include "core/analysis/Mlir.h"

#include "core/passes/allocs/RegionDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "core/passes/allocs/RegionAttrs.h.inc"

#define GET_OP_CLASSES
#include "core/passes/allocs/RegionOps.h.inc"

namespace passlight::region {

/// Whether the op is inside an env_region that is meant for a GPU.
bool isInGpuRegion(Operation *op);

/// Puts each env_region's body in its place. An environment changes nothing about how code runs.
void inlineEnvRegions(Operation *root);

} // namespace passlight::region
