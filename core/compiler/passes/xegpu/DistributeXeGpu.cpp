// Takes XeGPU kernels from the level of a workgroup or a subgroup to that of a lane.
//
//   %a = xegpu.load_nd %desc -> vector<8x16xf32>   =>   %a = xegpu.load_nd %desc -> vector<8xf32>
//   %b = arith.addf %a, %a : vector<8x16xf32>           %b = arith.addf %a, %a : vector<8xf32>
//
// Upstream's xegpu-subgroup-distribute needs a layout and a pattern for every op, and fails on most
// real kernels. Here an op without a distributed form still runs: every lane computes all of it, or
// the first lane alone if it writes memory.

#include "core/compiler/passes/lowering/KernelModules.h"
#include "core/compiler/passes/lowering/StandardLowering.h"
#include "core/compiler/passes/xegpu/Distribution.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"

namespace passlight::compiler {

#define GEN_PASS_DEF_DISTRIBUTEXEGPU
#include "core/compiler/passes/Passes.h.inc"

namespace {

/// Returns why the lanes cannot share the op's work, or nothing.
std::optional<std::string> findObstacleIn(Operation *op, KernelLevel level) {
  auto fitsShuffle = [](Type type) {
    return getElementTypeOrSelf(type).isIntOrIndexOrFloat() && !isa<BaseMemRefType>(type) &&
           !isa<xegpu::TensorDescType>(type) && elementCountOf(type) <= maxFragmentElements;
  };
  auto needsAllThreads = [](Operation *each) {
    return isa<gpu::BarrierOp, gpu::AllReduceOp, gpu::ThreadIdOp, gpu::GlobalIdOp>(each) ||
           isXeOp(each) || isGpuSubgroupOp(each);
  };
  bool isSupported =
      levelShownBy(op) != KernelLevel::Lane && !isa<gpu::AllReduceOp>(op) &&
      (level != KernelLevel::Workgroup || !isa<gpu::SubgroupIdOp, gpu::ThreadIdOp>(op)) &&
      llvm::all_of(op->getRegions(), [](Region &region) { return region.getBlocks().size() < 2; });
  if (!isControlFlow(op)) {
    isSupported &= sharedEffectOf(op) != SharedEffect::Writes ||
                   llvm::all_of(op->getResultTypes(), fitsShuffle);
    isSupported &= llvm::none_of(withCallees(op),
                                 [&](Operation *each) { return findOpIn(each, needsAllThreads); });
  }
  if (isSupported || isOpTriviallyDead(op))
    return std::nullopt;
  return "it has a '" + op->getName().getStringRef().str() + "'";
}

std::optional<std::string> findObstacle(gpu::GPUFuncOp kernel, const SubgroupModel &model) {
  if (model.size != xeSubgroupSize)
    return "its subgroups do not have 16 lanes";
  if (!llvm::all_of(threadCountsOf(kernel),
                    [](int64_t count) { return count > 0 && count % xeSubgroupSize == 0; }))
    return "the size of its workgroups is not a constant multiple of 16";
  if (kernel.getNumPrivateAttributions() > 0 || !kernel.getBody().hasOneBlock())
    return kernel.getBody().hasOneBlock() ? "it has private memory" : "it has several blocks";
  std::optional<std::string> obstacle;
  findOpIn(kernel,
           [&](Operation *op) { return (obstacle = findObstacleIn(op, model.level)).has_value(); });
  return obstacle;
}

struct DistributeXeGpu : FalliblePass<impl::DistributeXeGpuBase<DistributeXeGpu>> {
  using FalliblePass::FalliblePass;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    toSubgroups.getDependentDialects(registry);
  }

  LogicalResult runOrFail() override {
    gpu::GPUModuleOp module = getOperation();
    if (!findOpIn(module, isXeOp))
      return success();
    if (failed(prepareXeFunctions(module)))
      return failure();
    for (auto kernel : llvm::to_vector(module.getOps<gpu::GPUFuncOp>())) {
      SubgroupModel model = recordedSubgroupModel(kernel);
      if (kernel.isKernel() && !stopsAtSubgroups)
        replaceNamedBarriers(kernel);
      if (!kernel.isKernel() || model.level == KernelLevel::Lane || model.isVectorCompute())
        continue;
      if (std::optional<std::string> obstacle = findObstacle(kernel, model))
        emitRemark(kernel.getLoc()) << "this kernel is not distributed to lanes: " << *obstacle;
      else
        distribute(kernel, model.level);
    }
    return success();
  }

private:
  void distribute(gpu::GPUFuncOp kernel, KernelLevel level) {
    auto runUpstream = [&](gpu::GPUFuncOp copy) { return runPipeline(toSubgroups, copy); };
    if (level == KernelLevel::Workgroup && distributeToSubgroups(kernel, runUpstream)) {
      level = KernelLevel::Subgroup;
      kernel->setAttr(kernelLevelAttribute, StringAttr::get(&getContext(), nameOf(level)));
    }
    if (level == KernelLevel::Workgroup)
      emitRemark(kernel.getLoc()) << "xegpu-wg-to-sg-distribute cannot divide this kernel, so on a "
                                     "GPU the first subgroup does the work of the whole workgroup";
    if (stopsAtSubgroups)
      return;
    if (level == KernelLevel::Workgroup)
      kernel.walk([](gpu::BarrierOp barrier) { barrier.erase(); });
    kernel->removeAttr(kernelLevelAttribute);
    distributeToLanes(kernel);
    if (level == KernelLevel::Workgroup)
      leaveToFirst(kernel, [](SubgroupBuilder &b) { return b.subgroupId(); });
  }

  OpPassManager toSubgroups =
      parseKernelPasses("xegpu-wg-to-sg-distribute,cse", gpu::GPUFuncOp::getOperationName());
};

} // namespace
} // namespace passlight::compiler
