// Turns a matmul, with the elementwise ops around it, into an XeGPU kernel at workgroup level.
//
//   linalg.fill ins(%zero) outs(%C)            gpu.launch {
//   linalg.matmul ins(%A, %B) outs(%C)    =>     %sum = scf.for %k iter_args(%acc = %zeros) {
//   linalg.generic { relu } outs(%C)               xegpu.dpas (load_nd %A), (load_nd %B), %acc
//                                                }
//                                                xegpu.store_nd relu(%sum), %C
//                                              }

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/passes/Passes.h"
#include "core/compiler/passes/common/KernelNames.h"
#include "core/compiler/passes/common/Launches.h"
#include "core/compiler/passes/common/PerFunctionPass.h"
#include "core/compiler/passes/common/Remarks.h"
#include "core/compiler/passes/tiling/Epilogues.h"
#include "core/compiler/passes/tiling/Groups.h"
#include "core/compiler/passes/xegpu/Emulation.h"
#include "core/compiler/passes/xegpu/WorkgroupTiles.h"

#include "mlir/Dialect/XeGPU/Utils/XeGPUUtils.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace passlight::compiler {

#define GEN_PASS_DEF_MATMULTOXEGPU
#include "core/compiler/passes/Passes.h.inc"

namespace {

constexpr int64_t cacheLineBytes = 64;

/// Returns whether the type shows that each of the buffer's matrices meets the rules for 2D blocks.
bool suitsBlocks(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  int64_t bytes = type.getElementTypeBitWidth() / 8;
  auto [strides, offset] = type.getStridesAndOffset();
  auto isMultiple = [&](int64_t elements, int64_t ofBytes) {
    return ShapedType::isStatic(elements) && elements * bytes % ofBytes == 0;
  };
  int64_t width = type.getShape().back();
  int64_t pitch = strides[strides.size() - 2];
  return strides.back() == 1 && isMultiple(width, 4) && width * bytes >= cacheLineBytes &&
         isMultiple(pitch, 16) && pitch >= width && isMultiple(offset, cacheLineBytes) &&
         llvm::all_of(ArrayRef(strides).drop_back(2),
                      [&](int64_t stride) { return isMultiple(stride, cacheLineBytes); });
}

bool hasShortFloatInputs(LinalgOp op) {
  return llvm::all_of(op.getDpsInputs(), [](Value input) {
    return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(input));
  });
}

/// Returns why XeGPU's tiles cannot take the operands of a matmul or an elementwise op, or nothing.
std::optional<StringRef> obstacleInOperands(LinalgOp op) {
  if (op.getNumParallelLoops() > 3)
    return "it has several batch dimensions";
  for (OpOperand &operand : op->getOpOperands()) {
    SmallVector<std::optional<Axis>> axes = axesOf(op, operand);
    if (hasBlocks(op, operand) ? llvm::is_contained(ArrayRef(axes).take_back(2), Axis::Batch)
                               : isMatmul(op))
      return "an operand is not a matrix in its last two dimensions";
    if (op.isDpsInit(&operand) && !isIndexedByParallelLoops(op, operand))
      return "its result is transposed";
    if (auto type = dyn_cast<MemRefType>(operand.get().getType()); type && type.getMemorySpace())
      return "an operand has a memory space";
  }
  if (!isMatmul(op))
    return std::nullopt;
  Type input = getElementTypeOrSelf(op->getOperand(0));
  Type output = getElementTypeOrSelf(op.getDpsInits()[0]);
  if (input != getElementTypeOrSelf(op->getOperand(1)) || (output != input && !output.isF32()))
    return "dpas does not have this combination of types";
  return std::nullopt;
}

/// Builds the launch that takes the place of a group.
class XeKernelBuilder {
public:
  XeKernelBuilder(const Group &group, LinalgOp matmul, const XeTiling &tiling)
      : group(group), matmul(matmul), tiling(tiling), b(matmul.getLoc(), group.back()),
        tiles(b, tiling) {}

