// dpas is the built-in of cl_intel_subgroup_matrix_multiply_accumulate. The block loads are the
// compiler's own built-ins, and only those that it has had since the driver of Debian 12. That
// driver does not know cl_intel_subgroup_2d_block_io, and leaves its calls unresolved in silence.

#include "core/compiler/passes/xegpu/NativeInstructions.h"

#include "core/compiler/passes/lowering/KernelModules.h"
#include "core/compiler/passes/subgroups/SubgroupPrimitives.h"

namespace passlight::compiler {
namespace {

/// A block load, which gives each lane 32 bytes.
struct BlockLoad {
  StringLiteral suffix;
  /// The width of the integers in the vector that it returns, and of its unit along a row.
  unsigned resultBits;
  unsigned unitBits;
  /// The size of one block in memory, with its columns in bytes, and the number of blocks.
  int64_t rows;
  int64_t rowBytes;
  int64_t count;
};

constexpr int64_t bytesPerLoad = 32;

std::optional<BlockLoad> chooseBlockLoad(const BlockShape &shape, int64_t elementBytes) {
  int64_t rowBytes = shape.columns * elementBytes;
  std::optional<BlockLoad> load;
  // Transposing whole words also transposes their halves, since a lane gets all of its row.
  if (shape.isTransposed)
    return shape.rows == xeSubgroupSize && rowBytes % 32 == 0 && elementBytes <= 4
               ? std::optional(BlockLoad{"transpose_u32_k8", 32, 32, 16, 32, 1})
               : std::nullopt;
  if (shape.packing > 1 && shape.columns == xeSubgroupSize)
    load = elementBytes == 2 ? BlockLoad{"transform_u16_k16", 32, 16, 16, 32, 1}
                             : BlockLoad{"transform_u8_k32", 32, 8, 32, 16, 1};
  else if (shape.packing == 1 && rowBytes == 32 && elementBytes <= 2)
    load = elementBytes == 2 ? BlockLoad{"u16_m8k16v2", 16, 16, 8, 32, 2}
                             : BlockLoad{"u8_m8k32v2", 16, 8, 8, 32, 2};
  return load && shape.rows % load->rows == 0 ? load : std::nullopt;
}

/// Builds the test of the rules in cl_intel_subgroup_2d_block_io. Most of it folds, and the rest
/// does once the alignment of the kernel's arguments is known.
Value isLegalSurface(VectorBuilder &b, const Surface &surface, int64_t elementBytes) {
  constexpr int64_t maxExtent = 1 << 24;
  auto isMultiple = [&](Value value, int64_t factor) {
    return b.isBelow(b.createOrFold<arith::AndIOp>(value, b.constant(factor - 1)), b.constant(1));
  };
  auto isWithin = [&](Value value, Value least, int64_t most) {
    return b.both(b.isBelow(value, b.constant(most + 1)),
                  b.isBelow(least, b.add(value, b.constant(1))));
  };
  Value width = b.multiply(surface.width, b.constant(elementBytes));
  Value address =
      b.castIndex(LLVM::PtrToIntOp::create(b, b.getI64Type(), surface.base), b.getIndexType());
  Value isLegal;
  for (Value rule :
       {isWithin(width, b.constant(64), maxExtent), isMultiple(width, 4),
        isWithin(surface.height, b.constant(1), maxExtent),
        isWithin(surface.pitchBytes, width, maxExtent), isMultiple(surface.pitchBytes, 16),
        isMultiple(b.multiply(surface.column, b.constant(elementBytes)), 4),
        isMultiple(address, 64)})
    isLegal = b.both(isLegal, rule);
  return isLegal;
}

/// Builds one block load, at a distance in rows and bytes from the surface's position.
Value callBlockLoad(VectorBuilder &b, const BlockLoad &load, const Surface &surface,
                    int64_t elementBytes, int64_t rows, int64_t bytes) {
  auto narrow = [&](Value index) { return b.castIndex(index, b.getI32Type()); };
  auto lessOne = [&](Value size) { return narrow(b.subtract(size, b.constant(1))); };
  Value x = b.createOrFold<arith::ShRSIOp>(b.scale(surface.column, elementBytes, b.constant(bytes)),
                                           b.constant(llvm::Log2_32(load.unitBits / 8)));
  Value position = vector::FromElementsOp::create(
      b, VectorType::get(2, b.getI32Type()),
      ValueRange{narrow(x), narrow(b.add(surface.row, b.constant(rows)))});
  return callSpirvBuiltin(
      b, (blockLoadPrefix + load.suffix).str(),
      {LLVM::PtrToIntOp::create(b, b.getI64Type(), surface.base),
       lessOne(b.multiply(surface.width, b.constant(elementBytes))), lessOne(surface.height),
       lessOne(surface.pitchBytes), position},
      VectorType::get(bytesPerLoad * 8 / load.resultBits, b.getIntegerType(load.resultBits)));
}

} // namespace

Type MatrixProduct::sumType() const {
  Type element = resultType.getElementType();
  Builder builder(element.getContext());
  if (element.getIntOrFloatBitWidth() > 32)
    return signlessTypeOf(element);
  return element.isFloat() ? Type(builder.getF32Type()) : builder.getI32Type();
}

Value buildNativeProduct(VectorBuilder &b, const MatrixProduct &product) {
  Type element = signlessTypeOf(getElementTypeOrSelf(product.left));
  Type wide = product.sumType();
  bool isInteger = element.isInteger(8) && wide.isInteger(32);
  int64_t depth = isInteger ? 32 : 16;
  if ((!isInteger && !((element.isF16() || element.isBF16()) && wide.isF32())) ||
      signlessTypeOf(getElementTypeOrSelf(product.right)) != element ||
      product.resultType.getNumElements() != 8 || elementCountOf(product.left) != depth / 2 ||
      elementCountOf(product.right) != depth)
    return {};
  auto nameOfType = [&](bool isUnsigned) {
    return !isInteger ? printed(element) : isUnsigned ? "u8" : "i8";
  };
  std::string name = "intel_sub_group_" + nameOfType(product.isLeftUnsigned) + '_' +
                     nameOfType(product.isRightUnsigned) + matrixProductInfix.str() +
                     std::to_string(depth);
  // In a mangled name, S0_ repeats the type of the second parameter.
  name = "_Z" + std::to_string(name.size()) + name +
         (isInteger && product.isLeftUnsigned ? "Dv8_t" : "Dv8_s") +
         (!isInteger                ? "Dv8_iDv8_f"
          : product.isRightUnsigned ? "Dv8_jDv8_i"
                                    : "Dv8_iS0_");
  auto asIntegers = [&](Value fragment, unsigned bits) {
    return b.createOrFold<vector::BitCastOp>(VectorType::get(8, b.getIntegerType(bits)),
                                             b.signless(fragment));
  };
  auto sumType = VectorType::get(8, wide);
  Value sum = callSpirvBuiltin(
      b, name,
      {asIntegers(product.left, 16), asIntegers(product.right, 32),
       product.start ? b.convert(b.signless(product.start), wide) : b.zeroOf(sumType)},
      sumType);
  return b.convert(sum, signlessTypeOf(product.resultType.getElementType()));
}

bool loadBlockNatively(VectorBuilder &b, const Surface &surface, const BlockShape &shape,
                       VectorBuffer values) {
  int64_t elementBytes = bytesOfElement(values);
  std::optional<BlockLoad> load = chooseBlockLoad(shape, elementBytes);
  unsigned space = cast<LLVM::LLVMPointerType>(surface.base.getType()).getAddressSpace();
  if (!load || shape.rows == 0 || values.count() * xeSubgroupSize != shape.elementCount() ||
      space != llvm::to_underlying(AddressSpace::Global))
    return false;
  auto branch = scf::IfOp::create(b, isLegalSurface(b, surface, elementBytes), true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.elseBlock());
  transferBlock(b, surface, shape, values, /*isStore=*/false);

  b.setInsertionPointToStart(branch.thenBlock());
  int64_t rowBytes = shape.columns * elementBytes;
  int64_t perBlock = values.count() / shape.count;
  int64_t perPart = bytesPerLoad / elementBytes / load->count;
  // A lane's elements run down the block, or along its row if the block is transposed.
  for (int64_t block = 0; block < shape.count; block += load->count)
    for (int64_t part = 0; part < perBlock / perPart; ++part) {
      Value loaded =
          callBlockLoad(b, *load, surface, elementBytes, shape.isTransposed ? 0 : part * load->rows,
                        block * rowBytes + (shape.isTransposed ? part * load->rowBytes : 0));
      loaded = b.createOrFold<vector::BitCastOp>(
          VectorType::get(perPart * load->count, values.element), loaded);
      for (int64_t at = 0; at < std::min(load->count, shape.count - block); ++at)
        b.store(b.createOrFold<vector::ExtractStridedSliceOp>(loaded, at * perPart, perPart, 1),
                values, b.constant((block + at) * perBlock + part * perPart));
    }
  return true;
}

} // namespace passlight::compiler
