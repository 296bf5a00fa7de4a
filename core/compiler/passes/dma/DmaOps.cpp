#include "core/compiler/passes/dma/DmaOps.h"

#include "core/compiler/analysis/Copies.h"
#include "core/support/Assert.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"

namespace passlight::compiler {

bool isDma(Operation *op) {
  return isa<affine::AffineDmaStartOp, affine::AffineDmaWaitOp, memref::DmaStartOp,
             memref::DmaWaitOp>(op);
}

bool containsDma(Operation *root) { return findOpIn(root, isDma); }

bool isDmaLoop(Operation *loop) {
  return containsDma(loop) && !findOpIn(loop, [](Operation *op) {
           return !isDma(op) && op->getNumRegions() == 0 && !isMemoryEffectFree(op);
         });
}

bool usesDmaBuffer(Operation *root) {
  return findOpIn(root, [](Operation *op) { return llvm::any_of(op->getOperands(), isDmaBuffer); });
}

/// Builds a view of rows that are `stride` elements apart, from the element at `indices` on.
static Value viewFrom(IndexBuilder &b, Value buffer, ValueRange indices, ValueRange sizes,
                      Value stride) {
  auto metadata = memref::ExtractStridedMetadataOp::create(b, buffer);
  Value offset = b.offsetOf(metadata, indices);
  SmallVector<OpFoldResult> strides{b.getIndexAttr(1)};
  if (sizes.size() == 2)
    strides.insert(strides.begin(), getAsOpFoldResult(stride));
  return memref::ReinterpretCastOp::create(b, metadata.getBaseBuffer(), OpFoldResult(offset),
                                           getAsOpFoldResult(sizes), strides);
}

bool hasViewableEnds(memref::DmaStartOp dma) {
  auto from = cast<MemRefType>(dma.getSrcMemRef().getType());
  auto to = cast<MemRefType>(dma.getDstMemRef().getType());
  return from.isStrided() && to.isStrided() && from.getElementType() == to.getElementType();
}

DmaViews viewEndsOf(IndexBuilder &b, memref::DmaStartOp dma) {
  PASSLIGHT_ASSERT(hasViewableEnds(dma), "the caller has checked the layouts of the DMA");
  DmaViews views{.sizes = {dma.getNumElements()}};
  Value row = dma.getNumElementsPerStride();
  if (dma.isStrided())
    views.sizes = {b.divide(dma.getNumElements(), b.atLeast(row, 1)), row};
  bool goesOut = isFaster(dma.getSrcMemRef(), dma.getDstMemRef());
  views.source = viewFrom(b, dma.getSrcMemRef(), dma.getSrcIndices(), views.sizes,
                          goesOut ? row : dma.getStride());
  views.target = viewFrom(b, dma.getDstMemRef(), dma.getDstIndices(), views.sizes,
                          goesOut ? dma.getStride() : row);
  return views;
}

void lowerDmasToCopies(Operation *root) {
  if (!containsDma(root))
    return;
  RewritePatternSet patterns(root->getContext());
  populateAffineToStdConversionPatterns(patterns);
  ConversionTarget target(*root->getContext());
  target.markUnknownOpDynamicallyLegal(
      [](Operation *op) { return !isa<affine::AffineDmaStartOp, affine::AffineDmaWaitOp>(op); });
  // A DMA that is not converted here or below is reported later, as an op without a lowering.
  (void)applyPartialConversion(root, target, std::move(patterns));

  root->walk([](Operation *op) {
    if (auto dma = dyn_cast<memref::DmaStartOp>(op); dma && hasViewableEnds(dma)) {
      IndexBuilder b(dma.getLoc(), dma);
      DmaViews views = viewEndsOf(b, dma);
      memref::CopyOp::create(b, views.source, views.target);
      dma.erase();
    } else if (isa<memref::DmaWaitOp>(op)) {
      op->erase();
    }
  });
}

} // namespace passlight::compiler
