#include "core/compiler/passes/reductions/RowGroup.h"

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/analysis/DebugLog.h"
#include "core/compiler/passes/common/Launches.h"
#include "core/support/Assert.h"

namespace passlight::compiler {

/// Returns the product of the loops' sizes, which may be dynamic.
static int64_t iterationsOf(LinalgOp op, ArrayRef<unsigned> loops) {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  int64_t product = 1;
  for (unsigned loop : loops)
    if (ShapedType::isDynamic(extents[loop]) || llvm::MulOverflow(product, extents[loop], product))
      return ShapedType::kDynamic;
  return product;
}

static SmallVector<int64_t> sizesAboveOne(Value buffer) {
  return llvm::filter_to_vector(cast<MemRefType>(buffer.getType()).getShape(),
                                [](int64_t size) { return size != 1; });
}

/// Looks through reshapes of dimensions of size 1, in which importers keep a reduced dimension.
static Value beforeUnitReshapes(Value buffer) {
  while (isa_and_present<memref::ExpandShapeOp, memref::CollapseShapeOp>(buffer.getDefiningOp()) &&
         sizesAboveOne(viewSourceOf(buffer)) == sizesAboveOne(buffer))
    buffer = viewSourceOf(buffer);
  return buffer;
}

static SmallVector<AffineExpr> subscriptsAboveOne(LinalgOp op, OpOperand &operand) {
  SmallVector<AffineExpr> subscripts;
  AffineMap map = op.getMatchingIndexingMap(&operand);
  for (auto [subscript, size] : llvm::zip(map.getResults(), op.getShape(&operand)))
    if (size != 1)
      subscripts.push_back(subscript);
  return subscripts;
}

static RowOp withRows(LinalgOp op, ArrayRef<unsigned> rowLoops) {
  RowOp described{op, llvm::to_vector(rowLoops)};
  for (auto [loop, extent] : llvm::enumerate(op.getStaticLoopRanges()))
    if (extent != 1 && !llvm::is_contained(rowLoops, loop))
      described.innerLoops.push_back(loop);
  if (!hasNoReduction(op) && !described.innerLoops.empty())
    described.combiner = Combiner::of(op);
  return described;
}

/// Returns whether neighbours in the largest input's memory belong to one row.
static bool hasContiguousRows(const RowOp &reduction) {
  LinalgOp op = reduction.op;
  SmallVector<AffineExpr> longest;
  for (OpOperand *input : op.getDpsInputOperands())
    if (SmallVector<AffineExpr> subscripts = subscriptsAboveOne(op, *input);
        subscripts.size() > longest.size())
      longest = subscripts;
  auto runsAlongMemory = [&](unsigned loop) { return longest.back().isFunctionOfDim(loop); };
  return longest.empty() || llvm::none_of(reduction.rowLoops, runsAlongMemory);
}

RowLayout chooseLayout(int64_t rows, int64_t length, bool isContiguous, bool maySplit,
                       const TargetInfo &target) {
  constexpr int64_t preferredThreads = 256;
  int64_t threads = threadsWithinLimit(preferredThreads, target);
  int64_t subgroupSize = threadsWithinLimit(target.maxSubgroupSize, target);
  // Fewer elements for each lane would not repay the barriers.
  constexpr int64_t minPerLane = 8;
  // This many threads keep a large GPU busy.
  constexpr int64_t enoughThreads = 1 << 18;
  constexpr int64_t maxPerLane = 256;
  bool isLengthKnown = ShapedType::isStatic(length);
  bool areRowsKnown = ShapedType::isStatic(rows);
  rows = areRowsKnown ? std::clamp<int64_t>(rows, 1, enoughThreads) : enoughThreads / subgroupSize;
  length = isLengthKnown ? length : enoughThreads * minPerLane;
  auto floorPower = [](int64_t count) {
    return static_cast<int64_t>(llvm::bit_floor<uint64_t>(std::max<int64_t>(count, 1)));
  };
  auto rowsWithin = [&](int64_t limit) {
    return std::min<int64_t>(llvm::PowerOf2Ceil(rows), limit);
  };

  RowLayout layout{.hasLanesAlongX = isContiguous};
  // A contiguous row needs a whole subgroup for its loads to coalesce, however many rows there are.
  int64_t wanted = isContiguous
                       ? std::max(enoughThreads / rows, isLengthKnown ? length / subgroupSize : 0)
                       : enoughThreads / 4 / rows;
  wanted = isContiguous ? std::clamp(wanted, subgroupSize, threads)
                        : std::min(wanted, threads / rowsWithin(subgroupSize));
  // On the CPU, each step of a subgroup's reduction switches between the fibers of all its lanes.
  // Half as many threads make up for that.
  int64_t divisor = target.vendor == Vendor::None && isContiguous ? 2 : 1;
  layout.lanes = floorPower(std::min(wanted, length / minPerLane) / divisor);
  if (length <= (isContiguous ? 2 : 8) * minPerLane)
    layout.lanes = 1;
  layout.hasLanesAlongX &= layout.lanes > 1;
  layout.rows = rowsWithin(threads / layout.lanes);
  if (maySplit && areRowsKnown && layout.lanes > 1 && length / layout.lanes > maxPerLane &&
      rows * layout.lanes * 4 <= enoughThreads)
    layout.splits =
        std::min(length / layout.lanes / (2 * minPerLane), enoughThreads / (rows * layout.lanes)) /
        divisor;
  PASSLIGHT_ASSERT(layout.lanes * layout.rows <= target.maxThreads, "a workgroup fits the target");
  PASSLIGHT_DEBUG("map-reductions") << rows << " rows of " << length << " get " << layout.lanes
                                    << " lanes and " << layout.splits << " splits";
  return layout;
}

RowGroup::RowGroup(ArrayRef<LinalgOp> chain, int64_t maxLanes, const FunctionAliases &aliases)
    : aliases(&aliases) {
  LinalgOp op = chain.back();
  SmallVector<unsigned> rowLoops;
  for (AffineExpr subscript : subscriptsAboveOne(op, *op.getDpsInitOperand(0)))
    if (auto loop = dyn_cast<AffineDimExpr>(subscript))
      rowLoops.push_back(loop.getPosition());
  RowOp first = withRows(op, rowLoops);
  rowCount = iterationsOf(op, first.rowLoops);
  length = iterationsOf(op, first.innerLoops);
  layout = chooseLayout(rowCount, first.combiner && maxLanes > 1 ? length : 1,
                        hasContiguousRows(first), /*maySplit=*/true, targetOf(op));
  layout.lanes = std::min(layout.lanes, maxLanes);
  if (!addChain(chain, first))
    addChain(op, first);
}

SmallVector<RowGroup::Use> RowGroup::usesOf(const RowOp &described) {
  LinalgOp op = described.op;
  SmallVector<Use> found;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isBuffer(operand.get()))
      continue;
    SmallVector<AffineExpr> subscripts = subscriptsAboveOne(op, operand);
    auto dimensions = llvm::map_to_vector(described.rowLoops, [&](unsigned loop) -> unsigned {
      return llvm::find(subscripts, getAffineDimExpr(loop, op.getContext())) - subscripts.begin();
    });
    found.push_back({beforeUnitReshapes(operand.get()), dimensions, op.isDpsInit(&operand)});
    if (llvm::is_contained(dimensions, subscripts.size()))
      found.back().dimensions.reset();
  }
  op.walk([&](memref::LoadOp load) { found.push_back({load.getMemRef()}); });
  return found;
}

