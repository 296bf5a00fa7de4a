#include "core/compiler/findings/ParallelLoops.h"

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/analysis/Copies.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/OpenACC/OpenACC.h"

namespace passlight::compiler {
namespace {

constexpr StringLiteral independentMark = "passlight.independent";
constexpr StringLiteral privateMark = "passlight.private";
constexpr StringLiteral atomicMark = "passlight.atomic";

void addMark(Operation *op, StringRef mark) {
  MLIRContext *context = op->getContext();
  op->setLoc(FusedLoc::get(context, {op->getLoc()}, StringAttr::get(context, mark)));
}

bool hasMark(Operation *op, StringRef mark) {
  auto stopAtMark = [&](Location part) {
    auto fused = dyn_cast<FusedLocWith<StringAttr>>(part);
    return fused && fused.getMetadata() == mark ? WalkResult::interrupt() : WalkResult::advance();
  };
  return !isa<FileLineColRange, UnknownLoc>(op->getLoc()) &&
         op->getLoc()->walk(stopAtMark).wasInterrupted();
}

bool isIndependent(acc::LoopOp loop) {
  return loop.getDefaultOrDeviceTypeParallelism(acc::DeviceType::None) ==
         acc::LoopParMode::loop_independent;
}

/// One access in the body of a parallel loop.
struct SubscriptedAccess {
  Value buffer;
  bool isWrite;
  /// The position of the subscript that is each parallel dimension's index, or `noSubscript`.
  SmallVector<int64_t> subscripts;

  static constexpr int64_t noSubscript = -1;
  bool operator==(const SubscriptedAccess &) const = default;
};

template <typename Index>
SmallVector<int64_t> findSubscripts(ArrayRef<Index> indices, ArrayRef<Index> subscripts) {
  return llvm::map_to_vector(indices, [&](Index index) -> int64_t {
    const Index *found = llvm::find(subscripts, index);
    return found == subscripts.end() ? SubscriptedAccess::noSubscript : found - subscripts.begin();
  });
}

/// Returns the subscripts of a scalar load or store that are plain values, with null for the rest.
SmallVector<Value> plainSubscriptsOf(Operation *op) {
  return TypeSwitch<Operation *, SmallVector<Value>>(op)
      .Case<memref::LoadOp, memref::StoreOp>([](auto access) { return access.getIndices(); })
      .Case<affine::AffineLoadOp, affine::AffineStoreOp>([](auto access) {
        return llvm::map_to_vector(access.getAffineMap().getResults(), [&](AffineExpr result) {
          auto dimension = dyn_cast<AffineDimExpr>(result);
          return dimension ? access.getMapOperands()[dimension.getPosition()] : Value();
        });
      })
      .Default(SmallVector<Value>());
}

class IndependenceProof {
public:
  IndependenceProof(Operation *loop, CallSiteAliases &aliases) : loop(loop), aliases(aliases) {}

  bool holds() {
    SmallVector<Value> indices;
    if (auto linalgOp = dyn_cast<linalg::LinalgOp>(loop))
      indices.resize(addOperands(linalgOp));
    else if (auto forall = dyn_cast<scf::ForallOp>(loop))
      indices = forall.getInductionVars();
    else
      indices = llvm::to_vector_of<Value>(loop->getRegion(0).getArguments());
    auto cannotBeAdded = [&](Operation *op) { return !addAccessesOf(op, indices); };
    return !findOpIn(loop, cannotBeAdded) && llvm::all_of(accesses, [&](const auto &access) {
      return !access.isWrite || isExclusive(access);
    });
  }

private:
  /// Returns the number of parallel dimensions that may have several iterations.
  size_t addOperands(linalg::LinalgOp op) {
    SmallVector<AffineExpr> indices;
    for (auto [at, type, range] :
         llvm::enumerate(op.getIteratorTypesArray(), op.getStaticLoopRanges()))
      if (type == utils::IteratorType::parallel && range != 1)
        indices.push_back(getAffineDimExpr(at, op.getContext()));
    for (OpOperand &use : op->getOpOperands())
      if (!indices.empty() && (isBuffer(use.get()) || op.isDpsInit(&use)))
        accesses.push_back(
            {use.get(), op.isDpsInit(&use),
             findSubscripts<AffineExpr>(indices, op.getMatchingIndexingMap(&use).getResults())});
    return indices.size();
  }

