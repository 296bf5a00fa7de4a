// Turns OpenACC's compute constructs into launches, and its data clauses into copies.
//
//   %d = acc.copyin varPtr(%a)                   %d = gpu.alloc ()
//   acc.parallel dataOperands(%d) {              gpu.memcpy %d, %a
//     before                                     gpu.launch one thread { before }
//     acc.loop gang vector control(%i) { body }  gpu.launch a thread for each %i { body }
//   }
//   acc.copyout accPtr(%d) to varPtr(%a)         gpu.memcpy %a, %d
//                                                gpu.dealloc %d

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/passes/Passes.h"
#include "core/compiler/passes/common/Launches.h"
#include "core/compiler/passes/common/Reallocs.h"
#include "core/compiler/passes/openacc/AccAtomics.h"
#include "core/compiler/passes/openacc/AccData.h"
#include "core/compiler/passes/openacc/AccParallelism.h"
#include "core/compiler/passes/openacc/AccPrivates.h"
#include "core/compiler/passes/openacc/AccQueues.h"
#include "core/compiler/passes/openacc/DeviceRoutines.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"

namespace passlight::compiler {

#define GEN_PASS_DEF_ACCTOGPULAUNCH
#include "core/compiler/passes/Passes.h.inc"

namespace {

/// Splits a construct's body into launches. The host keeps the loops and conditions around the
/// parallel loops, and the ops that access no memory.
struct ConstructSplitter {
  const DenseSet<Operation *> &parallelLoops;
  int64_t threads;

  LogicalResult split(Block &block) {
    SmallVector<Operation *> serial;
    for (Operation &op : llvm::make_early_inc_range(block.without_terminator())) {
      bool isParallel = parallelLoops.contains(&op);
      bool holdsParallel =
          findOpIn(&op, [&](Operation *inner) { return parallelLoops.contains(inner); });
      bool isForHost = isMemoryEffectFree(&op) || isa<memref::AllocOp, memref::AllocaOp>(op);
      bool needsSerial = usesResultsOf(&op, serial);
      if (!isParallel && !holdsParallel && !isa<memref::DeallocOp>(op)) {
        if (isForHost && !needsSerial)
          continue;
        if (!isForHost || llvm::none_of(op.getResults(), isBuffer)) {
          serial.push_back(&op);
          continue;
        }
      }
      if (failed(launchSingleThread(std::exchange(serial, {}), &op)))
        return failure();
      if (isParallel)
        hoistAllocas(launchParallelLoop(cast<scf::ParallelOp>(op), threads));
      else if (holdsParallel && failed(splitRegions(&op)))
        return failure();
    }
    return launchSingleThread(serial, block.getTerminator());
  }

private:
  LogicalResult splitRegions(Operation *op) {
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (failed(split(block)))
          return failure();
    return success();
  }

  static bool usesResultsOf(Operation *op, ArrayRef<Operation *> ops) {
    SetVector<Value> used;
    used.insert_range(op->getOperands());
    getUsedValuesDefinedAbove(op->getRegions(), used);
    return llvm::any_of(
        used, [&](Value value) { return llvm::is_contained(ops, value.getDefiningOp()); });
  }

