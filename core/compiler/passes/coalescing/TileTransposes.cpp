// Transposes through workgroup memory, so that a subgroup both reads and writes along rows.
//
//   linalg.transpose ins(%a) outs(%b)    =>    gpu.launch threads(32, 8) workgroup(%tile : 32x33) {
//                                                for %y = %ty to 32 step 8
//                                                  %tile[%y, %tx] = %a[%left + %y, %top + %tx]
//                                                gpu.barrier
//                                                for %y = %ty to 32 step 8
//                                                  %b[%top + %y, %left + %tx] = %tile[%tx, %y]
//                                              }

#include "core/compiler/analysis/Copies.h"
#include "core/compiler/passes/Passes.h"
#include "core/compiler/passes/coalescing/AccessModel.h"
#include "core/compiler/passes/coalescing/ElementwiseNest.h"
#include "core/compiler/passes/common/ConstantTidier.h"
#include "core/compiler/passes/common/KernelNames.h"
#include "core/compiler/passes/common/Launches.h"
#include "core/compiler/passes/common/LoopLegality.h"
#include "core/compiler/passes/common/Remarks.h"
#include "core/compiler/passes/common/Workgroup.h"
#include "core/compiler/passes/tiling/Tiles.h"

namespace passlight::compiler {

#define GEN_PASS_DEF_TILETRANSPOSES
#include "core/compiler/passes/Passes.h.inc"

namespace {

constexpr int64_t tileSide = 32;

/// Returns the loop along which the operand's elements are neighbours in memory, if there is one.
std::optional<unsigned> contiguousLoopOf(const NestOperand &operand) {
  auto type = dyn_cast<MemRefType>(operand.buffer.getType());
  if (!type || !type.isStrided() || !elementBytesOf(type.getElementType()))
    return std::nullopt;
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  std::optional<int64_t> innermost;
  for (int64_t at = 0; at < type.getRank(); ++at)
    if (type.getDimSize(at) != 1 && (!innermost || strides[*innermost] != 1))
      innermost = at;
  auto loop = innermost ? dyn_cast<AffineDimExpr>(operand.map.getResult(*innermost)) : nullptr;
  return loop ? std::optional(loop.getPosition()) : std::nullopt;
}

/// An elementwise nest with an input whose rows run across those of the output.
struct Transposition {
  ElementwiseNest nest;
  /// The loops along the rows of the output, and along those of the transposed inputs.
  unsigned writeLoop = 0;
  unsigned readLoop = 0;

  static std::optional<Transposition> match(Operation *op) {
    std::optional<ElementwiseNest> nest = ElementwiseNest::match(op);
    std::optional<unsigned> writeLoop = nest ? contiguousLoopOf(nest->outputs[0]) : std::nullopt;
    if (!writeLoop)
      return std::nullopt;
    for (const NestOperand &input : nest->inputs)
      if (std::optional<unsigned> loop = contiguousLoopOf(input);
          loop && loop != writeLoop && input.map.isFunctionOfDim(*writeLoop))
        return Transposition{*nest, *writeLoop, *loop};
    return std::nullopt;
  }

