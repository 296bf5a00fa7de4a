// Rewrites an op on a subgroup's tiles as ops on each lane's fragments. Blocks are cut into strips
// of 16 columns, and a dpas into the shapes of the instruction.
//
//   %d = xegpu.dpas %a, %b : vector<16x16xf16>   =>   %d0 = xegpu.dpas %a0, %b : vector<8xf16>
//                                                     %d1 = xegpu.dpas %a1, %b : vector<8xf16>

#include "core/compiler/analysis/XeGpuBlocks.h"
#include "core/compiler/passes/xegpu/Distribution.h"
#include "core/compiler/passes/xegpu/Fragments.h"
#include "core/compiler/passes/xegpu/NativeInstructions.h"

namespace passlight::compiler {
namespace {

constexpr int64_t lanes = xeSubgroupSize;

/// Returns the run for a value that a loop or a branch passes on, or nothing to leave it uniform.
/// A short vector is mostly the result of a reduction, which every lane needs all of.
std::optional<int64_t> runOfCarried(Type type) {
  auto tile = dyn_cast<VectorType>(type);
  if (!tile || tile.getNumElements() < 4 * lanes || !canDistribute(tile, runOfColumns(tile)))
    return std::nullopt;
  return runOfColumns(tile);
}

class LaneDistributor {
public:
  explicit LaneDistributor(Operation *op) : op(op), b(op) {}

  bool distribute() {
    return TypeSwitch<Operation *, bool>(op)
        .Case<xegpu::LoadNdOp, xegpu::StoreNdOp, xegpu::DpasOp, xegpu::LoadMatrixOp,
              xegpu::StoreMatrixOp, vector::BitCastOp, vector::MultiDimReductionOp>(
            [&](auto each) { return build(each); })
        .Case<xegpu::LoadGatherOp, xegpu::StoreScatterOp>(
            [&](auto access) { return buildScattered(access); })
        .Case<scf::ForOp, scf::IfOp>([&](Operation *) { return passFragments(); })
        .Default([&](Operation *) { return buildElementwise(); });
  }

private:
  VectorType resultType() const { return cast<VectorType>(op->getResult(0).getType()); }

  bool replace(Value fragment, int64_t run) {
    IRRewriter(op).replaceOp(op, b.tileOf(fragment, run, resultType()));
    return true;
  }

  bool erase() {
    op->erase();
    return true;
  }

  Value pick(Value fragment, ArrayRef<int64_t> positions) {
    return b.createOrFold<vector::ShuffleOp>(fragment, fragment, positions);
  }

  /// Returns the positions, in a fragment with run 1, of a strip of 16 columns.
  static SmallVector<int64_t> positionsOfStrip(int64_t strip, int64_t strips, int64_t firstRow,
                                               int64_t rows) {
    return llvm::map_to_vector(llvm::seq(firstRow, firstRow + rows),
                               [&](int64_t row) { return row * strips + strip; });
  }

  /// Returns a descriptor of the same matrix, for blocks of another shape.
  Value withBlocks(TypedValue<xegpu::TensorDescType> descriptor, ArrayRef<int64_t> shape,
                   int64_t count = 1) {
    xegpu::TensorDescType type = descriptor.getType();
    return b.retype(descriptor, xegpu::TensorDescType::get(
                                    shape, type.getElementType(), static_cast<int>(count),
                                    type.getBoundaryCheck(), type.getMemorySpace()));
  }

  /// Returns the offsets of the access, moved by some rows and columns.
  SmallVector<OpFoldResult> offsetsOf(auto access, int64_t rank, int64_t rows, int64_t columns) {
    SmallVector<OpFoldResult> offsets = access.getMixedOffsets();
    offsets.resize(std::max<size_t>(offsets.size(), rank), b.getIndexAttr(0));
    for (auto [offset, step] : llvm::zip(llvm::reverse(offsets), std::array{columns, rows}))
      offset = getAsOpFoldResult(b.add(b.valueOf(offset), b.constant(step)));
    return offsets;
  }

  /// Returns whether one op at lane level can move the block, and gives it a run of 1.
  static bool needsNoStrips(xegpu::TensorDescType type, int64_t columns) {
    return type.getArrayLength() == 1 && (type.getRank() == 1 || lanes % columns == 0);
  }

