#pragma once

// Gives a gpu.launch and an outlined kernel one interface.

#include "core/compiler/analysis/Mlir.h"

namespace passlight::compiler {

/// A gpu.launch, or a gpu.func that is a kernel.
struct Kernel {
  Operation *op = nullptr;
  /// The launches of a gpu.func. A gpu.launch has none.
  SmallVector<gpu::LaunchFuncOp, 1> launches;

  Region &body() const { return op->getRegion(0); }

  /// Returns the buffers in workgroup memory: attributions, allocations and handles to globals.
  SmallVector<Value> workgroupBuffers() const;

  /// Returns the bytes of workgroup memory that the kernel takes once it is lowered.
  int64_t workgroupBytes() const;
};

SmallVector<Kernel> findKernels(ModuleOp module);

} // namespace passlight::compiler
