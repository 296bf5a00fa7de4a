// Expresses XeGPU and XeVM ops with ops that any device has, at the level that the kernel is at.
//
//   %a = xegpu.load_nd %desc : ... -> vector<8x16xf16>   =>   scf.for %row { llvm.load ... }
//   %d = xegpu.dpas %a, %b, %c                                scf.for %row { scf.for %k { ... } }
//
// Upstream's distribution passes are not used, since they fail on most real kernels, and since
// Passlight has to be able to check them.

#include "core/compiler/analysis/Target.h"
#include "core/compiler/codegen/Rewriting.h"
#include "core/compiler/passes/lowering/KernelModules.h"
#include "core/compiler/passes/lowering/StandardLowering.h"
#include "core/compiler/passes/xegpu/Emulation.h"
#include "core/support/Text.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace passlight::compiler {

#define GEN_PASS_DEF_EMULATEXEGPU
#include "core/compiler/passes/Passes.h.inc"

namespace {

/// Returns why the types of the op cannot be emulated, or nothing.
std::optional<std::string> findUnsupportedType(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Type type : types) {
    Type element = getElementTypeOrSelf(type);
    bool isMask = element.isInteger(1) && !isa<BaseMemRefType, xegpu::TensorDescType>(type);
    if (element.isTF32() || (element.isInteger() && element.getIntOrFloatBitWidth() < 8 &&
                             !isMask && !isa<xegpu::DpasOp>(op)))
      return "on elements of " + printed(element);
    if (auto tensor = dyn_cast<xegpu::TensorDescType>(type); tensor && !tensor.isScattered()) {
      if (tensor.getRank() > 2)
        return "on a block of more than two dimensions";
      if (isa<xegpu::AtomicRMWOp>(op))
        return "on a descriptor that is not scattered";
    }
  }
  return std::nullopt;
}

/// Returns why the shapes of the op do not suit its kernel's subgroups, or nothing.
std::optional<std::string> findUnsupportedShape(Operation *op, int64_t lanes) {
  bool fits =
      TypeSwitch<Operation *, bool>(op)
          .Case<xegpu::LoadNdOp, xegpu::StoreNdOp>([&](auto access) {
            xegpu::TensorDescType tile = access.getTensorDescType();
            int64_t total = tile.getNumElements() * tile.getArrayLength();
            return llvm::is_contained({total, total / lanes}, elementCountOf(access.getValue()));
          })
          .Case<xegpu::LoadGatherOp, xegpu::StoreScatterOp>([&](auto access) {
            xegpu::TensorDescType tile = access.getTensorDescType();
            return tile ? tile.getNumElements() == elementCountOf(access.getValue())
                        : elementCountOf(access.getValue()) % elementCountOf(access.getOffsets()) ==
                              0;
          })
          .Case([&](xegpu::DpasOp dpas) {
            return dpas.getResultType().getRank() > 1 ||
                   elementCountOf(dpas.getLhs()) * lanes >=
                       elementCountOf(dpas.getResult()) * elementCountOf(dpas.getRhs());
          })
          .Default([&](Operation *) { return !isa<xevm::MMAOp>(op) || lanes == xeSubgroupSize; });
  if (!fits)
    return "on these shapes, in subgroups of " + std::to_string(lanes);
  auto create = dyn_cast<xegpu::CreateNdDescOp>(op);
  auto source = create ? dyn_cast<MemRefType>(create.getSourceType()) : nullptr;
  std::optional<int64_t> stride;
  if (create && create.getConstStrides())
    stride = create.getConstStrides()->back();
  else if (source && source.isStrided())
    stride = source.getStridesAndOffset().first.back();
  if (stride && *stride != 1 && !ShapedType::isDynamic(*stride))
    return "on rows that are not contiguous";
  return std::nullopt;
}

/// Expands one of XeVM's ids, each of which the gpu dialect has too.
bool expandXeId(Operation *op) {
  auto [name, axis] = op->getName().stripDialect().split('.');
  StringRef gpuName = llvm::StringSwitch<StringRef>(name)
                          .Case("local_id", "thread_id")
                          .Case("local_size", "block_dim")
                          .Case("group_id", "block_id")
                          .Case("group_count", "grid_dim")
                          .Cases({"lane_id", "subgroup_id", "subgroup_size"}, name)
                          .Default("");
  if (gpuName.empty())
    return false;
  SubgroupBuilder b(op);
  OperationState state(b.getLoc(), ("gpu." + gpuName).str(), {}, b.getIndexType());
  if (std::optional dimension = gpu::symbolizeDimension(axis))
    state.addAttribute("dimension", b.getAttr<gpu::DimensionAttr>(*dimension));
  IRRewriter(op).replaceOp(
      op, b.castIndex(b.OpBuilder::create(state)->getResult(0), op->getResult(0).getType()));
  return true;
}