  /// Returns the number of buffers that had to be padded.
  size_t build() {
    Tile whole(b, matmul);
    unsigned rows = matmul.getNumParallelLoops() - 2;
    SmallVector<Value> counts;
    if (rows > 0)
      counts.push_back(b.valueOf(whole.sizes[0]));
    for (Axis axis : resultAxes)
      counts.push_back(b.divideUp(b.valueOf(whole.sizes[rows + llvm::to_underlying(axis)]),
                                  b.constant(tiling.sizeAlong(axis))));
    int64_t subgroups = tiling.subgroupsAlong(Axis::Rows) * tiling.subgroupsAlong(Axis::Columns);
    WorkgroupLaunch workgroups = launchWorkgroups(b, counts, {.x = subgroups * xeSubgroupSize});
    launch = workgroups.op;
    launch->setAttr(computesAttribute, b.getStringAttr(describeComputation(group)));
    tiles.origin[llvm::to_underlying(Axis::Batch)] = workgroups.ids[0];
    for (Axis axis : resultAxes)
      tiles.origin[llvm::to_underlying(axis)] = b.multiply(
          workgroups.ids[rows + llvm::to_underlying(axis)], b.constant(tiling.sizeAlong(axis)));

    for (LinalgOp op : group) {
      b.setLoc(op.getLoc());
      isMatmul(op) ? buildMatmul(op) : buildElementwise(op);
    }
    for (auto &[buffer, result] : results)
      if (!isOnlyForGroup(buffer)) {
        b.setLoc(result.op.getLoc());
        tiles.store(result.tile, padded(buffer, /*isWritten=*/true),
                    axesOf(result.op, *result.op.getDpsInitOperand(0)));
      }
    finish();
    return paddedBuffers.size();
  }

private:
  struct Result {
    Value tile;
    LinalgOp op;
  };

  void finish() {
    launch.walk([&](Operation *op) {
      for (OpResult result : op->getResults())
        if (isa<VectorType>(result.getType()) && !isXeOp(op) && !xegpu::getTemporaryLayout(result))
          WorkgroupTiles::withLayout(result, tiles.layoutOf(resultAxes));
    });
    for (LinalgOp op : group)
      op->erase();
    eraseUnusedPureOps(launch);
    for (Value buffer : llvm::make_first_range(results))
      if (buffer.use_empty() && buffer.getDefiningOp<memref::AllocOp>())
        buffer.getDefiningOp()->erase();
  }

  /// Returns whether the buffer only passes values from one op of the group to the next.
  bool isOnlyForGroup(Value buffer) const {
    return buffer.getDefiningOp<memref::AllocOp>() && !loaded.contains(buffer) &&
           llvm::all_of(buffer.getUsers(), [&](Operation *user) {
             return llvm::is_contained(group, dyn_cast<LinalgOp>(user));
           });
  }

  /// Returns the buffer if blocks can be accessed in it, and otherwise a copy with longer rows.
  Value padded(Value buffer, bool isWritten) {
    if (suitsBlocks(buffer))
      return buffer;
    IndexBuilder host(b.getLoc(), launch);
    SmallVector<OpFoldResult> sizes = memref::getMixedSizes(host, host.getLoc(), buffer);
    Value &copy = paddedBuffers[buffer];
    if (!copy) {
      Type element = getElementTypeOrSelf(buffer);
      Value perLine = host.constant(cacheLineBytes * 8 / element.getIntOrFloatBitWidth());
      SmallVector<OpFoldResult> longer = sizes;
      longer.back() = getAsOpFoldResult(host.multiply(
          host.divideUp(host.atLeast(host.valueOf(sizes.back()), 1), perLine), perLine));
      auto alloc = memref::AllocOp::create(host, longer, element);
      alloc.setAlignment(cacheLineBytes);
      copy = alloc;
      // The padding along K takes part in the sums.
      if (!isWritten) {
        linalg::FillOp::create(host, host.zeroOf(element), copy);
        linalg::CopyOp::create(host, buffer, host.subviewAtOrigin(copy, sizes));
      }
    }
    if (isWritten) {
      host.setInsertionPointAfter(launch);
      linalg::CopyOp::create(host, host.subviewAtOrigin(copy, sizes), buffer);
    }
    return copy;
  }

