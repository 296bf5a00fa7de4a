// Runs parallel loops on the device, with one thread per iteration.
//
//   scf.parallel (%i, %j) = (0, 0) to (100, 64) step (1, 1) { body }
//
// becomes
//
//   gpu.launch blocks(%bx, %by, _) in (2, 13, 1) threads(%tx, %ty, _) in (32, 8, 1) {
//     %j = %bx * 32 + %tx
//     %i = %by * 8 + %ty
//     scf.if %i < 100 { body }
//   }

#include "core/passes/ConstantTidier.h"
#include "core/passes/LoopLegality.h"
#include "core/passes/Passes.h"

namespace passlight {

#define GEN_PASS_DEF_MAPTOTHREADS
#include "core/passes/Passes.h.inc"

namespace {

/// Index arithmetic that folds constants, so that static shapes leave no trace of it.
struct IndexBuilder : ImplicitLocOpBuilder {
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  Value constant(int64_t value) { return arith::ConstantIndexOp::create(*this, value); }
  Value add(Value a, Value b) { return createOrFold<arith::AddIOp>(a, b); }
  Value multiply(Value a, Value b) { return createOrFold<arith::MulIOp>(a, b); }
  Value divideUp(Value a, Value b) { return createOrFold<arith::CeilDivUIOp>(a, b); }

  Value tripCount(Value lower, Value upper, Value step) {
    Value span = createOrFold<arith::SubIOp>(upper, lower);
    return divideUp(createOrFold<arith::MaxSIOp>(span, constant(0)), step);
  }
};

struct Dimension {
  unsigned position;
  Value trips;
  int64_t threads = 1;

