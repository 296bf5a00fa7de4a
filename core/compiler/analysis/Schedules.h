#pragma once

#include "core/compiler/analysis/Mlir.h"

namespace passlight::compiler {

/// Returns whether the op belongs to a transform schedule, and so is no part of the program.
inline bool isScheduleOp(Operation *op) {
  return isOfDialect(op, "transform") || isOfDialect(op, "pdl");
}

/// Erases the transform schedules that a program carries, and the modules that held nothing else.
inline void eraseSchedules(ModuleOp module) {
  for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
    auto inner = dyn_cast<ModuleOp>(op);
    bool hasOps = inner && !inner.getBody()->empty();
    if (hasOps)
      eraseSchedules(inner);
    if (isScheduleOp(&op) || (hasOps && inner.getBody()->empty())) {
      op.dropAllUses();
      op.erase();
    }
  }
  module->removeAttr("transform.with_named_sequence");
}

} // namespace passlight::compiler
