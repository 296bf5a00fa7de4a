// Makes the tracers that core/runtime/profile runs. Each basic block begins by asking for a record,
// and each access leaves its address there:
//
//   %p = getelementptr float, ptr %a, i64 %i         %record = call @passlight_trace(i32 3, i32 1)
//   %v = load float, ptr %p                    =>    %p = getelementptr float, ptr %a, i64 %i
//   %w = fmul float %v, %v                           store (ptrtoint %p | 4 << 56), ptr %record

#include "core/compiler/codegen/tracers/Tracers.h"

#include "core/compiler/analysis/Subgroups.h"
#include "core/compiler/codegen/KernelSlices.h"
#include "core/compiler/codegen/cpu/CpuKernels.h"
#include "core/compiler/codegen/tracers/InstructionCounts.h"
#include "core/compiler/codegen/tracers/OpMarks.h"
#include "core/compiler/passes/lowering/KernelModules.h"
#include "core/compiler/passes/subgroups/SubgroupPrimitives.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <deque>

namespace passlight::compiler {
namespace {

/// A call of this holds an access's number, address and size until the blocks are known. It keeps
/// the access in its place while the kernel is optimized.
constexpr StringLiteral placeholderName = "passlight.access";

struct AccessOperands {
  /// A gather or a scatter has a vector of pointers.
  llvm::Value *pointer = nullptr;
  llvm::Type *type = nullptr;
  AccessType kind = AccessType::Load;
  llvm::Value *mask = nullptr;
  /// Whether the active elements lie side by side, as in an expanding load.
  bool isCompact = false;
};

AccessOperands operandsOf(llvm::Instruction &access) {
  if (llvm::Value *pointer = llvm::getLoadStorePointerOperand(&access))
    return {pointer, llvm::getLoadStoreType(&access),
            isa<llvm::LoadInst>(access) ? AccessType::Load : AccessType::Store};
  if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(access))
    return {access.getOperand(0), access.getOperand(1)->getType(), AccessType::Atomic};
  auto &call = cast<llvm::IntrinsicInst>(access);
  bool stores = call.getType()->isVoidTy();
  return {call.getArgOperand(stores), stores ? call.getArgOperand(0)->getType() : call.getType(),
          stores ? AccessType::Store : AccessType::Load, call.getArgOperand(stores + 1),
          llvm::is_contained(
              {llvm::Intrinsic::masked_expandload, llvm::Intrinsic::masked_compressstore},
              call.getIntrinsicID())};
}

bool isPrivate(llvm::Value *pointer) {
  SmallVector<const llvm::Value *> objects;
  llvm::getUnderlyingObjects(pointer, objects, /*LI=*/nullptr, /*MaxLookup=*/0);
  return llvm::all_of(objects, llvm::IsaPred<llvm::AllocaInst>);
}

/// Orders the blocks so that a loop's are together, and all edges but back edges go forward. Lanes
/// that have diverged then meet again if the one at the earliest block always runs first.
SmallVector<llvm::BasicBlock *> orderBlocks(llvm::Function &function, const llvm::LoopInfo &loops) {
  llvm::ReversePostOrderTraversal<llvm::Function *> traversal(&function);
  SmallVector<llvm::BasicBlock *> blocks(traversal.begin(), traversal.end());
  DenseMap<llvm::BasicBlock *, SmallVector<size_t>> keys;
  for (auto [at, block] : llvm::enumerate(blocks)) {
    const llvm::Loop *loop = loops.getLoopFor(block);
    if (loop && loop->getHeader() == block)
      loop = loop->getParentLoop();
    SmallVector<size_t> key = loop ? keys.lookup(loop->getHeader()) : SmallVector<size_t>();
    key.push_back(at);
    keys[block] = std::move(key);
  }
  llvm::sort(blocks, [&](auto *one, auto *other) { return keys.at(one) < keys.at(other); });
  return blocks;
}

class TracerBuilder {
public:
  TracerBuilder(llvm::Function &kernel, const KernelInfo &info, ArrayRef<StageOp> ops,
                TracePlan &plan)
      : info(info), ops(ops), plan(plan),
        traced{.globalWorkgroupBytes = measureWorkgroupGlobals(kernel)} {
    llvm::ValueToValueMapTy copies;
    tracer = llvm::CloneFunction(&kernel, copies);
    tracer->setName(info.symbol + bundle::tracerSuffix);
    expandSubgroupIds(*tracer, info.subgroupSize);
    // This looks through memref descriptors. LLVM's passes would also erase the unused loads.
    for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal<llvm::Function *>(tracer))
      for (llvm::Instruction &instruction : *block)
        if (llvm::Value *same = llvm::simplifyInstruction(&instruction, tracer->getDataLayout()))
          instruction.replaceAllUsesWith(same);
    for (llvm::Instruction *instruction : instructionsOf(*tracer))
      if (markedOpOf(*instruction) >= 0 && !instruction->isTerminator())
        addPlaceholders(*instruction);
  }

