#include "core/codegen/Compile.h"

#include "core/codegen/CpuKernels.h"
#include "core/codegen/EntryPoint.h"
#include "core/codegen/HostLibrary.h"
#include "core/codegen/HostLowering.h"
#include "core/codegen/SpirvKernels.h"
#include "core/passes/Passes.h"

#include "mlir/Pass/PassRegistry.h"
#include "llvm/Linker/Linker.h"

namespace passlight {
namespace {

bool usesDialect(ModuleOp module, StringRef dialect) {
  auto stopAtUse = [&](Operation *op) {
    return op->getName().getDialectNamespace() == dialect ? WalkResult::interrupt()
                                                          : WalkResult::advance();
  };
  return module.walk(stopAtUse).wasInterrupted();
}

bool usesTensors(ModuleOp module) {
  auto stopAtTensor = [](Block *block) {
    auto hasTensor = [](TypeRange types) { return llvm::any_of(types, llvm::IsaPred<TensorType>); };
    bool found = hasTensor(block->getArgumentTypes()) || llvm::any_of(*block, [&](Operation &op) {
                   return hasTensor(op.getResultTypes());
                 });
    return found ? WalkResult::interrupt() : WalkResult::advance();
  };
  return module.walk(stopAtTensor).wasInterrupted();
}

/// Takes any stage to buffers on the host and lowered kernels. A pass with nothing to do is
/// harmless.
std::string remainingPipeline(ModuleOp module, StringRef target) {
  std::string pipeline = "symbol-dce,";
  if (usesDialect(module, "tosa"))
    pipeline +=
        "func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith{include-apply-rescale},"
        "tosa-to-tensor,tosa-to-scf),canonicalize,";
  if (usesTensors(module))
    pipeline += "convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries "
                "function-boundary-type-conversion=identity-layout-map "
                "allow-return-allocs-from-loops},";
  if (usesDialect(module, "bufferization"))
    pipeline += "bufferization-lower-deallocations,";
  return pipeline +
         "convert-bufferization-to-memref,expand-realloc,convert-math-to-funcs{min-width-of-fpowi-"
         "exponent=33},gpu-kernel-outlining,lower-kernels{target=" +
         target.str() + "}";
}

KernelParameter describeParameter(LLVM::LLVMFuncOp kernel, llvm::Argument &parameter) {
  const llvm::DataLayout &layout = parameter.getParent()->getDataLayout();
  if (!parameter.getType()->isPointerTy())
    return {ParameterKind::Value,
            static_cast<int64_t>(layout.getTypeAllocSize(parameter.getType()))};
  auto attribution = kernel.getArgAttrOfType<LLVM::WorkgroupAttributionAttr>(
      parameter.getArgNo(), LLVM::LLVMDialect::WorkgroupAttributionAttrHelper::getNameStr());
  if (!attribution)
    return {ParameterKind::Pointer, sizeof(void *)};
  Type element = attribution.getElementType().getValue();
  DataLayout sizes;
  int64_t width = static_cast<int64_t>(
      llvm::alignTo(sizes.getTypeSize(element), sizes.getTypeABIAlignment(element)));
  return {ParameterKind::Workgroup, attribution.getNumElements().getInt() * width};
}

class BundleCompiler {
public:
  BundleCompiler(ModuleOp module, const CompileOptions &options)
      : module(module), options(options), host(LlvmTarget::host(options.portable)),
        manifest{.target = options.target, .entry = options.entry} {}

  FailureOr<Manifest> run(FunctionOpInterface entry, function_ref<OpPlace(Operation *)> placeOf) {
    markPlaces(placeOf);
    manifest.sites.push_back(makeSite(entry, EventKind::Host, "@" + manifest.entry.name));
    for (auto symbol : module.getOps<SymbolOpInterface>())
      symbol.setVisibility(symbol == entry ? SymbolTable::Visibility::Public
                                           : SymbolTable::Visibility::Private);
    PassManager passes(module->getName());
    if (failed(parsePassPipeline(remainingPipeline(module, options.target), passes)) ||
        failed(passes.run(module)))
      return failure();
    for (auto kernels : llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>())) {
      if (failed(compileKernels(kernels)))
        return failure();
      kernels.erase();
    }
    if (failed(compileHost()))
      return failure();
    return manifest;
  }

private:
  /// Wraps each op's location with its place, so that the ops it is lowered to still tell it.
  void markPlaces(function_ref<OpPlace(Operation *)> placeOf) {
    module.walk([&](Operation *op) {
      op->setLoc(OpaqueLoc::get(places.size(), TypeID::get<OpPlace>(), op->getLoc()));
      places.push_back(placeOf(op));
    });
  }

