// Keeps the sums of a thread's small matmul in a vector, and so in registers.
//
//                                         %c = vector.transfer_read %C
//   scf.for %k {                          %sums = scf.for %k iter_args(%c) {
//     ...                                   ...
//     linalg.matmul ins(%A, %B)    =>       scf.for %l iter_args(%c) {
//                   outs(%C)                  vector.outerproduct %A[:, %l], %B[%l, :], %c
//   }                                       }
//                                         }
//                                         vector.transfer_write %sums, %C

#include "core/analysis/Buffers.h"
#include "core/passes/Passes.h"
#include "core/passes/common/Launches.h"
#include "core/passes/common/ReadsModule.h"
#include "core/passes/common/Remarks.h"
#include "core/passes/common/Workgroup.h"
#include "core/passes/tiling/Tiles.h"

#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace passlight {

#define GEN_PASS_DEF_REGISTERTILES
#include "core/passes/Passes.h.inc"

namespace {

struct RegisterTile {
  LinalgOp op;
  VectorType type;
  /// The loop around the op in which nothing else touches its output, or null.
  scf::ForOp loop;
};

Value outputOf(LinalgOp op) { return op.getDpsInits()[0]; }

/// Reads one input at step `k`: its column or row along the loop `along`. Past the end of an edge
/// tile it repeats the last element, for sums that are never stored.
Value readLine(IndexBuilder &b, LinalgOp op, unsigned input, const Tile &tile, unsigned along,
               int64_t length, Value k) {
  OpOperand *operand = op.getDpsInputOperand(input);
  AffineMap map = op.getMatchingIndexingMap(operand);
  auto type = cast<MemRefType>(operand->get().getType());
  auto lineType = VectorType::get(length, type.getElementType());
  SmallVector<Value> point(op.getNumLoops(), b.constant(0));
  point.back() = k;
  bool isFull = getConstantIntValue(tile.sizes[along]) == length;
  if (isFull && map.getResults().back() == b.getAffineDimExpr(along) && type.isLastDimUnitStride())
    return vector::LoadOp::create(b, lineType, operand->get(),
                                  applyPermutationMap<Value>(map, point));

  Value last = b.subtract(b.valueOf(tile.sizes[along]), b.constant(1));
  SmallVector<Value> elements;
  for (int64_t at = 0; at < length; ++at) {
    point[along] = b.createOrFold<arith::MinSIOp>(b.constant(at), last);
    elements.push_back(
        memref::LoadOp::create(b, operand->get(), applyPermutationMap<Value>(map, point)));
  }
  return vector::FromElementsOp::create(b, lineType, elements);
}

Value accumulate(IndexBuilder b, LinalgOp op, Value sums) {
  Tile tile(b, op);
  unsigned rows = op.getNumLoops() - 3;
  unsigned columns = rows + 1;
  Value steps = b.valueOf(tile.sizes.back());
  for (unsigned loop : {rows, columns}) {
    Value isEmpty = b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sle,
                                                  b.valueOf(tile.sizes[loop]), b.constant(0));
    steps = b.createOrFold<arith::SelectOp>(isEmpty, b.constant(0), steps);
  }
  auto loop = scf::ForOp::create(b, b.constant(0), steps, b.constant(1), sums);
  b.setInsertionPointToStart(loop.getBody());
  auto type = cast<VectorType>(sums.getType());
  Value left = readLine(b, op, 0, tile, rows, type.getDimSize(0), loop.getInductionVar());
  Value right = readLine(b, op, 1, tile, columns, type.getDimSize(1), loop.getInductionVar());
  scf::YieldOp::create(
      b, ValueRange{vector::OuterProductOp::create(b, left, right, loop.getRegionIterArg(0))});
  return loop.getResult(0);
}

/// Gives whether the sums stay in registers all through the loop.
bool rewrite(RegisterTile tile) {
  LinalgOp op = tile.op;
  Value output = outputOf(op);
  if (tile.loop)
    moveLoopInvariantCode(tile.loop);
  bool hoists = tile.loop && tile.loop.isDefinedOutsideOfLoop(output);
  IndexBuilder b(op.getLoc(), hoists ? tile.loop.getOperation() : op.getOperation());
  auto type = cast<MemRefType>(output.getType());
  SmallVector<Value> origin(type.getRank(), b.constant(0));
  SmallVector<bool> inBounds;
  for (int64_t size : type.getShape().take_back(2))
    inBounds.push_back(ShapedType::isStatic(size));
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(type.getElementType()));
  Value sums = vector::TransferReadOp::create(b, tile.type, output, origin, zero, inBounds);

  if (hoists) {
    IRRewriter rewriter(op);
    auto loop = cast<scf::ForOp>(*tile.loop.replaceWithAdditionalYields(
        rewriter, sums, /*replaceInitOperandUsesInLoop=*/false,
        [&](OpBuilder &, Location, ArrayRef<BlockArgument> carried) {
          return SmallVector<Value>{accumulate({op.getLoc(), op}, op, carried[0])};
        }));
    sums = loop.getResults().back();
    b.setInsertionPointAfter(loop);
  } else {
    sums = accumulate(b, op, sums);
  }
  vector::TransferWriteOp::create(b, sums, output, origin, inBounds);
  op->erase();
  return hoists;
}

