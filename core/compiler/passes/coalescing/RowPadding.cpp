#include "core/compiler/passes/coalescing/RowPadding.h"

#include "core/compiler/passes/coalescing/AffineForms.h"
#include "core/compiler/passes/common/IndexBuilder.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace passlight::compiler {
namespace {

MemRefType memRefTypeOf(Value buffer) { return cast<MemRefType>(buffer.getType()); }

/// Returns whether the op makes a view that keeps its meaning when its source's strides change.
bool isRetypableView(Operation *op) {
  return isa<memref::SubViewOp, memref::CastOp, memref::MemorySpaceCastOp, memref::TransposeOp,
             memref::ExpandShapeOp, arith::SelectOp>(op) &&
         isa<MemRefType>(op->getResult(0).getType()) &&
         llvm::none_of(op->getOperandTypes(), llvm::IsaPred<UnrankedMemRefType>);
}

bool isDivisible(OpFoldResult index, int64_t divisor);

bool isDivisible(const AffineValueMap &map, int64_t divisor) {
  AffineMap plain = map.getAffineMap();
  SmallVector<AffineExpr> operands;
  for (auto [at, operand] : llvm::enumerate(map.getOperands()))
    operands.push_back(getAffineDimExpr(at, plain.getContext()) *
                       (isDivisible(operand, divisor) ? divisor : 1));
  ArrayRef symbols = ArrayRef(operands).drop_front(plain.getNumDims());
  return llvm::all_of(plain.getResults(), [&](AffineExpr result) {
    return result.replaceDimsAndSymbols(operands, symbols).isMultipleOf(divisor);
  });
}

/// Returns whether the index is known to be a multiple of the divisor.
bool isDivisible(OpFoldResult index, int64_t divisor) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return *constant % divisor == 0;
  auto value = cast<Value>(index);
  Operation *op = ownerOpOf(value);
  for (const LoopDimension &loop : loopDimensionsOf(op))
    if (loop.index == value)
      return isDivisible(loop.lower, divisor) && isDivisible(loop.step, divisor);
  auto isMultiple = [&](Value operand) { return isDivisible(operand, divisor); };
  return TypeSwitch<Operation *, bool>(op)
      .Case<arith::AddIOp, arith::SubIOp>(
          [&](auto) { return llvm::all_of(op->getOperands(), isMultiple); })
      .Case([&](arith::MulIOp) { return llvm::any_of(op->getOperands(), isMultiple); })
      .Case<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>([&](auto apply) {
        return isDivisible(AffineValueMap(apply.getMap(), op->getOperands()), divisor);
      })
      .Default([](Operation *) { return false; });
}

/// What is known of the column at which a vector starts.
struct VectorStart {
  int64_t width = 1;
  bool isMultipleOfWidth = true;
  std::optional<int64_t> maxColumn = 0;

  void advance(const AffineValueMap &columns) {
    isMultipleOfWidth &= isDivisible(columns, width);
    std::optional<int64_t> bound = ValueBoundsConstraintSet::computeConstantBound(
        presburger::BoundType::UB, {columns.getAffineMap(), ValueRange(columns.getOperands())},
        nullptr, /*closedUB=*/true);
    maxColumn = maxColumn && bound ? llvm::checkedAdd(*maxColumn, *bound) : std::nullopt;
  }
};