  Site makeSite(Operation *op, EventKind kind, std::string name) const {
    auto mark = op->getLoc()->findInstanceOf<OpaqueLoc>();
    OpPlace place = mark ? places[mark.getUnderlyingLocation()] : OpPlace();
    return {kind, std::move(name), place.line, place.sourceLine};
  }

  static LogicalResult report(Operation *op, llvm::Error error) {
    return error ? emitError(op->getLoc()) << llvm::toString(std::move(error)) : success();
  }

  LogicalResult checkTarget(gpu::GPUModuleOp kernels) const {
    auto target = kernels->getAttrOfType<StringAttr>(kernelTargetAttribute);
    if (target && target == options.target)
      return success();
    return emitError(kernels.getLoc())
           << "the kernels in @" << kernels.getName() << " were lowered "
           << (target ? "for " + target.str() : "by another pass than lower-kernels")
           << ", and this device needs " << options.target
           << "; run an earlier stage, or use lower-kernels without a target";
  }

  LogicalResult compileKernels(gpu::GPUModuleOp kernels) {
    auto functions = llvm::filter_to_vector(kernels.getOps<LLVM::LLVMFuncOp>(), [](auto function) {
      return gpu::GPUDialect::isKernel(function) && !function.isExternal();
    });
    if (functions.empty())
      return success();
    if (failed(checkTarget(kernels)))
      return failure();
    bool forCpu = options.target == "cpu";
    // The SPIR-V back end keeps state from one module to the next, and crashes on it.
    std::optional<LlvmTarget> spirv = forCpu ? std::nullopt : std::optional(LlvmTarget::spirv());
    const LlvmTarget &target = spirv ? *spirv : host;
    std::unique_ptr<llvm::Module> translated = target.translate(kernels, context);
    if (!translated)
      return failure();

    size_t first = manifest.kernels.size();
    std::string file = forCpu ? "" : "kernels-" + std::to_string(first) + ".spv";
    for (LLVM::LLVMFuncOp function : functions) {
      auto symbol = SymbolRefAttr::get(kernels.getNameAttr(), SymbolRefAttr::get(function));
      kernelIndices[symbol] = static_cast<int>(manifest.kernels.size());
      KernelInfo info{function.getName().str(),
                      "passlight_kernel_" + std::to_string(manifest.kernels.size()), file};
      for (llvm::Argument &parameter : translated->getFunction(info.name)->args())
        info.parameters.push_back(describeParameter(function, parameter));
      manifest.kernels.push_back(std::move(info));
    }
    auto added = MutableArrayRef(manifest.kernels).drop_front(first);
    if (!forCpu)
      return report(functions.front(),
                    emitSpirv(*translated, added, target, options.directory + "/" + file));
    cpuKernels.push_back(std::move(translated));
    return report(functions.front(), addCpuEntries(*cpuKernels.back(), added, target));
  }

  LogicalResult compileHost() {
    auto makeSiteOf = [&](Operation *op, EventKind kind, std::string name) {
      return makeSite(op, kind, std::move(name));
    };
    if (failed(lowerHost(module, {manifest, kernelIndices, makeSiteOf})))
      return failure();
    module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
    std::unique_ptr<llvm::Module> translated = host.translate(module, context);
    if (!translated || failed(report(module, addBundleEntry(*translated, manifest.entry))))
      return failure();
    llvm::Linker linker(*translated);
    for (std::unique_ptr<llvm::Module> &kernels : cpuKernels)
      if (linker.linkInModule(std::move(kernels)))
        return emitError(module.getLoc()) << "the kernels cannot be linked with the host code";
    return report(module,
                  emitHostLibrary(*translated, host, options.directory + "/" + bundle::hostFile));
  }

  ModuleOp module;
  const CompileOptions &options;
  LlvmTarget host;
  Manifest manifest;
  std::vector<OpPlace> places;
  DenseMap<Attribute, int> kernelIndices;
  llvm::LLVMContext context;
  std::vector<std::unique_ptr<llvm::Module>> cpuKernels;
};

} // namespace

FailureOr<Manifest> compileBundle(ModuleOp module, const CompileOptions &options,
                                  function_ref<OpPlace(Operation *)> placeOf) {
  FunctionOpInterface entry = findEntry(module, options.entry.name);
  if (!entry)
    return failure();
  CompileOptions current = options;
  // A pass such as buffer-results-to-out-params changes what the entry takes.
  if (isa<func::FuncOp>(entry) && (entry.getNumArguments() != options.entry.arguments.size() ||
                                   entry.getNumResults() != options.entry.results.size())) {
    FailureOr<EntrySignature> signature = describeEntry(entry);
    if (failed(signature))
      return failure();
    current.entry = *signature;
  }
  return BundleCompiler(entry->getParentOfType<ModuleOp>(), current).run(entry, placeOf);
}

} // namespace passlight