/// Finds the op's row loops by a buffer that it shares with the ops before it.
std::optional<RowOp> RowGroup::matchRows(LinalgOp op, ArrayRef<Use> known) {
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  for (OpOperand &operand : op->getOpOperands()) {
    const Use *shared = llvm::find_if(known, [&](const Use &use) {
      return use.dimensions && isBuffer(operand.get()) &&
             use.buffer == beforeUnitReshapes(operand.get());
    });
    if (shared == known.end())
      continue;
    SmallVector<AffineExpr> subscripts = subscriptsAboveOne(op, operand);
    SetVector<unsigned> rowLoops;
    for (unsigned dimension : *shared->dimensions)
      if (auto loop = dyn_cast<AffineDimExpr>(subscripts[dimension]);
          loop && iterators[loop.getPosition()] == utils::IteratorType::parallel)
        rowLoops.insert(loop.getPosition());
    if (rowLoops.size() == shared->dimensions->size())
      return withRows(op, rowLoops.getArrayRef());
  }
  return std::nullopt;
}

bool RowGroup::conflict(const Use &one, const Use &other) const {
  bool isSameRow =
      one.buffer == other.buffer && one.dimensions && one.dimensions == other.dimensions;
  return (one.isWritten || other.isWritten) && !isSameRow &&
         aliases->mayOverlap(one.buffer, other.buffer);
}

bool RowGroup::addChain(ArrayRef<LinalgOp> chain, RowOp last) {
  SmallVector<RowOp, 2> added;
  for (LinalgOp initializer : chain.drop_back()) {
    std::optional<RowOp> described = matchRows(initializer, usesOf(last));
    if (!described || !described->innerLoops.empty())
      return false;
    added.emplace_back(*described).isInitializer = true;
  }
  added.push_back(std::move(last));
  SmallVector<Use> all = uses;
  for (const RowOp &op : added) {
    SmallVector<Use> own = usesOf(op);
    for (const Use &use : own)
      if (llvm::any_of(all, [&](const Use &other) { return conflict(use, other); }))
        return false;
    all.append(own);
  }
  uses = std::move(all);
  ops.append(added);
  return true;
}

bool RowGroup::tryToAdd(ArrayRef<LinalgOp> chain) {
  constexpr size_t maxOps = 16;
  constexpr size_t maxBuffers = 20;
  std::optional<RowOp> next = matchRows(chain.back(), uses);
  DenseSet<Value> buffers(llvm::from_range, llvm::map_range(uses, std::mem_fn(&Use::buffer)));
  for (LinalgOp op : chain)
    buffers.insert_range(llvm::make_filter_range(op->getOperands(), isBuffer));
  if (!next || ops.size() >= maxOps || buffers.size() > maxBuffers)
    return false;
  auto isInner = [&](unsigned loop) { return llvm::is_contained(next->innerLoops, loop); };
  if (!hasNoReduction(next->op) && llvm::any_of(parallelLoopsOf(next->op), isInner))
    return false;
  // The threads of a row were counted for the first reduction, and are too few for a longer op.
  int64_t own = iterationsOf(next->op, next->innerLoops);
  bool fits = next->innerLoops.empty() ||
              (layout.splits == 1 && (layout.lanes > 1 || root().combiner) &&
               (ShapedType::isDynamic(length) ? next->innerLoops.size() <= root().innerLoops.size()
                                              : ShapedType::isStatic(own) && own <= length));
  return fits && addChain(chain, *next);
}

} // namespace passlight::compiler