  /// Returns whether the input goes through a tile. The others are read where they are needed.
  bool isStaged(const NestOperand &input) const {
    return contiguousLoopOf(input) == readLoop && input.map.isFunctionOfDim(writeLoop);
  }
};

/// Returns the shape of an input's tile. With padding, its columns spread over all banks.
SmallVector<int64_t> tileShapeFor(const NestOperand &input, bool pad) {
  int64_t elementsInBank = llvm::divideCeil(bankBytes, *elementBytesOf(input.element.getType()));
  return {tileSide, tileSide + (pad ? elementsInBank : 0)};
}

/// Returns whether most threads would be idle, or the whole transpose fits in a cache anyway.
bool isTooSmall(const Transposition &transposition) {
  constexpr int64_t minElements = 4 * tileSide * tileSide;
  ArrayRef<int64_t> extents = transposition.nest.staticExtents;
  auto isShort = [&](unsigned loop) {
    return ShapedType::isStatic(extents[loop]) && extents[loop] < tileSide / 2;
  };
  return isShort(transposition.readLoop) || isShort(transposition.writeLoop) ||
         (ShapedType::isStaticShape(extents) && cappedBytesOf(extents, 1) < minElements);
}

Obstacle obstacleInBuffers(const ElementwiseNest &nest, const FunctionAliases &aliases) {
  for (const NestOperand &other : llvm::concat<const NestOperand>(nest.inputs, nest.outputs)) {
    if (!isBuffer(other.buffer))
      continue;
    if (isDmaBuffer(other.buffer))
      return {"it works on fast memory that the host fills by DMA"};
    if (isa<BaseMemRefType>(other.element.getType()))
      return {"its elements are buffers, which would stay on the host"};
    for (const NestOperand &output : nest.outputs) {
      bool isInPlace = other.buffer == output.buffer && other.map == output.map;
      if (!isInPlace && aliases.mayOverlap(other.buffer, output.buffer))
        return {"its output may overlap another operand"};
    }
  }
  for (const NestOperand &output : nest.outputs)
    if (aliases.summary.mayOverlapItself(output.buffer, aliases))
      return {"its output may map several indices to one element"};
  return {};
}

Obstacle obstacleToTiles(const Transposition &transposition, const FunctionAliases &aliases,
                         bool pad) {
  const ElementwiseNest &nest = transposition.nest;
  if (isTooSmall(transposition))
    return {"it is too small to gain from tiles"};
  if (findHostOnlyOp(nest.op, aliases.getSymbols()))
    return {"a device cannot run its body"};
  if (Obstacle obstacle = obstacleInBuffers(nest, aliases))
    return obstacle;
  TargetInfo target = targetOf(nest.op);
  if (target.maxThreads < tileSide)
    return {"a workgroup has too few threads for a row of a tile"};
  int64_t bytes = 0;
  for (const NestOperand &input : nest.inputs)
    if (transposition.isStaged(input))
      bytes += cappedBytesOf(tileShapeFor(input, pad), *elementBytesOf(input.element.getType()));
  return bytes > target.workgroupBytes
             ? Obstacle::overBudget("its tiles take", bytes, target.workgroupBytes)
             : Obstacle();
}

/// Builds the launch that takes the place of a transposition.
class TransposeBuilder {
public:
  explicit TransposeBuilder(const Transposition &transposition)
      : transposition(transposition), nest(transposition.nest),
        b(nest.op->getLoc(), nest.op, &constants),
        size{tileSide, threadsWithinLimit(8 * tileSide, targetOf(nest.op)) / tileSide} {}

  void build(bool pad) {
    emitRemark(b.getLoc()) << "transpose goes through tiles of " << tileSide << "x" << tileSide
                           << " in workgroup memory, each for " << size.x << "x" << size.y
                           << " threads";
    enterLaunch();
    SmallVector<Value> tiles;
    for (const NestOperand &input : nest.inputs)
      tiles.push_back(transposition.isStaged(input)
                          ? addWorkgroupBuffer(launch, tileShapeFor(input, pad),
                                               input.element.getType(), b.getLoc())
                          : Value());
    Value column = launch.getThreadIds().x;

    forEachRow(transposition.writeLoop, transposition.readLoop, [&](Value row, ValueRange point) {
      for (auto [input, tile] : llvm::zip(nest.inputs, tiles))
        if (tile)
          memref::StoreOp::create(b, load(input, point), tile, ValueRange{row, column});
    });
    gpu::BarrierOp::create(b);
    forEachRow(transposition.readLoop, transposition.writeLoop, [&](Value row, ValueRange point) {
      SmallVector<Value> loaded;
      for (auto [input, tile] : llvm::zip(nest.inputs, tiles))
        loaded.push_back(tile ? memref::LoadOp::create(b, tile, ValueRange{column, row})
                              : load(input, point));
      nest.moveBody(b, point, loaded);
    });

    nest.op->erase();
    constants.tidy();
    hoistGlobalHandles(launch);
  }

private:
  /// Builds a launch with a workgroup for each tile. Neighbouring ones write neighbouring tiles.
  void enterLaunch() {
    extents = nest.buildExtents(b);
    SmallVector<unsigned> order;
    for (unsigned loop = 0; loop < extents.size(); ++loop)
      if (!isTiled(loop))
        order.push_back(loop);
    order.append({transposition.readLoop, transposition.writeLoop});
    auto counts = llvm::map_to_vector(order, [&](unsigned loop) {
      return isTiled(loop) ? b.divideUp(extents[loop], b.constant(tileSide)) : extents[loop];
    });
    WorkgroupLaunch workgroups = launchWorkgroups(b, counts, size);
    launch = workgroups.op;
    if (nest.onlyCopies())
      launch->setAttr(computesAttribute, b.getStringAttr("transpose"));
    origin.resize(extents.size());
    for (auto [loop, id] : llvm::zip(order, workgroups.ids))
      origin[loop] = isTiled(loop) ? b.multiply(id, b.constant(tileSide)) : id;
  }

