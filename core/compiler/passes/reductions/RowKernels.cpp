// Builds the kernel of a row group. For each reduction, it does this:
//
//   each lane combines its share of the row
//   each cluster combines those, with gpu.subgroup_reduce or gpu.shuffle
//   the first lane of each cluster stores that in workgroup memory
//   gpu.barrier
//   the row's first lane combines those with the initial value, and stores the result
//
// A cluster is the lanes of a row that are in one subgroup. A row that is one cluster needs no
// workgroup memory. A partial result begins as its first element, so no combiner needs a neutral
// element.

#include "core/compiler/passes/reductions/RowKernels.h"

#include "core/compiler/passes/common/ConstantTidier.h"
#include "core/compiler/passes/common/KernelNames.h"
#include "core/compiler/passes/common/Launches.h"
#include "core/compiler/passes/common/Workgroup.h"
#include "core/compiler/passes/tiling/Tiles.h"

namespace passlight::compiler {
namespace {

using Values = SmallVector<Value>;
using ValuesAt = function_ref<Values(Value)>;

/// An op with its loop sizes, which the host computes before the launch.
struct SizedOp : RowOp {
  SizedOp(IndexBuilder &b, const RowOp &described) : RowOp(described) {
    Tile whole(b, op);
    for (unsigned loop : rowLoops)
      rowSizes.push_back(b.valueOf(whole.sizes[loop]));
    for (unsigned loop : innerLoops)
      innerSizes.push_back(b.valueOf(whole.sizes[loop]));
    length = b.product(innerSizes);
  }

  /// Returns the types of a partial result: the op's result types, and a flag if NaNs are tracked.
  SmallVector<Type> partialTypes() const {
    SmallVector<Type> types(yieldsOf(op).getTypes());
    if (!combiner->findComparedFloats().empty())
      types.push_back(IntegerType::get(op->getContext(), 32));
    return types;
  }

  Values rowSizes;
  Values innerSizes;
  Value length;
};

/// Moves the ops that use a loaded value to the end of a block that has no stores.
void moveLoadsFirst(Block &block) {
  SetVector<Operation *> users;
  auto isLate = [&](Value value) {
    Operation *op = value.getDefiningOp();
    return op && op->getBlock() == &block && (isa<memref::LoadOp>(op) || users.contains(op));
  };
  for (Operation &op : block.without_terminator())
    if (op.getNumRegions() > 0 || llvm::any_of(op.getOperands(), isLate))
      users.insert(&op);
  for (Operation *op : users)
    op->moveBefore(block.getTerminator());
}

/// The builder of one launch, to which the ops are added in order.
class RowKernelBuilder {
public:
  RowKernelBuilder(IndexBuilder host, const RowLayout &layout, ValueRange rowSizes,
                   StringRef computes)
      : b(host), layout(layout),
        clusterSize(layout.clusterWithin(targetOf(b.getBlock()->getParentOp()).subgroupSize)) {
    Value rows = b.product(rowSizes);
    Value perWorkgroup = b.constant(layout.rows);
    WorkgroupSize size = layout.hasLanesAlongX ? WorkgroupSize{layout.lanes, layout.rows}
                                               : WorkgroupSize{layout.rows, layout.lanes};
    WorkgroupLaunch workgroups =
        launchWorkgroups(b, {b.constant(layout.splits), b.divideUp(rows, perWorkgroup)}, size);
    launch = workgroups.op;
    launch->setAttr(computesAttribute, b.getStringAttr(computes));
    split = workgroups.ids[0];
    gpu::KernelDim3 thread = clusterSize > 1 ? idsBySubgroup(size) : launch.getThreadIds();
    lane = layout.lanes == 1 ? b.constant(0) : layout.hasLanesAlongX ? thread.x : thread.y;
    localRow = layout.hasLanesAlongX ? thread.y : thread.x;
    rowNumber = b.add(b.multiply(workgroups.ids[1], perWorkgroup), localRow);
    if (std::optional<int64_t> count = getConstantIntValue(rows); !count || *count % layout.rows)
      hasRow = b.isBelow(rowNumber, rows);
    row = b.delinearize(rowNumber, rowSizes);
  }

  gpu::LaunchOp getLaunch() const { return launch; }