  Value loadFragment(xegpu::LoadNdOp load, Value descriptor, ArrayRef<OpFoldResult> offsets,
                     bool isPacked, bool isTransposed) {
    auto type = cast<xegpu::TensorDescType>(descriptor.getType());
    return xegpu::LoadNdOp::create(
        b,
        VectorType::get(type.getNumElements() * type.getArrayLength() / lanes,
                        type.getElementType()),
        descriptor, offsets, isPacked ? b.getUnitAttr() : nullptr,
        isTransposed ? b.getDenseI64ArrayAttr({1, 0}) : nullptr, load.getL1HintAttr(),
        load.getL2HintAttr(), load.getL3HintAttr(), nullptr);
  }

  static bool isOperandOfDpas(Value value, unsigned operand) {
    return llvm::any_of(value.getUses(), [&](OpOperand &use) {
      return isa<xegpu::DpasOp>(use.getOwner()) && use.getOperandNumber() == operand;
    });
  }

  /// Returns the transposition that is the only user of a plain load, which the load can do itself.
  static Operation *transposeAfter(xegpu::LoadNdOp load) {
    auto user = load->hasOneUse() ? dyn_cast<vector::TransposeOp>(*load->user_begin()) : nullptr;
    xegpu::TensorDescType type = load.getTensorDescType();
    return user && user.getPermutation() == ArrayRef<int64_t>{1, 0} && !isTransposing(load) &&
                   !load.getPacked() && load.getType().getShape() == type.getShape() &&
                   type.getDimSize(0) % lanes == 0
               ? user
               : nullptr;
  }

  bool build(xegpu::LoadNdOp load) {
    xegpu::TensorDescType type = load.getTensorDescType();
    if (type.getRank() > 2 || !canDistribute(load.getType(), 1))
      return false;
    Operation *transpose = transposeAfter(load);
    Value result = (transpose ? transpose : op)->getResult(0);
    bool isTransposed = type.getRank() == 2 && (transpose || isTransposing(load));
    int64_t columns = isTransposed ? type.getDimSize(0) : type.getShape().back();
    int64_t rows = type.getNumElements() / columns;
    int64_t packing = load.getPacked() && type.getRank() == 2 ? packingOf(type) : 1;
    int64_t run = packing;
    Value fragment;
    if (type.getRank() == 2 && columns % lanes == 0 && rows % packing == 0) {
      // A lane has two neighbouring bytes of each row of a dpas's left operand.
      if (packing == 1 && packingOf(type) == 4 && columns % (2 * lanes) == 0 &&
          isOperandOfDpas(result, 0))
        run = 2;
      bool packs = packing > 1 || (!isTransposed && run == 1 && packingOf(type) > 1 &&
                                   rows % packingOf(type) == 0 && isOperandOfDpas(result, 1));
      fragment = loadStrips(load, {rows, columns, packing, run / packing, packs, isTransposed});
    } else if (packing == 1 && needsNoStrips(type, columns)) {
      fragment = loadFragment(load, withBlocks(load.getTensorDesc(), type.getShape()),
                              offsetsOf(load, type.getRank(), 0, 0), false, isTransposed);
    } else {
      return false;
    }
    result.replaceAllUsesWith(b.tileOf(fragment, run, result.getType()));
    // The caller has yet to pass the transposition, so it stays until dead ops are erased.
    if (transpose)
      transpose->setOperand(0, b.zeroOf(load.getType()));
    return erase();
  }

  /// How a tile is loaded. Its rows and columns are those after any transposition.
  struct Strips {
    int64_t rows;
    int64_t columns;
    /// The number of rows that are interleaved in the tile.
    int64_t packing;
    /// The number of neighbouring columns that a lane has.
    int64_t perLane;
    /// Whether the strips are loaded packed, which gives a lane the same elements in other bits.
    bool packs;
    bool isTransposed;
  };

