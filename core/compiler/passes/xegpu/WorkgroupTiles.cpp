#include "core/compiler/passes/xegpu/WorkgroupTiles.h"

#include "core/compiler/analysis/Subgroups.h"

#include "mlir/Dialect/XeGPU/Utils/XeGPUUtils.h"

namespace passlight::compiler {

static bool isAlongTile(std::optional<Axis> axis) { return axis && axis != Axis::Batch; }

SmallVector<std::optional<Axis>> axesOf(LinalgOp op, OpOperand &operand) {
  unsigned rows = op.getNumParallelLoops() - 2;
  return llvm::map_to_vector(op.getMatchingIndexingMap(&operand).getResults(),
                             [&](AffineExpr subscript) -> std::optional<Axis> {
                               auto loop = dyn_cast<AffineDimExpr>(subscript);
                               if (!loop)
                                 return std::nullopt;
                               return loop.getPosition() < rows
                                          ? Axis::Batch
                                          : static_cast<Axis>(loop.getPosition() - rows);
                             });
}

bool hasBlocks(LinalgOp op, OpOperand &operand) {
  return llvm::count_if(axesOf(op, operand), isAlongTile) == 2;
}

xegpu::LayoutAttr WorkgroupTiles::layoutOf(TileAxes axes, bool isTransposed) const {
  constexpr auto lanes = static_cast<int32_t>(xeSubgroupSize);
  auto pair = [&](int64_t first, int64_t second) {
    if (isTransposed)
      std::swap(first, second);
    return b.getDenseI32ArrayAttr({static_cast<int32_t>(first), static_cast<int32_t>(second)});
  };
  bool isRightOperand = axes[0] == Axis::Depth;
  return xegpu::LayoutAttr::get(
      b.getContext(), pair(tiling.subgroupsAlong(Axis::Rows), tiling.subgroupsAlong(Axis::Columns)),
      pair(tiling.subgroup[llvm::to_underlying(axes[0])],
           tiling.subgroup[llvm::to_underlying(axes[1])]),
      pair(isRightOperand ? lanes : 8, lanes), pair(1, lanes), pair(isRightOperand ? 2 : 1, 1),
      pair(1, 0));
}

VectorType WorkgroupTiles::typeOf(TileAxes axes, Type element) const {
  return VectorType::get({tiling.sizeAlong(axes[0]), tiling.sizeAlong(axes[1])}, element);
}

Value WorkgroupTiles::withLayout(Value value, xegpu::DistributeLayoutAttr layout) {
  xegpu::setTemporaryLayout(cast<OpResult>(value), layout);
  return value;
}

Value WorkgroupTiles::viewOf(Value buffer, ArrayRef<std::optional<Axis>> subscripts) {
  if (llvm::all_of(subscripts, isAlongTile))
    return buffer;
  auto type = cast<MemRefType>(buffer.getType());
  SmallVector<OpFoldResult> sizes = memref::getMixedSizes(b, b.getLoc(), buffer);
  SmallVector<OpFoldResult> offsets(sizes.size(), b.getIndexAttr(0));
  SmallVector<OpFoldResult> steps(sizes.size(), b.getIndexAttr(1));
  SmallVector<int64_t> shape;
  SmallVector<int64_t> strides;
  for (auto [at, axis] : llvm::enumerate(subscripts)) {
    if (isAlongTile(axis)) {
      shape.push_back(type.getDimSize(at));
      strides.push_back(type.getStridesAndOffset().first[at]);
    } else {
      offsets[at] = getAsOpFoldResult(originAlong(axis));
      sizes[at] = b.getIndexAttr(1);
    }
  }
  int64_t offset =
      memref::SubViewOp::inferResultType(type, offsets, sizes, steps).getStridesAndOffset().second;
  auto view = MemRefType::get(shape, type.getElementType(),
                              StridedLayoutAttr::get(b.getContext(), offset, strides),
                              type.getMemorySpace());
  return memref::SubViewOp::create(b, view, buffer, offsets, sizes, steps);
}

Value WorkgroupTiles::describe(Value view, TileAxes axes, bool isTransposed) {
  auto memref = cast<MemRefType>(view.getType());
  SmallVector<int64_t> shape(typeOf(axes, memref.getElementType()).getShape());
  if (isTransposed)
    std::swap(shape[0], shape[1]);
  auto type = xegpu::TensorDescType::get(shape, memref.getElementType(), /*array_length=*/1,
                                         /*boundary_check=*/true, xegpu::MemorySpace::Global,
                                         layoutOf(axes, isTransposed));
  if (memref.hasStaticShape())
    return xegpu::CreateNdDescOp::create(b, type, cast<TypedValue<MemRefType>>(view));
  auto metadata = memref::ExtractStridedMetadataOp::create(b, view);
  return xegpu::CreateNdDescOp::create(b, type, view, metadata.getConstifiedMixedSizes(),
                                       metadata.getConstifiedMixedStrides());
}

/// Gathers a row or a column, and repeats it in the rows of a tile. A descriptor cannot do this,
/// since a layout has to give each subgroup a part of its block.
Value WorkgroupTiles::loadLine(Value view, Axis axis, bool isTransposed) {
  xegpu::LayoutAttr ofTile = layoutOf(resultAxes, isTransposed);
  auto layout = xegpu::SliceAttr::get(b.getContext(), ofTile, b.getDenseI64ArrayAttr({0}));
  auto indices = VectorType::get(tiling.sizeAlong(axis), b.getIndexType());
  auto sliced = [&](Value value) { return withLayout(value, layout); };
  auto splat = [&](Value index) { return sliced(vector::BroadcastOp::create(b, indices, index)); };
  auto metadata = memref::ExtractStridedMetadataOp::create(b, view);
  Value offsets = sliced(vector::StepOp::create(b, indices));
  offsets = sliced(arith::AddIOp::create(b, offsets, splat(originAlong(axis))));
  Value mask =
      sliced(arith::CmpIOp::create(b, arith::CmpIPredicate::ult, offsets,
                                   splat(b.valueOf(metadata.getConstifiedMixedSizes()[0]))));
  if (OpFoldResult stride = metadata.getConstifiedMixedStrides()[0]; !isOneInteger(stride))
    offsets = sliced(arith::MulIOp::create(b, offsets, splat(b.valueOf(stride))));
  Type element = getElementTypeOrSelf(view);
  Value line = xegpu::LoadGatherOp::create(b, indices.clone(element), view, offsets, mask, nullptr,
                                           nullptr, nullptr, nullptr, layout);
  TileAxes axes{isTransposed ? Axis::Columns : Axis::Rows, axis};
  return withLayout(vector::BroadcastOp::create(b, typeOf(axes, element), line), ofTile);
}

Value WorkgroupTiles::transposed(Value tile, TileAxes wanted) {
  return withLayout(vector::TransposeOp::create(b, tile, ArrayRef<int64_t>{1, 0}),
                    layoutOf(wanted));
}

Value WorkgroupTiles::load(Value buffer, ArrayRef<std::optional<Axis>> subscripts,
                           TileAxes wanted) {
  auto axes = llvm::filter_to_vector(subscripts, isAlongTile);
  if (axes.empty())
    return memref::LoadOp::create(
        b, buffer, llvm::map_to_vector(subscripts, [&](auto axis) { return originAlong(axis); }));
  bool isTransposed = axes.back() == wanted[0];
  Value view = viewOf(buffer, subscripts);
  Value tile;
  if (axes.size() == 1) {
    tile = loadLine(view, isTransposed ? wanted[0] : wanted[1], isTransposed);
  } else {
    Value descriptor = describe(view, wanted, isTransposed);
    auto type = cast<xegpu::TensorDescType>(descriptor.getType());
    tile = xegpu::LoadNdOp::create(
        b, VectorType::get(type.getShape(), type.getElementType()), descriptor,
        getAsOpFoldResult(ValueRange{originAlong(axes[0]), originAlong(axes[1])}), nullptr, nullptr,
        nullptr, nullptr, nullptr, type.getLayoutAttr());
  }
  return isTransposed ? transposed(tile, wanted) : tile;
}

void WorkgroupTiles::store(Value tile, Value buffer, ArrayRef<std::optional<Axis>> subscripts) {
  xegpu::StoreNdOp::create(
      b, tile, describe(viewOf(buffer, subscripts), resultAxes, /*isTransposed=*/false),
      getAsOpFoldResult(ValueRange{originAlong(Axis::Rows), originAlong(Axis::Columns)}), nullptr,
      nullptr, nullptr, layoutOf(resultAxes));
}

} // namespace passlight::compiler