  /// Returns false if the op's accesses are not known, or there are too many to compare in pairs.
  bool addAccessesOf(Operation *op, ArrayRef<Value> indices) {
    constexpr size_t maxAccesses = 64;
    if (hasHiddenAccesses(op) || isa<ParallelCombiningOpInterface>(op))
      return false;
    for (const Access &access : accessesOf(op)) {
      Value base = viewBaseOf(access.buffer);
      if (isFresh(base) && loop->isAncestor(ownerOpOf(base)))
        continue;
      // A view that is created in the loop may differ between iterations.
      bool varies = loop->getRegion(0).isAncestor(Value(access.buffer).getParentRegion());
      SubscriptedAccess added{access.buffer, access.effects.writes || access.effects.frees,
                              SmallVector<int64_t>(indices.size(), SubscriptedAccess::noSubscript)};
      if (!varies && !isa<linalg::LinalgOp>(loop))
        added.subscripts = findSubscripts<Value>(indices, plainSubscriptsOf(op));
      if (!llvm::is_contained(accesses, added))
        accesses.push_back(added);
    }
    return accesses.size() <= maxAccesses;
  }

  /// Returns whether no other iteration accesses the element that `write` writes.
  bool isExclusive(const SubscriptedAccess &write) {
    if (llvm::is_contained(write.subscripts, SubscriptedAccess::noSubscript))
      return false;
    if (!isBuffer(write.buffer))
      return true;
    auto mayConflict = [&](const SubscriptedAccess &other) {
      if (other.buffer == write.buffer)
        return other.subscripts != write.subscripts;
      return isBuffer(other.buffer) && aliases.mayOverlap(write.buffer, other.buffer);
    };
    return aliases.selfOverlapOf(write.buffer) == AliasKind::Disjoint &&
           llvm::none_of(accesses, mayConflict);
  }

  Operation *loop;
  CallSiteAliases &aliases;
  SmallVector<SubscriptedAccess> accesses;
};

} // namespace

void markOpenAcc(ModuleOp module) {
  module.walk([](Operation *op) {
    if (auto loop = dyn_cast<acc::LoopOp>(op); loop && isIndependent(loop)) {
      // An acc.loop without bounds of its own annotates the loop inside it.
      auto inner = llvm::to_vector(loop.getRegion().getOps<scf::ForOp>());
      if (loop.isLoopLike() || inner.size() == 1)
        addMark(loop.isLoopLike() ? op : inner.front(), independentMark);
    }
    if (isa<acc::AtomicReadOp, acc::AtomicWriteOp, acc::AtomicUpdateOp, acc::AtomicCaptureOp>(op))
      addMark(op, atomicMark);
    bool isInRecipe = op->getParentOfType<acc::PrivateRecipeOp>() ||
                      op->getParentOfType<acc::FirstprivateRecipeOp>() ||
                      op->getParentOfType<acc::ReductionRecipeOp>();
    if (isInRecipe ||
        isa<ACC_COMPUTE_CONSTRUCT_AND_LOOP_OPS, acc::PrivateOp, acc::FirstprivateOp,
            acc::ReductionOp>(op) ||
        (isa<memref::AllocaOp>(op) && (op->getParentOfType<acc::ComputeRegionOpInterface>() ||
                                       op->getParentOfType<acc::LoopOp>())))
      addMark(op, privateMark);
  });
}

bool isParallelLoop(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<scf::ParallelOp, scf::ForallOp, affine::AffineParallelOp>([](auto) { return true; })
      .Case([](scf::ForOp loop) { return hasMark(loop, independentMark); })
      .Case([](linalg::LinalgOp linalgOp) { return linalgOp.getNumParallelLoops() > 0; })
      .Case(isIndependent)
      .Default(false);
}

bool isPrivatized(Operation *allocation) {
  return isa<memref::AllocOp, memref::AllocaOp, gpu::AllocOp>(allocation) &&
         hasMark(allocation, privateMark);
}

AccessMode accessModeOf(Operation *access, bool isWrite) {
  if (hasMark(access, atomicMark))
    return isWrite ? AccessMode::AtomicWrite : AccessMode::AtomicRead;
  if (isPartOfCopy(access))
    return isWrite ? AccessMode::CopyWrite : AccessMode::CopyRead;
  return isWrite ? AccessMode::Write : AccessMode::Read;
}

bool iterationsMayRace(Operation *loop, CallSiteAliases &aliases) {
  return isa<acc::LoopOp, scf::ForOp>(loop) || !IndependenceProof(loop, aliases).holds();
}

} // namespace passlight::compiler
