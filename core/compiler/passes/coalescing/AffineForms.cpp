#include "core/compiler/passes/coalescing/AffineForms.h"

namespace passlight::compiler {

static AffineValueMap asValueMap(MLIRContext *context, ValueRange values) {
  return {AffineMap::getMultiDimIdentityMap(values.size(), context), values};
}

SmallVector<LoopDimension, 0> loopDimensionsOf(Operation *op) {
  Builder builder(op);
  SmallVector<LoopDimension, 0> dimensions;
  auto add = [&](Value index, Value lower, Value upper, Value step) {
    dimensions.push_back(
        {index, asValueMap(op->getContext(), lower), asValueMap(op->getContext(), upper), step});
  };
  TypeSwitch<Operation *>(op)
      .Case([&](scf::ForOp loop) {
        add(loop.getInductionVar(), loop.getLowerBound(), loop.getUpperBound(), loop.getStep());
      })
      .Case([&](scf::ParallelOp loop) {
        for (auto [at, index] : llvm::enumerate(loop.getInductionVars()))
          add(index, loop.getLowerBound()[at], loop.getUpperBound()[at], loop.getStep()[at]);
      })
      .Case([&](affine::AffineForOp loop) {
        dimensions.push_back({loop.getInductionVar(),
                              {loop.getLowerBoundMap(), loop.getLowerBoundOperands()},
                              {loop.getUpperBoundMap(), loop.getUpperBoundOperands()},
                              builder.getIndexAttr(loop.getStepAsInt())});
      })
      .Case([&](affine::AffineParallelOp loop) {
        for (auto [at, index] : llvm::enumerate(loop.getIVs()))
          dimensions.push_back({index,
                                {loop.getLowerBoundMap(at), loop.getLowerBoundsOperands()},
                                {loop.getUpperBoundMap(at), loop.getUpperBoundsOperands()},
                                builder.getIndexAttr(loop.getSteps()[at])});
      });
  return dimensions;
}

std::optional<Subscripted> subscriptedBy(Operation *op) {
  auto at = [&](Value buffer, ValueRange indices) -> std::optional<Subscripted> {
    if (!isa<MemRefType>(buffer.getType()))
      return std::nullopt;
    return Subscripted{buffer, asValueMap(op->getContext(), indices)};
  };
  return TypeSwitch<Operation *, std::optional<Subscripted>>(op)
      .Case<affine::AffineReadOpInterface, affine::AffineWriteOpInterface>([](auto access) {
        return Subscripted{access.getMemRef(), {access.getAffineMap(), access.getMapOperands()}};
      })
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
          [&](auto access) { return at(access.getMemref(), access.getIndices()); })
      .Case<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp, vector::MaskedStoreOp,
            vector::TransferReadOp, vector::TransferWriteOp>(
          [&](auto access) { return at(access.getBase(), access.getIndices()); })
      .Default([](Operation *) { return std::nullopt; });
}

VectorType contiguousVectorOf(Operation *op) {
  return TypeSwitch<Operation *, VectorType>(op)
      .Case<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp, vector::MaskedStoreOp,
            affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>([](auto access) {
        bool hasScalars = !isa<VectorType>(access.getMemRefType().getElementType());
        return hasScalars ? access.getVectorType() : VectorType();
      })
      .Default([](Operation *) { return VectorType(); });
}

} // namespace passlight::compiler
