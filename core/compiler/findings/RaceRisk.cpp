#include "core/compiler/findings/AbstractInterpreter.h"
#include "core/compiler/findings/Findings.h"
#include "core/compiler/findings/ParallelLoops.h"
#include "core/compiler/passes/openacc/AccQueues.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace passlight::compiler {

static bool hasWorkThatMayRace(ModuleOp module) {
  auto hasSeveralThreads = [](auto launch) {
    gpu::KernelDim3 grid = launch.getGridSizeOperandValues();
    gpu::KernelDim3 block = launch.getBlockSizeOperandValues();
    return !llvm::all_of(ArrayRef{grid.x, grid.y, grid.z, block.x, block.y, block.z},
                         [](Value size) { return isOneInteger(size); });
  };
  CallSiteAliases aliases(module);
  return findOpIn(module, [&](Operation *op) {
    if (isAsyncOp(op) || hasAsyncClause(op))
      return true;
    return TypeSwitch<Operation *, bool>(op)
        .Case<gpu::LaunchOp, gpu::LaunchFuncOp>(hasSeveralThreads)
        .Default([&](Operation *) { return isParallelLoop(op) && iterationsMayRace(op, aliases); });
  });
}

/// Returns whether the type holds floats, which are never subscripts or conditions.
static bool holdsFloats(Type type) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return holdsFloats(array.getElementType());
  return !isa<BaseMemRefType>(type) && isa<FloatType, ComplexType>(getElementTypeOrSelf(type));
}

/// Returns whether the op's results may depend on the inputs, whatever integers it is given.
static bool yieldsData(Operation *op) {
  if (llvm::all_of(op->getResultTypes(), llvm::IsaPred<gpu::AsyncTokenType>))
    return false;
  if (llvm::any_of(op->getOperandTypes(), holdsFloats))
    return !isa<tensor::DimOp>(op);
  // A lowered kernel gets its ids from OpenCL's built-ins, such as _Z12get_local_idj.
  if (auto call = dyn_cast<LLVM::CallOp>(op)) {
    StringRef callee = call.getCallee().value_or("");
    return !callee.starts_with("_Z") || !callee.contains("get_");
  }
  return !isMemoryEffectFree(op) &&
         (!isa<MemoryEffectOpInterface>(op) || hasEffect<MemoryEffects::Read>(op));
}

/// Returns the values through which input data enters the integer computation.
static SmallVector<Value> findDataSources(ModuleOp module) {
  SmallVector<Value> sources;
  module.walk([&](Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    bool isEntry = function && isa<ModuleOp>(op->getParentOp()) && !function.isExternal();
    if (isEntry || isa<linalg::LinalgOp, memref::GenericAtomicRMWOp>(op))
      llvm::append_range(sources, op->getRegion(0).getArguments());
    else if (yieldsData(op))
      llvm::append_range(sources, op->getResults());
  });
  // A buffer's contents enter through loads, and its sizes do not count as data.
  llvm::erase_if(sources, [](Value value) {
    return isBuffer(value) &&
           !isa_and_nonnull<memref::LoadOp, affine::AffineLoadOp>(value.getDefiningOp());
  });
  return sources;
}

static bool onlyStoresOrPrints(OpOperand &use) {
  return isa<linalg::YieldOp, memref::AtomicYieldOp, vector::PrintOp>(use.getOwner()) ||
         (use.getOperandNumber() == 0 &&
          isa<memref::StoreOp, affine::AffineStoreOp, vector::StoreOp, LLVM::StoreOp>(
              use.getOwner()));
}

/// Returns false if data goes into nothing but arithmetic, stores and prints.
static bool dataMaySteerAccesses(ModuleOp module) {
  SetVector<Value> data(llvm::from_range, findDataSources(module));
  for (size_t next = 0; next < data.size(); ++next) {
    if (holdsFloats(data[next].getType()))
      continue;
    for (OpOperand &use : data[next].getUses()) {
      Operation *user = use.getOwner();
      if (onlyStoresOrPrints(use))
        continue;
      if (!isMemoryEffectFree(user) || user->getNumRegions() > 0 ||
          user->hasTrait<OpTrait::IsTerminator>() ||
          llvm::any_of(user->getResultTypes(), llvm::IsaPred<TensorType>))
        return true;
      data.insert_range(user->getResults());
    }
  }
  return false;
}

RaceRisk assessRaceRisk(ModuleOp module) {
  if (!hasWorkThatMayRace(module))
    return RaceRisk::None;
  return dataMaySteerAccesses(module) ? RaceRisk::DependsOnInputs : RaceRisk::SameOnAllInputs;
}

} // namespace passlight::compiler
