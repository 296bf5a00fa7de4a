// Expands XeGPU's descriptors, and the accesses of XeGPU and XeVM.
//
// A block descriptor becomes a vector of the fields of a Surface. A scattered one becomes a vector
// of its offsets, followed by its base address. A mem_desc becomes its address.

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/analysis/XeGpuBlocks.h"
#include "core/compiler/codegen/Rewriting.h"
#include "core/compiler/passes/lowering/KernelModules.h"
#include "core/compiler/passes/xegpu/Emulation.h"
#include "core/compiler/passes/xegpu/NativeInstructions.h"

namespace passlight::compiler {
namespace {

enum SurfaceField : uint8_t { Address, Height, Width, PitchBytes, Row, Column, FieldCount };

int64_t offsetCountOf(xegpu::TensorDescType type) {
  return type.getNumElements() / type.getChunkSizeAsInt();
}

class XeMemoryExpander {
public:
  XeMemoryExpander(Operation *op, const EmulationOptions &options)
      : op(op), b(op), options(options) {
    Operation *function = op->getParentOfType<FunctionOpInterface>();
    isAtLaneLevel = recordedSubgroupModel(function).level == KernelLevel::Lane;
    if (constexpr int64_t maxUnrolled = 64; options.isForGpu && isAtLaneLevel)
      b.maxUnrolled = maxUnrolled;
  }

  bool expand() {
    return TypeSwitch<Operation *, bool>(op)
        .Case<xegpu::CreateNdDescOp, xegpu::UpdateNdOffsetOp, xegpu::CreateDescOp,
              xegpu::UpdateOffsetOp, xegpu::CreateMemDescOp, xegpu::LoadNdOp, xegpu::StoreNdOp,
              xegpu::LoadGatherOp, xegpu::StoreScatterOp, xegpu::AtomicRMWOp, xegpu::LoadMatrixOp,
              xegpu::StoreMatrixOp, xevm::BlockLoadOp, xevm::BlockStoreOp, xevm::BlockLoad2dOp,
              xevm::BlockStore2dOp>([&](auto each) {
          if (Value result = build(each))
            op->getResult(0).replaceAllUsesWith(b.retype(result, op->getResult(0).getType()));
          op->erase();
          return true;
        })
        .Default([](Operation *) { return false; });
  }

private:
  Value storageOf(Value descriptor) {
    return b.retype(descriptor, storageTypeOfDescriptor(descriptor.getType()));
  }

  Value toPointer(Value address, bool isWorkgroupMemory) {
    AddressSpace space = isWorkgroupMemory ? AddressSpace::Workgroup : AddressSpace::Global;
    return LLVM::IntToPtrOp::create(
        b, LLVM::LLVMPointerType::get(b.getContext(), llvm::to_underlying(space)),
        b.castIndex(address, b.getI64Type()));
  }

  Value toPointer(Value address, xegpu::TensorDescType type) {
    return toPointer(address, type.getMemorySpace() == xegpu::MemorySpace::SLM);
  }

  /// Returns the address of a memref's first element, or the address that an integer holds.
  Value addressOf(Value source) {
    auto type = dyn_cast<MemRefType>(source.getType());
    if (!type)
      return arith::IndexCastUIOp::create(b, b.getIndexType(), b.signless(source));
    Value aligned = memref::ExtractAlignedPointerAsIndexOp::create(b, source);
    auto metadata = memref::ExtractStridedMetadataOp::create(b, source);
    return b.scale(b.valueOf(metadata.getConstifiedMixedOffset()),
                   type.getElementTypeBitWidth() / 8, aligned);
  }

  /// Returns a buffer for what the op loads, or the one with the value that it stores.
  VectorBuffer bufferFor(Value value) {
    return value.getDefiningOp() == op ? b.newBuffer(value.getType()) : b.bufferOf(value);
  }
  bool isStore() const { return op->getNumResults() == 0; }
  Value resultIn(VectorBuffer values) {
    return isStore() ? Value() : b.valueIn(values, op->getResult(0).getType());
  }

  // Block descriptors and their accesses.

