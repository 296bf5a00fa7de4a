// Moves the region of each slow buffer that an affine loop nest touches into fast memory.
//
//                                       %fast = memref.alloc() : memref<512xf32, 1>
//                                       affine.dma_start %a[100], %fast[0], %tag[0], %c512
//                                       affine.dma_wait %tag[0], %c512
//   affine.for %i = 100 to 612 {   =>   affine.for %i = 100 to 612 {
//     affine.load %a[%i]                  affine.load %fast[%i - 100]
//   }                                   }
//                                       memref.dealloc %fast

#include "core/analysis/Buffers.h"
#include "core/model/Text.h"
#include "core/passes/Passes.h"
#include "core/passes/common/ReadsModule.h"
#include "core/passes/common/Remarks.h"
#include "core/passes/dma/DmaOps.h"
#include "core/passes/dma/Transfers.h"

namespace passlight {

#define GEN_PASS_DEF_DMAGENERATE
#include "core/passes/Passes.h.inc"

namespace {

bool isAffineLoop(Operation *op) { return isa<affine::AffineForOp, affine::AffineParallelOp>(op); }

bool hasUnitSteps(Operation *loop) {
  if (auto serial = dyn_cast<affine::AffineForOp>(loop))
    return serial.getStepAsInt() == 1;
  return llvm::all_of(cast<affine::AffineParallelOp>(loop).getSteps(),
                      [](int64_t step) { return step == 1; });
}

bool runsInParallel(Operation *op) {
  while ((op = op->getParentOp()))
    if (isa<affine::AffineParallelOp, scf::ParallelOp, scf::ForallOp>(op) ||
        llvm::is_contained({"acc", "omp", "async"}, op->getName().getDialectNamespace()))
      return true;
  return false;
}

/// Nothing if it has no constant bound.
std::optional<int64_t> bytesOf(const TouchedRegion &region) {
  if (ShapedType::isDynamicShape(region.shape))
    return std::nullopt;
  uint64_t bytes = *elementBytesOf(getElementTypeOrSelf(region.buffer));
  for (uint64_t size : region.shape)
    bytes = llvm::SaturatingMultiply(bytes, size);
  // Far from overflow, so that sizes can be added.
  return std::min(bytes, uint64_t{1} << 52);
}

/// What the pass would do around one loop.
struct Plan {
  Operation *nest = nullptr;
  AffineBounds bounds;
  SmallVector<TouchedRegion, 0> moved;
  SmallVector<std::pair<Value, std::string>> declined;
};

/// Finds the regions of one nest that may move.
class NestInspector {
public:
  NestInspector(Plan &plan, const BufferAnalysis &analysis, ModuleSummary &summary)
      : plan(plan), analysis(analysis), summary(summary) {
    plan.nest->walk([&](Operation *op) {
      if (!hiddenAccess && summary.hasHiddenAccesses(op))
        hiddenAccess = op;
      for (const Access &access : summary.accessesOf(op)) {
        std::optional<AffineAccess> affine = describeAccess(op, plan.nest, plan.bounds);
        if (affine)
          byBuffer[access.buffer].push_back(*affine);
        else if (isa<memref::LoadOp, memref::StoreOp, affine::AffineReadOpInterface,
                     affine::AffineWriteOpInterface>(op))
          byBuffer[access.buffer];
        accesses.push_back(access);
      }
    });
  }