  void add(const SizedOp &op) {
    b.setLoc(op.op->getLoc());
    if (layout.lanes == 1 || (!op.combiner && (op.innerLoops.empty() || !hasNoReduction(op.op)))) {
      addBarrierIf(haveLanesWorked);
      b.buildIf(onFirstLane(), [&] { runInOrder(op); });
      hasFirstLaneWorked |= !op.isInitializer;
      return;
    }
    addBarrierIf(haveLanesWorked || hasFirstLaneWorked);
    if (op.combiner)
      return reduce(
          op, b.constant(0), op.length, [&](Value at) { return elementAt(op, at); },
          [&](ValueRange total) { finish(op, total); });
    b.buildIf(hasRow, [&] { shareAmongLanes(op); });
    haveLanesWorked = true;
  }

  /// Reduces this workgroup's `share` of each row into the buffers.
  void addPartialReduction(const SizedOp &op, Value share, ValueRange partials) {
    Value begin = b.multiply(split, share);
    reduce(
        op, begin, b.min(b.add(begin, share), op.length),
        [&](Value at) { return elementAt(op, at); },
        [&](ValueRange total) { store(total, partials, layout.slotOrder(rowNumber, split)); });
  }

  /// Reduces the first `count` results that addPartialReduction() has left for each row.
  void addFinalReduction(const SizedOp &op, Value count, ValueRange partials,
                         const RowLayout &partialLayout) {
    b.setLoc(op.op->getLoc());
    reduce(
        op, b.constant(0), count,
        [&](Value at) { return load(partials, partialLayout.slotOrder(rowNumber, at)); },
        [&](ValueRange total) { finish(op, total); });
  }

private:
  /// Numbers the threads subgroup by subgroup, since Level Zero's driver chooses which threads form
  /// one. Only a workgroup's last subgroup can lack lanes, so the numbers have no gaps.
  gpu::KernelDim3 idsBySubgroup(WorkgroupSize size) {
    Type index = b.getIndexType();
    subgroupSize = gpu::SubgroupSizeOp::create(b, index, IntegerAttr());
    Value first = b.multiply(gpu::SubgroupIdOp::create(b, index, IntegerAttr()), subgroupSize);
    Value number = b.add(first, gpu::LaneIdOp::create(b, index, IntegerAttr()));
    if (size.y == 1)
      return {number, b.constant(0)};
    Value x = b.remainder(number, b.constant(size.x));
    return {x, b.divide(number, b.constant(size.x))};
  }

  Values load(ValueRange buffers, ValueRange indices) {
    return llvm::map_to_vector(
        buffers, [&](Value buffer) -> Value { return memref::LoadOp::create(b, buffer, indices); });
  }

  void store(ValueRange values, ValueRange buffers, ValueRange indices) {
    for (auto [value, buffer] : llvm::zip(values, buffers))
      memref::StoreOp::create(b, value, buffer, indices);
  }

  Value onFirstLane() { return b.both(hasRow, b.isBelow(lane, b.constant(1))); }

  void addBarrierIf(bool isNeeded) {
    if (!isNeeded || layout.lanes == 1)
      return;
    gpu::BarrierOp::create(b);
    haveLanesWorked = hasFirstLaneWorked = false;
  }

  Values pointOf(const SizedOp &op, ValueRange inner) {
    Values point(LinalgOp(op.op).getNumLoops(), b.constant(0));
    for (auto [loop, index] : llvm::zip(op.rowLoops, row))
      point[loop] = index;
    for (auto [loop, index] : llvm::zip(op.innerLoops, inner))
      point[loop] = index;
    return point;
  }

  void runAt(const SizedOp &op, ValueRange point) {
    storeOutputs(b, op.op, point, evaluatePayload(b, op.op, point, yieldsOf(op.op)));
  }

  /// Runs this lane's elements of an op without a reduction. In a long row it takes several at a
  /// time, with all their loads first, since a GPU would otherwise wait for each load in turn.
  void shareAmongLanes(const SizedOp &op) {
    constexpr int64_t batchSize = 4;
    int64_t batchLength = batchSize * layout.lanes;
    int64_t length = getConstantIntValue(op.length).value_or(0);
    int64_t batched = length >= 2 * batchLength ? length / batchLength * batchLength : 0;
    auto pointAt = [&](Value at) { return pointOf(op, b.delinearize(at, op.innerSizes)); };
    if (batched > 0) {
      OpBuilder::InsertionGuard guard(b);
      scf::ForOp loop = b.enterLoop(b.constant(0), b.constant(batched), b.constant(batchLength));
      Value first = b.add(loop.getInductionVar(), lane);
      SmallVector<std::pair<Values, Values>> results;
      for (int64_t offset = 0; offset < batchLength; offset += layout.lanes) {
        Values point = pointAt(b.add(first, b.constant(offset)));
        results.emplace_back(point, evaluatePayload(b, op.op, point, yieldsOf(op.op)));
      }
      moveLoadsFirst(*loop.getBody());
      for (auto &[point, values] : results)
        storeOutputs(b, op.op, point, values);
      if (batched == length)
        return;
    }
    Value rest = b.add(lane, b.constant(batched));
    runAt(op, pointAt(b.enterLoop(rest, op.length, b.constant(layout.lanes)).getInductionVar()));
  }