  Value build(xegpu::CreateNdDescOp create) {
    auto valuesOf = [&](ArrayRef<OpFoldResult> mixed) {
      return getValueOrCreateConstantIndexOp(b, b.getLoc(), mixed);
    };
    SmallVector<Value> sizes;
    SmallVector<Value> strides;
    if (isa<MemRefType>(create.getSourceType())) {
      auto metadata = memref::ExtractStridedMetadataOp::create(b, create.getSource());
      sizes = valuesOf(metadata.getConstifiedMixedSizes());
      strides = valuesOf(metadata.getConstifiedMixedStrides());
    }
    if (create.getConstShape())
      sizes = valuesOf(create.getMixedSizes());
    if (create.getConstStrides())
      strides = valuesOf(create.getMixedStrides());
    SmallVector<Value> offsets = valuesOf(create.getMixedOffsets());
    offsets.resize(sizes.size(), b.constant(0));

    // The block spans the innermost dimensions, and the others only move its base.
    int64_t rank = create.getType().getRank();
    int64_t bytes = create.getType().getElementTypeBitWidth() / 8;
    size_t outer = sizes.size() - rank;
    Value address = addressOf(create.getSource());
    for (size_t at = 0; at < outer; ++at)
      address = b.scale(b.multiply(offsets[at], strides[at]), bytes, address);
    bool hasRows = rank > 1;
    SmallVector<Value> fields{address,
                              hasRows ? sizes[outer] : b.constant(1),
                              sizes.back(),
                              b.multiply(strides[outer], b.constant(bytes)),
                              hasRows ? offsets[outer] : b.constant(0),
                              offsets.back()};
    return vector::FromElementsOp::create(b, storageTypeOfDescriptor(create.getType()), fields);
  }

  /// Returns the descriptor's fields, with the block moved by the offsets.
  SmallVector<Value> fieldsOf(Value descriptor, ArrayRef<OpFoldResult> offsets) {
    Value storage = storageOf(descriptor);
    SmallVector<Value> fields;
    for (int64_t at = 0; at < FieldCount; ++at)
      fields.push_back(vector::ExtractOp::create(b, storage, at));
    for (auto [field, offset] : llvm::zip(std::array{Column, Row}, llvm::reverse(offsets)))
      fields[field] = b.add(fields[field], b.valueOf(offset));
    return fields;
  }

  Value build(xegpu::UpdateNdOffsetOp update) {
    return vector::FromElementsOp::create(
        b, storageTypeOfDescriptor(update.getType()),
        fieldsOf(update.getTensorDesc(), update.getMixedOffsets()));
  }

  /// The hardware checks the bounds only of two-dimensional blocks.
  Surface surfaceOf(TypedValue<xegpu::TensorDescType> descriptor, ArrayRef<OpFoldResult> offsets) {
    xegpu::TensorDescType type = descriptor.getType();
    SmallVector<Value> fields = fieldsOf(descriptor, offsets);
    return {toPointer(fields[Address], type),
            fields[Height],
            fields[Width],
            fields[PitchBytes],
            fields[Row],
            fields[Column],
            type.getRank() > 1 && type.getBoundaryCheck()};
  }

  void transfer(const Surface &surface, const BlockShape &shape, VectorBuffer values) {
    unsigned space = cast<LLVM::LLVMPointerType>(surface.base.getType()).getAddressSpace();
    if (options.checksBlocks && shape.rows > 0 &&
        space != llvm::to_underlying(AddressSpace::Workgroup)) {
      Value bytes = b.constant(bytesOfElement(values));
      SmallVector<Value> arguments{LLVM::PtrToIntOp::create(b, b.getI64Type(), surface.base)};
      for (Value field : {b.multiply(surface.width, bytes), surface.height, surface.pitchBytes,
                          b.multiply(surface.column, bytes)})
        arguments.push_back(b.castIndex(field, b.getI64Type()));
      createLlvmCall(b, b.getLoc(), op->getParentOfType<gpu::GPUModuleOp>(),
                     "passlight_check_block", arguments, Type());
    }
    if (isStore() || !options.usesBlockLoads || !loadBlockNatively(b, surface, shape, values))
      transferBlock(b, surface, shape, values, isStore());
  }

  Value transferNd(auto access, bool isTransposed, bool isPacked) {
    xegpu::TensorDescType type = access.getTensorDescType();
    BlockShape shape{type.getRank() > 1 ? type.getDimSize(0) : 0, type.getShape().back(),
                     type.getArrayLength(), isTransposed && type.getRank() > 1};
    if (isPacked && type.getRank() > 1)
      shape.packing = packingOf(type);
    VectorBuffer values = bufferFor(access.getValue());
    transfer(surfaceOf(access.getTensorDesc(), access.getMixedOffsets()), shape, values);
    return resultIn(values);
  }

  Value build(xegpu::LoadNdOp load) {
    return transferNd(load, isTransposing(load), load.getPacked().has_value());
  }

  Value build(xegpu::StoreNdOp store) { return transferNd(store, false, false); }

  /// XeVM's vectors only carry bits, so their elements need not be those of the block.
  Value transfer2d(auto access, Value value, const BlockShape &shape) {
    auto type = cast<VectorType>(value.getType());
    unsigned bits = access.getElemSizeInBits();
    auto elements = VectorType::get(type.getNumElements() * type.getElementTypeBitWidth() / bits,
                                    b.getIntegerType(bits));
    auto index = [&](Value field) { return b.castIndex(field, b.getIndexType()); };
    Surface surface{access.getPtr(),
                    index(access.getBaseHeight()),
                    b.divide(index(access.getBaseWidth()), b.constant(bits / 8)),
                    index(access.getBasePitch()),
                    index(access.getY()),
                    index(access.getX())};
    VectorBuffer values = isStore() ? b.bufferOf(b.createOrFold<vector::BitCastOp>(elements, value))
                                    : b.newBuffer(elements);
    transfer(surface, shape, values);
    return isStore() ? Value()
                     : b.createOrFold<vector::BitCastOp>(type, b.valueIn(values, elements));
  }

