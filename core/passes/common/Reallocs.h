#pragma once

#include "core/analysis/Mlir.h"

#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace passlight {

/// Turns each memref.realloc under `root` into an allocation, a copy and a deallocation.
///
/// A realloc declares that it frees its source, but not that it reads it. So `canonicalize` erases
/// a gpu.memcpy to a buffer whose only other use is a realloc, and IR must not hold both.
inline void expandReallocs(Operation *root) {
  root->walk([](memref::ReallocOp realloc) {
    emitRemark(realloc.getLoc()) << "the memref.realloc becomes an allocation and a copy: "
                                    "canonicalize would erase a gpu.memcpy to its source";
  });
  RewritePatternSet patterns(root->getContext());
  memref::populateExpandReallocPatterns(patterns);
  walkAndApplyPatterns(root, std::move(patterns));
}

} // namespace passlight
