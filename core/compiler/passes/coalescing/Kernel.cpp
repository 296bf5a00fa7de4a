#include "core/compiler/passes/coalescing/Kernel.h"

#include "core/compiler/analysis/BufferAnalysis.h"
#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/passes/lowering/KernelModules.h"

namespace passlight::compiler {

SmallVector<Value> Kernel::workgroupBuffers() const {
  SmallVector<Value> buffers(llvm::make_filter_range(body().getArguments(), isAttribution));
  body().walk([&](Operation *inner) {
    if (isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(inner))
      buffers.push_back(inner->getResult(0));
  });
  llvm::erase_if(buffers, [](Value buffer) {
    return memorySpaceOf(buffer, /*isInKernel=*/true) != MemorySpace::Workgroup;
  });
  return buffers;
}

int64_t Kernel::workgroupBytes() const {
  auto bytesOf = [](Value size) { return size ? getConstantIntValue(size).value_or(0) : 0; };
  auto launch = dyn_cast<gpu::LaunchOp>(op);
  int64_t bytes = launch ? bytesOf(launch.getDynamicSharedMemorySize()) : 0;
  for (gpu::LaunchFuncOp each : launches)
    bytes = std::max(bytes, bytesOf(each.getDynamicSharedMemorySize()));
  DenseSet<const void *> counted;
  for (Value buffer : workgroupBuffers())
    if (counted.insert(identityOf(buffer)).second)
      bytes += std::max<int64_t>(staticBytesOf(buffer.getType()), 0);
  // expand-kernel-ops gives each reduction a buffer with an element for each possible thread.
  body().walk([&](gpu::AllReduceOp reduce) {
    bytes += maxThreadsOfAnyChip() * elementBytesOf(reduce.getType()).value_or(0);
  });
  return bytes;
}

SmallVector<Kernel> findKernels(ModuleOp module) {
  SymbolTableCollection symbols;
  DenseMap<Operation *, SmallVector<gpu::LaunchFuncOp, 1>> launches;
  module.walk([&](gpu::LaunchFuncOp launch) {
    launches[symbols.lookupNearestSymbolFrom(launch, launch.getKernel())].push_back(launch);
  });
  SmallVector<Kernel> kernels;
  module.walk([&](Operation *op) {
    auto function = dyn_cast<gpu::GPUFuncOp>(op);
    if (isa<gpu::LaunchOp>(op) || (function && function.isKernel()))
      kernels.push_back({op, launches.lookup(op)});
  });
  return kernels;
}

} // namespace passlight::compiler
