#include "core/compiler/passes/tiling/Epilogues.h"

#include "core/compiler/analysis/Buffers.h"

namespace passlight::compiler {

static bool isScalarNumber(Type type) { return type.isSignlessIntOrFloat(); }

bool isVectorizable(LinalgOp op) {
  auto isPlainArithmetic = [](Operation &inner) {
    return llvm::all_of(inner.getResultTypes(), isScalarNumber) &&
           llvm::all_of(inner.getOperandTypes(), isScalarNumber) && isPure(&inner) &&
           (OpTrait::hasElementwiseMappableTraits(&inner) || isa<arith::ConstantOp>(inner));
  };
  auto isVectorizableOperand = [&](OpOperand &operand) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    AffineMap leading = map.getMajorSubMap(std::max(map.getNumResults(), 2U) - 2);
    unsigned columns = op.getNumLoops() - 1;
    Type element = getElementTypeOrSelf(operand.get());
    return isScalarNumber(element) && element.getIntOrFloatBitWidth() % 8 == 0 &&
           !isa<VectorType>(operand.get().getType()) && map.isProjectedPermutation(true) &&
           (!leading ||
            (!leading.isFunctionOfDim(columns) && !leading.isFunctionOfDim(columns - 1))) &&
           (!op.isDpsInit(&operand) || map.isIdentity());
  };
  return op.hasPureBufferSemantics() && hasNoReduction(op) && op.getNumLoops() >= 2 &&
         llvm::all_of(op.getBlock()->without_terminator(), isPlainArithmetic) &&
         llvm::all_of(op->getOpOperands(), isVectorizableOperand);
}

/// Returns whether the op accesses one of the `tiles` element by element, accesses nothing else
/// that may overlap them, and can be vectorized.
static bool isFusableOn(LinalgOp op, ArrayRef<Value> tiles, const FunctionAliases &aliases) {
  bool usesTile = false;
  for (OpOperand &operand : op->getOpOperands()) {
    for (Value tile : isBuffer(operand.get()) ? tiles : ArrayRef<Value>()) {
      if (areEquivalent(operand.get(), tile) && op.getMatchingIndexingMap(&operand).isIdentity())
        usesTile = true;
      else if (aliases.mayOverlap(viewBaseOf(operand.get()), viewBaseOf(tile)))
        return false;
    }
  }
  return usesTile && isVectorizable(op) && !obstacleInOutputs(op, aliases);
}

/// Collects one op for each part, going from `op` forwards or backwards past pure ops, and leaves
/// `op` at the last one. Returns none unless tile-and-promote has distributed them like the matmul.
static PartOps collectParts(Operation *&op, size_t count, bool isForward) {
  PartOps found;
  while (found.size() < count && (op = isForward ? op->getNextNode() : op->getPrevNode())) {
    if (isPure(op))
      continue;
    if (!isa<LinalgOp>(op) || !op->hasAttr(threadPartsAttribute))
      return {};
    found.insert(isForward ? found.end() : found.begin(), cast<LinalgOp>(op));
  }
  return found.size() == count ? found : PartOps();
}

Epilogue findEpilogue(ArrayRef<LinalgOp> parts, Operation *first, Operation *last,
                      const FunctionAliases &aliases) {
  auto tiles = llvm::map_to_vector<4>(
      parts, [](LinalgOp part) { return SmallVector<Value, 2>(part.getDpsInits()); });
  auto canFuse = [&](const PartOps &ops) {
    return !ops.empty() && llvm::all_of_zip(ops, tiles, [&](LinalgOp op, ArrayRef<Value> own) {
      return isFusableOn(op, own, aliases);
    });
  };
  auto leavesTileAlone = [&](Operation *op) {
    return !aliases.summary.hasHiddenAccesses(op) &&
           llvm::none_of(accessesOf(op), [&](const Access &access) {
             return aliases.mayOverlap(viewBaseOf(access.buffer), viewBaseOf(tiles[0][0]));
           });
  };
  // Without a loop along K, the copies to workgroup memory stand between the fill and the matmul.
  while (first->getPrevNode() && leavesTileAlone(first->getPrevNode()) &&
         !findOpIn(first->getPrevNode(), std::not_fn(leavesTileAlone)))
    first = first->getPrevNode();

  Epilogue found;
  if (PartOps init = collectParts(first, parts.size(), /*isForward=*/false);
      canFuse(init) && init.front().getNumDpsInits() == 1 &&
      areEquivalent(init.front().getDpsInits().front(), tiles[0][0]))
    found.init = init;
  for (PartOps step; canFuse(step = collectParts(last, parts.size(), /*isForward=*/true));) {
    found.steps.push_back(step);
    for (auto [op, own] : llvm::zip(step, tiles))
      llvm::append_range(own, op.getDpsInits());
  }
  return found;
}