  void inspect(int64_t slowSpace, int64_t leastBytes) {
    for (const auto &[buffer, affine] : byBuffer) {
      if (numberedSpaceOf(buffer) != slowSpace)
        continue;
      std::string obstacle = obstacleTo(buffer, affine);
      if (obstacle.empty()) {
        plan.moved.push_back(computeRegion(buffer, affine, plan.nest, plan.bounds));
        plan.moved.back().changesBetweenRounds = changesBetweenRounds(buffer);
        obstacle = obstacleTo(plan.moved.back(), leastBytes);
        if (!obstacle.empty())
          plan.moved.pop_back();
      }
      if (!obstacle.empty())
        plan.declined.emplace_back(buffer, obstacle);
    }
  }

private:
  bool changesBetweenRounds(Value buffer) {
    auto around = dyn_cast<affine::AffineForOp>(plan.nest->getParentOp());
    return around && findOpIn(around, [&](Operation *op) {
             return (summary.hasHiddenAccesses(op) && analysis.isExposed(buffer)) ||
                    llvm::any_of(summary.accessesOf(op), [&](const Access &access) {
                      return access.effects.writes &&
                             summary.mayOverlap(buffer, access.buffer, analysis);
                    });
           });
  }

  std::string obstacleTo(Value buffer, ArrayRef<AffineAccess> affine) {
    auto type = cast<MemRefType>(buffer.getType());
    if (plan.nest->isAncestor(buffer.getParentRegion()->getParentOp()))
      return "it is made inside the loop";
    if (!type.isStrided())
      return "its layout is not strided";
    if (!elementBytesOf(type.getElementType()))
      return "the size of its elements is not known";
    if (affine.empty())
      return "it has no scalar access with affine subscripts";

    bool isWritten = llvm::any_of(affine, std::mem_fn(&AffineAccess::writes));
    DenseSet<Operation *> redirected;
    redirected.insert_range(llvm::map_range(affine, std::mem_fn(&AffineAccess::op)));
    for (const Access &other : accesses) {
      bool changes = other.effects.writes || other.effects.frees;
      if (!redirected.contains(other.op) && (changes || (isWritten && other.effects.reads)) &&
          summary.mayOverlap(buffer, other.buffer, analysis))
        return describeOp(other.op) + (changes ? " may write it" : " may read it");
    }
    if (hiddenAccess && analysis.isExposed(buffer))
      return describeOp(hiddenAccess) + " may write it";
    return {};
  }

  std::string obstacleTo(const TouchedRegion &region, int64_t leastBytes) const {
    std::optional<int64_t> bytes = bytesOf(region);
    if (bytes == 0)
      return "the loop touches none of it";
    if (bytes && *bytes < leastBytes)
      return formatBytes(*bytes) + " is under the minimum of " + formatBytes(leastBytes);
    if (!region.sizesNeeded.empty() && !affine::isTopLevelValue(region.buffer))
      return "its size is not known to affine ops here";
    if (region.written && !region.isWrittenDensely && runsInParallel(plan.nest))
      return "it is written with gaps, which other iterations of a parallel loop may fill";
    return {};
  }

  Plan &plan;
  const BufferAnalysis &analysis;
  ModuleSummary &summary;
  llvm::MapVector<Value, SmallVector<AffineAccess>> byBuffer;
  SmallVector<Access> accesses;
  Operation *hiddenAccess = nullptr;
};

struct DmaGenerate : ReadsModule<impl::DmaGenerateBase<DmaGenerate>> {
  using ReadsModule::ReadsModule;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (fastSpace <= slowSpace) {
      emitError(function.getLoc())
          << "fast-space must be higher than slow-space, which is how a DMA's direction is told";
      return signalPassFailure();
    }
    BufferAnalysis analysis(function);
    ValueNames names(function);
    SmallVector<Plan, 0> plans;
    function.walk<WalkOrder::PreOrder>([&](Operation *op) {
      return isAffineLoop(op) ? planAt(op, analysis, names, plans) : WalkResult::advance();
    });
    if (plans.empty())
      remarkOnOtherLoops();
    for (Plan &plan : plans)
      emitTransfers(plan.nest, plan.moved, fastSpace, plan.bounds);
  }

private:
  bool hasCapacity() const { return capacityBytes >= 0; }