  /// Runs this row of the op in one thread, with a reduction's accumulators in registers.
  void runInOrder(const SizedOp &op) {
    bool accumulates = !hasNoReduction(op.op);
    Values origin = pointOf(op, {});
    Values zeros(op.innerSizes.size(), b.constant(0));
    Values ones(op.innerSizes.size(), b.constant(1));
    scf::LoopNest nest = scf::buildLoopNest(
        b, b.getLoc(), zeros, op.innerSizes, ones,
        accumulates ? loadOutputs(b, op.op, origin) : Values(),
        [&](OpBuilder &, Location, ValueRange inner, ValueRange carried) -> scf::ValueVector {
          if (accumulates)
            return evaluatePayload(b, op.op, pointOf(op, inner), yieldsOf(op.op), carried);
          runAt(op, pointOf(op, inner));
          return {};
        });
    storeOutputs(b, op.op, origin, nest.results);
  }

  /// Builds a test for a NaN among the compared values. Returns null if the op compares no floats.
  Value hasNan(const SizedOp &op, ValueRange values) {
    Value any;
    for (unsigned result : op.combiner->findComparedFloats()) {
      Value isNan =
          arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, values[result], values[result]);
      any = any ? arith::OrIOp::create(b, any, isNan) : isNan;
    }
    return any;
  }

  Values elementAt(const SizedOp &op, Value position) {
    Values values = evaluatePayload(b, op.op, pointOf(op, b.delinearize(position, op.innerSizes)),
                                    op.combiner->getElements());
    if (Value isNan = hasNan(op, values))
      values.push_back(arith::ExtUIOp::create(b, op.partialTypes().back(), isNan));
    return values;
  }

  Values combine(const SizedOp &op, ValueRange left, ValueRange right) {
    Values combined = op.combiner->combine(b, left, right);
    if (combined.size() < right.size())
      combined.push_back(arith::OrIOp::create(b, left.back(), right.back()));
    return combined;
  }

  /// Combines the values at `first` and at each step after it. There must be at least one.
  Values combineRange(const SizedOp &op, Value first, Value end, int64_t step, ValuesAt valuesAt) {
    OpBuilder::InsertionGuard guard(b);
    Values start = valuesAt(first);
    Value stride = b.constant(step);
    scf::ForOp loop = b.enterLoop(b.add(first, stride), end, stride, start);
    Values next = valuesAt(loop.getInductionVar());
    scf::YieldOp::create(b, combine(op, loop.getRegionIterArgs(), next));
    return loop.getResults();
  }

  /// Builds a partial result where the condition holds, and zeros in the other lanes.
  Values computeIf(const SizedOp &op, Value condition, function_ref<Values()> compute) {
    if (!condition)
      return compute();
    OpBuilder::InsertionGuard guard(b);
    auto choice = scf::IfOp::create(b, op.partialTypes(), condition, /*withElseRegion=*/true);
    b.setInsertionPointToStart(choice.thenBlock());
    scf::YieldOp::create(b, compute());
    b.setInsertionPointToStart(choice.elseBlock());
    scf::YieldOp::create(
        b, llvm::map_to_vector(op.partialTypes(), [&](Type type) { return b.zeroOf(type); }));
    return choice.getResults();
  }

  Value shuffleDown(Value value, Value offset, Value width) {
    Type type = value.getType();
    Value bits = type.isIndex() ? b.castIndex(value, b.getI64Type()) : value;
    bits =
        gpu::ShuffleOp::create(b, bits, offset, width, gpu::ShuffleMode::DOWN).getShuffleResult();
    return type.isIndex() ? b.castIndex(bits, type) : bits;
  }

