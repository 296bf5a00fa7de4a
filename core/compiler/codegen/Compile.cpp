// Compiles a stage to a bundle: lowers it to buffers, adds the checks that were asked for, hands
// the kernels to their KernelBackend, and links the host code as a shared library.

#include "core/compiler/codegen/Compile.h"

#include "core/compiler/analysis/DebugLog.h"
#include "core/compiler/analysis/Schedules.h"
#include "core/compiler/analysis/Subgroups.h"
#include "core/compiler/analysis/Target.h"
#include "core/compiler/codegen/AsyncOps.h"
#include "core/compiler/codegen/Constants.h"
#include "core/compiler/codegen/EntryPoint.h"
#include "core/compiler/codegen/HostLibrary.h"
#include "core/compiler/codegen/HostLowering.h"
#include "core/compiler/codegen/Instrumentation.h"
#include "core/compiler/codegen/KernelBackend.h"
#include "core/compiler/codegen/KernelIdentity.h"
#include "core/compiler/codegen/OpaqueValues.h"
#include "core/compiler/codegen/ReferenceChecks.h"
#include "core/compiler/codegen/WorkCounters.h"
#include "core/compiler/codegen/cpu/CpuKernels.h"
#include "core/compiler/codegen/tracers/HostData.h"
#include "core/compiler/codegen/tracers/OpMarks.h"
#include "core/compiler/codegen/tracers/Tracers.h"
#include "core/compiler/codegen/tracers/UnusedLoads.h"
#include "core/compiler/passes/allocs/RegionDialect.h"
#include "core/compiler/passes/lowering/KernelModules.h"
#include "core/compiler/passes/lowering/LowerKernels.h"
#include "core/compiler/passes/lowering/StandardLowering.h"
#include "core/protocol/values/GeneratedInputs.h"
#include "core/support/Assert.h"

#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace passlight::compiler {
namespace {

std::vector<std::string> bufferNamesAt(Operation *op, AsmState &names) {
  SmallVector<Value> buffers(llvm::make_filter_range(op->getResults(), isBuffer));
  if (isa<gpu::LaunchOp, gpu::GPUFuncOp>(op))
    buffers.assign(
        llvm::filter_to_vector(ValueRange(op->getRegion(0).getArguments()), isAttribution));
  else if (auto function = dyn_cast<FunctionOpInterface>(op); function && !function.isExternal())
    buffers.assign(function.args_begin(), function.args_end());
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

int64_t elementBytesOfAttribution(LLVM::WorkgroupAttributionAttr attribution) {
  Type element = attribution.getElementType().getValue();
  DataLayout sizes;
  return llvm::alignTo(sizes.getTypeSize(element), sizes.getTypeABIAlignment(element));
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
          attribution.getNumElements().getInt() * elementBytesOfAttribution(attribution)};
}

/// Removes `noalias` from the buffers that a kernel with barriers writes. LLVM takes it to mean
/// that no other thread writes them either, and would reuse loaded values across a barrier.
void allowWritesByOtherThreads(llvm::Function &kernel) {
  if (hasBarrier(kernel))
    for (llvm::Argument &parameter : kernel.args())
      if (!parameter.onlyReadsMemory())
        parameter.removeAttr(llvm::Attribute::NoAlias);
}

class BundleCompiler {
public:
  BundleCompiler(ModuleOp module, const CompileOptions &options)
      : module(module), options(options), host(LlvmTarget::host(options.portable, isReference())),
        device(backend.createTarget(options.portable)),
        manifest{.target = isForProfile() ? KernelFormat::Cpu : options.format,
                 .entry = options.entry} {}

