#include "core/compiler/analysis/Accesses.h"

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/analysis/QueueCalls.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

namespace passlight::compiler {

/// Returns whether a value of the type may lead to memory in a way that the analysis does not
/// follow, as a pointer, a library's handle or an async value can.
static bool isOpaqueHandle(Type type) {
  if (isa<VectorType>(type))
    type = getElementTypeOrSelf(type);
  return !type.isIntOrIndexOrFloat() && !isBufferType(type) &&
         !isa<ComplexType, TensorType, gpu::AsyncTokenType, gpu::MMAMatrixType>(type);
}

/// Returns whether the op passes its buffers on to results, regions or successors that
/// BufferAnalysis knows to stand for them.
static bool forwardsBuffers(Operation *op) {
  if (isa<arith::SelectOp, BranchOpInterface, RegionBranchOpInterface>(op))
    return true;
  if (isa<RegionBranchTerminatorOpInterface>(op))
    return isa<RegionBranchOpInterface>(op->getParentOp()) &&
           llvm::none_of(op->getParentOp()->getResultTypes(), isOpaqueHandle);
  return llvm::any_of(op->getResults(),
                      [](Value result) { return isBuffer(result) && viewSourceOf(result); });
}

/// Returns whether the op calls one of MLIR's printMemref functions, which only read their buffer.
static bool callsRunnerPrint(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  if (!call || !call.getCallee().starts_with("printMemref") || call.getNumResults() > 0)
    return false;
  auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(op, call.getCalleeAttr());
  return callee && callee.isExternal();
}

/// XeGPU's accesses declare their effects on all memory. They reach only the memref or descriptor
/// that they are given, unless they take an address in its place.
static std::optional<Effects> effectsOfXeAccess(Operation *op) {
  bool reads =
      isa<xegpu::LoadNdOp, xegpu::LoadGatherOp, xegpu::LoadMatrixOp, xegpu::AtomicRMWOp>(op);
  bool writes =
      isa<xegpu::StoreNdOp, xegpu::StoreScatterOp, xegpu::StoreMatrixOp, xegpu::AtomicRMWOp>(op);
  if ((reads || writes) && llvm::any_of(op->getOperands(), isBuffer))
    return Effects{reads, writes};
  return std::nullopt;
}

/// Returns the effects of the ops that declare none, or too few, but are known by name.
static std::optional<Effects> knownEffectsOf(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (callsRunnerPrint(op) ||
      llvm::is_contained({"xetile.load_tile", "xetile.prefetch_tile", "xegpu.prefetch_nd",
                          "xegpu.prefetch", "affine.dma_wait"},
                         name))
    return Effects{.reads = true};
  if (name == "xetile.store_tile")
    return Effects{.writes = true};
  if (isQueueCall(op))
    return Effects();
  if (isa<memref::ReallocOp>(op))
    return Effects{.reads = true, .frees = true};
  return effectsOfXeAccess(op);
}

static bool hasUndeclaredEffects(Operation *op) {
  return !isa<MemoryEffectOpInterface>(op) && !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
         !op->hasTrait<OpTrait::IsTerminator>() && !forwardsBuffers(op) && !knownEffectsOf(op);
}

static SmallVector<MemoryEffects::EffectInstance> declaredEffectsOf(Operation *op) {
  SmallVector<MemoryEffects::EffectInstance> declared;
  if (auto interface = dyn_cast<MemoryEffectOpInterface>(op))
    interface.getEffects(declared);
  return declared;
}

static Effects effectsOn(Operation *op, Value buffer) {
  if (std::optional<Effects> known = knownEffectsOf(op))
    return *known;
  if (hasUndeclaredEffects(op))
    return {.reads = true, .writes = true};
  Effects effects;
  for (const MemoryEffects::EffectInstance &instance : declaredEffectsOf(op))
    if (!instance.getValue() || instance.getValue() == buffer)
      effects |= {isa<MemoryEffects::Read>(instance.getEffect()),
                  isa<MemoryEffects::Write>(instance.getEffect()),
                  isa<MemoryEffects::Free>(instance.getEffect())};
  return effects;
}

SmallVector<Access, 2> accessesOf(Operation *op) {
  SmallVector<Access, 2> accesses;
  for (Value buffer : llvm::make_filter_range(op->getOperands(), isBuffer))
    if (Effects effects = effectsOn(op, buffer); effects.reads || effects.writes || effects.frees)
      accesses.push_back({op, buffer, effects});
  return accesses;
}

/// Returns whether the op says that it reads or writes memory, but not which.
static bool declaresUnnamedAccess(Operation *op) {
  // These ops declare a write only so that they are not erased.
  if (isa<vector::PrintOp, cf::AssertOp>(op) || knownEffectsOf(op))
    return false;
  return llvm::any_of(declaredEffectsOf(op), [](const MemoryEffects::EffectInstance &instance) {
    return !instance.getValue() && !instance.getSymbolRef() &&
           isa<SideEffects::DefaultResource>(instance.getResource()) &&
           isa<MemoryEffects::Read, MemoryEffects::Write>(instance.getEffect());
  });
}

bool hasHiddenAccesses(Operation *op) {
  if (llvm::any_of(op->getOperandTypes(), isOpaqueHandle) && !isMemoryEffectFree(op))
    return true;
  return !isa_and_present<gpu::GPUDialect>(op->getDialect()) &&
         (hasUndeclaredEffects(op) || declaresUnnamedAccess(op));
}

/// Returns whether the op may put the buffer itself into a buffer of buffers.
static bool storesAsElement(OpOperand &use) {
  return llvm::any_of(use.getOwner()->getOperandTypes(), [&](Type type) {
    return isa<BaseMemRefType>(type) && getElementTypeOrSelf(type) == use.get().getType();
  });
}

/// Returns whether a result or a region argument of the op may alias its buffers.
static bool givesUnknownAlias(Operation *op) {
  auto mayAlias = [](Type type) {
    return isBufferType(type) || isa<TensorType>(type) || isOpaqueHandle(type);
  };
  for (Value result : op->getResults())
    if (mayAlias(result.getType()) && !hasEffect<MemoryEffects::Allocate>(op, result))
      return true;
  return llvm::any_of(op->getRegions(), [&](Region &region) {
    return !region.empty() && llvm::any_of(region.getArgumentTypes(), mayAlias);
  });
}

bool escapesThrough(OpOperand &use) {
  Operation *op = use.getOwner();
  if (forwardsBuffers(op))
    return false;
  if (op->hasTrait<OpTrait::IsTerminator>() || isa<memref::ExtractAlignedPointerAsIndexOp>(op) ||
      isa<UnrealizedConversionCastOp>(op) || storesAsElement(use))
    return true;
  // A load from a buffer of buffers yields an element, which escaped when it was stored.
  if (isa<memref::LoadOp, affine::AffineLoadOp, memref::ReallocOp>(op))
    return false;
  return givesUnknownAlias(op) || hasHiddenAccesses(op);
}

bool onlyReads(OpOperand &use) {
  Operation *op = use.getOwner();
  Effects effects = effectsOn(op, use.get());
  return !effects.writes && !effects.frees && !forwardsBuffers(op) && !escapesThrough(use);
}

} // namespace passlight::compiler