struct RegisterTiles : ReadsModule<impl::RegisterTilesBase<RegisterTiles>> {
  using ReadsModule::ReadsModule;

  void runOnOperation() override {
    BufferAnalysis analysis(getOperation());
    SmallVector<RegisterTile> tiles;
    getOperation().walk([&](LinalgOp op) {
      auto launch = op->getParentOfType<gpu::LaunchOp>();
      if (!launch || !isMatmul(op) || !op.hasPureBufferSemantics())
        return;
      Uniformity uniformity(launch);
      RegisterTile tile{op, vectorTypeFor(op), findLoop(op, uniformity, analysis)};
      if (std::string obstacle = obstacleTo(tile, uniformity, analysis); obstacle.empty())
        tiles.push_back(tile);
      else
        emitRemark(op.getLoc()) << "the sums stay in memory: " << obstacle;
    });

    // Hoisting replaces a loop, which may be around the next op too.
    for (RegisterTile tile : tiles) {
      if (tile.loop)
        tile.loop = cast<scf::ForOp>(tile.op->getParentOp());
      Location loc = tile.op.getLoc();
      auto launch = tile.op->getParentOfType<gpu::LaunchOp>();
      bool hoists = rewrite(tile);
      eraseUnusedPureOps(launch);
      emitRemark(loc) << "each thread keeps " << describeShape(tile.type.getShape())
                      << " sums in registers"
                      << (hoists ? ", from one step along K to the next" : "");
    }
  }

private:
  VectorType vectorTypeFor(LinalgOp op) const {
    Value output = outputOf(op);
    int64_t rank = cast<MemRefType>(output.getType()).getRank();
    int64_t rows = sizeBoundOf(output, rank - 2).value_or(0);
    int64_t columns = sizeBoundOf(output, rank - 1).value_or(0);
    bool fits = rows > 0 && columns > 0 && rows <= mostSums / columns;
    Type element = getElementTypeOrSelf(output);
    return fits && element.isIntOrFloat() ? VectorType::get({rows, columns}, element) : nullptr;
  }

  std::string obstacleTo(RegisterTile tile, Uniformity &uniformity,
                         const BufferAnalysis &analysis) {
    LinalgOp op = tile.op;
    auto output = cast<MemRefType>(outputOf(op).getType());
    Type element = output.getElementType();
    if (isWorkgroupOp(op, uniformity) || isFirstThreadGuard(op->getParentOp()))
      return "this is the work of a whole workgroup; run tile-and-promote first";
    bool isWide = element.isF32() || element.isF64() || element.isSignlessInteger(16) ||
                  element.isSignlessInteger(32) || element.isSignlessInteger(64);
    if (!isWide || !llvm::all_of(op->getOperands(), [&](Value operand) {
          return getElementTypeOrSelf(operand) == element;
        }))
      return "the operands are not all of one type among f32, f64, i16, i32 and i64";
    if (!tile.type)
      return "there may be more than " + std::to_string(mostSums) + " of them";
    AffineMap plain = AffineMap::getMultiDimIdentityMap(op.getNumLoops(), op.getContext())
                          .dropResult(op.getNumLoops() - 1);
    if ((output.getRank() > 2 && output.getDimSize(0) != 1) ||
        op.getIndexingMapsArray().back() != plain)
      return "they are not one plain matrix";
    return obstacleToTiling(op, analysis, summary()).value_or("").str();
  }

  scf::ForOp findLoop(LinalgOp op, Uniformity &uniformity, const BufferAnalysis &analysis) {
    auto loop = dyn_cast<scf::ForOp>(op->getParentOp());
    auto interferes = [&](Operation *other) {
      return other != op && (summary().hasHiddenAccesses(other) ||
                             llvm::any_of(accessesOf(other), [&](const Access &access) {
                               return summary().mayOverlap(access.buffer, outputOf(op), analysis);
                             }));
    };
    return loop && uniformity.isReachedByAll(op) && !findOpIn(loop, interferes) ? loop : nullptr;
  }
};

} // namespace
} // namespace passlight
