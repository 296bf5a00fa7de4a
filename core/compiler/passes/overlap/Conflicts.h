#pragma once

// Decides whether two ops of a function may run at the same time.

#include "core/compiler/passes/common/FunctionAliases.h"

namespace passlight::compiler {

/// Returns whether the op is a launch, a copy, a fill or a free that a queue can take.
inline bool isDeviceWork(Operation *op) {
  return isLaunch(op) || isa<gpu::MemcpyOp, gpu::MemsetOp, gpu::DeallocOp>(op);
}

/// The memory that an op uses, together with its nested ops and its kernel.
struct Footprint {
  Footprint(Operation *op, ModuleSummary &summary);

  SmallVector<Access> accesses;
  bool isOnHost;
  /// Whether the op may reach memory beyond those accesses.
  bool isUnbounded = false;
};

/// Returns whether the two ops may access one element that at least one of them writes or frees.
/// `first` runs on the device. If there is a `loop`, the ops are known to run in different
/// iterations of it.
bool footprintsConflict(const Footprint &first, const Footprint &second,
                        const FunctionAliases &aliases, scf::ForOp loop);

} // namespace passlight::compiler