  /// Finishes the tracer, once it has been optimized. Returns nothing if there can be none.
  std::optional<TracedKernel> finish(bool canCompute) {
    SmallVector<llvm::Instruction *> original = instructionsOf(*tracer);
    SmallVector<llvm::Value *> recorded;
    for (llvm::CallInst *call : instructionsOf<llvm::CallInst>(*tracer)) {
      llvm::Function *callee = call->getCalledFunction();
      if (!callee || !callee->isDeclaration() || callee->getName().starts_with(blockLoadPrefix))
        return std::nullopt;
      if (callee->getName() == placeholderName)
        llvm::append_range(recorded, call->args());
    }
    std::optional<Slice> slice = sliceWithControlFlow(*tracer, recorded);
    if (!slice && !canCompute)
      return std::nullopt;

    llvm::LoopInfo loops{llvm::DominatorTree(*tracer)};
    SmallVector<llvm::BasicBlock *> blocks = orderBlocks(*tracer, loops);
    traced.dependsOnData = !slice;
    traced.blocks.resize(blocks.size());
    countInstructions(blocks, loops, traced);
    describeKernel();
    llvm::PostDominatorTree postDominators(*tracer);
    DenseMap<llvm::BasicBlock *, int32_t> numbers;
    for (auto [at, block] : llvm::enumerate(blocks))
      numbers[block] = static_cast<int32_t>(at);
    for (auto [block, described] : llvm::zip(blocks, traced.blocks)) {
      describeBlock(*block, described);
      llvm::BasicBlock *exit = postDominators.getNode(block)->getIDom()->getBlock();
      const llvm::Loop *loop = loops.getLoopFor(block);
      for (llvm::BasicBlock *successor : llvm::successors(block))
        exit = described.testsLoop && loop && !loop->contains(successor) ? successor : exit;
      described.exit = numbers.lookup_or(exit, -1);
      addRecord(*block, numbers[block], described);
    }
    if (slice) {
      eraseOutsideSlice(*tracer, original, *slice);
      // The call that ended the thread, as for a failed assertion, is gone.
      for (auto *end : instructionsOf<llvm::UnreachableInst>(*tracer)) {
        LlvmBuilder(end).CreateRetVoid();
        end->eraseFromParent();
      }
    }
    for (llvm::CallInst *call : instructionsOf<llvm::CallInst>(*tracer))
      if (calleeNameOf(*call) == placeholderName)
        call->eraseFromParent();
    return traced;
  }

private:
  int32_t planIndexOf(int32_t op) {
    auto [entry, isNew] = planIndices.try_emplace(op, plan.ops.size());
    if (isNew)
      plan.ops.push_back(ops[op].traced);
    return entry->second;
  }

