// Walks a kernel at subgroup level, gives each op its form for the lanes, and keeps its accesses in
// order.

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/passes/lowering/StandardLowering.h"
#include "core/compiler/passes/xegpu/Distribution.h"
#include "core/compiler/passes/xegpu/Fragments.h"

#include "mlir/Interfaces/ValueBoundsOpInterface.h"

namespace passlight::compiler {
namespace {

bool isHint(Operation *op) {
  return isa<xegpu::PrefetchNdOp, xegpu::PrefetchOp, xegpu::ConvertLayoutOp,
             xegpu::AllocNbarrierOp>(op);
}

/// Removes what tells upstream's passes how to distribute a kernel, and the hints to the caches.
void removeLayoutsAndHints(gpu::GPUFuncOp kernel) {
  kernel.walk([](Operation *op) {
    if (isHint(op)) {
      op->replaceAllUsesWith(op->getOperands().take_front(op->getNumResults()));
      return op->erase();
    }
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (isa<xegpu::DistributeLayoutAttr>(attribute.getValue()) ||
          attribute.getName() == "subgroup_block_io")
        op->removeAttr(attribute.getName());
  });
  replaceTypes(kernel, [](Type type) -> Type {
    auto descriptor = dyn_cast<xegpu::TensorDescType>(type);
    return descriptor ? descriptor.dropLayouts() : Type();
  });
}

/// Rewrites a subgroup's code for its lanes. The subgroup's accesses were in order, so its lanes
/// wait for each other between two that may touch the same memory.
class SubgroupRewriter {
public:
  void rewrite(Block &block) {
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
      isControlFlow(op) ? rewriteControlFlow(op) : rewriteLeaf(op);
  }

private:
  struct PendingAccess {
    bool writes;
    /// The descriptor and the first column, if each lane accesses every 16th column.
    Value descriptor;
    OpFoldResult column;

    bool conflictsWith(const PendingAccess &other) const {
      if (!writes && !other.writes)
        return false;
      if (!descriptor || descriptor != other.descriptor)
        return true;
      if (column == other.column)
        return false;
      FailureOr<int64_t> distance = ValueBoundsConstraintSet::computeConstantBound(
          presburger::BoundType::EQ,
          {AffineMap::get(0, 2,
                          getAffineSymbolExpr(0, descriptor.getContext()) -
                              getAffineSymbolExpr(1, descriptor.getContext())),
           ArrayRef<ValueBoundsConstraintSet::Variable>{column, other.column}});
      return failed(distance) || *distance % xeSubgroupSize != 0;
    }
  };

  static PendingAccess describeAccess(Operation *op, SharedEffect effect) {
    PendingAccess access{effect == SharedEffect::Writes};
    if (accessesColumnsByLane(op))
      TypeSwitch<Operation *>(op).Case<xegpu::LoadNdOp, xegpu::StoreNdOp>([&](auto block) {
        access.descriptor = block.getTensorDesc();
        SmallVector<OpFoldResult> offsets = block.getMixedOffsets();
        access.column = offsets.empty() ? Builder(op).getIndexAttr(0) : offsets.back();
      });
    return access;
  }

  /// The gpu dialect has no barrier for a subgroup, but no lane passes a shuffle before all come.
  void waitBefore(Operation *op, const PendingAccess &access) {
    if (llvm::none_of(pending, [&](const auto &each) { return each.conflictsWith(access); }))
      return;
    SubgroupBuilder b(op);
    // The fence depends on the shuffle, which would otherwise be erased as dead.
    b.buildIf(b.isBelow(b.readLane(b.i32(0), b.i32(0)), b.i32(1)), [&] {
      xegpu::FenceOp::create(b, xegpu::MemorySpace::Global, xegpu::FenceScope::Workgroup);
    });
    pending.clear();
  }