  Value build(xevm::BlockLoad2dOp load) {
    return transfer2d(load, load.getRes(),
                      {load.getTileHeight(), load.getTileWidth(), load.getVBlocks(),
                       load.getTranspose(),
                       load.getPackRegister() ? std::max(32 / load.getElemSizeInBits(), 1U) : 1});
  }

  Value build(xevm::BlockStore2dOp store) {
    return transfer2d(store, store.getStoredVal(), {store.getTileHeight(), store.getTileWidth()});
  }

  /// Transfers a one-dimensional block at the pointer, of which `value` is this lane's fragment.
  Value transfer1d(Value pointer, Value value) {
    VectorBuffer values = bufferFor(value);
    Value zero = b.constant(0);
    transfer({pointer, zero, zero, zero, zero, zero, /*isBounded=*/false},
             {.columns = values.count() * b.subgroupSize}, values);
    return resultIn(values);
  }

  Value build(xevm::BlockLoadOp load) { return transfer1d(load.getPtr(), load.getRes()); }
  Value build(xevm::BlockStoreOp store) { return transfer1d(store.getPtr(), store.getVal()); }

  // Scattered descriptors, gathers and scatters.

  Value build(xegpu::CreateDescOp create) {
    Type type = storageTypeOfDescriptor(create.getType());
    VectorBuffer storage = b.newBuffer(type);
    b.copy(b.bufferOf(create.getOffsets()), storage);
    b.store(addressOf(create.getSource()), storage, b.constant(storage.count() - 1));
    return b.valueIn(storage, type);
  }

  Value build(xegpu::UpdateOffsetOp update) {
    Type type = storageTypeOfDescriptor(update.getType());
    VectorBuffer steps = b.bufferOf(update.getOffsets());
    VectorBuffer storage = b.newBuffer(type);
    b.copy(b.bufferOf(storageOf(update.getTensorDesc())), storage);
    b.forEach(steps.count(), [&](Value at) {
      b.store(b.add(b.load(storage, at), b.load(steps, at)), storage, at);
    });
    return b.valueIn(storage, type);
  }

  /// Calls `access` with the pointer, the position and the length of each chunk that the mask
  /// enables. The others load zeros.
  void forEachChunk(Value source, Value offsetVector, Value mask, VectorBuffer values,
                    function_ref<void(Value, Value, int64_t)> access) {
    auto type = dyn_cast<xegpu::TensorDescType>(source.getType());
    VectorBuffer offsets = b.bufferOf(type ? storageOf(source) : offsetVector);
    int64_t count = type ? offsetCountOf(type) : offsets.count();
    bool isWorkgroupMemory =
        isa<MemRefType>(source.getType())
            ? memorySpaceOf(source, /*isInKernel=*/true) == MemorySpace::Workgroup
            : source.getType().isInteger(32);
    Value base = type ? toPointer(b.load(offsets, b.constant(count)), type)
                      : toPointer(addressOf(source), isWorkgroupMemory);
    VectorBuffer isEnabled = b.bufferOf(mask);
    int64_t chunk = values.count() / count;
    if (!isStore())
      b.forEach(values.count(), [&](Value at) { b.store(b.zeroOf(values.element), values, at); });
    b.forEach(count, [&](Value at) {
      Value inMask = b.divide(b.multiply(at, b.constant(isEnabled.count())), b.constant(count));
      b.buildIf(b.load(isEnabled, inMask), [&] {
        Value bytes = b.multiply(b.load(offsets, at), b.constant(bytesOfElement(values)));
        access(offsetPointer(b, base, bytes), b.multiply(at, b.constant(chunk)), chunk);
      });
    });
  }

  Value transferScattered(auto access, Value source) {
    VectorBuffer values = bufferFor(access.getValue());
    forEachChunk(source, access.getOffsets(), access.getMask(), values,
                 [&](Value pointer, Value position, int64_t count) {
                   transferElements(b, pointer, values, position, count, isStore());
                 });
    return resultIn(values);
  }

  Value build(xegpu::LoadGatherOp load) { return transferScattered(load, load.getSource()); }
  Value build(xegpu::StoreScatterOp store) { return transferScattered(store, store.getDest()); }

