#include "core/compiler/codegen/WorkCounters.h"

#include "core/compiler/codegen/KernelSlices.h"
#include "core/compiler/codegen/cpu/CpuKernels.h"
#include "core/compiler/passes/lowering/KernelModules.h"
#include "core/compiler/passes/subgroups/SubgroupPrimitives.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace passlight::compiler {
namespace {

using llvm::Instruction;

/// Returns the instruction's flops: two for a fused multiply-add, and one for any other arithmetic.
int64_t flopsOf(Instruction &instruction) {
  if (!instruction.getType()->isFPOrFPVectorTy())
    return 0;
  int64_t lanes = lanesOf(instruction.getType());
  auto *call = dyn_cast<llvm::CallInst>(&instruction);
  if (!call || !call->getCalledFunction() || call->arg_empty())
    return isa<llvm::BinaryOperator, llvm::AtomicRMWInst>(instruction) ? lanes : 0;
  StringRef name = calleeNameOf(*call);
  if (name.starts_with("llvm.masked."))
    return 0;
  // A dpas of floats adds 16 products to each of a lane's elements.
  if (name.contains(matrixProductInfix))
    return 2 * xeSubgroupSize * lanes;
  if (name.starts_with("llvm.vector.reduce."))
    return lanesOf(call->getArgOperand(call->arg_size() - 1)->getType());
  return call->arg_size() == 3 && (name.contains("fma") || name.contains("fmuladd")) ? 2 * lanes
                                                                                     : lanes;
}

struct MemoryAccess {
  llvm::Value *pointer = nullptr;
  llvm::Type *type = nullptr;
  llvm::Value *mask = nullptr;
  /// An atomic both reads and writes.
  int64_t accessCount = 1;

  bool isGlobal() const {
    return pointer &&
           pointer->getType()->getPointerAddressSpace() !=
               llvm::to_underlying(AddressSpace::Workgroup) &&
           !isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer, /*MaxLookup=*/0));
  }
};

MemoryAccess accessOf(Instruction &instruction) {
  if (llvm::Value *pointer = llvm::getLoadStorePointerOperand(&instruction))
    return {pointer, llvm::getLoadStoreType(&instruction)};
  if (auto *atomic = dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return {atomic->getPointerOperand(), atomic->getType(), nullptr, 2};
  auto *call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (!call || !calleeNameOf(*call).starts_with("llvm.masked."))
    return {};
  bool stores = call->getType()->isVoidTy();
  return {call->getArgOperand(stores), stores ? call->getArgOperand(0)->getType() : call->getType(),
          call->getArgOperand(stores + 1)};
}

/// Returns the backward slice of the terminators and the masks, or nothing if it depends on memory.
/// A counter is given no pointers, so the slice must not depend on those either.
std::optional<Slice> findControlFlow(llvm::Function &kernel) {
  SmallVector<llvm::Value *> masks;
  for (Instruction &instruction : llvm::instructions(kernel))
    masks.push_back(accessOf(instruction).mask);
  std::optional<Slice> slice = sliceWithControlFlow(kernel, masks);
  auto usesPointer = [](Instruction *each) {
    return isa<llvm::PtrToIntInst, llvm::ICmpInst>(each) &&
           each->getOperand(0)->getType()->isPtrOrPtrVectorTy();
  };
  return slice && llvm::none_of(*slice, usesPointer) ? slice : std::nullopt;
}

/// Reduces the kernel to its control flow, and makes it add its flops and bytes to `totals`.
/// Returns false, and changes nothing, if that control flow depends on memory.
bool turnIntoCounter(llvm::Function &kernel, llvm::GlobalVariable &totals) {
  std::optional<Slice> needed = findControlFlow(kernel);
  if (!needed)
    return false;
  SmallVector<Instruction *> original = instructionsOf(kernel);
  LlvmBuilder b(&kernel.getEntryBlock().front());
  llvm::Type *i64 = b.getInt64Ty();
  auto addTo = [&](llvm::Value *counter, llvm::Value *amount) {
    b.CreateStore(b.CreateAdd(b.CreateLoad(i64, counter), amount), counter);
  };
  std::array<llvm::Value *, 2> locals{b.CreateAlloca(i64), b.CreateAlloca(i64)};
  auto [flopCounter, byteCounter] = locals;
  for (llvm::Value *counter : locals)
    b.CreateStore(b.getInt64(0), counter);

  int64_t flops = 0;
  int64_t bytes = 0;
  for (Instruction *instruction : original) {
    flops += flopsOf(*instruction);
    if (MemoryAccess access = accessOf(*instruction); access.isGlobal()) {
      int64_t lanes = lanesOf(access.type);
      int64_t width = kernel.getDataLayout().getTypeStoreSize(access.type->getScalarType());
      b.SetInsertPoint(instruction);
      if (access.mask)
        addTo(byteCounter, b.CreateMul(b.getInt64(width),
                                       b.CreateAddReduce(b.CreateZExt(
                                           access.mask, llvm::FixedVectorType::get(i64, lanes)))));
      else
        bytes += access.accessCount * lanes * width;
    }
    if (auto *call = dyn_cast<llvm::CallInst>(instruction);
        call && calleeNameOf(*call).starts_with(blockLoadPrefix))
      bytes += static_cast<int64_t>(kernel.getDataLayout().getTypeStoreSize(call->getType()));
    if (!instruction->isTerminator())
      continue;
    b.SetInsertPoint(instruction);
    addTo(flopCounter, b.getInt64(std::exchange(flops, 0)));
    addTo(byteCounter, b.getInt64(std::exchange(bytes, 0)));
    for (unsigned at = 0; isa<llvm::ReturnInst>(instruction) && at < locals.size(); ++at)
      addTo(b.CreateConstGEP1_32(i64, &totals, at), b.CreateLoad(i64, locals[at]));
  }
  eraseOutsideSlice(kernel, original, *needed);
  return true;
}

} // namespace

llvm::Expected<std::unique_ptr<llvm::Module>>
makeWorkCounters(const llvm::Module &module, ArrayRef<KernelInfo> kernels, const LlvmTarget &host) {
  std::unique_ptr<llvm::Module> counters = llvm::CloneModule(module);
  host.adopt(*counters);
  markCalleesForInlining(*counters);
  host.runPasses(*counters, "always-inline,function(sroa,instsimplify)");
  auto *type = llvm::ArrayType::get(llvm::Type::getInt64Ty(module.getContext()), 2);
  llvm::GlobalVariable &totals = *counters->getOrInsertGlobal(bundle::countsSymbol, type);

  std::vector<KernelInfo> counted;
  for (const KernelInfo &info : kernels) {
    llvm::Function &kernel = *counters->getFunction(info.symbol);
    expandSubgroupIds(kernel, info.subgroupSize);
    // Above the level of a lane, vectors are in buffers, whose bytes would count as traffic.
    if (info.level != KernelLevel::Lane || !turnIntoCounter(kernel, totals))
      continue;
    counted.push_back({.symbol = info.symbol + bundle::counterSuffix});
    kernel.setName(counted.back().symbol);
  }
  if (llvm::Error error = addCpuEntries(*counters, counted, host))
    return error;
  if (llvm::GlobalVariable *used = counters->getNamedGlobal(bundle::countsSymbol))
    used->setInitializer(llvm::Constant::getNullValue(type));
  host.runPasses(*counters, "globaldce");
  return counters;
}

} // namespace passlight::compiler