  int64_t threadsWithin(int64_t most) const {
    std::optional<int64_t> known = getConstantIntValue(trips);
    return known ? std::clamp<int64_t>(llvm::PowerOf2Ceil(*known), 1, most) : most;
  }
};

/// `dimensions` has x first.
void chooseBlockShape(MutableArrayRef<Dimension> dimensions, int64_t threads) {
  constexpr int64_t subgroupSize = 32;
  int64_t rows = 1;
  if (dimensions.size() > 1) {
    int64_t columns = dimensions[0].threadsWithin(std::min(subgroupSize, threads));
    rows = dimensions[1].threads = dimensions[1].threadsWithin(threads / columns);
  }
  if (!dimensions.empty())
    dimensions[0].threads = dimensions[0].threadsWithin(threads / rows);
}

gpu::LaunchOp createLaunch(IndexBuilder &b, ArrayRef<Dimension> dimensions) {
  Value one = b.constant(1);
  std::array<Value, 3> grid{one, one, one};
  std::array<Value, 3> block{one, one, one};
  for (auto [axis, dimension] : llvm::enumerate(dimensions)) {
    if (axis < 2) {
      block[axis] = b.constant(dimension.threads);
      grid[axis] = b.divideUp(dimension.trips, block[axis]);
    } else {
      grid[2] = b.multiply(grid[2], dimension.trips);
    }
  }
  auto launch = gpu::LaunchOp::create(b, grid[0], grid[1], grid[2], block[0], block[1], block[2]);
  b.setInsertionPointToEnd(&launch.getBody().front());
  b.setInsertionPoint(gpu::TerminatorOp::create(b));
  return launch;
}

/// This thread's iteration along each dimension. Leaves the builder where that is in bounds.
SmallVector<Value> enterThread(IndexBuilder &b, gpu::LaunchOp launch,
                               ArrayRef<Dimension> dimensions) {
  SmallVector<Value> iterations;
  Value inBounds;
  Value rest = launch.getBlockIds().z;
  for (auto [axis, dimension] : llvm::enumerate(dimensions)) {
    if (axis >= 2) {
      bool isLast = axis + 1 == dimensions.size();
      iterations.push_back(isLast ? rest : b.createOrFold<arith::RemUIOp>(rest, dimension.trips));
      rest = isLast ? rest : b.createOrFold<arith::DivUIOp>(rest, dimension.trips);
      continue;
    }
    Value block = axis == 0 ? launch.getBlockIds().x : launch.getBlockIds().y;
    Value thread = axis == 0 ? launch.getThreadIds().x : launch.getThreadIds().y;
    iterations.push_back(b.add(b.multiply(block, b.constant(dimension.threads)), thread));
    std::optional<int64_t> trips = getConstantIntValue(dimension.trips);
    if (dimension.threads == 1 || (trips && *trips % dimension.threads == 0))
      continue;
    Value below =
        arith::CmpIOp::create(b, arith::CmpIPredicate::ult, iterations.back(), dimension.trips);
    inBounds = inBounds ? arith::AndIOp::create(b, inBounds, below) : below;
  }
  if (inBounds)
    b.setInsertionPointToStart(scf::IfOp::create(b, inBounds, false).thenBlock());
  return iterations;
}

void mapLoop(scf::ParallelOp loop, int64_t threads) {
  loop.walk([&](memref::GetGlobalOp handle) { handle->moveBefore(loop); });
  ConstantTidier constants;
  IndexBuilder b(loop.getLoc(), loop, &constants);
  SmallVector<Value> indices = loop.getInductionVars();
  SmallVector<Dimension> dimensions;
  SmallVector<unsigned> sequential;
  for (unsigned at = indices.size(); at-- > 0;) {
    Value trips =
        b.tripCount(loop.getLowerBound()[at], loop.getUpperBound()[at], loop.getStep()[at]);
    if (!isOneInteger(trips) && racesAlong(loop, indices[at]))
      sequential.push_back(at);
    else
      dimensions.push_back({at, trips});
  }
  chooseBlockShape(dimensions, threads);

  gpu::LaunchOp launch = createLaunch(b, dimensions);
  SmallVector<Value> iterations = enterThread(b, launch, dimensions);
  for (auto [dimension, iteration] : llvm::zip(dimensions, iterations)) {
    unsigned at = dimension.position;
    indices[at] = b.add(b.multiply(iteration, loop.getStep()[at]), loop.getLowerBound()[at]);
  }
  for (unsigned at : llvm::reverse(sequential)) {
    emitRemark(loop.getLoc()) << "dimension " << at
                              << " stays sequential: its iterations store to the same element";
    auto inner = scf::ForOp::create(b, loop.getLowerBound()[at], loop.getUpperBound()[at],
                                    loop.getStep()[at]);
    indices[at] = inner.getInductionVar();
    b.setInsertionPointToStart(inner.getBody());
  }

  emitRemark(loop.getLoc()) << "parallel loop runs on the device, in blocks of "
                            << (dimensions.empty() ? 1 : dimensions[0].threads) << "x"
                            << (dimensions.size() < 2 ? 1 : dimensions[1].threads) << " threads";
  IRRewriter rewriter(b.getContext());
  loop.getBody()->getTerminator()->erase();
  rewriter.inlineBlockBefore(loop.getBody(), b.getInsertionBlock(), b.getInsertionPoint(), indices);
  loop.erase();
  constants.tidy();
}

struct MapToThreads : impl::MapToThreadsBase<MapToThreads> {
  using Base::Base;

  void runOnOperation() override {
    if (!llvm::isPowerOf2_32(threads) || threads > 1024) {
      emitError(getOperation().getLoc()) << "threads must be a power of two up to 1024";
      return signalPassFailure();
    }
    SetVector<Operation *> deviceCode = findDeviceCode(getOperation());
    SymbolTableCollection symbols;
    SmallVector<scf::ParallelOp> loops;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (deviceCode.contains(op))
        return WalkResult::skip();
      auto loop = dyn_cast<scf::ParallelOp>(op);
      if (!loop)
        return WalkResult::advance();
      if (loop.getNumReductions() > 0) {
        emitRemark(loop.getLoc()) << "parallel loop stays on the host: it has a reduction";
      } else if (Operation *hostOp = findHostOnlyOp(loop, symbols)) {
        emitRemark(loop.getLoc()) << "parallel loop stays on the host: a device cannot run its '"
                                  << hostOp->getName() << "'";
      } else {
        loops.push_back(loop);
        return WalkResult::skip();
      }
      return WalkResult::advance();
    });
    for (scf::ParallelOp loop : loops)
      mapLoop(loop, threads);
  }
};

} // namespace
} // namespace passlight