  /// Runs the ops in a launch of one thread. Results that later ops use come back through memory.
  static LogicalResult launchSingleThread(ArrayRef<Operation *> ops, Operation *next) {
    if (ops.empty())
      return success();
    IndexBuilder b(ops.front()->getLoc(), next);
    gpu::LaunchOp launch = launchWorkgroups(b, {}, {}).op;
    for (Operation *op : ops)
      op->moveBefore(b.getInsertionBlock()->getTerminator());
    auto isOutside = [&](OpOperand &use) { return !launch->isAncestor(use.getOwner()); };
    for (Operation *op : ops) {
      for (Value result : op->getResults()) {
        if (llvm::none_of(result.getUses(), isOutside))
          continue;
        if (!elementBytesOf(result.getType()))
          return emitError(op->getLoc()) << "a value of type " << result.getType()
                                         << " cannot be passed from one kernel to the next";
        IndexBuilder host(op->getLoc(), launch);
        Value slot = memref::AllocOp::create(host, MemRefType::get({}, result.getType()));
        host.setInsertionPoint(next);
        result.replaceUsesWithIf(memref::LoadOp::create(host, slot), isOutside);
        memref::DeallocOp::create(host, slot);
        memref::StoreOp::create(b, result, slot);
      }
    }
    hoistAllocas(launch);
    emitRemark(launch.getLoc()) << "the code from here runs on the device, in one thread";
    return success();
  }
};

/// Turns the allocas outside launches into allocs, since several launches cannot share a stack.
void moveAllocasToHeap(Operation *construct) {
  construct->walk([](memref::AllocaOp alloca) {
    if (alloca->getParentOfType<gpu::LaunchOp>())
      return;
    IRRewriter rewriter(alloca);
    Operation *end = alloca->getBlock()->getTerminator();
    Value heap = rewriter.replaceOpWithNewOp<memref::AllocOp>(alloca, alloca.getType(),
                                                              alloca.getDynamicSizes());
    rewriter.setInsertionPoint(end);
    memref::DeallocOp::create(rewriter, heap.getLoc(), heap);
  });
}

/// Returns the workgroup size: the construct's vector length if the target allows it, or a default.
int64_t threadsFor(Operation *construct) {
  TargetInfo target = targetOf(construct);
  Value length = TypeSwitch<Operation *, Value>(construct)
                     .Case<acc::ParallelOp, acc::KernelsOp>(
                         [](auto typed) { return typed.getVectorLengthValue(); })
                     .Default(Value());
  constexpr int64_t defaultThreads = 256;
  int64_t threads = length ? getConstantIntValue(length).value_or(0) : 0;
  bool isAllowed = threads > 0 && threads <= target.maxThreads && llvm::isPowerOf2_64(threads);
  return isAllowed ? threads : threadsWithinLimit(defaultThreads, target);
}

/// Erases the clauses, recipes and routines that have been lowered, and rejects any other op.
LogicalResult eraseRemainingAccOps(ModuleOp module) {
  module.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    op->removeAttr(acc::getRoutineInfoAttrName());
    op->removeAttr(acc::getDeclareAttrName());
    op->removeAttr(acc::getDeclareActionAttrName());
    if (isOfDialect(op, "acc") && op->use_empty() && !op->hasTrait<OpTrait::IsTerminator>())
      op->erase();
  });
  if (Operation *left = findOpIn(module, [](Operation *op) { return isOfDialect(op, "acc"); }))
    return emitError(left->getLoc()) << "cannot lower this '" << left->getName() << "'";
  return success();
}

struct AccToGpuLaunch : impl::AccToGpuLaunchBase<AccToGpuLaunch> {
  using Base::Base;

  void runOnOperation() override {
    if (!findOpIn(getOperation(), [](Operation *op) { return isOfDialect(op, "acc"); }))
      return markAllAnalysesPreserved();
    if (failed(lowerModule(getOperation())))
      signalPassFailure();
  }

private:
  LogicalResult lowerModule(ModuleOp module) {
    SmallVector<Operation *> constructs;
    module.walk([&](Operation *op) {
      if (isComputeConstruct(op))
        constructs.push_back(op);
    });
    SymbolTableCollection symbols;
    if (failed(checkAccIsSupported(module, symbols)) ||
        failed(checkDeviceCalls(module, constructs, symbols)))
      return failure();
    llvm::for_each(constructs, hoistGlobalHandles);
    usePrivateNames(module);
    for (Operation *construct : constructs)
      addImplicitFirstprivates(construct, symbols);
    AccQueueLowering queues(module);
    bool hasDataClauses = findOpIn(module, isDataEntry);
    FailureOr<bool> hasDeviceCopies = lowerDataClauses(module);
    if (failed(hasDeviceCopies))
      return failure();
    if (hasDataClauses && !*hasDeviceCopies)
      queues.giveUp("without copies on the device, the host's writes could reach a running kernel");
    // Routines come first, since their atomics decide whether loops that call them are parallel.
    module.walk([&](FunctionOpInterface function) {
      if (!findOpIn(function, [](Operation *op) {
            return (isa<acc::LoopOp>(op) || isAccAtomic(op)) && !isInComputeConstruct(op);
          }))
        return;
      lowerToSequentialLoops(function, symbols);
      hoistAllocas(function);
    });
    for (Operation *construct : constructs)
      if (failed(lowerConstruct(construct, symbols)))
        return failure();
    if (holdsAny<gpu::MemcpyOp>(module))
      protectCopiesFromReallocs(module);
    if (failed(eraseRemainingAccOps(module)))
      return failure();
    queues.finish();
    return success();
  }

  LogicalResult lowerConstruct(Operation *construct, SymbolTableCollection &symbols) const {
    LoopFacts facts = lowerToSequentialLoops(construct, symbols);
    DenseSet<Operation *> parallelLoops;
    if (!oneThread && !isa<acc::SerialOp>(construct))
      parallelLoops = parallelizeLoops(construct, facts, symbols);
    ConstructSplitter splitter{parallelLoops, threadsFor(construct)};
    if (failed(splitter.split(construct->getRegion(0).front())))
      return failure();
    moveAllocasToHeap(construct);
    IndexBuilder b(construct->getLoc(), construct);
    inlineRegion(b, construct->getRegion(0));
    construct->erase();
    return success();
  }
};

} // namespace
} // namespace passlight::compiler