  Value read(LinalgOp op, OpOperand &operand, TileAxes wanted = resultAxes) {
    Value buffer = operand.get();
    if (!isBuffer(buffer))
      return buffer;
    if (auto *result = results.find(buffer); result != results.end())
      return result->second.tile;
    loaded.insert(buffer);
    return tiles.load(hasBlocks(op, operand) ? padded(buffer, /*isWritten=*/false) : buffer,
                      axesOf(op, operand), wanted);
  }

  void buildElementwise(LinalgOp op) {
    SmallVector<Value> values =
        evaluateOnVectors(b, op, {tiling.sizeAlong(Axis::Rows), tiling.sizeAlong(Axis::Columns)},
                          [&](OpOperand &operand) { return read(op, operand); });
    for (auto [output, value] : llvm::zip(op.getDpsInits(), values))
      results[output] = {value, op};
  }

  void buildMatmul(LinalgOp op) {
    constexpr TileAxes leftAxes{Axis::Rows, Axis::Depth};
    constexpr TileAxes rightAxes{Axis::Depth, Axis::Columns};
    Value start = read(op, *op.getDpsInitOperand(0));
    Type type = start.getType();
    VectorType wide = tiles.typeOf(resultAxes, b.getF32Type());
    if (type != wide)
      start = arith::ExtFOp::create(b, wide, start);
    IndexBuilder host(b.getLoc(), launch);
    Value depth = host.valueOf(Tile(host, op).sizes.back());
    scf::ForOp loop =
        b.enterLoop(b.constant(0), depth, b.constant(tiling.sizeAlong(Axis::Depth)), start);
    tiles.origin[llvm::to_underlying(Axis::Depth)] = loop.getInductionVar();
    Value left = read(op, op->getOpOperand(0), leftAxes);
    Value right = read(op, op->getOpOperand(1), rightAxes);
    Value sum = xegpu::DpasOp::create(b, wide, left, right, loop.getRegionIterArg(0),
                                      tiles.layoutOf(leftAxes), tiles.layoutOf(rightAxes),
                                      tiles.layoutOf(resultAxes));
    scf::YieldOp::create(b, sum);
    b.setInsertionPointAfter(loop);
    moveLoopInvariantCode(loop);
    sum = loop.getResult(0);
    results[op.getDpsInits()[0]] = {type == wide ? sum : arith::TruncFOp::create(b, type, sum), op};
  }

  const Group &group;
  LinalgOp matmul;
  const XeTiling &tiling;
  IndexBuilder b;
  WorkgroupTiles tiles;
  gpu::LaunchOp launch;
  /// The tile of each buffer that the group has written so far, which is stored only at the end.
  llvm::MapVector<Value, Result> results;
  DenseSet<Value> loaded;
  DenseMap<Value, Value> paddedBuffers;
};

struct MatmulToXeGpu : PerFunctionPass<impl::MatmulToXeGpuBase<MatmulToXeGpu>> {
  using PerFunctionPass::PerFunctionPass;

private:
  void runOnFunction(func::FuncOp function) override {
    TargetInfo target = targetOf(function);
    FailureOr<XeTiling> tiling = readTiling(function.getLoc(), target);
    if (failed(tiling))
      return signalPassFailure();
    FunctionAliases aliases(function, summary());
    auto isMember = [&](LinalgOp op) { return isSuitable(op, aliases, target); };
    for (const Group &group : findGroups(function, aliases, isMember)) {
      const LinalgOp *matmul = llvm::find_if(group, isMatmul);
      if (matmul == group.end())
        continue;
      XeTiling fitted = fitTo(*matmul, *tiling);
      InFlightDiagnostic remark = remarkAbout(*matmul);
      remark << " becomes dpas on tiles of " << describeShape(fitted.workgroup)
             << ", of which a subgroup has " << describeShape(fitted.subgroup);
      if (group.size() > 1)
        remark << "; its kernel also computes " << countOf(std::ssize(group) - 1, "other op");
      if (size_t count = XeKernelBuilder(group, *matmul, fitted).build())
        remark << "; " << countOf(static_cast<int64_t>(count), "buffer") << " had to be padded";
    }
  }