  bool isTiled(unsigned loop) const {
    return loop == transposition.readLoop || loop == transposition.writeLoop;
  }

  /// Builds a loop over this thread's rows of the tile, with thread x along `columnLoop`. `build`
  /// gets the row and its point in the nest, under a guard that keeps the point in bounds.
  void forEachRow(unsigned rowLoop, unsigned columnLoop,
                  function_ref<void(Value, ValueRange)> build) {
    OpBuilder::InsertionGuard guard(b);
    SmallVector<Value> point = origin;
    point[columnLoop] = b.add(origin[columnLoop], launch.getThreadIds().x);
    // With constant bounds, a device's compiler unrolls the loop and starts all its loads at once.
    Value first = b.constant(0);
    Value end = b.constant(tileSide);
    Value step = b.enterLoop(first, end, b.constant(size.y)).getInductionVar();
    Value row = b.add(step, launch.getThreadIds().y);
    point[rowLoop] = b.add(origin[rowLoop], row);
    Value inBounds;
    for (unsigned loop : {rowLoop, columnLoop})
      if (int64_t extent = nest.staticExtents[loop];
          ShapedType::isDynamic(extent) || extent % tileSide != 0)
        inBounds = b.both(inBounds, b.isBelow(point[loop], extents[loop]));
    b.buildIf(inBounds, [&] { build(row, point); });
  }

  Value load(const NestOperand &input, ValueRange point) {
    if (!isBuffer(input.buffer))
      return input.buffer;
    return memref::LoadOp::create(b, input.buffer, input.subscriptsAt(b, point));
  }

  const Transposition &transposition;
  const ElementwiseNest &nest;
  ConstantTidier constants;
  IndexBuilder b;
  WorkgroupSize size;
  gpu::LaunchOp launch;
  SmallVector<Value> extents;
  /// The point in the nest at which the workgroup's tile starts.
  SmallVector<Value> origin;
};

struct TileTransposes : impl::TileTransposesBase<TileTransposes> {
  using Base::Base;

  void runOnOperation() override {
    ModuleSummary summary(getOperation());
    SmallVector<Transposition, 0> chosen;
    getOperation().walk([&](func::FuncOp function) {
      std::optional<FunctionAliases> aliases;
      function.walk<WalkOrder::PreOrder>([&](Operation *op) {
        std::optional<Transposition> found = Transposition::match(op);
        if (!found || !isHostCodeOutsideParallelLoops(op, summary))
          return WalkResult::advance();
        if (!aliases)
          aliases.emplace(function, summary);
        if (Obstacle obstacle = obstacleToTiles(*found, *aliases, pad))
          obstacle.report(op->getLoc(), "transpose is not tiled");
        else
          chosen.push_back(std::move(*found));
        return WalkResult::skip();
      });
    });
    for (const Transposition &transposition : chosen)
      TransposeBuilder(transposition).build(pad);
  }
};

} // namespace
} // namespace passlight::compiler
