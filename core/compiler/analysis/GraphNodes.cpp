#include "core/compiler/analysis/GraphNodes.h"

#include "core/compiler/analysis/Buffers.h"

namespace passlight::compiler {

std::string printedNameOf(Value value, AsmState &names) {
  std::string name;
  llvm::raw_string_ostream stream(name);
  value.printAsOperand(stream, names);
  return name;
}

std::string shapeOf(Type type) {
  auto memref = dyn_cast<BaseMemRefType>(type);
  if (!memref)
    return "descriptor";
  std::string text = memref.hasRank() ? "" : "*x";
  for (int64_t size : memref.hasRank() ? memref.getShape() : ArrayRef<int64_t>())
    text += (ShapedType::isDynamic(size) ? "?" : std::to_string(size)) + "x";
  return text + printed(memref.getElementType());
}

static std::string spaceOf(Value root) {
  if (memorySpaceOf(root) == MemorySpace::Workgroup)
    return nameOf(MemorySpace::Workgroup);
  if (std::optional<gpu::AddressSpace> space = gpuAddressSpaceOf(root))
    return *space == gpu::AddressSpace::Global ? "device" : stringifyAddressSpace(*space).str();
  if (auto alloc = root.getDefiningOp<gpu::AllocOp>())
    return alloc.getHostShared() ? "shared" : "device";
  auto type = dyn_cast<BaseMemRefType>(root.getType());
  if (Attribute space = type ? type.getMemorySpace() : nullptr) {
    auto number = dyn_cast<IntegerAttr>(space);
    return number ? "space " + llvm::toString(number.getValue(), 10, true) : printed(space);
  }
  Region *region = root.getParentRegion();
  if (!region->getParentOfType<gpu::LaunchOp>() && !region->getParentOfType<gpu::GPUModuleOp>())
    return "host";
  return root.getDefiningOp<memref::AllocaOp>() ? "private" : "device";
}

static std::string describeSizes(gpu::KernelDim3 sizes) {
  SmallVector<std::string> parts;
  for (Value size : {sizes.x, sizes.y, sizes.z}) {
    std::optional<int64_t> constant = getConstantIntValue(size);
    parts.push_back(constant ? std::to_string(*constant) : "?");
  }
  while (parts.size() > 1 && parts.back() == "1")
    parts.pop_back();
  return llvm::join(parts, "×");
}

GraphNode describeBuffer(Value value, const BufferAnalysis &analysis, AsmState &names) {
  bool isRoot = analysis.sourcesOf(value).empty();
  GraphNode node{.kind = isRoot ? NodeKind::Buffer : NodeKind::View,
                 .detail = shapeOf(value.getType()),
                 .bytes = staticBytesOf(value.getType()),
                 .isArgument = isRoot && isa<BlockArgument>(value)};
  auto handle = value.getDefiningOp<memref::GetGlobalOp>();
  node.label = handle ? ("@" + handle.getName()).str() : printedNameOf(value, names);
  if (Operation *op = value.getDefiningOp())
    node.origin = isRoot ? op->getName().getStringRef() : op->getName().stripDialect();
  else
    node.origin = isRoot ? "argument" : "carried";
  if (SmallVector<Value, 2> roots = analysis.rootsOf(value); !roots.empty())
    node.space = spaceOf(roots.front());
  return node;
}

GraphNode describeCode(Operation *op, FunctionOpInterface function) {
  auto kernel = [](std::string name, auto launch) {
    std::string grid = describeSizes(launch.getGridSizeOperandValues());
    return GraphNode{NodeKind::Kernel, std::move(name),
                     grid + (grid == "1" ? " block of " : " blocks of ") +
                         describeSizes(launch.getBlockSizeOperandValues())};
  };
  if (auto launch = dyn_cast<gpu::LaunchOp>(op))
    return kernel(launch.getFunction().value_or("gpu.launch").str(), launch);
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
    return kernel(kernelNameOf(launch), launch);
  if (op->getParentOfType<gpu::GPUModuleOp>())
    return {NodeKind::Kernel, function.getName().str(), "kernel body"};
  if (isa<gpu::MemsetOp>(op))
    return {NodeKind::Fill, "gpu.memset", "on the device"};
  if (op == function)
    return {NodeKind::HostCode, "loads and stores", "host code"};
  if (auto call = dyn_cast<func::CallOp>(op))
    return {NodeKind::HostCode, ("call @" + call.getCallee()).str(), "host code"};
  return {NodeKind::HostCode, op->getName().getStringRef().str(), "host code"};
}

std::string qualifiedNameOf(FunctionOpInterface function) {
  Operation *parent = function->getParentOp();
  auto scope = parent->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
  return (scope && parent->getParentOp() ? scope.str() + "::" : "") + function.getName().str();
}

} // namespace passlight::compiler