  /// Adds a placeholder for each request that the instruction makes.
  void addPlaceholders(llvm::Instruction &instruction) {
    AccessOperands access = operandsOf(instruction);
    // The first load of a compare-and-swap loop is part of the atomic.
    bool startsAtomic =
        access.kind == AccessType::Load && !isa<llvm::Constant>(access.pointer) &&
        llvm::any_of(access.pointer->users(), llvm::IsaPred<llvm::AtomicCmpXchgInst>);
    if (startsAtomic || isPrivate(access.pointer))
      return;
    int32_t op = markedOpOf(instruction);
    LlvmBuilder b(&instruction);
    auto add = [&](llvm::Value *address, llvm::Value *bytes) {
      llvm::CallInst *call = callByName(b, placeholderName, b.getVoidTy(),
                                        {b.getInt32(accesses.size()), address, bytes});
      call->setOnlyAccessesInaccessibleMemory();
      call->setDoesNotThrow();
      call->addFnAttr(llvm::Attribute::WillReturn);
      accesses.push_back({planIndexOf(op), access.kind,
                          access.pointer->getType()->getPointerAddressSpace() ==
                              llvm::to_underlying(AddressSpace::Workgroup),
                          ops[op].isXeOp});
    };
    const llvm::DataLayout &layout = tracer->getDataLayout();
    auto bytes = static_cast<int64_t>(layout.getTypeStoreSize(access.type));
    auto width = static_cast<int64_t>(layout.getTypeStoreSize(access.type->getScalarType()));
    auto isOn = [&](int64_t element) { return b.CreateExtractElement(access.mask, element); };

    if (access.pointer->getType()->isVectorTy()) {
      for (int64_t element = 0; element < lanesOf(access.type); ++element)
        add(b.CreatePtrToInt(b.CreateExtractElement(access.pointer, element), b.getInt64Ty()),
            b.CreateSelect(isOn(element), b.getInt64(width), b.getInt64(0)));
      return;
    }
    llvm::Value *base = b.CreatePtrToInt(access.pointer, b.getInt64Ty());
    for (int64_t first = 0; first < bytes; first += maxAccessBytes) {
      int64_t last = std::min(first + maxAccessBytes, bytes);
      // A masked part reaches from its first active element to its last.
      llvm::Value *begin = b.getInt64(first);
      llvm::Value *end = b.getInt64(access.mask ? first : last);
      if (access.isCompact) {
        auto *counts = llvm::FixedVectorType::get(b.getInt64Ty(), lanesOf(access.type));
        end = b.CreateMul(b.CreateAddReduce(b.CreateZExt(access.mask, counts)), b.getInt64(width));
        end = b.CreateBinaryIntrinsic(llvm::Intrinsic::umax, end, begin);
        end = b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, end, b.getInt64(last));
      } else if (access.mask) {
        for (int64_t at = first; at < last; at += width)
          end = b.CreateSelect(isOn(at / width), b.getInt64(at + width), end);
        for (int64_t at = last - width; at >= first; at -= width)
          begin = b.CreateSelect(isOn(at / width), b.getInt64(at), begin);
      }
      add(b.CreateAdd(base, begin), b.CreateSub(end, begin));
    }
  }

  void describeKernel() {
    traced.subgroupSize = static_cast<int>(info.subgroupSize);
    if (llvm::MDNode *required = tracer->getMetadata(intelSubgroupSizeAttribute))
      traced.subgroupSize = static_cast<int>(
          llvm::mdconst::extract<llvm::ConstantInt>(required->getOperand(0))->getZExtValue());
    if (traced.subgroupSize == 0)
      traced.subgroupSize = plan.chip.subgroupSize;
    traced.maxRegisters = static_cast<int>(tracer->getFnAttributeAsParsedInteger("nvvm.maxnreg"));
  }

  void describeBlock(llvm::BasicBlock &block, TracedBlock &described) {
    for (llvm::Instruction &instruction : block)
      if (auto *call = dyn_cast<llvm::CallInst>(&instruction))
        described.barriers += waitsForThreads(calleeNameOf(*call)) &&
                              !calleeNameOf(*call).starts_with(hostShufflePrefix);
    int32_t op = markedOpOf(*block.getTerminator());
    if (op >= 0) {
      described.op = planIndexOf(op);
      described.endsInBranch = ops[op].isBranch && block.getTerminator()->getNumSuccessors() > 1;
      described.testsLoop = described.endsInBranch && ops[op].isLoop;
    }
    // Above the level of a lane, one thread does the work of all lanes.
    double share = info.level == KernelLevel::Lane ? 1 : 1.0 / xeSubgroupSize;
    share = op == registerCopyMark ? 0 : share;
    described.floatInstructions *= share;
    described.otherInstructions *= share;
    if (op >= 0 && ops[op].isXeOp) {
      constexpr double matrixUnitSpeedup = 16;
      described.floatInstructions /= plan.chip.matrix.m > 0 ? matrixUnitSpeedup : 1;
      described.otherInstructions = 0;
    }
  }

  /// Makes the block record its number and its accesses. One that ends the thread records that too,
  /// as the number after the last block's.
  void addRecord(llvm::BasicBlock &block, int32_t number, TracedBlock &described) {
    SmallVector<llvm::CallInst *> placeholders;
    for (llvm::Instruction &instruction : block)
      if (auto *call = dyn_cast<llvm::CallInst>(&instruction);
          call && calleeNameOf(*call) == placeholderName)
        placeholders.push_back(call);
    described.firstAccess = static_cast<int32_t>(traced.accesses.size());
    described.accessCount = static_cast<int32_t>(placeholders.size());
    LlvmBuilder b(&block, block.getFirstNonPHIOrDbgOrAlloca());
    auto beginRecord = [&](size_t id, size_t words) {
      return callByName(b, "passlight_trace", b.getPtrTy(), {b.getInt32(id), b.getInt32(words)});
    };
    llvm::Value *record = beginRecord(number, placeholders.size());
    for (auto [at, call] : llvm::enumerate(placeholders)) {
      traced.accesses.push_back(
          accesses[cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue()]);
      b.SetInsertPoint(call);
      constexpr uint64_t addressBits = (uint64_t{1} << tracedSizeShift) - 1;
      llvm::Value *word = b.CreateOr(b.CreateAnd(call->getArgOperand(1), addressBits),
                                     b.CreateShl(call->getArgOperand(2), tracedSizeShift));
      b.CreateStore(word, b.CreateConstGEP1_64(b.getInt64Ty(), record, at));
    }
    b.SetInsertPoint(block.getTerminator());
    if (llvm::succ_empty(&block))
      beginRecord(traced.blocks.size(), 0);
  }

  /// Returns the size of the globals in workgroup memory that the kernel uses.
  static int64_t measureWorkgroupGlobals(llvm::Function &kernel) {
    SetVector<llvm::Constant *> used;
    auto addOperandsOf = [&](llvm::User &user) {
      for (llvm::Value *operand : user.operand_values())
        if (isa<llvm::ConstantExpr, llvm::ConstantAggregate, llvm::GlobalVariable>(operand))
          used.insert(cast<llvm::Constant>(operand));
    };
    for (llvm::Instruction &instruction : llvm::instructions(kernel))
      addOperandsOf(instruction);
    uint64_t bytes = 0;
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows during the loop.
    for (size_t next = 0; next < used.size(); ++next) {
      auto *global = dyn_cast<llvm::GlobalVariable>(used[next]);
      if (!global)
        addOperandsOf(*used[next]);
      else if (global->getAddressSpace() == llvm::to_underlying(AddressSpace::Workgroup))
        bytes += llvm::alignTo(kernel.getDataLayout().getTypeAllocSize(global->getValueType()),
                               maxAccessBytes);
    }
    return static_cast<int64_t>(bytes);
  }

  const KernelInfo &info;
  ArrayRef<StageOp> ops;
  TracePlan &plan;
  llvm::Function *tracer;
  TracedKernel traced;
  /// The accesses by the numbers in their placeholders.
  std::vector<TracedAccess> accesses;
  DenseMap<int32_t, int32_t> planIndices;
};

} // namespace