  void rewriteControlFlow(Operation *op) {
    auto hasEffect = [&](SharedEffect effect) {
      return findOpIn(op, [&](Operation *each) {
        return !isControlFlow(each) && sharedEffectOf(each) == effect;
      });
    };
    bool repeatsWrites = isa<LoopLikeOpInterface>(op) && hasEffect(SharedEffect::Writes);
    if (hasEffect(SharedEffect::Reads))
      waitBefore(op, {.writes = false});
    bool passesFragments = distributeOp(op);
    SmallVector<PendingAccess> before = pending;
    SmallVector<PendingAccess> after = pending;
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        pending = before;
        rewrite(block);
        if (repeatsWrites)
          waitBefore(block.getTerminator(), {.writes = true});
        // Outside the region, its descriptors and offsets no longer have one value.
        for (bool writes : {false, true})
          if (llvm::is_contained(llvm::map_range(pending, std::mem_fn(&PendingAccess::writes)),
                                 writes))
            after.push_back({writes});
      }
    pending = after;
    if (passesFragments)
      distributeYields(op);
  }

  void rewriteLeaf(Operation *op) {
    SharedEffect effect = sharedEffectOf(op);
    if (effect != SharedEffect::None) {
      PendingAccess access = describeAccess(op, effect);
      waitBefore(op, access);
      pending.push_back(access);
    }
    if (isa<gpu::BarrierOp>(op))
      pending.clear();
    else if (isa<gpu::ThreadIdOp, gpu::GlobalIdOp>(op))
      takeFromFirstLane(op->getResults(), op->getNextNode());
    else if (!distributeOp(op) && effect == SharedEffect::Writes)
      leaveToFirstLane(op);
  }

  static void takeFromFirstLane(ValueRange values, Operation *next) {
    SubgroupBuilder b(next);
    for (Value value : values) {
      auto uses = llvm::to_vector(llvm::make_pointer_range(value.getUses()));
      Value first = b.readLane(value, b.i32(0));
      for (OpOperand *use : uses)
        use->set(first);
    }
  }

  static void leaveToFirstLane(Operation *op) {
    SubgroupBuilder b(op);
    auto branch = scf::IfOp::create(b, op->getResultTypes(), b.isBelow(b.laneId(), b.constant(1)),
                                    /*addThenBlock=*/true, op->getNumResults() > 0);
    op->replaceAllUsesWith(branch);
    b.setInsertionPointToStart(branch.thenBlock());
    op->moveBefore(scf::YieldOp::create(b, op->getResults()));
    if (op->getNumResults() == 0)
      return;
    b.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(b, llvm::map_to_vector(op->getResultTypes(), [&](Type type) {
                           return b.retype(b.zeroOf(signlessTypeOf(type)), type);
                         }));
    takeFromFirstLane(branch.getResults(), branch->getNextNode());
  }

  /// The accesses since the lanes last waited for each other.
  SmallVector<PendingAccess> pending;
};

} // namespace

SharedEffect sharedEffectOf(Operation *op) {
  if (isa<xegpu::AtomicRMWOp>(op))
    return SharedEffect::Writes;
  bool managesWorkgroupMemory =
      isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp>(op) &&
      memorySpaceOf(op->getNumResults() > 0 ? op->getResult(0) : op->getOperand(0),
                    /*isInKernel=*/true) == MemorySpace::Workgroup;
  if (isMemoryEffectFree(op) || isHint(op) || managesWorkgroupMemory ||
      op->hasTrait<OpTrait::IsTerminator>() || isa<gpu::BarrierOp, xegpu::FenceOp>(op))
    return SharedEffect::None;
  std::optional effects = getEffectsRecursively(op);
  bool onlyReads = effects && llvm::all_of(*effects, [](const auto &each) {
                     return isa<MemoryEffects::Read>(each.getEffect());
                   });
  return onlyReads ? SharedEffect::Reads : SharedEffect::Writes;
}

void distributeToLanes(gpu::GPUFuncOp kernel) {
  removeLayoutsAndHints(kernel);
  SubgroupRewriter().rewrite(kernel.front());
  gatherRemainingTiles(kernel);
  finishVectorBuffers(kernel, /*hasHeap=*/false);
}

} // namespace passlight::compiler