  WalkResult planAt(Operation *loop, const BufferAnalysis &analysis, ValueNames &names,
                    SmallVector<Plan, 0> &plans) {
    bool isInnermost = !findOpIn(loop, isAffineLoop);
    if ((!hasUnitSteps(loop) && !isInnermost) || containsDma(loop))
      return WalkResult::advance();
    bool isInKernel = summary().isOnDevice(loop);
    if (isInKernel || usesDmaBuffer(loop)) {
      emitRemark(loop->getLoc()) << "loop is left as it is: "
                                 << (isInKernel ? "it is in a kernel" : "it has its DMAs already");
      return WalkResult::skip();
    }

    Plan plan{loop, AffineBounds(&getContext())};
    NestInspector(plan, analysis, summary()).inspect(slowSpace, minTransferBytes);
    if (!dropWhatDoesNotFit(plan) && !isInnermost) {
      emitRemark(loop->getLoc()) << "going deeper: what this loop touches may not fit in "
                                 << formatBytes(capacityBytes);
      return WalkResult::advance();
    }
    remarkOn(plan, names);
    plans.push_back(std::move(plan));
    return WalkResult::skip();
  }

  /// The fast memory that the program itself holds at some time while the loop runs.
  int64_t bytesHeldAt(Operation *loop) const {
    int64_t bytes = 0;
    auto count = [&](memref::AllocOp alloc) {
      auto isFreedEarlier = [&](Operation *user) {
        Operation *around = user->getBlock()->findAncestorOpInBlock(*loop);
        return isa<memref::DeallocOp>(user) && around && user->isBeforeInBlock(around);
      };
      if (numberedSpaceOf(alloc) == fastSpace && llvm::none_of(alloc->getUsers(), isFreedEarlier))
        bytes += std::max<int64_t>(staticBytesOf(alloc.getType()), 0);
    };
    loop->walk(count);
    for (Operation *op = loop; !isa<func::FuncOp>(op); op = op->getParentOp())
      for (Operation &earlier : llvm::make_range(op->getBlock()->begin(), op->getIterator()))
        if (auto alloc = dyn_cast<memref::AllocOp>(earlier))
          count(alloc);
    return bytes;
  }

  /// Returns whether everything fits.
  bool dropWhatDoesNotFit(Plan &plan) const {
    if (!hasCapacity())
      return true;
    int64_t room = capacityBytes - bytesHeldAt(plan.nest);
    size_t wanted = plan.moved.size();
    for (TouchedRegion &region : std::exchange(plan.moved, {})) {
      std::optional<int64_t> bytes = bytesOf(region);
      if (bytes && *bytes <= room) {
        room -= *bytes;
        plan.moved.push_back(std::move(region));
        continue;
      }
      plan.declined.emplace_back(region.buffer,
                                 !bytes ? "its size has no constant bound"
                                        : "it takes " + describeOverBudget(*bytes, room));
    }
    return plan.moved.size() == wanted;
  }

  void remarkOn(const Plan &plan, ValueNames &names) const {
    for (const TouchedRegion &region : plan.moved) {
      InFlightDiagnostic remark = emitRemark(plan.nest->getLoc());
      remark << names.of(region.buffer)
             << " moves to fast memory: " << formatBytes(bytesOf(region).value_or(-1));
      if (hasCapacity())
        remark << " of " << formatBytes(capacityBytes);
      remark << ", copied "
             << (!region.written       ? "in"
                 : needsCopyIn(region) ? "in and out"
                                       : "out");
    }
    for (const auto &[buffer, reason] : plan.declined)
      emitRemark(plan.nest->getLoc()) << names.of(buffer) << " stays in slow memory: " << reason;
  }

  void remarkOnOtherLoops() {
    Operation *first =
        findOpIn(getOperation(),
                 llvm::IsaPred<scf::ForOp, scf::ParallelOp, gpu::LaunchOp, gpu::LaunchFuncOp>);
    if (first && !findOpIn(getOperation(), isAffineLoop))
      emitRemark(first->getLoc()) << "this function has no affine loops: dma-generate needs them, "
                                     "and so runs before lower-affine";
  }
};

} // namespace
} // namespace passlight
