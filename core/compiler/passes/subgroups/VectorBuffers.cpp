#include "core/compiler/passes/subgroups/VectorBuffers.h"

#include "core/compiler/analysis/Buffers.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace passlight::compiler {

constexpr StringLiteral registersLocationName = "registers";

static Location asRegisterAccess(Location location) {
  return NameLoc::get(StringAttr::get(location.getContext(), registersLocationName), location);
}

bool isRegisterAccess(Operation *op) {
  auto named = op->getLoc()->findInstanceOf<NameLoc>();
  return named && named.getName() == registersLocationName;
}

MemRefType VectorBuilder::bufferTypeOf(Type type) {
  MLIRContext *context = type.getContext();
  Type element = signlessTypeOf(getElementTypeOrSelf(type));
  if (element.isInteger() && element.getIntOrFloatBitWidth() < 8)
    element = IntegerType::get(context, 8);
  return MemRefType::get(elementCountOf(type), element, MemRefLayoutAttrInterface(),
                         gpu::AddressSpaceAttr::get(context, gpu::AddressSpace::Private));
}

VectorBuffer VectorBuilder::newBuffer(Type type) {
  Operation *owner = getInsertionBlock()->getParentOp();
  if (!isa<FunctionOpInterface>(owner))
    owner = owner->getParentOfType<FunctionOpInterface>();
  OpBuilder entry = OpBuilder::atBlockBegin(&owner->getRegion(0).front());
  return {memref::AllocaOp::create(entry, asRegisterAccess(getLoc()), bufferTypeOf(type)),
          signlessTypeOf(getElementTypeOrSelf(type))};
}

VectorBuffer VectorBuilder::bufferOf(Value value) {
  // The cast is outside the loops that read the buffer, in case it becomes a store.
  InsertionGuard guard(*this);
  setInsertionPointAfterValue(value);
  auto cast = UnrealizedConversionCastOp::create(*this, asRegisterAccess(getLoc()),
                                                 bufferTypeOf(value.getType()), value);
  return {cast.getResult(0), signlessTypeOf(getElementTypeOrSelf(value))};
}

Value VectorBuilder::valueIn(VectorBuffer buffer, Type type) {
  return UnrealizedConversionCastOp::create(*this, asRegisterAccess(getLoc()), type, buffer.memref)
      .getResult(0);
}

void VectorBuilder::replace(Operation *op, VectorBuffer buffer) {
  op->replaceAllUsesWith(ValueRange(valueIn(buffer, op->getResult(0).getType())));
  op->erase();
}

Value VectorBuilder::load(VectorBuffer buffer, Value position, std::optional<int64_t> count) {
  Location loc = asRegisterAccess(getLoc());
  Type stored = getElementTypeOrSelf(buffer.memref);
  Value value = count ? Value(vector::LoadOp::create(*this, loc, VectorType::get(*count, stored),
                                                     buffer.memref, position))
                      : memref::LoadOp::create(*this, loc, buffer.memref, position);
  return convert(value, buffer.element);
}

void VectorBuilder::store(Value value, VectorBuffer buffer, Value position) {
  Location loc = asRegisterAccess(getLoc());
  value = convert(value, getElementTypeOrSelf(buffer.memref));
  if (isa<VectorType>(value.getType()))
    vector::StoreOp::create(*this, loc, value, buffer.memref, position);
  else
    memref::StoreOp::create(*this, loc, value, buffer.memref, position);
}

void VectorBuilder::copy(VectorBuffer from, VectorBuffer to) {
  Location own = getLoc();
  setLoc(asRegisterAccess(own));
  forEach(from.count(), [&](Value at) { store(load(from, at), to, at); });
  setLoc(own);
}

void VectorBuilder::forEachIndex(ArrayRef<int64_t> shape, function_ref<void(ValueRange)> build) {
  InsertionGuard guard(*this);
  if (int64_t count = computeProduct(shape); count <= maxUnrolled) {
    for (int64_t at : llvm::seq(count))
      build(llvm::map_to_vector(mlir::delinearize(at, computeStrides(shape)),
                                [&](int64_t index) { return constant(index); }));
    return;
  }
  Value zero = constant(0);
  SmallVector<Value> indices;
  for (int64_t size : shape)
    indices.push_back(size == 1 ? zero
                                : enterLoop(zero, constant(size), constant(1)).getInductionVar());
  build(indices);
}

