#include "core/compiler/passes/reductions/Combiner.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace passlight::compiler {

static bool isMinOrMax(Operation *op) {
  return isa<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp, arith::MinNumFOp,
             arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp>(op);
}

static bool isBitwise(Operation *op) { return isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op); }

/// Returns the operands that may become the op's result, or that it compares.
static ValueRange dataOperandsOf(Operation *op) {
  if (isa<arith::SelectOp>(op))
    return op->getOperands().drop_front();
  return isMinOrMax(op) || isa<arith::CmpFOp, arith::CmpIOp>(op) ? ValueRange(op->getOperands())
                                                                 : ValueRange();
}

Combiner::Combiner(LinalgOp op)
    : accumulators(op.getRegionOutputArgs()), yields(yieldsOf(op)),
      dependent(accumulators.begin(), accumulators.end()), elements(yields.size()),
      slices(yields.size()) {
  for (Operation &inner : *op.getBlock())
    inner.walk([&](Operation *nested) {
      if (llvm::any_of(nested->getOperands(), [&](Value used) { return dependent.contains(used); }))
        dependent.insert_range(inner.getResults());
    });
}

bool Combiner::matchSingleOp(unsigned result) {
  Operation *op = yields[result].getDefiningOp();
  if (!op || !(isMinOrMax(op) || isBitwise(op) ||
               isa<arith::AddFOp, arith::AddIOp, arith::MulFOp, arith::MulIOp>(op)))
    return false;
  Value accumulator = accumulators[result];
  Value element = op->getOperand(op->getOperand(0) == accumulator);
  if (!accumulator.hasOneUse() || *accumulator.user_begin() != op || !op->hasOneUse() ||
      dependent.contains(element))
    return false;
  elements[result] = element;
  slices[result].ops.insert(op);
  slices[result].accumulators.insert(result);
  return true;
}

/// Returns whether the value is always the result's accumulator or one other value, its element.
bool Combiner::findElement(Value value, unsigned result) {
  if (value == accumulators[result])
    return true;
  if (!dependent.contains(value)) {
    elements[result] = elements[result] ? elements[result] : value;
    return elements[result] == value;
  }
  Operation *op = value.getDefiningOp();
  return op && (isa<arith::SelectOp>(op) || isMinOrMax(op)) &&
         llvm::all_of(dataOperandsOf(op), [&](Value each) { return findElement(each, result); });
}

/// Adds the ops that compute the value to the slice. Returns false unless they only compare and
/// select accumulators and elements.
bool Combiner::addToSlice(Value value, Slice &slice) const {
  for (unsigned result : selections) {
    if (value == accumulators[result])
      slice.accumulators.insert(result);
    if (value == accumulators[result] || value == elements[result])
      return true;
  }
  Operation *op = value.getDefiningOp();
  if (!op || slice.ops.contains(op))
    return op != nullptr;
  bool isLogic = value.getType().isInteger(1) && (isBitwise(op) || isa<arith::ConstantOp>(op));
  if ((!isLogic && dataOperandsOf(op).empty()) ||
      !llvm::all_of(op->getOperands(), [&](Value each) { return addToSlice(each, slice); }))
    return false;
  slice.ops.insert(op);
  return true;
}

/// Returns whether each op compares or selects only the accumulator and the element of one result.
/// Only then do the few values that isAssociative() tries cover all cases.
bool Combiner::comparesWithinResults(const Slice &slice) const {
  DenseMap<Value, unsigned> owners;
  for (unsigned result : slice.accumulators) {
    owners[accumulators[result]] = result;
    if (!owners.try_emplace(elements[result], result).second)
      return false;
  }
  DenseSet<Value> known(llvm::from_range, llvm::make_first_range(owners));
  for (Operation *op : slice.ops) {
    if (!llvm::all_of(op->getOperands(), [&](Value each) { return known.contains(each); }))
      return false;
    known.insert(op->getResult(0));
    ValueRange data = dataOperandsOf(op);
    if (data.empty() || data[0].getType().isInteger(1))
      continue;
    if (!owners.contains(data[0]) || owners.lookup(data[0]) != owners.lookup_or(data[1], ~0U))
      return false;
    owners[op->getResult(0)] = owners.lookup(data[0]);
  }
  return true;
}

/// Combines two tuples of constants, which have a place for each of the `selections`.
SmallVector<Attribute> Combiner::fold(ArrayRef<Attribute> left, ArrayRef<Attribute> right) const {
  return llvm::map_to_vector(selections, [&](unsigned result) -> Attribute {
    DenseMap<Value, Attribute> values;
    for (auto [other, accumulator, element] : llvm::zip(selections, left, right)) {
      if (!slices[result].accumulators.contains(other))
        continue;
      values[accumulators[other]] = accumulator;
      values[elements[other]] = element;
    }
    auto valueOf = [&](Value each) { return values.lookup(each); };
    for (Operation *op : slices[result].ops) {
      SmallVector<OpFoldResult> folded;
      if (failed(op->fold(llvm::map_to_vector(op->getOperands(), valueOf), folded)) ||
          folded.empty())
        return {};
      auto same = dyn_cast<Value>(folded.front());
      values[op->getResult(0)] = same ? valueOf(same) : cast<Attribute>(folded.front());
    }
    return valueOf(yields[result]);
  });
}

