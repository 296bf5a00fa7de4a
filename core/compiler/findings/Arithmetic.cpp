// AbstractInterpreter's evaluation of indices and conditions.

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/findings/AbstractInterpreter.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace passlight::compiler {

static unsigned widthOf(Type type) { return type.isIndex() ? 64 : type.getIntOrFloatBitWidth(); }

static bool isSmallInteger(Type type) { return type.isIntOrIndex() && widthOf(type) <= 64; }

AbstractValue AbstractInterpreter::valueOf(Value value) {
  auto [entry, isNew] = frame->try_emplace(value);
  if (isNew)
    entry->second.scalar = unknown();
  return entry->second;
}

AbstractValues AbstractInterpreter::valuesOf(ValueRange values) {
  return llvm::map_to_vector<2>(values, [&](Value value) { return valueOf(value); });
}

Scalar AbstractInterpreter::scalarOf(OpFoldResult index) {
  if (auto value = dyn_cast<Value>(index))
    return valueOf(value).scalar;
  return {*getConstantIntValue(index)};
}

SmallVector<Scalar, 4> AbstractInterpreter::scalarsOf(ValueRange values) {
  return llvm::map_to_vector<4>(values, [&](Value value) { return scalarOf(value); });
}

void AbstractInterpreter::bind(ValueRange values, ArrayRef<AbstractValue> abstracts) {
  for (auto [value, abstract] : llvm::zip(values, abstracts))
    at(value) = abstract;
  makeUnknown(values.drop_front(std::min(values.size(), abstracts.size())));
}

void AbstractInterpreter::makeUnknown(ValueRange values) {
  for (Value value : values)
    at(value) = {unknown()};
}

/// Returns the symbolic result of a comparison. The same comparison of the same unknowns gets the
/// same symbol, and the opposite comparison gets its negation.
Scalar AbstractInterpreter::compareSymbolically(int predicate, int opposite, Scalar left,
                                                Scalar right) {
  if (kernel)
    return unknown();
  uint32_t &answer = comparisons[{std::min(predicate, opposite), left.value, left.unknown,
                                  right.value, right.unknown}];
  answer = answer ? answer : unknown().unknown;
  return {opposite < predicate, answer};
}

Scalar AbstractInterpreter::compare(arith::CmpIPredicate predicate, Scalar left, Scalar right) {
  if (chosenCases.contains(left.unknown))
    left = {chosenCases[left.unknown]};
  if ((left.isKnown() && right.isKnown()) || left == right)
    return {-int64_t{
        arith::applyCmpPredicate(predicate, APInt(64, left.value), APInt(64, right.value))}};
  bool isEqual = predicate == arith::CmpIPredicate::eq;
  if (extendedFrom.contains(left.unknown) && right == Scalar{0} &&
      (isEqual || predicate == arith::CmpIPredicate::ne))
    return {extendedFrom[left.unknown].value != isEqual, extendedFrom[left.unknown].unknown};
  return compareSymbolically(static_cast<int>(predicate),
                             static_cast<int>(arith::invertPredicate(predicate)), left, right);
}

/// Compares floats symbolically. A predicate's number and its negation's have a constant sum.
Scalar AbstractInterpreter::compareFloats(arith::CmpFOp test) {
  auto predicate = static_cast<int>(test.getPredicate());
  int opposite = static_cast<int>(arith::CmpFPredicate::OEQ) +
                 static_cast<int>(arith::CmpFPredicate::UNE) - predicate;
  if (predicate == opposite || predicate == 0 || opposite <= 0)
    return unknown();
  return compareSymbolically(-predicate, -opposite, scalarOf(test.getLhs()),
                             scalarOf(test.getRhs()));
}

Scalar AbstractInterpreter::evaluate(AffineExpr expr, unsigned dimCount,
                                     ArrayRef<Scalar> operands) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return {constant.getValue()};
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[dimCount + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Scalar left = evaluate(binary.getLHS(), dimCount, operands);
  Scalar right = evaluate(binary.getRHS(), dimCount, operands);
  if (!left.isKnown() || !right.isKnown())
    return unknown();
  int64_t result = 0;
  if (expr.getKind() == AffineExprKind::Add)
    return llvm::AddOverflow(left.value, right.value, result) ? unknown() : Scalar{result};
  if (expr.getKind() == AffineExprKind::Mul)
    return llvm::MulOverflow(left.value, right.value, result) ? unknown() : Scalar{result};
  if (right.value <= 0)
    return unknown();
  if (expr.getKind() == AffineExprKind::Mod)
    return {llvm::mod(left.value, right.value)};
  return {expr.getKind() == AffineExprKind::FloorDiv
              ? llvm::divideFloorSigned(left.value, right.value)
              : llvm::divideCeilSigned(left.value, right.value)};
}

SmallVector<Scalar, 4> AbstractInterpreter::evaluate(AffineMap map, ArrayRef<Scalar> operands) {
  return llvm::map_to_vector<4>(map.getResults(), [&](AffineExpr expr) {
    return evaluate(expr, map.getNumDims(), operands);
  });
}

Scalar AbstractInterpreter::extremeOf(AffineMap map, ValueRange operands, bool wantsGreatest) {
  SmallVector<Scalar, 4> values = evaluate(map, scalarsOf(operands));
  if (values.size() > 1 && !allKnown(values))
    return unknown();
  auto [least, greatest] = std::ranges::minmax(values, {}, &Scalar::value);
  return wantsGreatest ? greatest : least;
}

Scalar AbstractInterpreter::satisfies(IntegerSet set, ValueRange operands) {
  SmallVector<Scalar, 4> values = scalarsOf(operands);
  Scalar result{-1};
  for (auto [constraint, isEquality] : llvm::zip(set.getConstraints(), set.getEqFlags())) {
    Scalar side = evaluate(constraint, set.getNumDims(), values);
    if (!side.isKnown())
      result = unknown();
    else if (isEquality ? side.value != 0 : side.value < 0)
      return {0};
  }
  return result;
}

/// Evaluates an op with MLIR's folder, for the ops that are too rare to need a fast path.
void AbstractInterpreter::fold(Operation *op) {
  SmallVector<Attribute> operands;
  for (Value operand : op->getOperands()) {
    Scalar scalar = scalarOf(operand);
    Type type = operand.getType();
    operands.push_back(
        isSmallInteger(type) && scalar.isKnown()
            ? IntegerAttr::get(type, APInt(64, scalar.value).zextOrTrunc(widthOf(type)))
            : nullptr);
  }
  SmallVector<OpFoldResult> results;
  // A folder may rewrite its op for the constants that it is given, so it gets a copy.
  OwningOpRef<Operation *> copy = op->clone();
  bool isFolded = llvm::any_of(operands, [](Attribute each) { return bool(each); }) &&
                  succeeded(copy.get()->fold(operands, results)) &&
                  results.size() == op->getNumResults();
  makeUnknown(op->getResults());
  if (!isFolded)
    return;
  for (auto [result, folded] : llvm::zip(op->getResults(), results))
    if (auto value = dyn_cast<Value>(folded); value ? llvm::is_contained(op->getOperands(), value)
                                                    : isa<IntegerAttr>(cast<Attribute>(folded)))
      at(result) = {scalarOf(folded)};
}

/// Interprets the op if it computes values and no buffers, and returns whether it did.
bool AbstractInterpreter::interpretArithmetic(Operation *op) {
  if (op->getNumRegions() > 0 || op->getNumResults() == 0)
    return false;
  Value result = op->getResult(0);
  auto wrapping = [&](auto operation) {
    Scalar left = scalarOf(op->getOperand(0));
    Scalar right = scalarOf(op->getOperand(1));
    if (!left.isKnown() || !right.isKnown())
      return unknown();
    uint64_t bits = operation(left.value, right.value);
    return Scalar{llvm::SignExtend64(bits, widthOf(result.getType()))};
  };
  using Answer = std::optional<Scalar>;
  Answer answer;
  if (isSmallInteger(result.getType()))
    answer =
        TypeSwitch<Operation *, Answer>(op)
            .Case([&](arith::AddIOp) { return wrapping(std::plus<uint64_t>()); })
            .Case([&](arith::MulIOp) { return wrapping(std::multiplies<uint64_t>()); })
            .Case([&](arith::SubIOp) { return wrapping(std::minus<uint64_t>()); })
            .Case([&](arith::ConstantOp constant) { return scalarOf(constant.getValue()); })
            .Case([&](affine::AffineApplyOp apply) {
              return evaluate(apply.getMap(), scalarsOf(op->getOperands()))[0];
            })
            .Case<affine::AffineMinOp, affine::AffineMaxOp>([&](auto extreme) {
              return extremeOf(extreme.getMap(), op->getOperands(), isa<affine::AffineMaxOp>(op));
            })
            .Case([&](arith::CmpIOp test) {
              return compare(test.getPredicate(), scalarOf(test.getLhs()), scalarOf(test.getRhs()));
            })
            .Case([&](linalg::IndexOp index) {
              return index.getDim() < linalgIndices.size() ? linalgIndices[index.getDim()]
                                                           : unknown();
            })
            .Case([&](arith::CmpFOp test) { return compareFloats(test); })
            .Case<arith::ExtUIOp, arith::ExtSIOp>([&](auto wide) -> Answer {
              Scalar condition = scalarOf(wide.getIn());
              if (!wide.getIn().getType().isInteger(1) || condition.isKnown())
                return std::nullopt;
              Scalar extended = unknown();
              extendedFrom[extended.unknown] = condition;
              return extended;
            })
            .Case([&](arith::XOrIOp flip) -> Answer {
              Scalar condition = scalarOf(flip.getLhs());
              if (!flip.getType().isInteger(1) || condition.isKnown() ||
                  scalarOf(flip.getRhs()) != Scalar{-1})
                return std::nullopt;
              return Scalar{!condition.value, condition.unknown};
            })
            .Default(std::nullopt);
  if (answer) {
    at(result) = {*answer};
    return true;
  }
  if (llvm::any_of(op->getOperandTypes(), isBufferType) ||
      llvm::any_of(op->getResultTypes(), isBufferType) || isOfDialect(op, "gpu") ||
      !isMemoryEffectFree(op))
    return false;
  if (!isSmallInteger(result.getType()))
    makeUnknown(op->getResults());
  else if (std::optional<int64_t> constant =
               op->getNumOperands() ? std::nullopt : getConstantIntValue(result))
    at(result) = {{*constant}};
  else
    fold(op);
  return true;
}

} // namespace passlight::compiler
