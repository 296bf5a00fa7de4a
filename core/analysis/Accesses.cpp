#include "core/analysis/Accesses.h"

#include "core/analysis/Buffers.h"

namespace passlight {

/// The op only passes buffers on, to its results, regions or successors.
static bool forwardsBuffers(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() || isa<RegionBranchOpInterface>(op) ||
         llvm::any_of(op->getResults(), [](Value result) { return bool(viewSourceOf(result)); });
}

/// MLIR's runner utilities print a buffer, and neither change nor keep it.
static bool isPrintCall(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  return call && call.getCallee().starts_with("printMemref");
}

static bool hidesItsEffects(Operation *op) {
  return !isa<MemoryEffectOpInterface>(op) && !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
         !forwardsBuffers(op) && !isPrintCall(op);
}

static Effects effectsOn(Operation *op, Value buffer) {
  if (isPrintCall(op))
    return {.reads = true};
  if (isa<memref::ReallocOp>(op))
    return {.reads = true, .frees = true};
  if (hidesItsEffects(op))
    return {.reads = true, .writes = true};
  SmallVector<MemoryEffects::EffectInstance> declared;
  if (auto interface = dyn_cast<MemoryEffectOpInterface>(op))
    interface.getEffects(declared);
  Effects effects;
  for (const MemoryEffects::EffectInstance &instance : declared)
    if (!instance.getValue() || instance.getValue() == buffer)
      effects |= {isa<MemoryEffects::Read>(instance.getEffect()),
                  isa<MemoryEffects::Write>(instance.getEffect()),
                  isa<MemoryEffects::Free>(instance.getEffect())};
  return effects;
}

SmallVector<Access, 2> accessesOf(Operation *op) {
  SmallVector<Access, 2> accesses;
  for (Value operand : op->getOperands()) {
    if (!isBuffer(operand))
      continue;
    if (Effects effects = effectsOn(op, operand); effects.reads || effects.writes || effects.frees)
      accesses.push_back({op, operand, effects});
  }
  return accesses;
}

bool hasHiddenAccesses(Operation *op) {
  if (isa_and_present<gpu::GPUDialect>(op->getDialect()))
    return false;
  bool usesPointers = llvm::any_of(op->getOperandTypes(), llvm::IsaPred<LLVM::LLVMPointerType>);
  return hidesItsEffects(op) || (usesPointers && !isMemoryEffectFree(op));
}

bool handsOut(OpOperand &use) {
  Operation *op = use.getOwner();
  if (op->hasTrait<OpTrait::ReturnLike>())
    return isa<FunctionOpInterface>(op->getParentOp());
  if (isa<memref::StoreOp, affine::AffineStoreOp>(op))
    return use.getOperandNumber() == 0;
  if (isa<memref::ExtractAlignedPointerAsIndexOp>(op) ||
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return true;
  if (isa<UnrealizedConversionCastOp>(op))
    return !llvm::all_of(op->getResults(), isBuffer);
  return hasHiddenAccesses(op);
}

} // namespace passlight
