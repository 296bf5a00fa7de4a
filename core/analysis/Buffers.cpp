#include "core/analysis/Buffers.h"

#include "core/model/BufferGraph.h"

#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace passlight {

static bool isDescriptor(Type type) {
  if (auto opaque = dyn_cast<OpaqueType>(type))
    return opaque.getDialectNamespace() == "xetile";
  return type.getAbstractType().getName() == "xegpu.tensor_desc";
}

bool isBuffer(Value value) {
  return isa<BaseMemRefType>(value.getType()) || isDescriptor(value.getType());
}

Value viewSourceOf(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumOperands() == 0 || op->getNumRegions() > 0)
    return {};
  Value source;
  if (auto view = dyn_cast<ViewLikeOpInterface>(op))
    source = view.getViewSource();
  else if (isDescriptor(value.getType()) ||
           isa<memref::TransposeOp, memref::ExtractStridedMetadataOp, vector::TypeCastOp,
               UnrealizedConversionCastOp>(op))
    source = op->getOperand(0);
  return source && isBuffer(source) ? source : Value();
}

std::optional<int64_t> elementBytesOf(Type element) {
  if (!element.isIntOrIndexOrFloat() && !isa<ComplexType, VectorType>(element))
    return std::nullopt;
  DataLayout layout;
  llvm::TypeSize size = layout.getTypeSize(element);
  if (size.isScalable())
    return std::nullopt;
  return llvm::alignTo(size.getFixedValue(), layout.getTypeABIAlignment(element));
}

int64_t staticBytesOf(Type buffer) {
  auto type = dyn_cast<MemRefType>(buffer);
  if (!type || !type.hasStaticShape())
    return dynamicSize;
  std::optional<int64_t> bytes = elementBytesOf(type.getElementType());
  return bytes ? *bytes * type.getNumElements() : dynamicSize;
}

Value viewBaseOf(Value buffer) {
  while (Value source = viewSourceOf(buffer))
    buffer = source;
  return buffer;
}

namespace {
/// Counted from the aligned pointer of `base`.
struct ByteRange {
  Value base;
  int64_t begin;
  int64_t end;
};
} // namespace

static std::optional<ByteRange> byteRangeOf(Value buffer) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type || !type.hasStaticShape() || !type.isStrided())
    return std::nullopt;
  auto [strides, offset] = type.getStridesAndOffset();
  std::optional<int64_t> width = elementBytesOf(type.getElementType());
  if (!width || offset < 0 || llvm::any_of(strides, [](int64_t stride) { return stride < 0; }))
    return std::nullopt;
  int64_t last = offset;
  for (auto [size, stride] : llvm::zip(type.getShape(), strides))
    last += (size - 1) * stride;
  // These keep the aligned pointer.
  while (isa_and_present<memref::SubViewOp, memref::CastOp, memref::ReinterpretCastOp,
                         memref::CollapseShapeOp, memref::ExpandShapeOp, memref::TransposeOp>(
      buffer.getDefiningOp()))
    buffer = viewSourceOf(buffer);
  return ByteRange{buffer, offset * *width, (last + 1) * *width};
}

bool areDisjointViews(Value a, Value b) {
  std::optional<ByteRange> x = byteRangeOf(a);
  std::optional<ByteRange> y = x ? byteRangeOf(b) : std::nullopt;
  return y && x->base == y->base && (x->end <= y->begin || y->end <= x->begin);
}

std::optional<int64_t> numberedSpaceOf(Value buffer) {
  auto type = dyn_cast<BaseMemRefType>(buffer.getType());
  if (!type)
    return std::nullopt;
  return type.getMemorySpace() ? getConstantIntValue(type.getMemorySpace()) : 0;
}

Attribute workgroupSpace(MLIRContext *context) {
  return gpu::AddressSpaceAttr::get(context, gpu::AddressSpace::Workgroup);
}

std::optional<gpu::AddressSpace> gpuAddressSpaceOf(Value buffer) {
  auto type = dyn_cast<BaseMemRefType>(buffer.getType());
  auto space = type ? dyn_cast_or_null<gpu::AddressSpaceAttr>(type.getMemorySpace()) : nullptr;
  return space ? std::optional(space.getValue()) : std::nullopt;
}

bool isOnDevice(Value root) {
  return root.getDefiningOp<gpu::AllocOp>() || gpuAddressSpaceOf(root);
}

bool isConstantGlobal(Value root) {
  auto handle = root.getDefiningOp<memref::GetGlobalOp>();
  if (!handle)
    return false;
  auto global =
      SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(handle, handle.getNameAttr());
  return global && global.getConstant();
}

std::string kernelNameOf(StringRef module, StringRef kernel) {
  return (module.starts_with(kernel) ? module : kernel).str();
}

std::string kernelNameOf(gpu::LaunchFuncOp launch) {
  return kernelNameOf(launch.getKernelModuleName().getValue(), launch.getKernelName().getValue());
}

bool isAttribution(Value root) {
  auto argument = dyn_cast<BlockArgument>(root);
  if (!argument || !argument.getOwner()->isEntryBlock() || !isBuffer(root))
    return false;
  Operation *owner = argument.getOwner()->getParentOp();
  auto kernel = dyn_cast<gpu::GPUFuncOp>(owner);
  return kernel ? argument.getArgNumber() >= kernel.getFunctionType().getNumInputs()
                : isa<gpu::LaunchOp>(owner);
}

BlockArgument asFunctionArgument(Value root) {
  auto argument = dyn_cast<BlockArgument>(root);
  return argument && argument.getOwner()->isEntryBlock() && !isAttribution(root) &&
                 isa<FunctionOpInterface>(argument.getOwner()->getParentOp())
             ? argument
             : BlockArgument();
}

std::optional<KernelAbi> matchKernelAbi(LLVM::LLVMFuncOp kernel, TypeRange operands) {
  unsigned passed = kernel.getNumArguments();
  while (passed > 0 &&
         kernel.getArgAttr(passed - 1,
                           LLVM::LLVMDialect::WorkgroupAttributionAttrHelper::getNameStr()))
    --passed;
  KernelAbi abi{.barePointers = passed == operands.size()};
  unsigned next = 0;
  for (Type type : operands) {
    abi.firstArguments.push_back(next);
    next += abi.barePointers ? 1 : expandedCountOf(type);
  }
  return next == passed ? std::optional(abi) : std::nullopt;
}

unsigned expandedCountOf(Type type) {
  if (auto ranked = dyn_cast<MemRefType>(type))
    return 3 + 2 * ranked.getRank();
  return isa<UnrankedMemRefType>(type) ? 2 : 1;
}

} // namespace passlight