/// Reads a vector from the start of the buffer. Only a dynamic dimension can end before it does.
static Value readVector(IndexBuilder &b, Value buffer, ArrayRef<int64_t> shape) {
  auto type = cast<MemRefType>(buffer.getType());
  return vector::TransferReadOp::create(
      b, VectorType::get(shape, type.getElementType()), buffer,
      SmallVector<Value>(type.getRank(), b.constant(0)), b.zeroOf(type.getElementType()),
      llvm::map_to_vector(type.getShape().take_back(shape.size()), ShapedType::isStatic));
}

Value PendingStores::read(IndexBuilder &b, Value buffer) const {
  for (auto [tile, vector] : pending)
    if (areEquivalent(tile, buffer))
      return vector;
  return readVector(b, buffer, shape);
}

void PendingStores::write(Value buffer, Value vector) {
  llvm::erase_if(pending, [&](const auto &each) { return areEquivalent(each.first, buffer); });
  pending.emplace_back(buffer, vector);
}

Value PendingStores::readOperand(IndexBuilder &b, LinalgOp op, OpOperand &operand) const {
  AffineMap map = op.getMatchingIndexingMap(&operand);
  auto type = dyn_cast<MemRefType>(operand.get().getType());
  if (!type)
    return operand.get();
  if (map.isIdentity())
    return read(b, operand.get());
  SmallVector<int64_t, 2> stored;
  SmallVector<int64_t, 2> broadcastShape{1, 1};
  SmallVector<int64_t, 2> axes;
  for (AffineExpr subscript : map.getResults().take_back(2)) {
    auto loop = dyn_cast<AffineDimExpr>(subscript);
    int64_t axis = loop ? int64_t{loop.getPosition()} + 2 - op.getNumLoops() : -1;
    stored.push_back(axis < 0 ? 1 : shape[axis]);
    if (axis >= 0)
      broadcastShape[axes.emplace_back(axis)] = shape[axis];
  }
  if (axes.empty())
    return memref::LoadOp::create(b, operand.get(),
                                  SmallVector<Value>(type.getRank(), b.constant(0)));
  Value vector = readVector(b, operand.get(), stored);
  if (axes.size() == 2)
    return axes[0] == 0 ? vector : vector::TransposeOp::create(b, vector, axes);
  vector = b.createOrFold<vector::ShapeCastOp>(
      VectorType::get(broadcastShape, type.getElementType()), vector);
  return b.createOrFold<vector::BroadcastOp>(VectorType::get(shape, type.getElementType()), vector);
}

SmallVector<Value> evaluateOnVectors(IndexBuilder &b, LinalgOp op, ArrayRef<int64_t> shape,
                                     function_ref<Value(OpOperand &)> read) {
  IRMapping mapping;
  auto vectorOf = [&](Value value) -> Value {
    value = mapping.lookupOrDefault(value);
    if (isa<VectorType>(value.getType()))
      return value;
    return b.createOrFold<vector::BroadcastOp>(VectorType::get(shape, value.getType()), value);
  };
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
    if (op.payloadUsesValueFromOperand(operand))
      mapping.map(op.getMatchingBlockArgument(operand), read(*operand));
  for (Operation &inner : op.getBlock()->without_terminator()) {
    auto isVector = [&](Value each) {
      return isa<VectorType>(mapping.lookupOrDefault(each).getType());
    };
    if (llvm::none_of(inner.getOperands(), isVector)) {
      b.clone(inner, mapping);
      continue;
    }
    auto operands = llvm::map_to_vector(inner.getOperands(), vectorOf);
    Operation *clone = b.clone(inner, mapping);
    clone->setOperands(operands);
    for (Value result : clone->getResults())
      result.setType(VectorType::get(shape, result.getType()));
  }
  return llvm::map_to_vector(yieldsOf(op), vectorOf);
}

void PendingStores::evaluate(IndexBuilder &b, LinalgOp op) {
  SmallVector<Value> results = evaluateOnVectors(
      b, op, shape, [&](OpOperand &operand) { return readOperand(b, op, operand); });
  for (auto [output, vector] : llvm::zip(op.getDpsInits(), results))
    write(output, vector);
}

SmallVector<Value> PendingStores::flush(IndexBuilder &b) {
  SmallVector<Value> buffers;
  for (auto [buffer, vector] : std::exchange(pending, {})) {
    auto type = cast<MemRefType>(buffer.getType());
    vector::TransferWriteOp::create(
        b, vector, buffer, SmallVector<Value>(type.getRank(), b.constant(0)),
        llvm::map_to_vector(type.getShape().take_back(2), ShapedType::isStatic));
    buffers.push_back(buffer);
  }
  return buffers;
}

} // namespace passlight::compiler