  /// Combines neighbours, then neighbouring pairs, and so on, which keeps the order of the lanes.
  /// Only the first lane of a cluster gets a right result, which covers the `active` lanes.
  Values combineByShuffles(const SizedOp &op, ValueRange own, Value cluster, Value active) {
    OpBuilder::InsertionGuard guard(b);
    Value width = b.castIndex(subgroupSize, b.getI32Type());
    Values start{b.constant(1)};
    llvm::append_range(start, own);
    auto loop = scf::WhileOp::create(b, ValueRange(start).getTypes(), start, nullptr, nullptr);
    b.setInsertionPointToStart(loop.getBeforeBody());
    scf::ConditionOp::create(b, b.isBelow(loop.getBeforeArguments()[0], cluster),
                             loop.getBeforeArguments());
    b.setInsertionPointToStart(loop.getAfterBody());
    Value distance = loop.getAfterArguments()[0];
    Values left(loop.getAfterArguments().drop_front());
    Value offset =
        b.castIndex(b.multiply(distance, b.constant(layout.laneStride())), b.getI32Type());
    Values right =
        llvm::map_to_vector(left, [&](Value value) { return shuffleDown(value, offset, width); });
    Value hasRight = b.isBelow(b.add(lane, distance), active);
    Values next{b.add(distance, distance)};
    for (auto [combined, alone] : llvm::zip(combine(op, left, right), left))
      next.push_back(arith::SelectOp::create(b, hasRight, combined, alone));
    scf::YieldOp::create(b, next);
    return loop.getResults().drop_front();
  }

  /// Leaves the result of each cluster in its first lane, and returns the size of a cluster.
  ///
  /// The kernel may be lowered for another chip than this pass saw. The cluster of a
  /// gpu.subgroup_reduce then raises the subgroup size to what it needs. A shuffle cannot, so its
  /// cluster follows the size that the kernel gets.
  Value combineClusters(const SizedOp &op, Values &partial, Value active) {
    if (clusterSize == 1)
      return b.constant(1);
    auto operations = op.combiner->asSubgroupReductions();
    if (operations && getConstantIntValue(active) == layout.lanes) {
      for (auto [value, operation] : llvm::zip(partial, *operations))
        value = gpu::SubgroupReduceOp::create(b, value, operation, /*uniform=*/true,
                                              std::optional<uint32_t>(clusterSize),
                                              static_cast<uint32_t>(layout.laneStride()));
      return b.constant(clusterSize);
    }
    Value cluster = b.min(b.atLeast(b.divide(subgroupSize, b.constant(layout.laneStride())), 1),
                          b.constant(layout.lanes));
    partial = combineByShuffles(op, partial, cluster, active);
    return cluster;
  }

  /// Shares the positions from `begin` to `end` among the lanes. Unless there are none, the first
  /// lane then runs `use` on their combination.
  void reduce(const SizedOp &op, Value begin, Value end, ValuesAt valuesAt,
              function_ref<void(ValueRange)> use) {
    Value count = b.atLeast(b.subtract(end, begin), 0);
    if (layout.lanes == 1)
      return b.buildIf(b.both(hasRow, b.isBelow(lane, count)),
                       [&] { use(combineRange(op, begin, end, 1, valuesAt)); });

    // The elements are distributed cyclically, so that loads coalesce, unless their order matters.
    bool isOrdered = op.combiner->isOrdered();
    Value lanes = b.constant(layout.lanes);
    Value share = isOrdered ? b.atLeast(b.divideUp(count, lanes), 1) : b.constant(1);
    Value active = b.min(b.divideUp(count, share), lanes);
    Value isActive =
        getConstantIntValue(active) == layout.lanes ? Value() : b.isBelow(lane, active);
    Values partial = computeIf(op, b.both(hasRow, isActive), [&] {
      Value first = b.add(begin, b.multiply(lane, share));
      return combineRange(op, first, isOrdered ? b.min(b.add(first, share), end) : end,
                          isOrdered ? 1 : layout.lanes, valuesAt);
    });
    Value cluster = combineClusters(op, partial, active);
    int64_t maxClusters = layout.lanes / getConstantIntValue(cluster).value_or(1);
    Value hasElements = isActive ? b.isBelow(b.constant(0), active) : Value();
    if (maxClusters == 1) {
      b.buildIf(b.both(onFirstLane(), hasElements), [&] { use(partial); });
      haveLanesWorked = hasFirstLaneWorked = true;
      return;
    }

    Values slots;
    for (Type type : op.partialTypes())
      slots.push_back(
          addWorkgroupBuffer(launch, layout.slotOrder(layout.rows, maxClusters), type, b.getLoc()));
    b.buildIf(b.isBelow(b.remainder(lane, cluster), b.constant(1)),
              [&] { store(partial, slots, layout.slotOrder(localRow, b.divide(lane, cluster))); });
    addBarrierIf(true);
    b.buildIf(b.both(onFirstLane(), hasElements), [&] {
      use(combineRange(op, b.constant(0), b.divideUp(active, cluster), 1,
                       [&](Value at) { return load(slots, layout.slotOrder(localRow, at)); }));
    });
    hasFirstLaneWorked = true;
  }

