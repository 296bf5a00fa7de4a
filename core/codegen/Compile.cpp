#include "core/codegen/Compile.h"

#include "core/analysis/Buffers.h"
#include "core/codegen/CpuKernels.h"
#include "core/codegen/EntryPoint.h"
#include "core/codegen/HostLibrary.h"
#include "core/codegen/HostLowering.h"
#include "core/codegen/Instrumentation.h"
#include "core/codegen/PtxKernels.h"
#include "core/codegen/SpirvKernels.h"
#include "core/codegen/WorkCounters.h"
#include "core/passes/Passes.h"
#include "core/passes/allocs/RegionDialect.h"
#include "core/passes/openacc/DeviceRoutines.h"

#include "mlir/Pass/PassRegistry.h"
#include "llvm/Linker/Linker.h"

namespace passlight {
namespace {

bool usesDialect(ModuleOp module, StringRef dialect) {
  return findOpIn(module, [&](Operation *op) { return isOfDialect(op, dialect); });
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

/// Takes any stage to loops on buffers. A pass with nothing to do is harmless.
std::string pipelineToBuffers(ModuleOp module) {
  std::string pipeline;
  // One thread, so that this is a reference for what the pass makes of the loops.
  if (usesDialect(module, "acc"))
    pipeline += "acc-implicit-routine,acc-routine-to-gpu-func,acc-to-gpu-launch{one-thread},";
  pipeline += "symbol-dce,";
  if (usesDialect(module, "tosa"))
    pipeline +=
        "func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith{include-apply-rescale},"
        "tosa-to-tensor,tosa-to-scf),canonicalize,";
  if (usesTensors(module))
    pipeline += "decompose-tensor-ops,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-"
                "function-boundaries "
                "function-boundary-type-conversion=identity-layout-map "
                "allow-return-allocs-from-loops},";
  if (usesDialect(module, "bufferization"))
    pipeline += "bufferization-lower-deallocations,";
  return pipeline + "convert-bufferization-to-memref,expand-realloc";
}

LogicalResult runPipeline(ModuleOp module, const std::string &pipeline) {
  PassManager passes(module->getName());
  return failure(failed(parsePassPipeline(pipeline, passes)) || failed(passes.run(module)));
}

std::vector<std::string> bufferNamesAt(Operation *op, AsmState &names) {
  SmallVector<Value> buffers(llvm::make_filter_range(op->getResults(), isBuffer));
  if (isa<gpu::LaunchOp, gpu::GPUFuncOp>(op))
    buffers.assign(
        llvm::filter_to_vector(ValueRange(op->getRegion(0).getArguments()), isAttribution));
  else if (isa<memref::LoadOp, memref::StoreOp, affine::AffineLoadOp, affine::AffineStoreOp>(op))
    buffers.assign(llvm::filter_to_vector(op->getOperands(), isBuffer));
  std::vector<std::string> found;
  for (Value buffer : buffers)
    found.push_back(printedNameOf(buffer, names));
  return found;
}

LLVM::WorkgroupAttributionAttr attributionOf(LLVM::LLVMFuncOp kernel, llvm::Argument &parameter) {
  return kernel.getArgAttrOfType<LLVM::WorkgroupAttributionAttr>(
      parameter.getArgNo(), LLVM::LLVMDialect::WorkgroupAttributionAttrHelper::getNameStr());
}

int64_t elementBytesIn(LLVM::WorkgroupAttributionAttr attribution) {
  Type element = attribution.getElementType().getValue();
  DataLayout sizes;
  return static_cast<int64_t>(
      llvm::alignTo(sizes.getTypeSize(element), sizes.getTypeABIAlignment(element)));
}

KernelParameter describeParameter(LLVM::LLVMFuncOp kernel, llvm::Argument &parameter) {
  const llvm::DataLayout &layout = parameter.getParent()->getDataLayout();
  if (!parameter.getType()->isPointerTy())
    return {ParameterKind::Value,
            static_cast<int64_t>(layout.getTypeAllocSize(parameter.getType()))};
  auto attribution = attributionOf(kernel, parameter);
  if (!attribution)
    return {ParameterKind::Pointer, sizeof(void *)};
  return {ParameterKind::Workgroup,
          attribution.getNumElements().getInt() * elementBytesIn(attribution)};
}

/// LLVM takes `noalias` to mean that no other thread writes the memory either, and would carry its
/// values past a barrier.
void allowWritesByOtherThreads(llvm::Function &kernel) {
  if (hasBarrier(kernel))
    for (llvm::Argument &parameter : kernel.args())
      if (!parameter.onlyReadsMemory())
        parameter.removeAttr(llvm::Attribute::NoAlias);
}

class BundleCompiler {
public:
  BundleCompiler(ModuleOp module, const CompileOptions &options)
      : module(module), options(options), host(LlvmTarget::host(options.portable)),
        device(options.target == "cpu"    ? LlvmTarget::host(options.portable)
               : options.target == "nvvm" ? LlvmTarget::ptx()
                                          : LlvmTarget::spirv()),
        manifest{.target = options.target, .entry = options.entry} {}

  FailureOr<Manifest> run(FunctionOpInterface entry, AsmState &names,
                          function_ref<OpPlace(Operation *)> placeOf) {
    markPlaces(names, placeOf);
    manifest.sites.push_back(makeSite(entry, EventKind::Host, "@" + manifest.entry.name));
    // Nothing names the routines until kernels are linked with them.
    for (auto symbol : module.getOps<SymbolOpInterface>())
      symbol.setVisibility(symbol == entry || symbol->hasAttr(routineModuleAttribute)
                               ? SymbolTable::Visibility::Public
                               : SymbolTable::Visibility::Private);
    region::inlineEnvRegions(module);
    if (failed(runPipeline(module,
                           pipelineToBuffers(module) + (options.checks ? ",lower-affine" : ""))))
      return failure();
    if (options.checks)
      instrumentBuffers(module, *options.checks, numberOf);
    if (failed(runPipeline(module,
                           "gpu-kernel-outlining,lower-kernels{target=" + options.target + "}")))
      return failure();
    for (auto source : llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>())) {
      if (failed(addKernels(source)))
        return failure();
      source.erase();
    }
    if (failed(compileKernels()) || failed(compileHost()))
      return failure();
    return manifest;
  }

private:
  /// Wraps each op's location with its place, so that the ops it is lowered to still tell it.
  void markPlaces(AsmState &names, function_ref<OpPlace(Operation *)> placeOf) {
    if (options.checks)
      options.checks->workgroupBudget = workgroupBudgetAt(module);
    module.walk<WalkOrder::PreOrder>([&](Operation *op) {
      op->setLoc(OpaqueLoc::get(places.size(), TypeID::get<OpPlace>(), op->getLoc()));
      places.push_back(placeOf(op));
      if (options.checks)
        options.checks->ops.push_back(
            {op->getName().getStringRef().str(), places.back(), bufferNamesAt(op, names)});
    });
  }

  static int32_t numberOf(Operation *op) {
    auto mark = op->getLoc()->findInstanceOf<OpaqueLoc>();
    return mark ? static_cast<int32_t>(mark.getUnderlyingLocation()) : -1;
  }

  Site makeSite(Operation *op, EventKind kind, std::string name) const {
    int32_t number = numberOf(op);
    if (options.checks)
      options.checks->siteOps.push_back(number);
    OpPlace place = number >= 0 ? places[number] : OpPlace();
    return {kind, std::move(name), place.line, place.sourceLine};
  }

  LogicalResult report(llvm::Error error) {
    return error
               ? emitError(UnknownLoc::get(module.getContext())) << llvm::toString(std::move(error))
               : success();
  }

  LogicalResult checkTarget(gpu::GPUModuleOp source) const {
    auto target = source->getAttrOfType<StringAttr>(kernelTargetAttribute);
    if (target && target == options.target)
      return success();
    return emitError(source.getLoc())
           << "the kernels in @" << source.getName() << " were lowered "
           << (target ? "for " + target.str() : "by another pass than lower-kernels")
           << ", and this device needs " << options.target
           << "; run an earlier stage, or use lower-kernels without a target";
  }

  /// All kernels go into one module: LLVM's SPIR-V back end keeps state from one module to the
  /// next.
  LogicalResult addKernels(gpu::GPUModuleOp source) {
    auto functions = llvm::filter_to_vector(source.getOps<LLVM::LLVMFuncOp>(), [](auto function) {
      return gpu::GPUDialect::isKernel(function) && !function.isExternal();
    });
    if (functions.empty())
      return success();
    if (options.checks)
      instrumentAccesses(source, numberOf);
    std::unique_ptr<llvm::Module> translated =
        succeeded(checkTarget(source)) ? device.translate(source, context) : nullptr;
    if (!translated)
      return failure();

    DenseSet<llvm::Function *> exported;
    for (LLVM::LLVMFuncOp function : functions) {
      auto index = static_cast<int>(manifest.kernels.size());
      kernelIndices[SymbolRefAttr::get(source.getNameAttr(), SymbolRefAttr::get(function))] = index;
      llvm::Function *kernel = translated->getFunction(function.getName());
      kernel->setName("passlight_kernel_" + Twine(index));
      exported.insert(kernel);
      allowWritesByOtherThreads(*kernel);
      KernelInfo info{kernelNameOf(source.getName(), function.getName()), kernel->getName().str()};
      if (options.target == "nvvm" && function->hasAttr(checkAlignmentAttribute)) {
        llvm::Function *unaligned = splitByAlignment(*kernel);
        exported.insert(unaligned);
        info.unalignedSymbol = unaligned->getName();
      }
      // The sanitizer has to know which thread is running.
      info.hasBarriers = options.checks != nullptr;
      std::vector<int64_t> widths;
      for (llvm::Argument &parameter : kernel->args()) {
        info.parameters.push_back(describeParameter(function, parameter));
        if (auto attribution = attributionOf(function, parameter))
          widths.push_back(elementBytesIn(attribution));
      }
      if (options.checks)
        options.checks->workgroupElementBytes.push_back(std::move(widths));
      manifest.kernels.push_back(std::move(info));
    }
    internalizeAllBut(*translated,
                      [&](llvm::Function &function) { return exported.contains(&function); });
    return link(kernels, std::move(translated));
  }

  LogicalResult link(std::unique_ptr<llvm::Module> &into, std::unique_ptr<llvm::Module> added) {
    if (!into)
      into = std::move(added);
    else if (added && llvm::Linker::linkModules(*into, std::move(added)))
      return emitError(module.getLoc()) << "the kernels cannot be linked";
    return success();
  }

  /// The CPU's kernels are left to go into the host library.
  LogicalResult compileKernels() {
    if (!kernels)
      return success();
    if (options.countsWork) {
      auto made = makeWorkCounters(*kernels, manifest.kernels, host);
      if (!made)
        return report(made.takeError());
      counters = std::move(*made);
    }
    if (options.target == "cpu")
      return report(addCpuEntries(*kernels, manifest.kernels, device));
    if (options.target == "nvvm")
      return report(emitPtx(*std::exchange(kernels, nullptr), device,
                            options.directory + "/" + bundle::ptxFile));
    return report(emitSpirv(*std::exchange(kernels, nullptr), manifest.kernels, device,
                            options.directory + "/" + bundle::spirvFile));
  }

  LogicalResult compileHost() {
    auto makeSiteOf = [&](Operation *op, EventKind kind, std::string name) {
      return makeSite(op, kind, std::move(name));
    };
    if (failed(lowerHost(module, {manifest, kernelIndices, makeSiteOf})))
      return failure();
    if (options.checks)
      instrumentAccesses(module, numberOf);
    module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
    std::unique_ptr<llvm::Module> translated = host.translate(module, context);
    if (!translated || failed(report(addBundleEntry(*translated, manifest.entry))) ||
        failed(link(translated, std::move(kernels))) ||
        failed(link(translated, std::move(counters))))
      return failure();
    return report(emitHostLibrary(*translated, host, options.directory + "/" + bundle::hostFile));
  }

  ModuleOp module;
  const CompileOptions &options;
  LlvmTarget host;
  LlvmTarget device;
  Manifest manifest;
  std::vector<OpPlace> places;
  DenseMap<Attribute, int> kernelIndices;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> kernels;
  std::unique_ptr<llvm::Module> counters;
};

} // namespace

FailureOr<Manifest> compileBundle(ModuleOp module, const CompileOptions &options, AsmState &names,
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
  for (auto [at, spec] : llvm::enumerate(current.entry.arguments))
    spec.onDevice |= isa<func::FuncOp>(entry) && entry.getArgAttr(at, usmArgumentAttribute);
  return BundleCompiler(entry->getParentOfType<ModuleOp>(), current).run(entry, names, placeOf);
}

} // namespace passlight