  FailureOr<Manifest> run(FunctionOpInterface entry, AsmState &names, PlaceLookup placeOf) {
    assignOpIds(names, placeOf);
    eraseSchedules(module);
    addSite(entry, EventKind::Host, "@" + manifest.entry.name);
    // Device routines must survive symbol-dce, though nothing uses them until they are linked.
    for (auto symbol : module.getOps<SymbolOpInterface>())
      symbol.setVisibility(symbol == entry || symbol->hasAttr(routineModuleAttribute)
                               ? SymbolTable::Visibility::Public
                               : SymbolTable::Visibility::Private);
    region::inlineEnvRegions(module);
    manifest.generatedConstants = inlineSmallResources(module);
    options.reportProgress("lowering");
    if (isReference())
      moveParallelLoopsInward(module);
    if (failed(lowerToBuffers(module)) ||
        (options.checks && failed(runPassPipeline(module, "lower-affine"))))
      return failure();
    if (isReference()) {
      checkLinalgShapes(module);
      if (failed(runPassPipeline(module, "convert-linalg-to-loops,lower-affine")))
        return failure();
      checkPreconditions(module, [&](Operation *op) { return originalPlaceOf(op).sourceLine; });
    }
    hasForeignStreams = passesStreamsToLibrary(module);
    if (isInOrder())
      serializeAsyncOps(module, /*isSanitized=*/options.checks != nullptr);
    if (options.checks) {
      instrumentBuffers(module, *options.checks, opIdOf);
      instrumentDmas(module);
    }
    if (isForProfile())
      keepUnusedLoads(module);
    std::string pipeline = "gpu-kernel-outlining,";
    // Outlining copies a kernel's callees, and the host cannot lower their subgroup ops.
    if (findOpIn(module, [](Operation *op) { return isGpuSubgroupOp(op) || isXeOp(op); }))
      pipeline += "symbol-dce,";
    if (options.checks && findOpIn(module, isXeOp))
      pipeline += "gpu.module(emulate-xegpu{on-host=true check-blocks=true}),";
    if (failed(runPassPipeline(module,
                               pipeline + "lower-kernels{target=" + nameOf(options.format) + "}")))
      return failure();
    if (isForProfile())
      options.traces->needsNoData = !hostDependsOnData(module);
    auto sources = llvm::to_vector(module.getOps<gpu::GPUModuleOp>());
    for (auto [at, source] : llvm::enumerate(sources)) {
      options.reportProgress("translating kernel " + Twine(at + 1) + " of " +
                             Twine(sources.size()));
      if (failed(addKernels(source)))
        return failure();
      source.erase();
    }
    options.reportProgress("generating the kernels' code");
    if (failed(compileKernels()))
      return failure();
    listDuplicates();
    options.reportProgress("lowering the host's code");
    if (failed(compileHost()))
      return failure();
    return manifest;
  }

private:
  bool isReference() const { return options.checkCode == CheckCode::Reference; }
  bool isForProfile() const { return options.tracing == Tracing::ForProfile; }
  bool isTraced() const { return options.tracing != Tracing::None; }
  bool isInOrder() const {
    return isReference() || options.checks || isForProfile() || hasForeignStreams;
  }

  /// Wraps each op's location with an id, so that lowered ops can be traced back to the op.
  void assignOpIds(AsmState &names, PlaceLookup placeOf) {
    if (options.checks) {
      options.checks->workgroupBudget = workgroupBudgetAt(module);
      options.checks->dynamicWorkgroupBudget = workgroupBudgetAt(module, /*isDynamic=*/true);
    }
    if (isTraced())
      options.traces->chip = targetOf(module);
    module.walk<WalkOrder::PreOrder>([&](Operation *op) {
      op->setLoc(OpaqueLoc::get(placeById.size(), TypeID::get<OpPlace>(), op->getLoc()));
      placeById.push_back(placeOf(op));
      isArithmeticById.push_back(isOfDialect(op, "arith") || isOfDialect(op, "llvm"));
      if (isTraced())
        stageOps.push_back(StageOp::of(op, placeById.back()));
      if (options.checks)
        options.checks->ops.push_back(
            {op->getName().getStringRef().str(), placeById.back(), bufferNamesAt(op, names)});
    });
  }

  static int32_t opIdOf(Operation *op) {
    auto mark = op->getLoc()->findInstanceOf<OpaqueLoc>();
    return mark ? static_cast<int32_t>(mark.getUnderlyingLocation()) : -1;
  }

  OpPlace originalPlaceOf(Operation *op) const {
    int32_t id = opIdOf(op);
    return id >= 0 ? placeById[id] : OpPlace();
  }

