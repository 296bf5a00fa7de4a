#pragma once

// Whether a loop may become a kernel.

#include "core/analysis/CallSiteAliases.h"

namespace passlight {

/// The first op in the loop that a device cannot run, or that calls such an op. The caller may
/// take care of some ops itself.
Operation *findHostOnlyOp(Operation *loop, SymbolTableCollection &symbols,
                          function_ref<bool(Operation *)> isTakenCareOf = nullptr);

/// What upstream's dependence analysis cannot see in the loop, if anything.
std::optional<StringRef> findBlindSpot(affine::AffineForOp loop, CallSiteAliases &aliases);

/// Whether a store to memory from outside the loop hits the same element for all values of `index`.
bool racesAlong(scf::ParallelOp loop, Value index);

} // namespace passlight