  FailureOr<XeTiling> readTiling(Location loc, const TargetInfo &target) const {
    auto sizesOf = [](ArrayRef<int64_t> option, int64_t usual) {
      return option.empty() ? SmallVector<int64_t>(2, usual) : SmallVector<int64_t>(option);
    };
    constexpr int64_t maxElements = maxFragmentElements * xeSubgroupSize;
    auto isMultiple = [](int64_t size, int64_t of) {
      return size > 0 && size <= maxElements && size % of == 0;
    };
    SmallVector<int64_t> outer = sizesOf(tile, 128);
    SmallVector<int64_t> inner = sizesOf(subgroupTile, 32);
    if (inner.size() != 2 || !isMultiple(inner[0], 8) || !isMultiple(inner[1], xeSubgroupSize))
      return emitError(loc) << "subgroup-tile must be a multiple of 8 and one of 16, such as 32,32";
    if (!isMultiple(reductionTile, xeSubgroupSize))
      return emitError(loc) << "reduction-tile must be a multiple of 16, such as 32";
    if (std::max(inner[0] * inner[1], std::max(inner[0], inner[1]) * reductionTile) > maxElements)
      return emitError(loc) << "no tile of a subgroup can have more than " << maxElements
                            << " elements; choose a smaller subgroup-tile or reduction-tile";
    if (outer.size() != 2 || !isMultiple(outer[0], inner[0]) || !isMultiple(outer[1], inner[1]))
      return emitError(loc) << "tile must be two multiples of the subgroup's tile, which is "
                            << describeShape(inner);
    int64_t threads = outer[0] / inner[0] * (outer[1] / inner[1]) * xeSubgroupSize;
    if (threads > target.maxThreads)
      return emitError(loc) << "these tiles need " << threads << " threads in a workgroup, and "
                            << target.name << " allows " << target.maxThreads;
    return XeTiling{{outer[0], outer[1], reductionTile}, {inner[0], inner[1], reductionTile}};
  }

  /// Leaves out the subgroups that a small result would give nothing to do.
  static XeTiling fitTo(LinalgOp matmul, XeTiling tiling) {
    auto shape = cast<ShapedType>(matmul.getDpsInits()[0].getType()).getShape().take_back(2);
    for (auto [size, outer, inner] : llvm::zip(shape, tiling.workgroup, tiling.subgroup))
      if (size > 0)
        outer = std::min<int64_t>(outer, llvm::alignTo(size, inner));
    return tiling;
  }

  bool isSuitable(LinalgOp op, const FunctionAliases &aliases, const TargetInfo &target) {
    if (!isHostCodeOutsideParallelLoops(op, summary()) ||
        !(isMatmul(op) ? isMatrixProduct(op) && hasShortFloatInputs(op)
                       : fuse && isVectorizable(op)))
      return false;
    std::optional<StringRef> obstacle;
    if (!op.hasPureBufferSemantics())
      obstacle = "it works on tensors; run one-shot-bufferize first";
    else if (!target.hasSubgroupSize(xeSubgroupSize))
      obstacle = "the target has no subgroups of 16";
    obstacle = obstacle ? obstacle : obstacleToTiling(op, aliases);
    obstacle = obstacle ? obstacle : obstacleInOperands(op);
    if (!obstacle && !pad && llvm::any_of(op->getOpOperands(), [&](OpOperand &operand) {
          return hasBlocks(op, operand) && !suitsBlocks(operand.get());
        }))
      obstacle = "the rows of an operand do not suit 2D blocks; set the option pad";
    if (obstacle && isMatmul(op))
      remarkAbout(op) << " does not become dpas: " << *obstacle;
    return !obstacle;
  }
};

} // namespace
} // namespace passlight::compiler