/// Expands a named barrier into calls of the CPU's runtime.
bool expandNamedBarrier(Operation *op) {
  if (!isNamedBarrierOp(op))
    return false;
  SubgroupBuilder b(op);
  Type storage = storageTypeOfDescriptor(xegpu::NbarrierType::get(b.getContext()));
  if (auto init = dyn_cast<xegpu::InitNbarrierOp>(op)) {
    Value fields = vector::FromElementsOp::create(b, storage, op->getOperands());
    init.replaceAllUsesWith(b.retype(fields, init.getType()));
  } else {
    bool arrives = isa<xegpu::NbarrierArriveOp>(op);
    Value fields =
        b.convert(b.retype(op->getOperand(0), storage), b.getI32Type(), /*isUnsigned=*/true);
    SmallVector<Value> arguments;
    for (int64_t at = 0; at < (arrives ? 2 : 1); ++at)
      arguments.push_back(vector::ExtractOp::create(b, fields, at));
    createLlvmCall(b, b.getLoc(), op->getParentOfType<gpu::GPUModuleOp>(),
                   arrives ? "passlight_named_barrier_arrive" : "passlight_named_barrier_wait",
                   arguments, Type());
  }
  op->erase();
  return true;
}

/// Expands an op that changes no value: a hint to the caches, a change of layout or a fence.
bool expandHintOrFence(Operation *op, bool isForSpirv) {
  IRRewriter rewriter(op);
  // A fence with a wider scope makes an Intel GPU flush its caches.
  auto fence = dyn_cast<xegpu::FenceOp>(op);
  bool isLocal = isForSpirv && fence && fence.getFenceScope() == xegpu::FenceScope::Workgroup;
  if (auto conversion = dyn_cast<xegpu::ConvertLayoutOp>(op))
    conversion.replaceAllUsesWith(Value(conversion.getSource()));
  else if (isa<xegpu::FenceOp, xevm::MemfenceOp>(op))
    LLVM::FenceOp::create(rewriter, op->getLoc(), LLVM::AtomicOrdering::seq_cst,
                          isLocal ? "workgroup" : "");
  else if (!isa<xegpu::PrefetchNdOp, xegpu::PrefetchOp, xegpu::AllocNbarrierOp, xevm::PrefetchOp,
                xevm::BlockPrefetch2dOp>(op))
    return false;
  op->erase();
  return true;
}

struct EmulateXeGpu : FalliblePass<impl::EmulateXeGpuBase<EmulateXeGpu>> {
  using FalliblePass::FalliblePass;

  LogicalResult runOrFail() override {
    gpu::GPUModuleOp module = getOperation();
    if (!findOpIn(module, isXeOp))
      return success();
    if (failed(prepareXeFunctions(module)))
      return failure();
    SmallVector<Operation *> ops;
    module.walk([&](Operation *op) {
      if (isXeOp(op))
        ops.push_back(op);
    });
    TargetInfo target = targetOf(module);
    auto functions = llvm::to_vector(module.getOps<FunctionOpInterface>());
    if (!llvm::all_of(functions, [&](auto function) { return succeeded(checkLevel(function)); }) ||
        !llvm::all_of(ops, [&](Operation *op) { return succeeded(expand(op, target)); }))
      return failure();
    replaceTypes(module, storageTypeOfDescriptor);
    return success(llvm::all_of(functions, [&](FunctionOpInterface function) {
      return function.isExternal() || succeeded(finish(function));
    }));
  }

private:
  LogicalResult checkLevel(FunctionOpInterface function) const {
    auto [size, level, reason] = recordedSubgroupModel(function);
    Operation *ofLane = findOpIn(function, [](Operation *op) {
      return levelShownBy(op) == KernelLevel::Lane && !isOpTriviallyDead(op);
    });
    if (level != KernelLevel::Lane && ofLane)
      return emitError(ofLane->getLoc())
             << "this '" << ofLane->getName()
             << "' is for a single lane, but other ops of its kernel work on the "
             << "tiles of a whole " << nameOf(level) << "; a kernel has to be at one level";
    if (size > 0 && gpu::GPUDialect::isKernel(function) &&
        llvm::any_of(function.getArgumentTypes(), [](Type type) {
          return isa<VectorType>(type) && elementCountOf(type) > maxFragmentElements;
        }))
      return emitError(function.getLoc())
             << "a tile is too large to be a kernel's argument; if it is a constant, run "
                "gpu-launch-sink-index-computations before gpu-kernel-outlining";
    Operation *barrier = findOpIn(function, llvm::IsaPred<gpu::BarrierOp>);
    if (level == KernelLevel::Subgroup && size > 1 && barrier && !onHost)
      return emitError(barrier->getLoc())
             << "on a GPU, all lanes have to reach a barrier, but only the first runs a kernel "
                "that distribute-xegpu has left at subgroup level; use the cpu device";
    Operation *id = findOpIn(function, llvm::IsaPred<gpu::SubgroupIdOp, gpu::ThreadIdOp>);
    if (level == KernelLevel::Workgroup && id && !id->use_empty())
      return emitError(id->getLoc())
             << "'" << id->getName() << "' has no one value in a kernel at workgroup level; run "
             << "xegpu-wg-to-sg-distribute first";
    return success();
  }