  Value loadStrips(xegpu::LoadNdOp load, const Strips &strips) {
    auto [rows, columns, packing, perLane, packs, isTransposed] = strips;
    xegpu::TensorDescType type = load.getTensorDescType();
    int64_t width = lanes * perLane;
    int64_t perBlock = columns / width;
    int64_t total = perBlock * type.getArrayLength();
    // The hardware loads two strips of 32 bytes at once.
    bool pairs = !packs && !isTransposed && width * type.getElementTypeBitWidth() == 256;
    SmallVector<FragmentPart> parts;
    for (int64_t first = 0, count = 0; first < total; first += count) {
      count = pairs && first + 1 < total ? 2 : 1;
      Value descriptor = isTransposed ? withBlocks(load.getTensorDesc(), {width, rows})
                                      : withBlocks(load.getTensorDesc(), {rows, width}, count);
      SmallVector<OpFoldResult> offsets =
          isTransposed ? offsetsOf(load, 2, first % perBlock * width, first / perBlock * rows)
                       : offsetsOf(load, 2, 0, first * width);
      FragmentPart &part = parts.emplace_back();
      part.values = loadFragment(load, descriptor, offsets, packs && !isTransposed, isTransposed);
      for (int64_t strip = first; strip < first + count; ++strip)
        for (int64_t at = 0; at < rows * perLane; ++at) {
          int64_t row = strip / perBlock * rows + at / perLane;
          int64_t column = strip % perBlock * width + at % perLane;
          part.positions.push_back(positionInFragment(
              (row / packing * columns + column) * packing + row % packing, packing * perLane));
        }
    }
    return b.assemble(FragmentBuilder::fragmentTypeOf(load.getType()), parts);
  }

  bool build(xegpu::StoreNdOp store) {
    xegpu::TensorDescType type = store.getTensorDescType();
    int64_t columns = type.getShape().back();
    bool isWhole = needsNoStrips(type, columns);
    if (type.getRank() > 2 || !canDistribute(store.getValueType(), 1) ||
        (!isWhole && columns % lanes != 0))
      return false;
    Value fragment = b.fragmentOf(store.getValue(), 1);
    int64_t strips = isWhole ? 1 : columns / lanes;
    SmallVector<int64_t> shape(type.getShape());
    shape.back() /= strips;
    Value descriptor = withBlocks(store.getTensorDesc(), shape);
    for (int64_t strip : llvm::seq(strips))
      xegpu::StoreNdOp::create(
          b, pick(fragment, positionsOfStrip(strip, strips, 0, elementCountOf(fragment) / strips)),
          descriptor, offsetsOf(store, type.getRank(), 0, strip * lanes), store.getL1HintAttr(),
          store.getL2HintAttr(), store.getL3HintAttr(), nullptr);
    return erase();
  }

  bool build(xegpu::DpasOp dpas) {
    constexpr int64_t maxRows = 8;
    VectorType type = dpas.getResultType();
    Type element = dpas.getLhsType().getElementType();
    if (type.getRank() != 2 || !llvm::is_contained({8U, 16U}, element.getIntOrFloatBitWidth()))
      return false;
    int64_t rows = type.getDimSize(0);
    int64_t columns = type.getDimSize(1);
    int64_t depth = elementCountOf(dpas.getLhs()) / rows;
    int64_t leftRun = packingOf(element) / 2;
    int64_t step = lanes * leftRun;
    int64_t packing = dpas.getRhsType().getRank() == 3 ? dpas.getRhsType().getDimSize(2) : 1;
    if (columns % lanes != 0 || depth % step != 0 || !canDistribute(type, 1) ||
        !canDistribute(dpas.getLhsType(), leftRun) || !canDistribute(dpas.getRhsType(), packing))
      return false;

    Value left = b.fragmentOf(dpas.getLhs(), leftRun);
    Value right = b.fragmentOf(dpas.getRhs(), packing);
    // The sums keep 32 bits from one instruction to the next, as they do within one.
    Type narrow = signlessTypeOf(type.getElementType());
    Type wide = MatrixProduct{.resultType = type}.sumType();
    Value start =
        dpas.getAcc() ? b.convert(b.signless(b.fragmentOf(dpas.getAcc(), 1)), wide) : Value();
    SmallVector<FragmentPart> parts;
    for (int64_t row = 0; row < rows; row += maxRows)
      for (int64_t strip : llvm::seq(columns / lanes)) {
        int64_t height = std::min(maxRows, rows - row);
        FragmentPart sum{{}, positionsOfStrip(strip, columns / lanes, row, height)};
        sum.values = start ? pick(start, sum.positions) : Value();
        for (int64_t k = 0; k < depth; k += step) {
          auto ofLeft = llvm::map_to_vector(llvm::seq(height * leftRun), [&](int64_t at) {
            return positionInFragment((row + at / leftRun) * depth + k + at % leftRun, leftRun);
          });
          auto ofRight = llvm::map_to_vector(llvm::seq(k, k + step), [&](int64_t at) {
            return positionInFragment(
                (at / packing * columns + strip * lanes) * packing + at % packing, packing);
          });
          sum.values = xegpu::DpasOp::create(b, VectorType::get(height, wide), pick(left, ofLeft),
                                             pick(right, ofRight), sum.values, {}, {}, {});
        }
        parts.push_back(std::move(sum));
      }
    VectorType fragment = FragmentBuilder::fragmentTypeOf(type);
    return replace(b.retype(b.convert(b.assemble(fragment.clone(wide), parts), narrow), fragment),
                   1);
  }

