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

unsigned expandedCountOf(Type type) {
  if (auto ranked = dyn_cast<MemRefType>(type))
    return 3 + 2 * ranked.getRank();
  return isa<UnrankedMemRefType>(type) ? 2 : 1;
}

} // namespace passlight