/// Returns whether a vector that starts in a row of the buffer is proved to end in that row. It may
/// run past the end of a view, as the vectors of register-tiles do.
bool endsInRow(Value view, VectorStart start) {
  if (memRefTypeOf(view).getRank() == 0)
    return start.width == 1;
  int64_t columns = memRefTypeOf(view).getShape().back();
  if (ShapedType::isStatic(columns) &&
      ((start.isMultipleOfWidth && columns % start.width == 0) ||
       (start.maxColumn && *start.maxColumn <= columns - start.width)))
    return true;
  return TypeSwitch<Operation *, bool>(ownerOpOf(view))
      .Case([&](arith::SelectOp choice) {
        return endsInRow(choice.getTrueValue(), start) && endsInRow(choice.getFalseValue(), start);
      })
      .Case<memref::CastOp, memref::MemorySpaceCastOp>(
          [&](auto same) { return endsInRow(same.getSource(), start); })
      .Case([&](memref::SubViewOp part) {
        Builder builder(part);
        SmallVector<Value> operands;
        AffineMap offset = foldAttributesIntoMap(builder, builder.getDimIdentityMap(),
                                                 part.getMixedOffsets().back(), operands);
        start.advance({offset, operands});
        return !part.getDroppedDims()[part.getSourceType().getRank() - 1] &&
               endsInRow(part.getSource(), start);
      })
      .Default([](Operation *) { return false; });
}

MemRefType withLayoutOf(MemRefType type, MemRefType model) {
  return MemRefType::Builder(type).setLayout(model.getLayout());
}

MemRefType retypeSubView(memref::SubViewOp part, MemRefType source) {
  MemRefType whole = memref::SubViewOp::inferResultType(
      source, part.getStaticOffsets(), part.getStaticSizes(), part.getStaticStrides());
  auto [allStrides, offset] = whole.getStridesAndOffset();
  llvm::SmallBitVector dropped = part.getDroppedDims();
  SmallVector<int64_t> strides;
  for (auto [at, stride] : llvm::enumerate(allStrides))
    if (!dropped[at])
      strides.push_back(stride);
  return MemRefType::Builder(part.getType())
      .setLayout(StridedLayoutAttr::get(part.getContext(), offset, strides));
}

MemRefType retypeTranspose(memref::TransposeOp transpose, MemRefType source) {
  auto [strides, offset] = source.getStridesAndOffset();
  return MemRefType::Builder(transpose.getType())
      .setLayout(StridedLayoutAttr::get(
          source.getContext(), offset,
          applyPermutationMap<int64_t>(transpose.getPermutation(), strides)));
}

/// The type that each view will have, or null for a view that can have none.
class NewTypes {
public:
  NewTypes(ArrayRef<Value> roots, MemRefType type) {
    for (Value root : roots)
      types[root] = type;
  }

  MemRefType of(Value view) {
    if (auto found = types.find(view); found != types.end())
      return found->second;
    MemRefType type = infer(view.getDefiningOp());
    return types[view] = type;
  }

private:
  MemRefType infer(Operation *op) {
    if (auto choice = dyn_cast<arith::SelectOp>(op)) {
      MemRefType first = of(choice.getTrueValue());
      return first == of(choice.getFalseValue()) ? first : nullptr;
    }
    MemRefType source = of(op->getOperand(0));
    if (!source)
      return nullptr;
    MemRefType old = memRefTypeOf(op->getResult(0));
    return TypeSwitch<Operation *, MemRefType>(op)
        .Case([&](memref::SubViewOp part) { return retypeSubView(part, source); })
        .Case([&](memref::TransposeOp transpose) { return retypeTranspose(transpose, source); })
        .Case([&](memref::ExpandShapeOp split) {
          return memref::ExpandShapeOp::computeExpandedType(source, old.getShape(),
                                                            split.getReassociationIndices())
              .value_or(nullptr);
        })
        .Default([&](Operation *) {
          bool fits = isa<memref::CastOp>(op) && !old.getLayout().isIdentity() &&
                      memref::CastOp::areCastCompatible(source, old);
          return fits ? old : withLayoutOf(old, source);
        });
  }

  DenseMap<Value, MemRefType> types;
};

} // namespace

RowPadding::RowPadding(Value buffer, ArrayRef<Value> paddable) {
  views.insert(buffer);
  // Following a view adds others to the set.
  for (size_t next = 0; next < views.size();)
    follow(views[next++], paddable);
}