Value VectorBuilder::linearize(ValueRange indices, ArrayRef<int64_t> shape) {
  Value position = constant(0);
  for (auto [index, size] : llvm::zip_equal(indices, shape))
    position = scale(position, size, index);
  return position;
}

Value VectorBuilder::multiplyAdd(Value a, Value b, Value sum) {
  if (!getElementTypeOrSelf(sum).isFloat())
    return add(sum, multiply(a, b));
  auto mayFuse = arith::FastMathFlags::contract;
  return arith::AddFOp::create(*this, sum, arith::MulFOp::create(*this, a, b, mayFuse), mayFuse);
}

static Value materializeBuffer(VectorBuilder &b, Value value) {
  VectorBuffer buffer = b.newBuffer(value.getType());
  value = b.signless(value);
  if (isa<VectorType>(value.getType()))
    value =
        b.createOrFold<vector::ShapeCastOp>(VectorType::get(buffer.count(), buffer.element), value);
  b.store(value, buffer, b.constant(0));
  return buffer.memref;
}

static Value materializeValue(VectorBuilder &b, Value memref, Type type) {
  Type signless = signlessTypeOf(type);
  VectorBuffer buffer{memref, getElementTypeOrSelf(signless)};
  if (!isa<VectorType>(type))
    return b.retype(b.load(buffer, b.constant(0)), type);
  Value flat = b.load(buffer, b.constant(0), buffer.count());
  return b.retype(b.createOrFold<vector::ShapeCastOp>(signless, flat), type);
}

static void moveLargestToHeap(MutableArrayRef<memref::AllocaOp> buffers,
                              FunctionOpInterface function) {
  constexpr int64_t stackBytes = 48 << 10;
  Block &entry = function.getFunctionBody().front();
  std::ranges::sort(buffers, {},
                    [](memref::AllocaOp each) { return staticBytesOf(each.getType()); });
  int64_t bytes = 0;
  for (memref::AllocaOp buffer : buffers) {
    bytes += staticBytesOf(buffer.getType());
    if (bytes <= stackBytes)
      continue;
    OpBuilder b(&*llvm::find_if_not(entry, llvm::IsaPred<memref::AllocaOp>));
    Value heap = memref::AllocOp::create(b, buffer.getLoc(), buffer.getType());
    for (Block &block : function.getFunctionBody()) {
      b.setInsertionPoint(block.getTerminator());
      if (block.hasNoSuccessors())
        memref::DeallocOp::create(b, buffer.getLoc(), heap);
    }
    buffer.replaceAllUsesWith(heap);
    buffer.erase();
  }
}

int64_t finishVectorBuffers(FunctionOpInterface function, bool hasHeap) {
  auto findCasts = [&] {
    SmallVector<UnrealizedConversionCastOp> casts;
    function.walk([&](UnrealizedConversionCastOp cast) {
      if (isRegisterAccess(cast))
        casts.push_back(cast);
    });
    return casts;
  };
  reconcileUnrealizedCasts(findCasts());
  for (UnrealizedConversionCastOp cast : findCasts()) {
    VectorBuilder b(cast);
    Value result = cast.getResult(0);
    result.replaceAllUsesWith(isa<MemRefType>(result.getType())
                                  ? materializeBuffer(b, cast.getOperand(0))
                                  : materializeValue(b, cast.getOperand(0), result.getType()));
    cast.erase();
  }
  auto buffers = llvm::filter_to_vector(function.getFunctionBody().getOps<memref::AllocaOp>(),
                                        isRegisterAccess);
  int64_t bytes = 0;
  for (memref::AllocaOp buffer : buffers)
    bytes += staticBytesOf(buffer.getType());
  if (hasHeap)
    moveLargestToHeap(buffers, function);
  return bytes;
}

} // namespace passlight::compiler
