#include "core/compiler/passes/xegpu/Fragments.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"

namespace passlight::compiler {
namespace {

constexpr StringLiteral runAttribute = "passlight.run";

int64_t laneOf(int64_t index, int64_t run) { return index / run % xeSubgroupSize; }

int64_t indexInTile(int64_t lane, int64_t position, int64_t run) {
  return (position / run * xeSubgroupSize + lane) * run + position % run;
}

std::optional<int64_t> runOfCast(Operation *op) {
  auto run = op ? op->getAttrOfType<IntegerAttr>(runAttribute) : nullptr;
  return run ? std::optional(run.getInt()) : std::nullopt;
}

/// An element of a vector, by its row-major index. A scalar has only the element 0.
struct Element {
  Value vector;
  int64_t index = 0;
};

Element elementAt(Value vector, ArrayRef<int64_t> indices) {
  return {vector, linearize(indices, computeStrides(shapeOf(vector)))};
}

/// Returns the element of a slice of `whole` that starts at `origin`, and spans its last
/// dimensions.
Element elementOfSlice(Value whole, SmallVector<int64_t> origin, ArrayRef<int64_t> indices) {
  origin.resize(shapeOf(whole).size());
  for (auto [first, index] : llvm::zip(MutableArrayRef(origin).take_back(indices.size()), indices))
    first += index;
  return elementAt(whole, origin);
}

/// Returns the element of what `whole` becomes when `part` is inserted at `origin`.
Element elementAfterInsertion(Value part, Value whole, SmallVector<int64_t> origin,
                              ArrayRef<int64_t> indices) {
  origin.resize(indices.size());
  SmallVector<int64_t> sizes(indices.size() - shapeOf(part).size(), 1);
  llvm::append_range(sizes, shapeOf(part));
  SmallVector<int64_t> inPart;
  for (auto [index, first, size] : llvm::zip(indices, origin, sizes)) {
    if (index < first || index >= first + size)
      return elementAt(whole, indices);
    inPart.push_back(index - first);
  }
  return {part, linearize(inPart, computeStrides(sizes))};
}

/// Returns the element of an operand that an op which only moves elements takes for its result.
Element sourceOf(Operation *op, int64_t index) {
  SmallVector<int64_t> at = delinearize(index, computeStrides(shapeOf(op->getResult(0))));
  Value first = op->getOperand(0);
  return TypeSwitch<Operation *, Element>(op)
      .Case([&](vector::TransposeOp transpose) {
        return elementAt(first,
                         applyPermutation(at, invertPermutationVector(transpose.getPermutation())));
      })
      .Case([&](vector::BroadcastOp) {
        ArrayRef<int64_t> shape = shapeOf(first);
        SmallVector<int64_t> indices(ArrayRef(at).take_back(shape.size()));
        for (auto [each, size] : llvm::zip(indices, shape))
          each %= size;
        return elementAt(first, indices);
      })
      .Case([&](vector::ExtractOp extract) {
        return elementOfSlice(first, llvm::to_vector(extract.getStaticPosition()), at);
      })
      .Case([&](vector::ExtractStridedSliceOp slice) {
        return elementOfSlice(first, extractFromIntegerArrayAttr<int64_t>(slice.getOffsets()), at);
      })
      .Case([&](vector::InsertOp insert) {
        return elementAfterInsertion(first, insert.getDest(),
                                     llvm::to_vector(insert.getStaticPosition()), at);
      })
      .Case([&](vector::InsertStridedSliceOp insert) {
        return elementAfterInsertion(first, insert.getDest(),
                                     extractFromIntegerArrayAttr<int64_t>(insert.getOffsets()), at);
      })
      .Case([&](vector::ShuffleOp shuffle) {
        // A negative index asks for poison, for which any element will do.
        at[0] = std::max<int64_t>(shuffle.getMask()[at[0]], 0);
        int64_t count = shapeOf(first).empty() ? 1 : shapeOf(first)[0];
        Value source = at[0] < count ? first : shuffle.getV2();
        at[0] -= at[0] < count ? 0 : count;
        return shapeOf(source).empty() ? Element{source} : elementAt(source, at);
      })
      .Case([&](vector::InterleaveOp) { return Element{op->getOperand(index % 2), index / 2}; })
      .Default([&](Operation *) { return Element{first, index}; });
}

/// Follows an element back to the value in which it was computed or loaded.
Element originOf(Element element) {
  for (Operation *op; (op = element.vector.getDefiningOp()) && onlyMovesElements(op);)
    element = sourceOf(op, element.index);
  if (SplatElementsAttr splat; matchPattern(element.vector, m_Constant(&splat)))
    element.index = 0;
  return element;
}

/// Where the lanes find the element at one position of their fragments.
struct LaneSource {
  /// A tile, or the fragment of one that already has the element in the right lane.
  Value vector;
  /// Lane l takes the element `index + l * stride`.
  int64_t index;
  int64_t stride;
};

/// Returns the source of the position, or nothing if the lanes' elements are scattered.
std::optional<LaneSource> findLaneSource(Value tile, int64_t position, int64_t run) {
  auto ofLane = [&](int64_t lane) { return originOf({tile, indexInTile(lane, position, run)}); };
  auto [origin, first] = ofLane(0);
  int64_t stride = ofLane(1).index - first;
  for (int64_t lane = 1; lane < xeSubgroupSize; ++lane)
    if (Element other = ofLane(lane);
        other.vector != origin || other.index != first + lane * stride)
      return std::nullopt;
  Operation *cast = origin.getDefiningOp();
  if (runOfCast(cast) == stride && laneOf(first, stride) == 0)
    return LaneSource{cast->getOperand(0), positionInFragment(first, stride), 0};
  return LaneSource{origin, first, stride};
}

Value readElement(FragmentBuilder &b, const LaneSource &source, Value lane,
                  DenseMap<Value, VectorBuffer> &buffers) {
  Type type = getElementTypeOrSelf(source.vector);
  if (source.vector.getType() == type)
    return source.vector;
  if (SplatElementsAttr splat; matchPattern(source.vector, m_Constant(&splat)))
    return arith::ConstantOp::create(b, splat.getSplatValue<TypedAttr>());
  Value index = b.scale(lane, source.stride, b.constant(source.index));
  if (source.vector.getDefiningOp<vector::StepOp>())
    return index;
  auto [buffer, isNew] = buffers.try_emplace(source.vector);
  if (isNew)
    buffer->second = b.bufferOf(source.vector);
  return b.retype(b.load(buffer->second, index), type);
}

void gatherTile(Operation *cast, int64_t run) {
  FragmentBuilder b(cast);
  VectorBuffer tile = b.newBuffer(cast->getResult(0).getType());
  Value own = cast->getOperand(0);
  b.forEach(xeSubgroupSize, [&](Value lane) {
    Value fragment = b.signless(b.readLane(own, b.castIndex(lane, b.getI32Type())));
    for (int64_t at : llvm::seq(elementCountOf(own)))
      b.store(vector::ExtractOp::create(b, fragment, at), tile,
              b.scale(lane, run, b.constant(indexInTile(0, at, run))));
  });
  b.replace(cast, tile);
}

} // namespace

bool canDistribute(Type tile, int64_t run) {
  auto vector = dyn_cast<VectorType>(tile);
  return vector && !vector.isScalable() && vector.getNumElements() % (xeSubgroupSize * run) == 0 &&
         vector.getNumElements() <= xeSubgroupSize * maxFragmentElements;
}

int64_t runOfColumns(VectorType tile) {
  ArrayRef<int64_t> shape = tile.getShape();
  bool isPacked = shape.size() > 2 && llvm::is_contained({2, 4}, shape.back()) &&
                  shape.drop_back().back() % xeSubgroupSize == 0;
  return isPacked ? shape.back() : 1;
}

std::optional<int64_t> runOf(Value tile) {
  auto type = dyn_cast<VectorType>(tile.getType());
  Operation *op = tile.getDefiningOp();
  // Each lane can compute its own elements of a sequence, which mostly become offsets.
  if (isa_and_present<vector::StepOp>(op))
    return 1;
  if (!type || !op || !onlyMovesElements(op))
    return runOfCast(op);
  std::optional run = runOfCast(originOf({tile}).vector.getDefiningOp());
  return run && (run == 1 || !canDistribute(type, *run)) ? runOfColumns(type) : run;
}

bool onlyMovesElements(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<vector::ExtractOp, vector::InsertOp>([](auto each) {
        return llvm::all_of(each.getStaticPosition(), [](int64_t index) { return index >= 0; });
      })
      .Default(llvm::IsaPred<vector::TransposeOp, vector::BroadcastOp, vector::ShapeCastOp,
                             vector::ExtractStridedSliceOp, vector::InsertStridedSliceOp,
                             vector::ShuffleOp, vector::InterleaveOp>);
}

VectorType FragmentBuilder::fragmentTypeOf(Type tile) {
  return VectorType::get(elementCountOf(tile) / xeSubgroupSize, getElementTypeOrSelf(tile));
}

Value FragmentBuilder::fragmentOf(Value tile, int64_t run) {
  VectorType type = fragmentTypeOf(tile.getType());
  Value lane = laneId();
  // The elements that are not in a fragment yet are read one by one, and each only once.
  DenseMap<std::tuple<Value, int64_t, int64_t>, Value> read;
  DenseMap<Value, VectorBuffer> buffers;
  llvm::MapVector<Value, SmallVector<std::pair<int64_t, int64_t>>> inFragments;
  SmallVector<Value> scalars;
  SmallVector<int64_t> scalarPositions;
  for (int64_t position : llvm::seq(type.getNumElements())) {
    LaneSource source = findLaneSource(tile, position, run)
                            .value_or(LaneSource{tile, indexInTile(0, position, run), run});
    if (source.stride == 0 && shapeOf(source.vector).size() == 1 &&
        elementCountOf(source.vector) <= maxFragmentElements) {
      inFragments[source.vector].emplace_back(source.index, position);
      continue;
    }
    Value &element = read[{source.vector, source.index, source.stride}];
    scalars.push_back(element = element ? element : readElement(*this, source, lane, buffers));
    scalarPositions.push_back(position);
  }
  SmallVector<FragmentPart> parts;
  if (!scalars.empty())
    parts.push_back(
        {createOrFold<vector::FromElementsOp>(withShape(type, std::ssize(scalars)), scalars),
         scalarPositions});
  for (const auto &[vector, moves] : inFragments)
    parts.push_back({createOrFold<vector::ShuffleOp>(
                         vector, vector, llvm::to_vector(llvm::make_first_range(moves))),
                     llvm::to_vector(llvm::make_second_range(moves))});
  return assemble(type, parts);
}

Value FragmentBuilder::tileOf(Value fragment, int64_t run, Type tile) {
  auto cast = UnrealizedConversionCastOp::create(*this, tile, fragment);
  cast->setAttr(runAttribute, getI64IntegerAttr(run));
  return cast.getResult(0);
}

Value FragmentBuilder::assemble(VectorType type, ArrayRef<FragmentPart> parts) {
  Value joined;
  SmallVector<int64_t> order(type.getNumElements());
  for (int64_t count = 0; const FragmentPart &part : parts) {
    for (int64_t position : part.positions)
      order[position] = count++;
    joined = joined ? vector::ShuffleOp::create(*this, joined, part.values,
                                                llvm::to_vector(llvm::seq(count)))
                    : part.values;
  }
  return createOrFold<vector::ShuffleOp>(joined, joined, order);
}

void gatherRemainingTiles(FunctionOpInterface kernel) {
  kernel->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (op->getNumRegions() == 0 && isOpTriviallyDead(op))
      op->erase();
  });
  kernel.walk([](UnrealizedConversionCastOp cast) {
    if (std::optional run = runOfCast(cast))
      gatherTile(cast, *run);
  });
}

} // namespace passlight::compiler
