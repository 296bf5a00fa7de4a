#include "core/compiler/codegen/tracers/UnusedLoads.h"

#include "mlir/IR/Iterators.h"

namespace passlight::compiler {

void keepUnusedLoads(ModuleOp module) {
  DenseSet<Operation *> unneeded;
  SmallVector<Operation *> loads;
  module.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    // What a region yields is needed only if its op's results are.
    auto isUnneeded = [&](Operation *user) {
      bool isYield = isa<scf::YieldOp, affine::AffineYieldOp>(user);
      return unneeded.contains(user) || (isYield && user->getParentOp()->use_empty());
    };
    bool isInKernel =
        op->getParentOfType<gpu::LaunchOp>() || op->getParentOfType<gpu::GPUModuleOp>();
    if (!isInKernel || op->getNumRegions() > 0 || !wouldOpBeTriviallyDead(op) ||
        !llvm::all_of(op->getUsers(), isUnneeded))
      return;
    unneeded.insert(op);
    if (hasEffect<MemoryEffects::Read>(op) && op->getNumResults() == 1 &&
        MemRefType::isValidElementType(op->getResult(0).getType()) &&
        !op->getParentOfType<LLVM::LLVMFuncOp>() && !isOfDialect(op, "xegpu"))
      loads.push_back(op);
  });
  for (Operation *load : loads) {
    Value value = load->getResult(0);
    ImplicitLocOpBuilder b(UnknownLoc::get(module.getContext()), module.getContext());
    Operation *kernel = load->getParentOfType<gpu::LaunchOp>();
    kernel = kernel ? kernel : load->getParentOfType<FunctionOpInterface>();
    b.setInsertionPointToStart(&kernel->getRegion(0).front());
    Value slot = memref::AllocaOp::create(b, MemRefType::get({}, value.getType()));
    b.setInsertionPointAfter(load);
    memref::StoreOp::create(b, value, slot, ValueRange());
  }
}

} // namespace passlight::compiler