  /// Translates code that runs on the CPU. Returns null after reporting an error.
  std::unique_ptr<llvm::Module> translateForCpu(Operation *scope) {
    markFaultLines(scope, [&](Operation *op) { return originalPlaceOf(op).sourceLine; });
    // Overflow flags that the lowering added, as on addresses, are not the program's promises.
    if (isReference())
      scope->walk([&](LLVM::IntegerOverflowFlagsInterface op) {
        if (int32_t id = opIdOf(op); id < 0 || !isArithmeticById[id])
          op.setOverflowFlags(LLVM::IntegerOverflowFlags::none);
      });
    std::unique_ptr<llvm::Module> translated = host.translate(scope, context);
    if (translated)
      nameMarkedAllocas(*translated);
    return translated;
  }

  int64_t addSite(Operation *op, EventKind kind, std::string name) {
    if (options.checks)
      options.checks->siteOps.push_back(opIdOf(op));
    OpPlace place = originalPlaceOf(op);
    manifest.sites.push_back({kind, std::move(name), place.line, place.sourceLine});
    return std::ssize(manifest.sites) - 1;
  }

  LogicalResult reportIfError(llvm::Error error) {
    Location unknown = UnknownLoc::get(module.getContext());
    return error ? emitError(unknown) << llvm::toString(std::move(error)) : success();
  }

  /// Refuses kernels that were lowered for another format. Finishes those that upstream's passes,
  /// or some of the steps of lower-kernels, have converted.
  LogicalResult finishKernels(gpu::GPUModuleOp source) {
    std::optional<KernelFormat> format = loweredFormatOf(source);
    auto isAccepted = [&](LLVM::LLVMFuncOp kernel) { return backend.accepts(kernel); };
    bool isFinished = !needsLowering(source);
    if (isFinished ? format != options.format : !llvm::all_of(llvmKernelsOf(source), isAccepted))
      return emitError(source.getLoc())
             << "the kernels in @" << source.getName() << " were lowered for "
             << (format ? nameOf(*format) : "an unknown target") << ", and this device needs "
             << nameOf(options.format) << "; "
             << (format ? "use the device " + backendOf(*format).defaultDevice().str() + ", " : "")
             << "run an earlier stage, or use lower-kernels without a target";
    if (isFinished)
      return success();
    PASSLIGHT_DEBUG("compile") << "finishing the lowering of @" << source.getName();
    if (!finishingPasses) {
      OpPassManager &passes = finishingPasses.emplace(source->getName());
      passes = parseKernelPasses(backend.printPipeline({}));
    }
    return finishingPasses->run(source);
  }

  /// Returns whether an earlier module has the same code, which then serves for this one's kernels.
  bool reuseIdenticalKernels(gpu::GPUModuleOp source, ArrayRef<LLVM::LLVMFuncOp> functions) {
    std::optional<KernelIdentity> identity = identifyKernels(source);
    if (!identity)
      return false;
    auto [first, isNew] = firstKernels.try_emplace(std::move(*identity), manifest.kernels.size());
    if (!isNew)
      for (auto [at, function] : llvm::enumerate(functions))
        duplicates.emplace_back(
            SymbolRefAttr::get(source.getNameAttr(), SymbolRefAttr::get(function)),
            first->second + at);
    return !isNew;
  }

  /// Adds each duplicate kernel to the manifest, with its own name and the symbol that it shares.
  void listDuplicates() {
    for (auto [name, first] : duplicates) {
      kernelIndices[name] = static_cast<int>(manifest.kernels.size());
      KernelInfo info = manifest.kernels[first];
      info.name = kernelNameOf(name.getRootReference(), name.getLeafReference());
      manifest.kernels.push_back(std::move(info));
      if (isTraced())
        options.traces->kernels.push_back(options.traces->kernels[first]);
    }
  }