  LogicalResult expand(Operation *op, const TargetInfo &target) const {
    std::optional<std::string> problem = findUnsupportedType(op);
    int64_t lanes = SubgroupBuilder(op).subgroupSize;
    if (!problem)
      problem = findUnsupportedShape(op, lanes);
    bool isNative = native && lanes == xeSubgroupSize;
    EmulationOptions options{.checksBlocks = checksBlocks,
                             .isForGpu = !onHost,
                             .usesDpas = isNative && target.matrix.n == lanes &&
                                         target.vendor == Vendor::Intel,
                             .usesBlockLoads = isNative && target.hasBlockLoads};
    if (!problem && (expandHintOrFence(op, native) || expandXeMemoryOp(op, options) ||
                     expandXeMatrixProduct(op, options) || expandXeId(op) ||
                     (onHost && expandNamedBarrier(op))))
      return success();
    if (isNamedBarrierOp(op))
      problem = "on " + std::string(target.name) +
                ", unless all subgroups of a workgroup take part in each named barrier; the cpu "
                "device runs it";
    return emitError(op->getLoc()) << "there is no lowering for '" << op->getName() << "' "
                                   << problem.value_or("on a GPU; the cpu device runs it");
  }

  LogicalResult finish(FunctionOpInterface function) const {
    auto [size, level, reason] = recordedSubgroupModel(function);
    // One thread does all the work, and has nothing to wait for.
    if (level == KernelLevel::Workgroup)
      function.walk([](gpu::BarrierOp barrier) { barrier.erase(); });
    if (size == 0)
      return success();
    expandLargeVectors(function);
    int64_t bytes = finishVectorBuffers(function, /*hasHeap=*/onHost);
    if (failed(checkVectorSizes(function)))
      return failure();
    if (constexpr int64_t maxPrivateBytes = 64 << 10; !onHost && bytes > maxPrivateBytes)
      return emitError(function.getLoc())
             << "the tiles of this kernel that are not distributed take " << formatBytes(bytes)
             << ", which is too much for one lane of a GPU; use smaller tiles, or the cpu device";
    if (level == KernelLevel::Lane || !gpu::GPUDialect::isKernel(function) ||
        (level == KernelLevel::Subgroup && size == 1))
      return success();
    if (!onHost)
      emitRemark(function.getLoc()) << "one lane does the work of each " << nameOf(level)
                                    << ", which is far slower than a distributed kernel";
    leaveToFirst(function, [&](SubgroupBuilder &b) {
      return level == KernelLevel::Subgroup ? b.laneId() : b.linearThreadIdAndCount().first;
    });
    return success();
  }
};

} // namespace

void leaveToFirst(FunctionOpInterface kernel, function_ref<Value(SubgroupBuilder &)> id) {
  Block &entry = kernel.getFunctionBody().front();
  Block *work = entry.splitBlock(llvm::find_if_not(entry, llvm::IsaPred<memref::AllocaOp>));
  SubgroupBuilder b(&work->front());
  b.setLoc(kernel.getLoc());
  Block *exit = b.createBlock(&kernel.getFunctionBody(), kernel.getFunctionBody().end());
  if (isa<gpu::GPUFuncOp>(*kernel))
    gpu::ReturnOp::create(b);
  else
    LLVM::ReturnOp::create(b, ValueRange());
  b.setInsertionPointToEnd(&entry);
  cf::CondBranchOp::create(b, b.isBelow(id(b), b.constant(1)), work, exit);
}

} // namespace passlight::compiler
