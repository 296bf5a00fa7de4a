#pragma once

// Whether a loop may become a kernel.

#include "core/analysis/Mlir.h"

namespace passlight {

/// The first op in the loop that a device cannot run, or that calls such an op.
Operation *findHostOnlyOp(Operation *loop, SymbolTableCollection &symbols);

/// Existing kernels and the functions that they call. These must not start launches of their own.
SetVector<Operation *> findDeviceCode(ModuleOp module);

/// Whether a store to memory from outside the loop hits the same element for all values of `index`.
bool racesAlong(scf::ParallelOp loop, Value index);

} // namespace passlight
