// Exchanges thread x and thread y, so that neighbouring lanes access neighbouring elements.
//
//   gpu.launch threads(%tx, %ty) in (32, 8) {         gpu.launch threads(%tx, %ty) in (8, 32) {
//     memref.load %a[%tx, %ty]                   =>     memref.load %a[%ty, %tx]
//   }                                                 }
//
// This only renumbers the threads of each workgroup, so barriers and workgroup memory keep their
// meaning. What changes is which threads share a subgroup.

#include "core/compiler/analysis/Subgroups.h"
#include "core/compiler/passes/Passes.h"
#include "core/compiler/passes/coalescing/AccessModel.h"
#include "core/compiler/passes/common/IndexBuilder.h"
#include "core/compiler/passes/common/Remarks.h"

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace passlight::compiler {

#define GEN_PASS_DEF_SWAPTHREADAXES
#include "core/compiler/passes/Passes.h.inc"

namespace {

double globalTransactionsOf(const Kernel &kernel, LaneAxis axis) {
  TargetInfo target = modelledTargetOf(kernel.op);
  double transactions = 0;
  for (const SubgroupAccess &access : sampleAccesses(kernel, axis)) {
    bool isInKernel = kernel.op->isAncestor(ownerOpOf(access.root));
    MemorySpace space = memorySpaceOf(access.root, isInKernel);
    if (space != MemorySpace::Workgroup && space != MemorySpace::Private)
      transactions += transactionsOf(access, target);
  }
  return transactions;
}

/// Returns whether the op combines or prints the threads' values in a way that shows their order.
bool showsThreadOrder(Operation *op) {
  if (auto reduce = dyn_cast<gpu::AllReduceOp>(op))
    return !reduce.getOp() || !reduce.getType().isIntOrIndex();
  if (auto atomic = dyn_cast<memref::AtomicRMWOp>(op))
    return !atomic->use_empty() || !atomic.getType().isIntOrIndex() ||
           atomic.getKind() == arith::AtomicRMWKind::assign;
  return isa<memref::GenericAtomicRMWOp, gpu::PrintfOp, vector::PrintOp>(op);
}

/// Returns how an op of the kernel, or of a function that it calls, keeps the axes as they are.
StringRef dependenceOnAxes(Operation *op, bool isInCallee) {
  if ((isGpuSubgroupOp(op) && !isa<gpu::SubgroupSizeOp, gpu::NumSubgroupsOp>(op)) || isXeOp(op) ||
      isa<gpu::WarpExecuteOnLane0Op>(op))
    return "depends on which threads share a subgroup";
  if (showsThreadOrder(op))
    return "depends on the order of the threads";
  if (isInCallee && isa<gpu::ThreadIdOp, gpu::BlockDimOp, gpu::GlobalIdOp>(op))
    return "is in a function that other kernels may call too";
  auto call = dyn_cast<CallOpInterface>(op);
  auto callee = call ? dyn_cast_or_null<FunctionOpInterface>(call.resolveCallable()) : nullptr;
  bool isUnderstood =
      llvm::is_contained({"affine", "arith", "builtin", "cf", "complex", "func", "gpu", "index",
                          "linalg", "math", "memref", "scf", "ub", "vector"},
                         op->getName().getDialectNamespace());
  if (!isUnderstood || isLaunch(op) || (call && (!callee || callee.isExternal())))
    return "may read thread ids";
  return {};
}

Obstacle obstacleToSwapping(const Kernel &kernel) {
  if (isa<gpu::GPUFuncOp>(kernel.op) && kernel.launches.empty())
    return {"nothing in the module launches the kernel, so its block size cannot be changed"};
  for (NamedAttribute attribute : kernel.op->getDiscardableAttrs())
    if (StringRef name = attribute.getName(); name.starts_with("nvvm.") ||
                                              name.starts_with("rocdl.") ||
                                              name == "VectorComputeFunctionINTEL")
      return {"the kernel's attribute " + name.str() + " may describe its threads"};
  for (Operation *function : withCallees(kernel.op)) {
    auto dependence = [&](Operation *op) { return dependenceOnAxes(op, function != kernel.op); };
    if (Operation *op = findOpIn(function, [&](Operation *op) { return !dependence(op).empty(); }))
      return {describeOp(op) + ' ' + dependence(op).str()};
  }
  return {};
}

/// Spells out a global id, since only its thread id and block size move to the other axis.
void expandGlobalId(gpu::GlobalIdOp id) {
  if (id.getDimension() == gpu::Dimension::z)
    return;
  IndexBuilder b(id.getLoc(), id);
  Value block = gpu::BlockIdOp::create(b, id.getDimension());
  Value first = b.multiply(block, gpu::BlockDimOp::create(b, id.getDimension()));
  id.replaceAllUsesWith(b.add(first, gpu::ThreadIdOp::create(b, id.getDimension())));
  id.erase();
}

void swapUses(Value one, Value other) {
  auto usesOfOne = llvm::to_vector(llvm::make_pointer_range(one.getUses()));
  other.replaceAllUsesWith(one);
  for (OpOperand *use : usesOfOne)
    use->set(other);
}

template <typename Launch>
void swapBlockSizeOperands(Launch launch) {
  gpu::KernelDim3 size = launch.getBlockSizeOperandValues();
  launch.getBlockSizeXMutable().assign(size.y);
  launch.getBlockSizeYMutable().assign(size.x);
}

void swapDeclaredBlockSize(gpu::GPUFuncOp function) {
  auto swapped = [](ArrayRef<int32_t> sizes) {
    SmallVector<int32_t> result(sizes);
    result.resize(3, 1);
    std::swap(result[0], result[1]);
    return result;
  };
  if (std::optional<ArrayRef<int32_t>> known = function.getKnownBlockSize())
    function.setKnownBlockSize(swapped(*known));
  StringRef name = spirv::getEntryPointABIAttrName();
  if (auto abi = function->getAttrOfType<spirv::EntryPointABIAttr>(name);
      abi && abi.getWorkgroupSize())
    function->setAttr(
        name, spirv::getEntryPointABIAttr(function.getContext(), swapped(abi.getWorkgroupSize()),
                                          abi.getSubgroupSize(), abi.getTargetWidth()));
}

void swapAxes(const Kernel &kernel) {
  kernel.op->walk(expandGlobalId);
  kernel.op->walk([](Operation *op) {
    TypeSwitch<Operation *>(op).Case<gpu::ThreadIdOp, gpu::BlockDimOp>([](auto id) {
      using enum gpu::Dimension;
      if (id.getDimension() != z)
        id.setDimension(id.getDimension() == x ? y : x);
    });
  });
  if (auto launch = dyn_cast<gpu::LaunchOp>(kernel.op)) {
    swapUses(launch.getThreadIds().x, launch.getThreadIds().y);
    swapUses(launch.getBlockSize().x, launch.getBlockSize().y);
    return swapBlockSizeOperands(launch);
  }
  swapDeclaredBlockSize(cast<gpu::GPUFuncOp>(kernel.op));
  llvm::for_each(kernel.launches, swapBlockSizeOperands<gpu::LaunchFuncOp>);
}

struct SwapThreadAxes : impl::SwapThreadAxesBase<SwapThreadAxes> {
  using Base::Base;

  void runOnOperation() override {
    for (const Kernel &kernel : findKernels(getOperation())) {
      double before = globalTransactionsOf(kernel, LaneAxis::X);
      double after = globalTransactionsOf(kernel, LaneAxis::Y);
      std::string costs = "a subgroup's global accesses ";
      Obstacle obstacle = obstacleToSwapping(kernel);
      if (!obstacle && !always && after >= before)
        obstacle = {costs + "take " + describeCost(before) + " transactions, and would take " +
                    describeCost(after)};
      if (obstacle) {
        obstacle.report(kernel.op->getLoc(), "thread x and y are not exchanged");
        continue;
      }
      emitRemark(kernel.op->getLoc())
          << "thread x and y are exchanged: " << costs << "take " << describeCost(after)
          << " transactions instead of " << describeCost(before);
      swapAxes(kernel);
    }
  }
};

} // namespace
} // namespace passlight::compiler