StageOp StageOp::of(Operation *op, OpPlace place) {
  return {{op->getName().getStringRef().str(), place},
          isa<RegionBranchOpInterface, LoopLikeOpInterface, scf::ConditionOp>(op) ||
              op->getNumSuccessors() > 1,
          isa<LoopLikeOpInterface, scf::ConditionOp>(op),
          compiler::isXeOp(op)};
}

std::vector<KernelInfo> addTracers(llvm::Module &module, ArrayRef<KernelInfo> kernels,
                                   ArrayRef<StageOp> ops, bool canCompute, const LlvmTarget &host,
                                   TracePlan &plan) {
  markCalleesForInlining(module);
  host.runPasses(module, "always-inline");
  std::deque<TracerBuilder> builders;
  for (const KernelInfo &info : kernels)
    builders.emplace_back(*module.getFunction(info.symbol), info, ops, plan);
  // These passes keep each branch. They give a loop one back edge, at which its lanes meet again.
  host.runPasses(module, "function(sroa<preserve-cfg>,early-cse,loop-mssa(licm),dce)");

  std::vector<KernelInfo> tracers;
  for (auto [info, builder] : llvm::zip(kernels, builders)) {
    std::optional<TracedKernel> traced = builder.finish(canCompute);
    plan.kernels.push_back(traced.value_or(TracedKernel()));
    // A tracer runs one thread at a time, as a kernel with barriers does.
    if (traced)
      tracers.push_back({.symbol = info.symbol + bundle::tracerSuffix, .hasBarriers = true});
  }
  return tracers;
}

} // namespace passlight::compiler