  /// Stores the row's result. What a comparison makes of a NaN can depend on where it stands, so a
  /// row that has one is reduced again in order.
  void finish(const SizedOp &op, ValueRange total) {
    Values origin = pointOf(op, {});
    Values start = loadOutputs(b, op.op, origin);
    OpBuilder::InsertionGuard guard(b);
    if (Value startsWithNan = hasNan(op, start)) {
      Value metNan = arith::TruncIOp::create(b, b.getI1Type(), total.back());
      auto choice = scf::IfOp::create(b, arith::OrIOp::create(b, startsWithNan, metNan), true);
      b.setInsertionPointToStart(choice.thenBlock());
      runInOrder(op);
      b.setInsertionPointToStart(choice.elseBlock());
    }
    storeOutputs(b, op.op, origin, op.combiner->combine(b, start, total));
  }

  IndexBuilder b;
  RowLayout layout;
  /// The size of a cluster on the target. If it is 1, the kernel has no subgroup ops.
  int64_t clusterSize;
  Value subgroupSize;
  gpu::LaunchOp launch;
  Value split;
  Value lane;
  /// The row's number within the workgroup and among all, and its index along each row loop.
  Value localRow;
  Value rowNumber;
  Values row;
  /// The condition that this thread has a row, or null if every thread has one.
  Value hasRow;
  /// Whether all lanes, or only the first, have accessed the rows' buffers since the last barrier.
  bool haveLanesWorked = false;
  bool hasFirstLaneWorked = false;
};

} // namespace

void launchRows(const RowGroup &group) {
  ConstantTidier constants;
  IndexBuilder b(group.root().op->getLoc(), group.ops.back().op, &constants);
  // The first constant marks the place where ConstantTidier will put them all.
  b.constant(0);
  auto ops = llvm::map_to_vector<0>(group.ops, [&](const RowOp &op) { return SizedOp(b, op); });
  const SizedOp &root = ops[&group.root() - group.ops.begin()];
  std::string computes = describeComputation(llvm::map_to_vector(ops, std::mem_fn(&RowOp::op)));

  RowLayout layout = group.layout;
  SmallVector<gpu::LaunchOp, 2> launches;
  Values partials;
  Value partialCount;
  if (layout.splits > 1) {
    SmallVector<int64_t> shape = layout.slotOrder(group.rowCount, layout.splits);
    for (Type type : root.partialTypes())
      partials.push_back(memref::AllocOp::create(b, MemRefType::get(shape, type)));
    Value share = b.atLeast(b.divideUp(root.length, b.constant(layout.splits)), 1);
    partialCount = b.divideUp(root.length, share);
    RowKernelBuilder first(b, layout, root.rowSizes, "partial_" + describeComputation(root.op));
    first.addPartialReduction(root, share, partials);
    launches.push_back(first.getLaunch());
    layout = chooseLayout(group.rowCount, layout.splits, layout.hasLanesAlongX, /*maySplit=*/false,
                          targetOf(root.op));
  }
  RowKernelBuilder kernel(b, layout, root.rowSizes, computes);
  for (const SizedOp &op : ops) {
    if (&op == &root && partialCount)
      kernel.addFinalReduction(op, partialCount, partials, group.layout);
    else
      kernel.add(op);
  }
  launches.push_back(kernel.getLaunch());
  for (Value buffer : partials)
    memref::DeallocOp::create(b, buffer);
  for (const RowOp &op : group.ops)
    op.op->erase();
  constants.tidy();
  llvm::for_each(launches, eraseUnusedPureOps);
}

} // namespace passlight::compiler
