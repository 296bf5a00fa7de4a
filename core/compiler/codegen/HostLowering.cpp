#include "core/compiler/codegen/HostLowering.h"

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/codegen/AsyncRegions.h"
#include "core/compiler/codegen/RuntimeCall.h"
#include "core/compiler/passes/dma/DmaOps.h"
#include "core/compiler/passes/lowering/StandardLowering.h"

#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"

namespace passlight::compiler {
namespace {

/// Builds the runtime's calls for one GPU op. An asynchronous op gets a stream, which is the
/// address of a token: the runtime reads there what the op depends on, and leaves the op's own
/// token.
class StreamCall : public RuntimeCall {
public:
  /// Takes the stream of an mgpu* call.
  StreamCall(Operation *op, OpBuilder &builder, const HostLoweringContext &context, Value given)
      : RuntimeCall(op, builder), stream(context.isInOrder ? Value() : given) {}

  /// Follows the dependencies of an op of the gpu dialect. Without a token, it waits for them here.
  StreamCall(Operation *op, OpBuilder &builder, const HostLoweringContext &context,
             ValueRange dependencies, Value given = {})
      : StreamCall(op, builder, context, given) {
    auto onGpu = dyn_cast<gpu::AsyncOpInterface>(op);
    hasToken = onGpu && onGpu.getAsyncToken();
    Value after;
    for (Value token : context.isInOrder ? ValueRange() : dependencies)
      after = after ? call("passlight_join", {after, token}, /*returnsPointer=*/true) : token;
    if (hasToken && !context.isInOrder && !stream)
      stream = spill(after ? after : null());
    else if (after)
      call("passlight_wait", after);
  }

  /// Calls passlight_NAME, or passlight_start_NAME if there is a stream.
  void run(StringRef name, SmallVector<Value> arguments) {
    if (stream)
      arguments.insert(arguments.begin(), stream);
    call(((stream ? "passlight_start_" : "passlight_") + name).str(), arguments);
  }

  void release(Value pointer) {
    if (stream)
      run("keep", {pointer});
    call("passlight_release", pointer);
  }

  /// Returns the values that replace the op's results: the given ones, and any token.
  SmallVector<Value> resultsWith(ValueRange values = {}) {
    SmallVector<Value> results(values);
    if (hasToken)
      results.push_back(stream ? loadPointer(stream) : null());
    return results;
  }

private:
  Value stream;
  bool hasToken = false;
};

template <typename Op>
struct LowerToRuntime : ConvertOpToLLVMPattern<Op> {
  using Rewriter = ConversionPatternRewriter;

  LowerToRuntime(const LLVMTypeConverter &converter, const HostLoweringContext &context)
      : ConvertOpToLLVMPattern<Op>(converter, /*benefit=*/2), context(context) {}

  LogicalResult matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                                Rewriter &rewriter) const override {
    if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<UnrankedMemRefType>) &&
        isa<memref::CopyOp, gpu::MemcpyOp, gpu::MemsetOp>(op))
      return failure();
    if (auto alloc = dyn_cast<gpu::AllocOp>(op.getOperation());
        alloc && !this->isConvertibleAndHasIdentityMaps(alloc.getType()))
      return failure();
    FailureOr<SmallVector<Value>> results = lowerWithStream(op, adaptor, rewriter);
    if (succeeded(results))
      rewriter.replaceOp(op, *results);
    return results;
  }