/// Checks associativity on all triples from a few values of each type. That is a proof, since a
/// selection depends only on how its values are ordered.
bool Combiner::isAssociative() const {
  SmallVector<SmallVector<Attribute>> tuples{{}};
  for (unsigned result : selections) {
    Type type = yields[result].getType();
    SmallVector<SmallVector<Attribute>> longer;
    for (double number : {-1.0, -0.0, 0.0, 1.0}) {
      if (isa<IntegerType, IndexType>(type) && std::signbit(number) && number == 0)
        continue;
      for (const SmallVector<Attribute> &tuple : tuples)
        longer.emplace_back(tuple).push_back(
            isa<FloatType>(type) ? Attribute(FloatAttr::get(type, number))
                                 : IntegerAttr::get(type, static_cast<int64_t>(number)));
    }
    tuples = std::move(longer);
  }
  size_t count = tuples.size();
  std::vector<size_t> table;
  for (size_t at = 0; at < count * count; ++at)
    if (table.emplace_back(llvm::find(tuples, fold(tuples[at / count], tuples[at % count])) -
                           tuples.begin()) == count)
      return false;
  auto combined = [&](size_t left, size_t right) { return table[left * count + right]; };
  for (size_t a = 0; a < count; ++a)
    for (size_t b = 0; b < count; ++b)
      for (size_t c = 0; c < count; ++c)
        if (combined(combined(a, b), c) != combined(a, combined(b, c)))
          return false;
  return true;
}

std::optional<Combiner> Combiner::of(LinalgOp op) {
  constexpr size_t maxSelections = 4;
  constexpr size_t maxDependent = 24;
  Combiner found(op);
  for (unsigned result = 0; result < found.yields.size(); ++result) {
    if (!found.yields[result].getType().isSignlessIntOrIndexOrFloat())
      return std::nullopt;
    if (!found.matchSingleOp(result))
      found.selections.push_back(result);
  }
  if (found.selections.empty())
    return found;
  if (found.selections.size() > maxSelections || found.dependent.size() > maxDependent)
    return std::nullopt;
  for (unsigned result : found.selections)
    if (!found.findElement(found.yields[result], result) || !found.elements[result])
      return std::nullopt;
  for (unsigned result : found.selections) {
    Slice &slice = found.slices[result];
    slice.accumulators.insert(result);
    if (!found.addToSlice(found.yields[result], slice) || !found.comparesWithinResults(slice))
      return std::nullopt;
  }
  return found.isAssociative() ? std::optional(found) : std::nullopt;
}

bool Combiner::reassociatesFloats() const {
  return llvm::any_of(yields, [](Value value) {
    return isa_and_present<arith::AddFOp, arith::MulFOp>(value.getDefiningOp());
  });
}

SmallVector<unsigned> Combiner::findComparedFloats() const {
  return llvm::filter_to_vector(
      selections, [&](unsigned result) { return isa<FloatType>(yields[result].getType()); });
}

std::optional<SmallVector<gpu::AllReduceOperation>> Combiner::asSubgroupReductions() const {
  if (isOrdered())
    return std::nullopt;
  SmallVector<gpu::AllReduceOperation> operations;
  for (Value result : yields) {
    std::optional<vector::CombiningKind> kind = linalg::getCombinerOpKind(result.getDefiningOp());
    std::optional operation =
        kind ? gpu::symbolizeAllReduceOperation(stringifyCombiningKind(*kind)) : std::nullopt;
    if (!operation || result.getType().isIndex())
      return std::nullopt;
    operations.push_back(*operation);
  }
  return operations;
}

SmallVector<Value> Combiner::combine(OpBuilder &b, ValueRange left, ValueRange right) const {
  SmallVector<Value> results;
  for (auto [slice, yield] : llvm::zip(slices, yields)) {
    IRMapping mapping;
    for (unsigned result : slice.accumulators) {
      mapping.map(accumulators[result], left[result]);
      mapping.map(elements[result], right[result]);
    }
    for (Operation *op : slice.ops) {
      Operation *clone = b.clone(*op, mapping);
      // A partial sum may overflow where the whole does not.
      if (isa<arith::AddIOp, arith::MulIOp>(clone))
        clone->setAttr("overflowFlags", b.getAttr<arith::IntegerOverflowFlagsAttr>(
                                            arith::IntegerOverflowFlags::none));
    }
    results.push_back(mapping.lookup(yield));
  }
  return results;
}

} // namespace passlight::compiler
