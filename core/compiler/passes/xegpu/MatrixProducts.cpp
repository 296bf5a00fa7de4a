// Expands xegpu.dpas and xevm.mma. Every level adds the products in the order of k, in 32 bits, so
// distributing a kernel does not change its results.

#include "core/compiler/passes/xegpu/Emulation.h"
#include "core/compiler/passes/xegpu/NativeInstructions.h"

#include <numeric>

namespace passlight::compiler {
namespace {

Value buildWholeProduct(VectorBuilder &b, const MatrixProduct &product) {
  constexpr int64_t maxRun = 16;
  Type wide = product.sumType();
  int64_t rows = product.resultType.getDimSize(0);
  int64_t columns = product.resultType.getDimSize(1);
  int64_t depth = cast<VectorType>(product.left.getType()).getNumElements() / rows;

  VectorBuffer narrowLeft = b.bufferOf(product.left);
  VectorBuffer left = b.newBuffer(VectorType::get(rows * depth, wide));
  b.forEach(left.count(), [&](Value at) {
    b.store(b.convert(b.load(narrowLeft, at), wide, product.isLeftUnsigned), left, at);
  });
  // A right operand of three dimensions is packed: its last holds neighbouring rows.
  auto rightType = cast<VectorType>(product.right.getType());
  int64_t packing = rightType.getRank() == 3 ? rightType.getDimSize(2) : 1;
  VectorBuffer narrowRight = b.bufferOf(product.right);
  VectorBuffer right = b.newBuffer(VectorType::get(depth * columns, wide));
  SmallVector<int64_t> loops{depth / packing, packing, columns};
  b.forEachIndex(loops, [&](ValueRange at) {
    Value value = b.load(narrowRight, b.scale(b.scale(at[0], columns, at[2]), packing, at[1]));
    b.store(b.convert(value, wide, product.isRightUnsigned), right, b.linearize(at, loops));
  });

  int64_t run = std::gcd(columns, maxRun);
  auto runType = VectorType::get(run, wide);
  std::optional start = product.start ? std::optional(b.bufferOf(product.start)) : std::nullopt;
  VectorBuffer result = b.newBuffer(product.resultType);
  b.forEachIndex({columns / run, rows}, [&](ValueRange at) {
    Value column = b.multiply(at[0], b.constant(run));
    Value position = b.scale(at[1], columns, column);
    Value sum = start ? b.convert(b.load(*start, position, run), wide) : b.zeroOf(runType);
    scf::ForOp loop = b.enterLoop(b.constant(0), b.constant(depth), b.constant(1), sum);
    Value k = loop.getInductionVar();
    Value factor = vector::BroadcastOp::create(b, runType, b.load(left, b.scale(at[1], depth, k)));
    scf::YieldOp::create(b, b.multiplyAdd(factor, b.load(right, b.scale(k, columns, column), run),
                                          loop.getRegionIterArg(0)));
    b.setInsertionPointAfter(loop);
    b.store(loop.getResult(0), result, position);
  });
  return b.valueIn(result, product.resultType);
}

/// A lane has a column of the right operand and of the result. The left operand is dealt out to the
/// lanes in row-major order, with several neighbours each if a row is wider than the subgroup.
Value buildFragmentProduct(VectorBuilder &b, const MatrixProduct &product, bool usesDpas) {
  if (Value sum = usesDpas ? buildNativeProduct(b, product) : Value())
    return sum;
  Type wide = product.sumType();
  int64_t rows = product.resultType.getNumElements();
  int64_t depth = cast<VectorType>(product.right.getType()).getNumElements();
  int64_t perRow = std::max<int64_t>(depth / b.subgroupSize, 1);
  SmallVector<Value> left = b.readAllLanes(b.signless(product.left));
  for (Value &fragment : left)
    fragment = b.convert(fragment, wide, product.isLeftUnsigned);
  Value right = b.convert(b.signless(product.right), wide, product.isRightUnsigned);
  auto sumType = VectorType::get(rows, wide);
  Value sum = product.start ? b.convert(b.signless(product.start), wide) : b.zeroOf(sumType);
  for (int64_t k = 0; k < depth; ++k) {
    SmallVector<Value> column;
    for (int64_t row = 0; row < rows; ++row) {
      int64_t group = (row * depth + k) / perRow;
      column.push_back(vector::ExtractOp::create(b, left[group % b.subgroupSize],
                                                 group / b.subgroupSize * perRow + k % perRow));
    }
    Value factor = vector::BroadcastOp::create(b, sumType, vector::ExtractOp::create(b, right, k));
    sum = b.multiplyAdd(b.createOrFold<vector::FromElementsOp>(sumType, column), factor, sum);
  }
  return b.convert(sum, signlessTypeOf(product.resultType.getElementType()));
}

Type typeOfElements(xevm::ElemType type, Builder &b) {
  using enum xevm::ElemType;
  switch (type) {
  case BF16:
    return b.getBF16Type();
  case F16:
    return b.getF16Type();
  case S8:
  case U8:
    return b.getI8Type();
  case S4:
  case U4:
    return b.getI4Type();
  case S32:
    return b.getI32Type();
  default:
    return b.getF32Type();
  }
}

VectorType reinterpreted(Type bits, xevm::ElemType type, Builder &b) {
  auto vector = cast<VectorType>(bits);
  Type element = typeOfElements(type, b);
  return VectorType::get(vector.getNumElements() * vector.getElementTypeBitWidth() /
                             element.getIntOrFloatBitWidth(),
                         element);
}

/// Returns the elements that the bits stand for. A tf32 is an f32 whose last 13 bits are ignored.
Value unpack(VectorBuilder &b, Value bits, xevm::ElemType type) {
  VectorType elements = reinterpreted(bits.getType(), type, b);
  if (type == xevm::ElemType::TF32) {
    bits = b.toWords(bits);
    Value kept = createScalarOrSplatConstant(b, b.getLoc(), bits.getType(), -(int64_t{1} << 13));
    bits = arith::AndIOp::create(b, bits, kept);
  }
  return b.createOrFold<vector::BitCastOp>(elements, bits);
}

Value buildMma(VectorBuilder &b, xevm::MMAOp mma, bool usesDpas) {
  xevm::MMATypesAttr types = mma.getTypes();
  auto isUnsigned = [](xevm::ElemType type) {
    return type == xevm::ElemType::U8 || type == xevm::ElemType::U4;
  };
  MatrixProduct product{unpack(b, mma.getA(), types.getA()),
                        unpack(b, mma.getB(), types.getB()),
                        mma.getC() ? unpack(b, mma.getC(), types.getC()) : Value(),
                        reinterpreted(mma.getType(), types.getD(), b),
                        isUnsigned(types.getA()),
                        isUnsigned(types.getB())};
  return b.createOrFold<vector::BitCastOp>(mma.getType(),
                                           buildFragmentProduct(b, product, usesDpas));
}

} // namespace

bool expandXeMatrixProduct(Operation *op, const EmulationOptions &options) {
  if (!isa<xegpu::DpasOp, xevm::MMAOp>(op))
    return false;
  VectorBuilder b(op);
  Value result;
  if (auto dpas = dyn_cast<xegpu::DpasOp>(op)) {
    bool isUnsigned = dpas.getLhsType().getElementType().isUnsignedInteger();
    MatrixProduct product{dpas.getLhs(),        dpas.getRhs(), dpas.getAcc(),
                          dpas.getResultType(), isUnsigned,    isUnsigned};
    result = product.resultType.getRank() == 1 ? buildFragmentProduct(b, product, options.usesDpas)
                                               : buildWholeProduct(b, product);
  } else {
    result = buildMma(b, cast<xevm::MMAOp>(op), options.usesDpas);
  }
  IRRewriter(op).replaceOp(op, b.retype(result, op->getResult(0).getType()));
  return true;
}

} // namespace passlight::compiler