private:
  using Results = FailureOr<SmallVector<Value>>;

  Results lowerWithStream(Op op, typename Op::Adaptor adaptor, Rewriter &rewriter) const {
    ValueRange dependencies;
    Value stream;
    if constexpr (requires { adaptor.getAsyncDependencies(); })
      dependencies = adaptor.getAsyncDependencies();
    if constexpr (requires { adaptor.getAsyncObject(); })
      stream = adaptor.getAsyncObject();
    StreamCall runtime(op, rewriter, context, dependencies,
                       stream && isa<LLVM::LLVMPointerType>(stream.getType()) ? stream : Value());
    return lower(op, adaptor, runtime, rewriter);
  }

  /// The memory is allocated at once, so an asynchronous allocation only passes its token on.
  Results lower(gpu::AllocOp op, gpu::AllocOp::Adaptor adaptor, StreamCall &runtime,
                Rewriter &rewriter) const {
    MemRefType type = op.getType();
    SmallVector<Value> sizes;
    SmallVector<Value> strides;
    Value bytes;
    this->getMemRefDescriptorSizes(op.getLoc(), type, adaptor.getDynamicSizes(), rewriter, sizes,
                                   strides, bytes);
    Value pointer =
        runtime.call("passlight_allocate",
                     {runtime.constant(context.addSite(op, EventKind::Alloc, "gpu.alloc")), bytes,
                      runtime.constant(op.getHostShared())},
                     /*returnsPointer=*/true);
    Value descriptor =
        this->createMemRefDescriptor(op.getLoc(), type, pointer, pointer, sizes, strides, rewriter);
    return runtime.resultsWith(descriptor);
  }

  Results lower(gpu::DeallocOp op, gpu::DeallocOp::Adaptor adaptor, StreamCall &runtime,
                Rewriter &rewriter) const {
    runtime.release(MemRefDescriptor(adaptor.getMemref()).allocatedPtr(rewriter, op.getLoc()));
    return runtime.resultsWith();
  }

  /// Lowers a copy or a fill. `buffer` gives the rank and the element type.
  Results lowerTransfer(Operation *op, Value buffer, Value from, Value to, StreamCall &runtime,
                        Rewriter &rewriter) const {
    int64_t site = context.addSite(op, EventKind::Copy, op->getName().getStringRef().str());
    runtime.run(isa<gpu::MemsetOp>(op) ? "fill" : "copy",
                {runtime.constant(site),
                 this->getSizeInBytes(buffer.getLoc(), getElementTypeOrSelf(buffer), rewriter),
                 runtime.constant(cast<MemRefType>(buffer.getType()).getRank()),
                 runtime.spill(from), runtime.spill(to)});
    return runtime.resultsWith();
  }

  Results lower(gpu::MemcpyOp op, gpu::MemcpyOp::Adaptor adaptor, StreamCall &runtime,
                Rewriter &rewriter) const {
    return lowerTransfer(op, op.getSrc(), adaptor.getSrc(), adaptor.getDst(), runtime, rewriter);
  }

  Results lower(memref::CopyOp op, memref::CopyOp::Adaptor adaptor, StreamCall &runtime,
                Rewriter &rewriter) const {
    return lowerTransfer(op, op.getSource(), adaptor.getSource(), adaptor.getTarget(), runtime,
                         rewriter);
  }

  Results lower(gpu::MemsetOp op, gpu::MemsetOp::Adaptor adaptor, StreamCall &runtime,
                Rewriter &rewriter) const {
    return lowerTransfer(op, op.getDst(), adaptor.getValue(), adaptor.getDst(), runtime, rewriter);
  }

  Results lower(gpu::LaunchFuncOp op, gpu::LaunchFuncOp::Adaptor adaptor, StreamCall &runtime,
                Rewriter &rewriter) const {
    auto kernel = context.kernelIndices.find(op.getKernel());
    if (kernel == context.kernelIndices.end())
      return op.emitError() << "the kernel " << op.getKernel() << " has no body to compile";
    auto isPassed = [](KernelParameter each) { return each.kind != ParameterKind::Workgroup; };
    size_t expected = llvm::count_if(context.kernels[kernel->second].parameters, isPassed);
    SmallVector<Value> operands = this->getTypeConverter()->promoteOperands(
        op.getLoc(), op.getKernelOperands(), adaptor.getKernelOperands(), rewriter,
        /*useBarePtrCallConv=*/expected == op.getNumKernelOperands());
    if (operands.size() != expected)
      return op.emitError() << "the kernel takes " << expected
                            << " arguments, but this launch passes " << operands.size();

    Value dynamicBytes = adaptor.getDynamicSharedMemorySize();
    auto sizes = llvm::map_to_vector(
        ArrayRef<Value>{adaptor.getGridSizeX(), adaptor.getGridSizeY(), adaptor.getGridSizeZ(),
                        adaptor.getBlockSizeX(), adaptor.getBlockSizeY(), adaptor.getBlockSizeZ(),
                        dynamicBytes ? dynamicBytes : runtime.constant(0)},
        [&](Value size) { return runtime.extendToI64(size); });
    auto addresses =
        llvm::map_to_vector(operands, [&](Value value) { return runtime.spill(value); });
    int64_t site = context.addSite(op, EventKind::Kernel, kernelNameOf(op));
    runtime.run("launch", {runtime.constant(site), runtime.constant(kernel->second),
                           runtime.spill(sizes), runtime.spill(addresses)});
    return runtime.resultsWith();
  }

  /// A gpu.wait has only its dependencies, and a registration of host memory does not move it.
  template <typename Adaptor>
  Results lower(Operation *, Adaptor, StreamCall &runtime, Rewriter &) const {
    return runtime.resultsWith();
  }

  const HostLoweringContext &context;
};

template <typename... Ops>
void addPatternsFor(RewritePatternSet &patterns, const LLVMTypeConverter &converter,
                    const HostLoweringContext &context) {
  patterns.add<LowerToRuntime<Ops>...>(converter, context);
}

/// Returns the descriptor of a one-dimensional memref of `count` elements at the pointer.
Value describeArray(RuntimeCall &runtime, OpBuilder &b, Value pointer, Value count) {
  Value address = LLVM::PtrToIntOp::create(b, pointer.getLoc(), b.getI64Type(), pointer);
  return runtime.spill(
      {address, address, runtime.constant(0), runtime.extendToI64(count), runtime.constant(1)});
}