  /// Gives each lane every 16th offset, with the chunk there.
  bool buildScattered(auto access) {
    Value offsets = access.getOffsets();
    if (!offsets || !canDistribute(offsets.getType(), 1) ||
        elementCountOf(access.getMask()) != elementCountOf(offsets))
      return false;
    Value value = access.getValue();
    int64_t chunk = elementCountOf(value) / elementCountOf(offsets);
    if (chunk == 0 || !canDistribute(value.getType(), chunk))
      return false;
    VectorType fragment = FragmentBuilder::fragmentTypeOf(value.getType());
    int64_t count = fragment.getNumElements() / chunk;
    VectorType chunks = count > 1 && chunk > 1 ? withShape(fragment, {count, chunk}) : fragment;
    auto own = cast<decltype(access)>(b.clone(*op));
    b.setInsertionPoint(own);
    own.getOffsetsMutable().assign(b.fragmentOf(offsets, 1));
    own.getMaskMutable().assign(b.fragmentOf(access.getMask(), 1));
    if (op->getNumResults() == 0) {
      own->setOperand(0, b.createOrFold<vector::ShapeCastOp>(chunks, b.fragmentOf(value, chunk)));
      return erase();
    }
    own->getResult(0).setType(chunks);
    b.setInsertionPoint(op);
    return replace(b.createOrFold<vector::ShapeCastOp>(fragment, own->getResult(0)), chunk);
  }

  /// Calls `access` with the offsets, the type and the positions of each column that the lane has
  /// of a matrix in workgroup memory.
  bool forEachColumn(auto matrixOp, Type tile, auto access) {
    auto type = dyn_cast<VectorType>(tile);
    if (!canDistribute(tile, 1) || type.getRank() != 2 || type.getDimSize(1) % lanes != 0 ||
        matrixOp.getMixedOffsets().size() != 2)
      return false;
    int64_t strips = type.getDimSize(1) / lanes;
    for (int64_t strip : llvm::seq(strips)) {
      SmallVector<OpFoldResult> offsets = offsetsOf(matrixOp, 2, 0, strip * lanes);
      offsets[1] = b.add(b.valueOf(offsets[1]), b.laneId());
      access(offsets, withShape(type, {type.getDimSize(0), 1}),
             positionsOfStrip(strip, strips, 0, type.getDimSize(0)));
    }
    return true;
  }

  bool build(xegpu::LoadMatrixOp load) {
    SmallVector<FragmentPart> parts;
    auto loadColumn = [&](ArrayRef<OpFoldResult> offsets, VectorType column,
                          SmallVector<int64_t> positions) {
      Value values = xegpu::LoadMatrixOp::create(b, column, load.getMemDesc(), offsets, nullptr);
      parts.push_back(
          {vector::ShapeCastOp::create(b, withShape(column, std::ssize(positions)), values),
           std::move(positions)});
    };
    return forEachColumn(load, load.getType(), loadColumn) &&
           replace(b.assemble(FragmentBuilder::fragmentTypeOf(load.getType()), parts), 1);
  }

  bool build(xegpu::StoreMatrixOp store) {
    Value fragment;
    auto storeColumn = [&](ArrayRef<OpFoldResult> offsets, VectorType column,
                           ArrayRef<int64_t> positions) {
      fragment = fragment ? fragment : b.fragmentOf(store.getData(), 1);
      xegpu::StoreMatrixOp::create(
          b, vector::ShapeCastOp::create(b, column, pick(fragment, positions)), store.getMemDesc(),
          offsets, nullptr);
    };
    return forEachColumn(store, store.getData().getType(), storeColumn) && erase();
  }

  /// A lane keeps its bits, as long as its runs are made of whole elements of both types.
  bool build(vector::BitCastOp cast) {
    std::optional<int64_t> run = runOf(cast.getSource());
    int64_t from = elementCountOf(cast.getSource());
    int64_t to = elementCountOf(cast.getResult());
    if (!run || *run * to % from != 0 || !canDistribute(cast.getSourceVectorType(), *run) ||
        !canDistribute(resultType(), *run * to / from))
      return false;
    return replace(vector::BitCastOp::create(b, FragmentBuilder::fragmentTypeOf(resultType()),
                                             b.fragmentOf(cast.getSource(), *run)),
                   *run * to / from);
  }