  /// Builds a compare-and-swap loop, which serves every kind, and returns the old value.
  Value updateAtomically(arith::AtomicRMWKind kind, Value pointer, Value operand) {
    Type type = operand.getType();
    Type bits = b.getIntegerType(type.getIntOrFloatBitWidth());
    auto loop = scf::WhileOp::create(b, bits, Value(LLVM::LoadOp::create(b, bits, pointer)),
                                     nullptr, nullptr);
    b.setInsertionPointToStart(loop.getAfterBody());
    scf::YieldOp::create(b, loop.getAfterArguments());
    b.setInsertionPointToStart(loop.getBeforeBody());
    Value expected = loop.getBeforeArguments()[0];
    Value updated = operand;
    if (kind != arith::AtomicRMWKind::assign)
      updated = arith::getReductionOp(kind, b, b.getLoc(),
                                      b.createOrFold<arith::BitcastOp>(type, expected), operand);
    Value swap = LLVM::AtomicCmpXchgOp::create(
        b, pointer, expected, b.createOrFold<arith::BitcastOp>(bits, updated),
        LLVM::AtomicOrdering::acq_rel, LLVM::AtomicOrdering::monotonic);
    Value seen = LLVM::ExtractValueOp::create(b, swap, 0);
    scf::ConditionOp::create(b, arith::CmpIOp::create(b, arith::CmpIPredicate::ne, seen, expected),
                             seen);
    b.setInsertionPointAfter(loop);
    return b.createOrFold<arith::BitcastOp>(type, loop.getResult(0));
  }

  Value build(xegpu::AtomicRMWOp atomic) {
    VectorBuffer operands = b.bufferOf(atomic.getValue());
    VectorBuffer old = b.newBuffer(atomic.getType());
    auto update = [&](Value pointer, Value position, int64_t count) {
      b.forEach(count, [&](Value at) {
        Value element = offsetPointer(b, pointer, b.multiply(at, b.constant(bytesOfElement(old))));
        Value place = b.add(position, at);
        b.store(updateAtomically(atomic.getKind(), element, b.load(operands, place)), old, place);
      });
    };
    forEachChunk(atomic.getTensorDesc(), {}, atomic.getMask(), old, update);
    return resultIn(old);
  }

  // Matrices in workgroup memory.

  Value build(xegpu::CreateMemDescOp create) { return addressOf(create.getSource()); }

  /// A vector of the matrix's rank is a block of it, and any other value is contiguous in memory.
  Value transferMatrix(auto access, Value value) {
    auto matrix = cast<xegpu::MemDescType>(access.getMemDesc().getType());
    Value base = toPointer(storageOf(access.getMemDesc()), /*isWorkgroupMemory=*/true);
    SmallVector<OpFoldResult> origin = access.getMixedOffsets();
    auto pointerTo = [&](ArrayRef<OpFoldResult> indices) {
      Value bytes = b.constant(matrix.getElementType().getIntOrFloatBitWidth() / 8);
      return offsetPointer(b, base,
                           b.multiply(matrix.getLinearOffsets(b, b.getLoc(), indices), bytes));
    };
    if (access.getSubgroupBlockIo() && isAtLaneLevel)
      return transfer1d(pointerTo(origin), value);
    VectorBuffer values = bufferFor(value);
    auto type = dyn_cast<VectorType>(value.getType());
    if (!type || type.getRank() != std::ssize(origin)) {
      transferElements(b, pointerTo(origin), values, b.constant(0), values.count(), isStore());
      return resultIn(values);
    }
    b.forEachIndex(type.getShape(), [&](ValueRange at) {
      SmallVector<OpFoldResult> indices;
      for (auto [first, index] : llvm::zip(origin, at))
        indices.push_back(b.add(b.valueOf(first), index));
      transferElements(b, pointerTo(indices), values, b.linearize(at, type.getShape()), 1,
                       isStore());
    });
    return resultIn(values);
  }

  Value build(xegpu::LoadMatrixOp load) { return transferMatrix(load, load.getRes()); }
  Value build(xegpu::StoreMatrixOp store) { return transferMatrix(store, store.getData()); }

  Operation *op;
  VectorBuilder b;
  const EmulationOptions &options;
  bool isAtLaneLevel;
};

} // namespace

Type storageTypeOfDescriptor(Type type) {
  Type index = IndexType::get(type.getContext());
  if (auto tensor = dyn_cast<xegpu::TensorDescType>(type))
    return VectorType::get(tensor.isScattered() ? offsetCountOf(tensor) + 1 : int64_t{FieldCount},
                           index);
  if (isa<xegpu::NbarrierType>(type))
    return VectorType::get(2, IntegerType::get(type.getContext(), 8));
  return isa<xegpu::MemDescType>(type) ? index : Type();
}

bool expandXeMemoryOp(Operation *op, const EmulationOptions &options) {
  return XeMemoryExpander(op, options).expand();
}

} // namespace passlight::compiler
