#include "core/analysis/Accesses.h"

#include "core/analysis/Buffers.h"

namespace passlight {

/// The op only passes buffers on, to its results, regions or successors.
static bool forwardsBuffers(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() || isa<RegionBranchOpInterface>(op) ||
         llvm::any_of(op->getResults(), [](Value result) { return bool(viewSourceOf(result)); });
}

/// For ops that declare none, but are known by name. MLIR's runner utilities print a buffer, and
/// neither change nor keep it.
static std::optional<Effects> knownEffectsOf(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  StringRef name = op->getName().getStringRef();
  if ((call && call.getCallee().starts_with("printMemref")) ||
      llvm::is_contained({"xetile.load_tile", "xetile.prefetch_tile", "xegpu.prefetch_nd",
                          "xegpu.prefetch", "affine.dma_wait"},
                         name))
    return Effects{.reads = true};
  if (name == "xetile.store_tile")
    return Effects{.writes = true};
  if (isa<memref::ReallocOp>(op))
    return Effects{.reads = true, .frees = true};
  return std::nullopt;
}

static bool hidesItsEffects(Operation *op) {
  return !isa<MemoryEffectOpInterface>(op) && !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
         !forwardsBuffers(op) && !knownEffectsOf(op);
}

static Effects effectsOn(Operation *op, Value buffer) {
  if (std::optional<Effects> known = knownEffectsOf(op))
    return *known;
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
