// AbstractInterpreter's evaluation of the offsets and masks of gathers and scatters. A vector is
// evaluated only when an access needs it, from the scalars that it is made of.

#include "core/compiler/findings/AbstractInterpreter.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace passlight::compiler {

class AbstractInterpreter::VectorEvaluator {
public:
  using Elements = std::optional<SmallVector<int64_t>>;

  explicit VectorEvaluator(AbstractInterpreter &interpreter) : interpreter(interpreter) {}

  Elements evaluate(Value value) {
    constexpr int64_t maxElements = 1 << 16;
    constexpr int64_t elementsPerStep = 32;
    Type element = getElementTypeOrSelf(value);
    if (!element.isIntOrIndex() || bitsOf(value) > 64)
      return std::nullopt;
    auto type = dyn_cast<VectorType>(value.getType());
    if (!type) {
      Scalar scalar = interpreter.scalarOf(value);
      return scalar.isKnown() ? Elements({scalar.value}) : std::nullopt;
    }
    if (type.isScalable() || type.getNumElements() > maxElements || !value.getDefiningOp() ||
        --opsLeft < 0)
      return std::nullopt;
    interpreter.steps += type.getNumElements() / elementsPerStep;
    Elements elements = evaluate(value.getDefiningOp(), type);
    if (elements)
      for (int64_t &each : *elements)
        each = llvm::SignExtend64(each, bitsOf(value));
    return elements;
  }

private:
  using Index = ArrayRef<int64_t>;

  static unsigned bitsOf(Value value) {
    Type element = getElementTypeOrSelf(value);
    return element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  }

  static SmallVector<int64_t> generate(VectorType type, function_ref<int64_t(Index)> elementAt) {
    SmallVector<int64_t> strides = computeStrides(type.getShape());
    return llvm::map_to_vector<6>(llvm::seq(type.getNumElements()),
                                  [&](int64_t at) { return elementAt(delinearize(at, strides)); });
  }

  /// Evaluates an op that only moves elements. `sourceOf` gives the index that each comes from.
  Elements rearrange(Value source, VectorType type,
                     function_ref<SmallVector<int64_t>(Index)> sourceOf) {
    Elements from = evaluate(source);
    if (!from)
      return std::nullopt;
    if (from->size() == 1)
      return SmallVector<int64_t>(type.getNumElements(), from->front());
    SmallVector<int64_t> strides = computeStrides(cast<VectorType>(source.getType()).getShape());
    return generate(type, [&](Index at) { return (*from)[linearize(sourceOf(at), strides)]; });
  }

  Elements combine(Operation *op, function_ref<uint64_t(uint64_t, uint64_t)> operation) {
    Elements left = evaluate(op->getOperand(0));
    Elements right = left ? evaluate(op->getOperand(1)) : std::nullopt;
    if (!left || !right)
      return std::nullopt;
    for (auto [result, other] : llvm::zip(*left, *right))
      result = static_cast<int64_t>(operation(result, other));
    return left;
  }

  Elements concatenate(ValueRange values) {
    SmallVector<int64_t> all;
    for (Value value : values) {
      Elements elements = evaluate(value);
      if (!elements)
        return std::nullopt;
      all.append(*elements);
    }
    return all;
  }

  static SmallVector<int64_t> maskOf(VectorType type, Index sizes) {
    return generate(type, [&](Index at) {
      return at.empty() ? sizes.front() > 0 : std::ranges::equal(at, sizes, std::less());
    });
  }

  Elements evaluate(Operation *op, VectorType type) {
    return TypeSwitch<Operation *, Elements>(op)
        .Case([&](arith::ConstantOp constant) -> Elements {
          auto dense = dyn_cast<DenseIntElementsAttr>(constant.getValue());
          if (!dense)
            return std::nullopt;
          return llvm::map_to_vector<6>(dense, std::mem_fn(&APInt::getSExtValue));
        })
        .Case([&](vector::StepOp) { return generate(type, [](Index at) { return at[0]; }); })
        .Case([&](vector::ConstantMaskOp mask) { return maskOf(type, mask.getMaskDimSizes()); })
        .Case([&](vector::CreateMaskOp) {
          Elements sizes = concatenate(op->getOperands());
          return sizes ? Elements(maskOf(type, *sizes)) : std::nullopt;
        })
        .Case<vector::FromElementsOp, vector::ShapeCastOp, arith::IndexCastOp, arith::ExtSIOp,
              arith::TruncIOp>([&](auto) { return concatenate(op->getOperands()); })
        .Case([&](vector::InsertOp insert) -> Elements {
          Elements part = evaluate(insert.getValueToStore());
          Elements whole = part ? evaluate(insert.getDest()) : std::nullopt;
          Index position = insert.getStaticPosition();
          // A dynamic or a poison position is negative.
          if (!part || !whole || llvm::any_of(position, [](int64_t at) { return at < 0; }))
            return std::nullopt;
          SmallVector<int64_t> strides = computeStrides(type.getShape());
          llvm::copy(*part, whole->begin() +
                                linearize(position, Index(strides).take_front(position.size())));
          return whole;
        })
        .Case([&](vector::BroadcastOp broadcast) {
          return rearrange(broadcast.getSource(), type, [&](Index at) {
            Index shape = cast<VectorType>(broadcast.getSourceType()).getShape();
            SmallVector<int64_t> from(at.take_back(shape.size()));
            for (auto [index, size] : llvm::zip(from, shape))
              index %= size;
            return from;
          });
        })
        .Case([&](vector::TransposeOp transpose) {
          SmallVector<int64_t> inverse = invertPermutationVector(transpose.getPermutation());
          return rearrange(transpose.getVector(), type,
                           [&](Index at) { return applyPermutation(at, inverse); });
        })
        .Case([&](arith::AddIOp) { return combine(op, std::plus()); })
        .Case([&](arith::SubIOp) { return combine(op, std::minus()); })
        .Case([&](arith::MulIOp) { return combine(op, std::multiplies()); })
        .Case([&](arith::AndIOp) { return combine(op, std::bit_and()); })
        .Case([&](arith::OrIOp) { return combine(op, std::bit_or()); })
        .Case([&](arith::CmpIOp test) {
          return combine(op, [&](uint64_t left, uint64_t right) {
            return arith::applyCmpPredicate(test.getPredicate(), APInt(64, left), APInt(64, right));
          });
        })
        .Default(std::nullopt);
  }

  AbstractInterpreter &interpreter;
  /// A value that is used twice is evaluated twice, so the number of ops needs a limit.
  int opsLeft = 64;
};

std::optional<SmallVector<int64_t>> AbstractInterpreter::lanesOf(Value vector) {
  return VectorEvaluator(*this).evaluate(vector);
}

} // namespace passlight::compiler
