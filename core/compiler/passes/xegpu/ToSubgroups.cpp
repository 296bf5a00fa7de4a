// Runs upstream's xegpu-wg-to-sg-distribute where it is safe, and restores the layouts that it
// needs.

#include "core/compiler/passes/xegpu/Distribution.h"

#include "mlir/Dialect/XeGPU/Utils/XeGPUUtils.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/Threading.h"

namespace passlight::compiler {
namespace {

/// Returns the layout that the user expects of a tile, or null.
xegpu::DistributeLayoutAttr layoutWantedBy(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto loop = dyn_cast<scf::ForOp>(user))
    return xegpu::getDistributeLayoutAttr(
        loop.getTiedLoopYieldedValue(loop.getTiedLoopRegionIterArg(&use))->get());
  if (OpTrait::hasElementwiseMappableTraits(user))
    return xegpu::getDistributeLayoutAttr(user->getResult(0));
  return isXeOp(user) ? xegpu::getDistributeLayoutAttr(use) : nullptr;
}

/// Gives each use of a constant tile its own constant, with the layout that the use expects.
/// Folding makes constants without a layout, and merges those whose layouts differ.
void restoreLayoutsOfConstants(gpu::GPUFuncOp kernel) {
  kernel.walk([](arith::ConstantOp constant) {
    if (!isa<VectorType>(constant.getType()))
      return;
    for (OpOperand &use : llvm::make_early_inc_range(constant->getUses()))
      if (xegpu::DistributeLayoutAttr layout = layoutWantedBy(use)) {
        OpResult own = OpBuilder(constant).clone(*constant)->getResult(0);
        xegpu::setTemporaryLayout(own, layout);
        use.set(own);
      }
    if (constant->use_empty())
      constant.erase();
  });
}

/// Returns whether every tile has a layout for as many subgroups as each launch has, and every
/// write is of such a tile. Upstream's pass assumes this, and would repeat any other write.
bool hasLayoutsForSubgroups(gpu::GPUFuncOp kernel, ArrayRef<int64_t> threads) {
  auto hasLayout = [&](Value value) {
    if (!isa<VectorType>(value.getType()))
      return true;
    xegpu::DistributeLayoutAttr layout = xegpu::getDistributeLayoutAttr(value);
    // All subgroups have a part of a slice, though its own layout counts only some of them.
    if (auto slice = dyn_cast_or_null<xegpu::SliceAttr>(layout))
      layout = slice.flatten().getParent();
    return layout && layout.isForWorkgroup() && llvm::all_of(threads, [&](int64_t count) {
             return count == layout.getNumSubgroups() * xeSubgroupSize;
           });
  };
  return llvm::all_of(kernel.getArguments(), hasLayout) && !findOpIn(kernel, [&](Operation *op) {
           if (isControlFlow(op))
             return false;
           return !llvm::all_of(op->getResults(), hasLayout) ||
                  (sharedEffectOf(op) == SharedEffect::Writes &&
                   !isa<xegpu::StoreNdOp, xegpu::StoreScatterOp, xegpu::StoreMatrixOp>(op));
         });
}

} // namespace

SmallVector<int64_t> threadCountsOf(gpu::GPUFuncOp kernel) {
  if (std::optional<ArrayRef<int32_t>> sizes = kernel.getKnownBlockSize())
    return {llvm::product_of(*sizes, int64_t{1})};
  auto module = cast<gpu::GPUModuleOp>(kernel->getParentOp());
  SmallVector<int64_t> counts;
  // Other threads may be rewriting the other modules of kernels, but none changes the host's code.
  module->getParentOp()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
        launch && launch.getKernelModuleName() == module.getName() &&
        launch.getKernelName() == kernel.getName()) {
      counts.push_back(1);
      auto [x, y, z] = launch.getBlockSizeOperandValues();
      for (Value size : {x, y, z})
        counts.back() *= std::clamp<int64_t>(getConstantIntValue(size).value_or(0), 0, INT16_MAX);
    }
    return isa<gpu::GPUModuleOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return counts;
}

bool distributeToSubgroups(gpu::GPUFuncOp kernel,
                           function_ref<LogicalResult(gpu::GPUFuncOp)> runPass) {
  // The pass works on a copy, since it leaves a broken kernel when it fails.
  OwningOpRef<gpu::GPUFuncOp> copy = cast<gpu::GPUFuncOp>(OpBuilder(kernel).clone(*kernel));
  restoreLayoutsOfConstants(*copy);
  uint64_t own = llvm::get_threadid();
  ScopedDiagnosticHandler silence(kernel.getContext(), [&](mlir::Diagnostic &) {
    return success(llvm::get_threadid() == own);
  });
  auto isUnfinished = [](Operation *op) {
    return isa<UnrealizedConversionCastOp>(op) || levelShownBy(op) == KernelLevel::Workgroup;
  };
  if (!hasLayoutsForSubgroups(*copy, threadCountsOf(kernel)) || failed(runPass(*copy)) ||
      failed(verify(*copy)) || findOpIn(*copy, isUnfinished))
    return false;
  kernel.getBody().takeBody(copy->getBody());
  return true;
}

} // namespace passlight::compiler
