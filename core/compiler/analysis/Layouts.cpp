// Finds the XeGPU layout of each value, and turns it into a TileLayout. The defaults and the
// wrapping are those of upstream's xegpu-wg-to-sg-distribute.

#include "core/compiler/analysis/Layouts.h"

#include "core/support/InputError.h"

#include "mlir/Dialect/XeGPU/Utils/XeGPUUtils.h"

namespace passlight::compiler {
namespace {

using xegpu::DistributeLayoutAttr;

ArrayRef<int64_t> tileShapeOf(Value value) { return cast<ShapedType>(value.getType()).getShape(); }

bool isTile(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getRank() > 0 && !vector.isScalable()
                : isa<xegpu::TensorDescType>(value.getType());
}

/// Returns the op's descriptor operand, or null.
Value descriptorOperandOf(Operation *op) {
  auto found = llvm::find_if(op->getOperands(), [](Value operand) {
    return isa<xegpu::TensorDescType>(operand.getType());
  });
  return found == op->operand_end() ? Value() : *found;
}

DistributeLayoutAttr layoutOf(Value value) {
  if (auto descriptor = dyn_cast<xegpu::TensorDescType>(value.getType()))
    return dyn_cast_or_null<DistributeLayoutAttr>(descriptor.getLayout());
  auto result = dyn_cast<OpResult>(value);
  if (DistributeLayoutAttr own = result ? xegpu::getDistributeLayoutAttr(value) : nullptr)
    return own;
  if (DistributeLayoutAttr temporary = result ? xegpu::getTemporaryLayout(result) : nullptr)
    return temporary;
  Operation *op = ownerOpOf(value);
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    OpOperand *init =
        result ? loop.getTiedLoopInit(result) : loop.getTiedLoopInit(cast<BlockArgument>(value));
    return init ? layoutOf(init->get()) : nullptr;
  }
  Value descriptor =
      isa<xegpu::LoadNdOp, xegpu::LoadGatherOp>(op) ? descriptorOperandOf(op) : nullptr;
  auto load = dyn_cast<xegpu::LoadNdOp>(op);
  bool keepsShape =
      descriptor && tileShapeOf(descriptor) == tileShapeOf(value) && !(load && load.getTranspose());
  return keepsShape ? layoutOf(descriptor) : nullptr;
}

DistributeLayoutAttr layoutOf(OpOperand &operand) {
  DistributeLayoutAttr ofValue = layoutOf(operand.get());
  if (ofValue && isa<xegpu::TensorDescType>(operand.get().getType()))
    return ofValue;
  DistributeLayoutAttr wanted = xegpu::getDistributeLayoutAttr(operand);
  return wanted ? wanted : ofValue;
}

/// Fills in the levels of a TileLayout, and throws InputError if the layout does not fit its shape.
class LevelBuilder {
public:
  explicit LevelBuilder(DistributeLayoutAttr layout) : layout(layout) {
    auto slice = dyn_cast<xegpu::SliceAttr>(layout);
    slice = slice ? slice.flatten() : slice;
    whole = slice ? slice.getParent() : layout;
    if (slice)
      slicedDimensions = slice.getDims().asArrayRef();
  }

  void build(TileLayout &tile) const {
    if (layout.getRank() != std::ssize(tile.shape))
      throw InputError("the layout has rank " + std::to_string(layout.getRank()) +
                       ", and the value has rank " + std::to_string(tile.shape.size()));
    constexpr int64_t maxElements = 1 << 22;
    uint64_t elements = 1;
    for (int64_t size : tile.shape)
      elements = llvm::SaturatingMultiply<uint64_t>(elements, size);
    if (elements == 0 || elements > maxElements)
      throw InputError("only a tile of 1 to 2^22 elements is drawn");
    TileLayout built = tile;
    built.subgroups = distribute(tile.shape, whole.getEffectiveSgLayoutAsInt(),
                                 layout.getEffectiveSgDataAsInt(), "sg");
    SmallVector<int64_t> instruction = layout.getEffectiveInstDataAsInt();
    built.instruction = instruction.empty()
                            ? built.subgroupBlock()
                            : blockWithin(built.subgroupBlock(), instruction, "inst_data");
    built.lanes = distribute(built.instruction, whole.getEffectiveLaneLayoutAsInt(),
                             layout.getEffectiveLaneDataAsInt(), "lane");
    tile = std::move(built);
  }

private:
  /// A block is cut to the tile, as for a dimension of size 1 that a reduction has left.
  static Extents blockWithin(const Extents &shape, ArrayRef<int64_t> data,
                             const std::string &field) {
    Extents block;
    for (auto [size, wanted] : llvm::zip(shape, data))
      if (wanted > 0 && size % std::min(size, wanted) == 0)
        block.push_back(std::min(size, wanted));
    if (block.size() != shape.size())
      throw InputError(field + " = " + formatIndex(data.vec()) + " does not divide " +
                       formatShape(shape));
    return block;
  }

  /// Returns the distance between the ids of neighbours along each dimension of the whole grid.
  SmallVector<int64_t> stridesIn(ArrayRef<int64_t> grid) const {
    auto order = llvm::to_vector(llvm::reverse(llvm::seq<int64_t>(std::ssize(grid))));
    if (DenseI32ArrayAttr given = whole.getOrder(); given && !given.empty())
      order = llvm::to_vector_of<int64_t>(given.asArrayRef());
    if (order.size() != grid.size() ||
        !std::ranges::is_permutation(order, llvm::to_vector(llvm::seq<int64_t>(std::ssize(grid)))))
      throw InputError("order = " + formatIndex({order.begin(), order.end()}) +
                       " is not a permutation of the dimensions");
    SmallVector<int64_t> strides(grid.size());
    for (int64_t stride = 1; int64_t dimension : order)
      strides[dimension] = std::exchange(stride, stride * grid[dimension]);
    return strides;
  }