/// Replaces a call of MLIR's GPU runtime wrappers, which gpu-to-llvm makes, by a call of
/// Passlight's runtime with a site of its own. The runtime has the functions for streams and events
/// itself, and a program that runs in order needs none.
void replaceGpuWrapperCall(LLVM::CallOp call, const HostLoweringContext &context) {
  StringRef name = call.getCallee().value_or("");
  if (!name.consume_front("mgpu"))
    return;
  IRRewriter b(call);
  ValueRange given = call.getArgOperands();
  SmallVector<Value, 1> results;
  if (name == "MemAlloc" && given.size() == 3) {
    RuntimeCall runtime(call, b);
    results = {runtime.call("passlight_allocate",
                            {runtime.constant(context.addSite(call, EventKind::Alloc, "gpu.alloc")),
                             runtime.extendToI64(given[0]), runtime.extendToI64(given[2])},
                            /*returnsPointer=*/true)};
  } else if (name == "MemFree" && given.size() == 2) {
    StreamCall(call, b, context, given[1]).release(given[0]);
  } else if (bool copies = name == "Memcpy";
             (copies || name.starts_with("Memset")) && given.size() == 4) {
    StreamCall runtime(call, b, context, given[3]);
    int64_t site = context.addSite(call, EventKind::Copy, copies ? "gpu.memcpy" : "gpu.memset");
    runtime.run(copies ? "copy" : "fill",
                {runtime.constant(site),
                 runtime.constant(copies               ? 1
                                  : name == "Memset16" ? 2
                                                       : 4),
                 runtime.constant(1),
                 copies ? describeArray(runtime, b, given[1], given[2]) : runtime.spill(given[1]),
                 describeArray(runtime, b, given[0], given[2])});
  } else if (name.starts_with("MemHost") ||
             (context.isInOrder && (name.starts_with("Stream") || name.starts_with("Event")))) {
    for (Type type : call.getResultTypes())
      results.push_back(LLVM::ZeroOp::create(b, call.getLoc(), type));
  } else {
    return;
  }
  results.resize(call.getNumResults());
  b.replaceOp(call, results);
}

/// Makes each memref.alloc in the GPU's global space host-shared, since both sides may use it.
void makeGlobalAllocationsHostShared(ModuleOp module) {
  module.walk([](memref::AllocOp alloc) {
    if (gpuAddressSpaceOf(alloc) != gpu::AddressSpace::Global)
      return;
    IRRewriter(alloc).replaceOpWithNewOp<gpu::AllocOp>(alloc, alloc.getType(), Type(), ValueRange(),
                                                       alloc.getDynamicSizes(), ValueRange(),
                                                       /*hostShared=*/true);
  });
}

} // namespace

bool passesStreamsToLibrary(ModuleOp module) {
  return llvm::any_of(module.getOps<LLVM::LLVMFuncOp>(), [](LLVM::LLVMFuncOp function) {
    StringRef name = function.getName();
    return name.consume_front("mgpu") && !name.starts_with("Mem") && !name.starts_with("Stream") &&
           !name.starts_with("Event");
  });
}

LogicalResult lowerHost(ModuleOp module, const HostLoweringContext &context) {
  makeGlobalAllocationsHostShared(module);
  lowerDmasToCopies(module);
  replaceMemorySpaces(module, [](Attribute) { return Attribute(); });
  LLVMTypeConverter converter(module.getContext());
  converter.addConversion(
      [](gpu::AsyncTokenType type) { return LLVM::LLVMPointerType::get(type.getContext()); });
  outlineAsyncRegions(module, converter, context);
  module.walk([&](LLVM::CallOp call) { replaceGpuWrapperCall(call, context); });
  // The module does not verify, since its launches name kernels that have been taken out.
  if (failed(runPassPipeline(module, std::string(structureLowering) + ",convert-vector-to-llvm",
                             /*verifies=*/false)))
    return failure();

  RewritePatternSet patterns(module.getContext());
  populateStandardToLLVM(converter, patterns);
  cf::populateAssertToLLVMConversionPattern(converter, patterns);
  addPatternsFor<gpu::AllocOp, gpu::DeallocOp, gpu::MemcpyOp, memref::CopyOp, gpu::MemsetOp,
                 gpu::LaunchFuncOp, gpu::WaitOp, gpu::HostRegisterOp, gpu::HostUnregisterOp>(
      patterns, converter, context);
  if (failed(applyPartialConversion(module, LLVMConversionTarget(*module.getContext()),
                                    std::move(patterns))))
    return failure();
  return finishLowering(module, "in host code, so this stage cannot run");
}

} // namespace passlight::compiler
