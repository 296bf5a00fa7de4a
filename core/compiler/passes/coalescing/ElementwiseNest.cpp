#include "core/compiler/passes/coalescing/ElementwiseNest.h"

#include "core/compiler/passes/tiling/Tiles.h"

#include "mlir/Dialect/Affine/Utils.h"

namespace passlight::compiler {

/// Returns the value of a loop's bound if it is a constant.
static std::optional<int64_t> constantBoundOf(const AffineValueMap &bound) {
  if (bound.getNumResults() != 1)
    return std::nullopt;
  SmallVector<Attribute> operands(bound.getNumOperands());
  for (auto [operand, constant] : llvm::zip(bound.getOperands(), operands))
    matchPattern(operand, m_Constant(&constant));
  SmallVector<Attribute> results;
  return succeeded(bound.getAffineMap().constantFold(operands, results))
             ? getConstantIntValue(results.front())
             : std::nullopt;
}

static bool isDefinedAbove(Value value, Operation *op) { return !op->isAncestor(ownerOpOf(value)); }

SmallVector<Value> NestOperand::subscriptsAt(IndexBuilder &b, ValueRange point) const {
  return llvm::to_vector(*affine::expandAffineMap(b, b.getLoc(), map, point));
}

std::optional<ElementwiseNest> ElementwiseNest::match(Operation *op) {
  ElementwiseNest nest;
  nest.op = op;
  auto isWrittenOnce = [](const NestOperand &output) { return output.map.isPermutation(); };
  if (!(isa<LinalgOp>(op) ? nest.matchLinalgOp() : nest.matchLoops()) || nest.outputs.empty() ||
      !llvm::all_of(nest.outputs, isWrittenOnce))
    return std::nullopt;
  return nest;
}

bool ElementwiseNest::matchLinalgOp() {
  auto structured = cast<LinalgOp>(op);
  if (!structured.hasPureBufferSemantics() || !hasNoReduction(structured) ||
      !hasEffectFreeBody(structured))
    return false;
  body = structured.getBlock();
  staticExtents = structured.getStaticLoopRanges();
  for (OpOperand *operand : structured.getOpOperandsMatchingBBargs())
    if (Value element = structured.getMatchingBlockArgument(operand); !element.use_empty())
      inputs.push_back({operand->get(), structured.getMatchingIndexingMap(operand), element});
  for (auto [output, element] : llvm::zip(structured.getDpsInitsMutable(), yieldsOf(structured)))
    outputs.push_back({output.get(), structured.getMatchingIndexingMap(&output), element});
  return true;
}

bool ElementwiseNest::matchLoops() {
  for (Operation *loop = op; loop && loop->getNumResults() == 0;) {
    SmallVector<LoopDimension, 0> dimensions = loopDimensionsOf(loop);
    if (dimensions.empty())
      break;
    loops.append(dimensions);
    body = &loop->getRegion(0).front();
    loop = llvm::hasSingleElement(body->without_terminator()) ? &body->front() : nullptr;
  }
  for (const LoopDimension &loop : loops) {
    if (constantBoundOf(loop.lower) != 0 || !isOneInteger(loop.step) ||
        loop.upper.getNumResults() != 1 ||
        !llvm::all_of(loop.upper.getOperands(), [&](Value v) { return isDefinedAbove(v, op); }))
      return false;
    std::optional<int64_t> upper = constantBoundOf(loop.upper);
    staticExtents.push_back(upper ? std::max<int64_t>(*upper, 0) : ShapedType::kDynamic);
  }
  auto isUnderstood = [&](Operation &inner) {
    return isMemoryEffectFree(&inner) || matchAccess(&inner);
  };
  return body && llvm::all_of(body->without_terminator(), isUnderstood) && outputs.size() == 1;
}

/// Adds a load or a store to the operands, if its subscripts depend on the loop variables alone.
bool ElementwiseNest::matchAccess(Operation *access) {
  bool isLoad = isa<memref::LoadOp, affine::AffineLoadOp>(access);
  if (!isLoad && !isa<memref::StoreOp, affine::AffineStoreOp>(access))
    return false;
  auto [buffer, subscripts] = *subscriptedBy(access);
  SmallVector<AffineExpr> positions;
  for (Value operand : subscripts.getOperands()) {
    auto *loop = llvm::find_if(loops, [&](LoopDimension &each) { return each.index == operand; });
    if (loop == loops.end())
      return false;
    positions.push_back(getAffineDimExpr(loop - loops.begin(), op->getContext()));
  }
  AffineMap map = subscripts.getAffineMap().replaceDimsAndSymbols(
      positions, ArrayRef(positions).drop_front(subscripts.getNumDims()), loops.size(), 0);
  if (isLoad)
    inputs.push_back({buffer, map, access->getResult(0)});
  else
    outputs.push_back({buffer, map, access->getOperand(0)});
  return isDefinedAbove(buffer, op) && map.isProjectedPermutation(/*allowZeroInResults=*/true);
}

SmallVector<Value> ElementwiseNest::buildExtents(IndexBuilder &b) const {
  if (auto structured = dyn_cast<LinalgOp>(op))
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), Tile(b, structured).sizes);
  return llvm::map_to_vector(loops, [&](const LoopDimension &loop) {
    auto upper =
        affine::expandAffineMap(b, b.getLoc(), loop.upper.getAffineMap(), loop.upper.getOperands());
    return b.atLeast(upper->front(), 0);
  });
}

bool ElementwiseNest::onlyCopies() const {
  return llvm::none_of(llvm::make_pointer_range(body->without_terminator()), isMemoryEffectFree);
}

void ElementwiseNest::moveBody(IndexBuilder &b, ValueRange point, ValueRange loaded) const {
  SmallVector<Operation *> stores;
  for (const NestOperand &output : outputs)
    stores.push_back(
        memref::StoreOp::create(b, output.element, output.buffer, output.subscriptsAt(b, point)));
  for (auto [input, value] : llvm::zip(inputs, loaded))
    Value(input.element).replaceAllUsesWith(value);
  for (auto [loop, index] : llvm::zip(loops, point))
    Value(loop.index).replaceAllUsesWith(index);
  body->walk([&](linalg::IndexOp index) {
    index.replaceAllUsesWith(point[index.getDim()]);
    index.erase();
  });
  for (Operation &inner : llvm::make_early_inc_range(body->without_terminator()))
    if (isMemoryEffectFree(&inner))
      inner.moveBefore(stores.front());
}

} // namespace passlight::compiler