  LayoutLevel distribute(const Extents &shape, ArrayRef<int64_t> grid, SmallVector<int64_t> data,
                         const std::string &prefix) const {
    constexpr int64_t maxOwners = 1024;
    if (grid.empty())
      return {};
    std::string field = prefix + "_layout = " + formatIndex(grid.vec());
    LayoutLevel level{1};
    for (int64_t size : grid) {
      level.count *= size;
      if (level.count < 1 || level.count > maxOwners)
        throw InputError(field + " does not have 1 to " + std::to_string(maxOwners) + " members");
    }
    for (auto [dimension, size, stride] : llvm::enumerate(grid, stridesIn(grid))) {
      if (llvm::is_contained(slicedDimensions, dimension))
        continue;
      level.grid.push_back(size);
      level.strides.push_back(stride);
    }
    if (data.empty())
      for (auto [size, owners] : llvm::zip(shape, level.grid))
        data.push_back(std::max<int64_t>(size / owners, 1));
    level.block = blockWithin(shape, data, prefix + "_data");
    if (level.grid.size() != shape.size())
      throw InputError(field + " does not have the rank of " + formatShape(shape));
    for (auto [size, block, owners] : llvm::zip(shape, level.block, level.grid))
      if (size / block > owners && size / block % owners != 0)
        throw InputError(field + " cannot share " + formatShape(shape) + " evenly, in blocks of " +
                         formatShape(level.block));
    return level;
  }

  DistributeLayoutAttr layout;
  /// The layout before any slicing, whose grids number the subgroups and the lanes.
  DistributeLayoutAttr whole;
  ArrayRef<int64_t> slicedDimensions;
};

struct ValueLayout {
  Value value;
  DistributeLayoutAttr layout;
  StringRef role;
};

/// Returns what an operand is to the op, or with a position past the operands what its result is.
StringRef roleIn(Operation *op, size_t position) {
  if (isa<xegpu::DpasOp>(op))
    return position == 0 ? "A" : position == 1 ? "B" : "C";
  if (isa<xegpu::ConvertLayoutOp>(op))
    return position == 0 ? "From" : "To";
  return "";
}

SmallVector<ValueLayout> valueLayoutsOf(Operation *op) {
  SmallVector<ValueLayout> found;
  auto add = [&](Value value, DistributeLayoutAttr layout, size_t position) {
    if (layout)
      found.push_back({value, layout, roleIn(op, position)});
  };
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isTile(operand.get()))
      continue;
    DistributeLayoutAttr layout = layoutOf(operand);
    auto anchor = dyn_cast<xegpu::AnchorLayoutInterface>(op);
    if (!layout && anchor && operand.get() == descriptorOperandOf(op))
      layout = anchor.getAnchorLayout();
    add(operand.get(), layout, operand.getOperandNumber());
  }
  for (Region &region : op->getRegions())
    for (Value argument : llvm::make_filter_range(region.getArguments(), isTile))
      add(argument, layoutOf(argument), op->getNumOperands());
  for (Value result : llvm::make_filter_range(op->getResults(), isTile))
    add(result, layoutOf(result), op->getNumOperands());
  // An op's one layout does not describe its values of another rank, such as a packed block.
  auto hasRank = [](const ValueLayout &each) {
    return each.layout.getRank() == std::ssize(tileShapeOf(each.value));
  };
  return llvm::any_of(found, hasRank) ? llvm::filter_to_vector(found, hasRank) : found;
}

std::vector<TileLayout> tilesOf(Operation *op, AsmState &names) {
  std::vector<TileLayout> tiles;
  SmallVector<ValueLayout> found = valueLayoutsOf(op);
  for (const ValueLayout &each : found) {
    if (llvm::any_of(llvm::make_range(std::as_const(found).begin(), &each), [&](const auto &other) {
          return other.value == each.value && other.layout == each.layout &&
                 other.role == each.role;
        }))
      continue;
    TileLayout tile{.names = printedNameOf(each.value, names),
                    .role = each.role.str(),
                    .element = printed(getElementTypeOrSelf(each.value)),
                    .attribute = printed(each.layout),
                    .shape = tileShapeOf(each.value).vec()};
    auto same = llvm::find_if(tiles, [&](const TileLayout &other) {
      return std::tie(other.role, other.element, other.attribute, other.shape) ==
             std::tie(tile.role, tile.element, tile.attribute, tile.shape);
    });
    if (same != tiles.end()) {
      same->names += ", " + tile.names;
      continue;
    }
    try {
      LevelBuilder(each.layout).build(tile);
    } catch (const InputError &error) {
      tile.problem = error.what();
    }
    tiles.push_back(std::move(tile));
  }
  return tiles;
}

} // namespace

bool mayHaveLayouts(ModuleOp module) {
  return module.getContext()->getLoadedDialect<xegpu::XeGPUDialect>() != nullptr;
}

LayoutReport describeLayouts(ModuleOp module, AsmState &names, PlaceLookup placeOf) {
  LayoutReport report;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->hasTrait<OpTrait::IsTerminator>())
      return;
    if (std::vector<TileLayout> tiles = tilesOf(op, names); !tiles.empty())
      report.ops.push_back({op->getName().getStringRef().str(), placeOf(op), std::move(tiles)});
  });
  return report;
}

} // namespace passlight::compiler