  /// A reduction that keeps the columns needs nothing from other lanes.
  bool build(vector::MultiDimReductionOp reduction) {
    VectorType source = reduction.getSourceVectorType();
    if (!runOf(reduction.getSource()) || reduction.getReductionMask().back() ||
        source.getShape().back() % lanes != 0 || !canDistribute(source, 1))
      return false;
    auto ownColumnsOf = [&](Value tile) {
      auto type = cast<VectorType>(tile.getType());
      SmallVector<int64_t> shape(type.getShape());
      shape.back() /= lanes;
      return b.createOrFold<vector::ShapeCastOp>(withShape(type, shape), b.fragmentOf(tile, 1));
    };
    Value own = ownColumnsOf(reduction.getSource());
    own = vector::MultiDimReductionOp::create(b, own, ownColumnsOf(reduction.getAcc()),
                                              reduction.getReductionMask(), reduction.getKind());
    return replace(
        b.createOrFold<vector::ShapeCastOp>(FragmentBuilder::fragmentTypeOf(resultType()), own), 1);
  }

  bool buildElementwise() {
    if ((!isa<vector::FMAOp>(op) && !OpTrait::hasElementwiseMappableTraits(op)) ||
        op->getNumResults() == 0 || !isa<VectorType>(op->getResult(0).getType()))
      return false;
    std::optional<int64_t> run;
    for (Value operand : op->getOperands())
      run = run ? run : runOf(operand);
    run = run ? run : runOfCarried(resultType());
    if (!run || !canDistribute(resultType(), *run))
      return false;
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return isa<VectorType>(operand.getType()) ? b.fragmentOf(operand, *run) : operand;
    });
    Operation *own = b.clone(*op);
    own->setOperands(operands);
    for (auto [tile, fragment] : llvm::zip(op->getResults(), own->getResults())) {
      fragment.setType(FragmentBuilder::fragmentTypeOf(tile.getType()));
      tile.replaceAllUsesWith(b.tileOf(fragment, *run, tile.getType()));
    }
    return erase();
  }

  /// Makes a result or a block argument a fragment, if its type is that of a large tile.
  void retypeAsFragment(Value value) {
    Type type = value.getType();
    std::optional<int64_t> run = runOfCarried(type);
    if (!run)
      return;
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(value);
    Value tile = b.tileOf(value, *run, type);
    value.replaceAllUsesExcept(tile, tile.getDefiningOp());
    value.setType(FragmentBuilder::fragmentTypeOf(type));
  }

  bool passFragments() {
    for (OpOperand &operand : op->getOpOperands())
      if (std::optional<int64_t> run = runOfCarried(operand.get().getType()))
        operand.set(b.fragmentOf(operand.get(), *run));
    for (Value argument : op->getRegion(0).getArguments())
      retypeAsFragment(argument);
    for (Value result : op->getResults())
      retypeAsFragment(result);
    return true;
  }

  Operation *op;
  FragmentBuilder b;
};

} // namespace

bool distributeOp(Operation *op) { return LaneDistributor(op).distribute(); }

void distributeYields(Operation *op) {
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (OpOperand &operand : block.getTerminator()->getOpOperands())
        if (std::optional<int64_t> run = runOfCarried(operand.get().getType()))
          operand.set(FragmentBuilder(block.getTerminator()).fragmentOf(operand.get(), *run));
}

bool accessesColumnsByLane(Operation *op) {
  auto hasStrips = [](auto access) {
    xegpu::TensorDescType type = access.getTensorDescType();
    return type.getRank() == 2 && type.getDimSize(1) % lanes == 0 &&
           type.getElementTypeBitWidth() > 8 && canDistribute(access.getValue().getType(), 1);
  };
  if (auto load = dyn_cast<xegpu::LoadNdOp>(op))
    return hasStrips(load) && !isTransposing(load) && !load.getPacked() &&
           llvm::none_of(op->getUsers(), llvm::IsaPred<vector::TransposeOp>);
  auto store = dyn_cast<xegpu::StoreNdOp>(op);
  return store && hasStrips(store);
}

} // namespace passlight::compiler