  /// Translates a gpu.module and links it into `kernels`. All kernels go into one module, since
  /// LLVM's SPIR-V back end keeps state from one module to the next.
  LogicalResult addKernels(gpu::GPUModuleOp source) {
    if (llvmKernelsOf(source).empty())
      return success();
    if (failed(finishKernels(source)))
      return failure();
    if (options.checks)
      instrumentAccesses(source, opIdOf);
    SmallVector<LLVM::LLVMFuncOp> functions = llvmKernelsOf(source);
    // A profile gives each kernel's counts to its own ops.
    if (!isForProfile() && reuseIdenticalKernels(source, functions))
      return success();
    if (isTraced())
      markOps(source, opIdOf);
    std::unique_ptr<llvm::Module> translated =
        backend.runsOnHost() ? translateForCpu(source) : device.translate(source, context);
    if (!translated)
      return failure();
    attachOpMarks(*translated);
    // Upstream's lowering calls printf by its mangled name, and ours by its plain one.
    if (llvm::Function *printf = translated->getFunction(openCLPrintfName))
      printf->setName("printf");

    DenseSet<llvm::Function *> exported;
    for (LLVM::LLVMFuncOp function : functions) {
      auto index = static_cast<int>(manifest.kernels.size());
      kernelIndices[SymbolRefAttr::get(source.getNameAttr(), SymbolRefAttr::get(function))] = index;
      llvm::Function *kernel = translated->getFunction(function.getName());
      PASSLIGHT_ASSERT(kernel, "translation keeps each kernel under its name");
      kernel->setName("passlight_kernel_" + Twine(index));
      exported.insert(kernel);
      allowWritesByOtherThreads(*kernel);
      KernelInfo info{kernelNameOf(source.getName(), function.getName()), kernel->getName().str()};
      bool needsSplit = function->hasAttr(checkAlignmentAttribute);
      if (llvm::Function *unaligned = needsSplit ? backend.splitByAlignment(*kernel) : nullptr) {
        exported.insert(unaligned);
        info.unalignedSymbol = unaligned->getName();
      }
      if (std::optional<ArrayRef<int32_t>> sizes = function.getReqdWorkGroupSize())
        llvm::copy(sizes->take_front(3), info.requiredBlock.begin());
      SubgroupModel subgroups = recordedSubgroupModel(function);
      info.subgroupSize = subgroups.size;
      info.level = subgroups.level;
      info.prints = translated->getFunction("printf") != nullptr;
      // The sanitizer has to know which thread is running.
      info.hasBarriers = options.checks != nullptr;
      std::vector<int64_t> elementBytes;
      for (llvm::Argument &parameter : kernel->args()) {
        info.parameters.push_back(describeParameter(function, parameter));
        if (auto attribution = attributionOf(function, parameter))
          elementBytes.push_back(elementBytesOfAttribution(attribution));
      }
      if (options.checks)
        options.checks->workgroupElementBytes.push_back(std::move(elementBytes));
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

  /// Turns the kernels into tracers for the CPU. The kernels themselves stay beside those only if
  /// some count depends on what they compute.
  LogicalResult compileForProfile() {
    TracePlan &plan = *options.traces;
    host.adopt(*kernels);
    std::vector<KernelInfo> entries =
        addTracers(*kernels, manifest.kernels, stageOps, backend.runsOnHost(), host, plan);
    plan.needsNoData &= llvm::none_of(plan.kernels, std::mem_fn(&TracedKernel::dependsOnData));
    if (entries.size() < manifest.kernels.size() || !(plan.needsNoData || backend.runsOnHost()))
      return emitError(module.getLoc())
             << "these kernels cannot be profiled: "
             << (backend.runsOnHost() ? "one calls itself, or makes an indirect call"
                                      : "they are lowered for a GPU, and need to run on the CPU");
    if (!plan.needsNoData)
      entries.insert(entries.begin(), manifest.kernels.begin(), manifest.kernels.end());
    llvm::Error error = cpuBackend().serialize(*kernels, entries, host, options.directory);
    if (!plan.needsNoData)
      llvm::copy(ArrayRef(entries).take_front(manifest.kernels.size()), manifest.kernels.begin());
    return reportIfError(std::move(error));
  }

  /// Adds the functions that count the kernels' work and their traffic to `counters`.
  LogicalResult compileCounters() {
    if (options.countsWork)
      if (llvm::Error error = makeWorkCounters(*kernels, manifest.kernels, host).moveInto(counters))
        return reportIfError(std::move(error));
    if (!isTraced())
      return success();
    std::unique_ptr<llvm::Module> tracers = llvm::CloneModule(*kernels);
    removeOpMarks(*kernels);
    host.adopt(*tracers);
    std::vector<KernelInfo> entries = addTracers(*tracers, manifest.kernels, stageOps,
                                                 /*canCompute=*/false, host, *options.traces);
    if (failed(reportIfError(addCpuEntries(*tracers, entries, host))))
      return failure();
    return link(counters, std::move(tracers));
  }

  /// Serializes the kernels. Those for the CPU stay in `kernels`, to go into the host library.
  LogicalResult compileKernels() {
    if (!kernels)
      return success();
    if (isForProfile())
      return compileForProfile();
    if (failed(compileCounters()))
      return failure();
    llvm::Error error = backend.serialize(*kernels, manifest.kernels, device, options.directory);
    if (!backend.runsOnHost())
      kernels.reset();
    return reportIfError(std::move(error));
  }

  LogicalResult compileHost() {
    if (failed(lowerHost(module, {manifest.kernels, kernelIndices,
                                  std::bind_front(&BundleCompiler::addSite, this), isInOrder()})))
      return failure();
    if (options.checks)
      instrumentAccesses(module, opIdOf);
    module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
    LargeConstants constants(module);
    manifest.generatedConstants += constants.countElided();
    std::unique_ptr<llvm::Module> translated = translateForCpu(module);
    if (translated)
      constants.addTo(*translated);
    if (!translated || failed(reportIfError(addBundleEntry(*translated, manifest.entry))) ||
        failed(link(translated, std::move(kernels))))
      return failure();
    // A profile takes each buffer to begin where an allocation on a GPU would.
    for (llvm::GlobalVariable &global : translated->globals())
      if (isForProfile() && !global.hasAppendingLinkage())
        global.setAlignment(llvm::Align(256));
    if (options.checkCode != CheckCode::None)
      fillUndefinedValues(*translated);
    if (isReference()) {
      checkArithmetic(*translated);
      preventFloatFolding(*translated);
    }
    if (failed(link(translated, std::move(counters))))
      return failure();
    options.reportProgress("optimizing, and generating code");
    return reportIfError(
        emitHostLibrary(*translated, host, options.directory + "/" + bundle::hostFile));
  }

  ModuleOp module;
  const CompileOptions &options;
  const KernelBackend &backend = backendOf(options.format);
  /// The passes that finish partly lowered kernels, once some module needs them.
  std::optional<PassManager> finishingPasses;
  LlvmTarget host;
  LlvmTarget device;
  Manifest manifest;
  bool hasForeignStreams = false;
  std::vector<OpPlace> placeById;
  std::vector<bool> isArithmeticById;
  std::vector<StageOp> stageOps;
  DenseMap<Attribute, int> kernelIndices;
  /// The index of the first kernel of the first module with each identity.
  std::map<KernelIdentity, size_t> firstKernels;
  /// The kernels that were not compiled, each with the index of one that is the same.
  SmallVector<std::pair<SymbolRefAttr, size_t>> duplicates;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> kernels;
  std::unique_ptr<llvm::Module> counters;
};

} // namespace

FailureOr<Manifest> compileBundle(ModuleOp module, const CompileOptions &options, AsmState &names,
                                  PlaceLookup placeOf) {
  FunctionOpInterface entry = findEntry(module, options.entry.name);
  if (!entry)
    return failure();
  CompileOptions current = options;
  if (options.tracing == Tracing::ForProfile)
    current.format = loweredFormatOf(module).value_or(KernelFormat::Cpu);
  // A pass such as buffer-results-to-out-params changes what the entry takes.
  if (isa<func::FuncOp>(entry) && (entry.getNumArguments() != options.entry.arguments.size() ||
                                   entry.getNumResults() != options.entry.results.size())) {
    FailureOr<EntrySignature> signature = describeEntry(entry);
    if (failed(signature))
      return failure();
    current.entry = *signature;
    keepInputsOf(options.entry, current.entry);
  }
  for (auto [at, spec] : llvm::enumerate(current.entry.arguments))
    spec.onDevice |= isa<func::FuncOp>(entry) && entry.getArgAttr(at, usmArgumentAttribute);
  return BundleCompiler(entry->getParentOfType<ModuleOp>(), current).run(entry, names, placeOf);
}

} // namespace passlight::compiler
