// Cuts linalg ops into tiles, one for each workgroup of a launch.
//
//   linalg.matmul ins(%A, %B) outs(%C)    =>    gpu.launch blocks(%bx, %by) threads(16, 16) {
//                                                 %a = memref.subview %A[%by * 128, 0]
//                                                 %b = memref.subview %B[0, %bx * 128]
//                                                 %c = memref.subview %C[%by * 128, %bx * 128]
//                                                 scf.if first thread {
//                                                   linalg.matmul ins(%a, %b) outs(%c)
//                                                 }
//                                               }
//
// The guard keeps the program correct until tile-and-promote distributes the op to the threads.

#include "core/compiler/analysis/DebugLog.h"
#include "core/compiler/passes/Passes.h"
#include "core/compiler/passes/common/KernelNames.h"
#include "core/compiler/passes/common/Launches.h"
#include "core/compiler/passes/common/LoopLegality.h"
#include "core/compiler/passes/common/PerFunctionPass.h"
#include "core/compiler/passes/common/Remarks.h"
#include "core/compiler/passes/common/Workgroup.h"
#include "core/compiler/passes/tiling/Groups.h"

namespace passlight::compiler {

#define GEN_PASS_DEF_MAPTOWORKGROUPS
#include "core/compiler/passes/Passes.h.inc"

namespace {

struct MapToWorkgroups : PerFunctionPass<impl::MapToWorkgroupsBase<MapToWorkgroups>> {
  using PerFunctionPass::PerFunctionPass;

private:
  void runOnFunction(func::FuncOp function) override {
    FailureOr<WorkgroupSize> size = readWorkgroupSize(workgroupSize, function);
    if (failed(size) || failed(checkTile(function.getLoc())))
      return signalPassFailure();
    FunctionAliases aliases(function, summary());
    auto isMember = [&](LinalgOp op) { return isSuitable(op, aliases); };
    for (const Group &group : findGroups(function, aliases, isMember))
      if (!matmulsOnly || llvm::any_of(group, isTileChosen() ? isMatrixProduct : isMatmul))
        launch(group, *size);
  }

  LogicalResult checkTile(Location loc) {
    constexpr int64_t maxSize = 1 << 20;
    auto isInRange = [](int64_t size) { return size > 0 && size <= maxSize; };
    if (tile.empty() || isTileChosen() || (tile.size() == 2 && llvm::all_of(tile, isInRange)))
      return success();
    return emitError(loc) << "tile must be two sizes from 1 to " << maxSize
                          << ", such as 128,128; or 0,0 to have them chosen";
  }

  bool isTileChosen() const { return tile.size() == 2 && tile[0] == 0 && tile[1] == 0; }

  TargetInfo chipFor(Operation *op) const {
    std::optional format = parseEnum<KernelFormat>(target.getValue());
    if (!format && !target.empty())
      emitWarning(op->getLoc()) << "target=" << target.getValue() << " is ignored: it is no format";
    return format ? defaultChipOf(*format) : targetOf(op);
  }

  /// Chooses 8x8 or 4x4 results for each thread. Large tiles load less, but they take more
  /// registers, and there must be enough of them to fill a GPU.
  SmallVector<int64_t> chooseTile(LinalgOp op, WorkgroupSize size) const {
    constexpr int64_t enoughWorkgroups = 64;
    // The inputs and the prefetched tiles take about as many registers as the 64 accumulators.
    constexpr int tooFewRegisters = 2 * 8 * 8;
    SmallVector<int64_t> large{8 * size.y, 8 * size.x};
    SmallVector<int64_t> extents = op.getStaticLoopRanges();
    SmallVector<unsigned> loops = parallelLoopsOf(op);
    uint64_t workgroups = 1;
    for (auto [fromEnd, loop] : llvm::enumerate(llvm::reverse(loops)))
      workgroups = llvm::SaturatingMultiply<uint64_t>(
          workgroups, std::max<int64_t>(extents[loop], 1) / (fromEnd < 2 ? large[1 - fromEnd] : 1));
    PASSLIGHT_DEBUG("map-to-workgroups")
        << "large tiles would make " << workgroups << " workgroups";
    bool paysOff = workgroups >= enoughWorkgroups && chipFor(op).maxRegisters > tooFewRegisters;
    return paysOff ? large : SmallVector<int64_t>{4 * size.y, 4 * size.x};
  }

  /// Returns a tile size for each parallel loop.
  SmallVector<int64_t> tileSizesFor(LinalgOp op, WorkgroupSize size) const {
    SmallVector<int64_t> sizes = tile.empty()     ? SmallVector<int64_t>{128, 128}
                                 : isTileChosen() ? chooseTile(op, size)
                                                  : SmallVector<int64_t>(tile.begin(), tile.end());
    if (op.getNumParallelLoops() == 1)
      return {sizes[0] * sizes[1]};
    sizes.insert(sizes.begin(), op.getNumParallelLoops() - 2, 1);
    return sizes;
  }

  bool isSuitable(LinalgOp op, const FunctionAliases &aliases) {
    // map-reductions gives other reductions more threads than a matmul's launch has.
    if (summary().isOnDevice(op) || (matmulsOnly && !hasNoReduction(op) && !isMatmul(op)))
      return false;
    std::optional<StringRef> obstacle;
    if (!op.hasPureBufferSemantics())
      obstacle = "it works on tensors; run one-shot-bufferize first";
    else if (findHostOnlyOp(op, summary().getSymbols()))
      obstacle = "a device cannot run its body";
    else
      obstacle = obstacleToTiling(op, aliases);
    if (obstacle && (!matmulsOnly || isMatmul(op)))
      remarkAbout(op) << " is not cut into workgroups: " << *obstacle;
    return !obstacle;
  }

  void launch(const Group &group, WorkgroupSize size) const {
    const LinalgOp *matmul = llvm::find_if(group, isMatmul);
    LinalgOp root = matmul == group.end() ? group.front() : *matmul;
    IndexBuilder b(root.getLoc(), group.back());
    SmallVector<int64_t> sizes = tileSizesFor(root, size);
    Tile whole(b, root);
    SmallVector<Value> counts;
    for (auto [loop, tileSize] : llvm::zip(parallelLoopsOf(root), sizes))
      counts.push_back(b.valueOf(affine::makeComposedFoldedAffineApply(
          b, b.getLoc(), b.getAffineDimExpr(0).ceilDiv(tileSize), {whole.sizes[loop]})));

    WorkgroupLaunch launch = launchWorkgroups(b, counts, size);
    launch.op->setAttr(computesAttribute, b.getStringAttr(describeComputation(group)));
    for (LinalgOp op : group) {
      b.setLoc(op.getLoc());
      Tile own(b, op);
      for (auto [loop, id, tileSize] : llvm::zip(parallelLoopsOf(op), launch.ids, sizes))
        own.narrow(b, loop, scaled(b, id, tileSize), tileSize);
      restrictToTile(b, op, own);
      leaveToFirstThread(op);
      InFlightDiagnostic remark = remarkAbout(op);
      if (op != root)
        remark << " shares the launch of " << root->getName().getStringRef();
      else
        remark << " is cut into tiles of " << describeShape(sizes) << ", each for a workgroup of "
               << size.x << "x" << size.y << " threads";
    }
    eraseUnusedPureOps(launch.op);
  }
};

} // namespace
} // namespace passlight::compiler