void RowPadding::refuse(const std::string &reason) {
  if (!firstObstacle)
    firstObstacle = {reason};
}

void RowPadding::follow(Value view, ArrayRef<Value> paddable) {
  if (llvm::is_contained(paddable, view) && view.getType() == views.front().getType())
    roots.insert(view);
  else if (Operation *op = view.getDefiningOp(); op && isRetypableView(op))
    views.insert_range(llvm::make_filter_range(op->getOperands(), isBuffer));
  else
    return refuse("an arith.select chooses between it and a buffer that cannot be padded with it");
  for (OpOperand &use : view.getUses()) {
    if (isRetypableView(use.getOwner()))
      views.insert(use.getOwner()->getResult(0));
    else if (!isa<memref::DeallocOp>(use.getOwner()) || !roots.contains(view))
      checkAccess(use);
  }
}

void RowPadding::checkAccess(OpOperand &use) {
  Operation *op = use.getOwner();
  std::optional<Subscripted> access = subscriptedBy(op);
  bool followsStrides = access ? access->buffer == use.get()
                               : isa<linalg::LinalgOp, memref::CopyOp, memref::DimOp>(op);
  if (!followsStrides)
    return refuse(describeOp(op) + " may depend on its rows being adjacent");
  if (auto declared = op->getAttrOfType<IntegerAttr>("alignment"))
    alignment = std::max(alignment, declared.getInt());
  VectorType vector = contiguousVectorOf(op);
  if (!vector || vector.getNumElements() == 1 || access->subscripts.getNumResults() == 0)
    return;
  VectorStart start{vector.getShape().back()};
  AffineMap subscripts = access->subscripts.getAffineMap();
  start.advance({subscripts.getMinorSubMap(1), access->subscripts.getOperands()});
  if (vector.isScalable() || !endsInRow(use.get(), start))
    refuse(describeOp(op) + " may run past the end of a row");
}

bool RowPadding::isPadded() const {
  return llvm::all_of(roots.front().getUsers(), [](Operation *user) {
    auto part = dyn_cast<memref::SubViewOp>(user);
    if (!part)
      return isa<memref::DeallocOp>(user);
    ArrayRef<int64_t> shape = part.getSourceType().getShape();
    return llvm::all_of(part.getMixedOffsets(), isZeroInteger) && part.hasUnitStride() &&
           part.getStaticSizes().drop_back() == shape.drop_back() &&
           part.getType().hasStaticShape() && part.getStaticSizes().back() < shape.back();
  });
}

Obstacle RowPadding::apply(int64_t elements) {
  MemRefType old = memRefTypeOf(roots.front());
  if (elements * *elementBytesOf(old.getElementType()) % alignment != 0)
    return {"an access declares an alignment of " + std::to_string(alignment) + " bytes"};
  SmallVector<int64_t> shape(old.getShape());
  shape.back() += elements;
  MemRefType padded = MemRefType::Builder(old).setShape(shape);
  NewTypes types(buffers(), memref::SubViewOp::inferResultType(
                                padded, SmallVector<int64_t>(old.getRank(), 0), old.getShape(),
                                SmallVector<int64_t>(old.getRank(), 1)));
  for (Value view : views)
    if (!types.of(view))
      return {describeOp(ownerOpOf(view)) + " would have no type that describes its result"};

  for (Value view : views)
    view.setType(roots.contains(view) ? padded : types.of(view));
  for (Value root : roots) {
    IndexBuilder b(root.getLoc(), root.getContext());
    b.setInsertionPointAfterValue(root);
    Value view = b.subviewAtOrigin(root, getAsIndexOpFoldResult(b.getContext(), old.getShape()));
    root.replaceUsesWithIf(view, [&](OpOperand &use) {
      return use.getOwner() != view.getDefiningOp() && !isa<memref::DeallocOp>(use.getOwner());
    });
  }
  return {};
}

} // namespace passlight::compiler
