#include "core/compiler/passes/subgroups/SubgroupPrimitives.h"

#include "core/compiler/codegen/Rewriting.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace passlight::compiler {

Value callSpirvBuiltin(SubgroupBuilder &b, StringRef name, ValueRange arguments, Type result) {
  auto module = b.getInsertionBlock()->getParentOp()->getParentOfType<gpu::GPUModuleOp>();
  Value value = createLlvmCall(b, b.getLoc(), module, name, arguments, result);
  auto function = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
  function.setCConv(LLVM::CConv::SPIR_FUNC);
  function.setConvergent(true);
  value.getDefiningOp<LLVM::CallOp>().setCConv(LLVM::CConv::SPIR_FUNC);
  return value;
}

bool isSubgroupPrimitive(Operation *op) {
  if (isa<gpu::LaneIdOp, gpu::SubgroupIdOp>(op))
    return true;
  if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op);
      shuffle ? shuffle.getMode() != gpu::ShuffleMode::IDX || !shuffle.getValid().use_empty()
              : !isa<gpu::SubgroupBroadcastOp>(op))
    return false;
  auto words = dyn_cast<VectorType>(op->getResult(0).getType());
  return words && words.getRank() == 1 && words.getElementType().isSignlessInteger(32);
}

namespace {

struct LaneRead {
  Value words;
  /// The source, which is within the subgroup, or null for the first active lane.
  Value lane;
  /// The number of lanes that take part, or null for those that are active.
  Value width;
};

/// Builds a shuffle or a broadcast.
using LaneReadBuilder = function_ref<Value(SubgroupBuilder &, const LaneRead &)>;

LogicalResult lowerLaneReads(gpu::GPUModuleOp module, LaneReadBuilder build) {
  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    if (!isGpuSubgroupOp(op))
      return success();
    SubgroupBuilder b(op);
    if (b.subgroupSize <= 0 || !isSubgroupPrimitive(op))
      return emitError(op->getLoc())
             << "there is no lowering for '" << op->getName()
             << "' as it is: run expand-subgroup-ops before the kernel is converted";
    if (op->getNumOperands() == 0)
      return success();
    LaneRead read{op->getOperand(0)};
    if (op->getNumOperands() > 1)
      read.lane = b.createOrFold<arith::AndIOp>(op->getOperand(1), b.i32(b.subgroupSize - 1));
    if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op))
      read.width = shuffle.getWidth();
    op->getResult(0).replaceAllUsesWith(build(b, read));
    op->erase();
    return success();
  });
  return failure(result.wasInterrupted());
}

/// Computes the ids for a device whose subgroups are runs of threads, with x changing fastest.
void expandLinearIds(Operation *root) {
  root->walk([](Operation *op) {
    if (!isa<gpu::LaneIdOp, gpu::SubgroupIdOp>(op))
      return;
    SubgroupBuilder b(op);
    Value thread = b.linearThreadIdAndCount().first;
    Value size = b.constant(b.subgroupSize);
    IRRewriter(op).replaceOp(op, isa<gpu::LaneIdOp>(op) ? b.remainder(thread, size)
                                                        : b.divide(thread, size));
  });
}

Value mapWords(SubgroupBuilder &b, Value words, function_ref<Value(Value)> build) {
  SmallVector<Value> results;
  for (int64_t at : llvm::seq(cast<VectorType>(words.getType()).getNumElements()))
    results.push_back(build(vector::ExtractOp::create(b, words, at)));
  return vector::FromElementsOp::create(b, words.getType(), results);
}

/// A subgroup is a warp, or an aligned part of one if the kernel needs a smaller subgroup.
Value buildNvvmShuffle(SubgroupBuilder &b, const LaneRead &read) {
  constexpr int64_t warpSize = 32;
  Type i32 = b.getI32Type();
  Value own = b.remainder(b.castIndex(b.linearThreadIdAndCount().first, i32), b.i32(warpSize));
  Value first = arith::AndIOp::create(b, own, b.i32(-b.subgroupSize));
  Value width = read.width ? b.min(read.width, b.i32(b.subgroupSize)) : b.i32(b.subgroupSize);
  Value mask = arith::ShRUIOp::create(b, b.i32(-1), b.subtract(b.i32(warpSize), width));
  mask = arith::ShLIOp::create(b, mask, first);
  if (!read.width) {
    auto active = LLVM::CallIntrinsicOp::create(b, i32, b.getStringAttr("llvm.nvvm.activemask"),
                                                ValueRange());
    mask = arith::AndIOp::create(b, mask, active.getResult(0));
  }
  Value source = read.lane ? b.add(first, read.lane)
                           : LLVM::CountTrailingZerosOp::create(b, i32, mask, b.getBoolAttr(false));
  // A lane has to be in its own mask, so one beyond the width shuffles with itself.
  Value takesPart = b.isBelow(b.subtract(own, first), width);
  mask = arith::SelectOp::create(b, takesPart, mask, arith::ShLIOp::create(b, b.i32(1), own));
  source = arith::SelectOp::create(b, takesPart, source, own);
  return mapWords(b, read.words, [&](Value word) {
    return NVVM::ShflOp::create(b, i32, mask, word, source, b.i32(warpSize - 1),
                                NVVM::ShflKind::idx, UnitAttr());
  });
}

} // namespace

LogicalResult lowerSubgroupsForHost(gpu::GPUModuleOp module) {
  LogicalResult result = lowerLaneReads(module, [&](SubgroupBuilder &b, const LaneRead &read) {
    auto type = cast<VectorType>(read.words.getType());
    return createLlvmCall(b, b.getLoc(), module,
                          (hostShufflePrefix + Twine(type.getNumElements())).str(),
                          {read.words, read.lane ? read.lane : b.i32(b.subgroupSize),
                           read.width ? read.width : b.i32(0)},
                          type);
  });
  if (succeeded(result))
    expandLinearIds(module);
  return result;
}

LogicalResult lowerSubgroupsForSpirv(gpu::GPUModuleOp module) {
  for (auto function : module.getOps<FunctionOpInterface>())
    if (recordedSubgroupModel(function).isVectorCompute())
      expandLinearIds(function);
  // The shuffle of the standard needs SPIR-V 1.3, and all of Intel's drivers have this one.
  constexpr StringLiteral shuffleName = "_Z23intel_sub_group_shufflejj";
  return lowerLaneReads(module, [&](SubgroupBuilder &b, const LaneRead &read) {
    Value lane = read.lane;
    if (!lane) {
      // SPIR-V 1.2 has no ballot either, but Intel's compiler has a built-in for it.
      Value isActive = arith::ConstantIntOp::create(b, 1, 1);
      Value active = callSpirvBuiltin(b, "__builtin_IB_WaveBallot", isActive, b.getI32Type());
      Value lowest = arith::AndIOp::create(b, active, b.subtract(b.i32(0), active));
      lane = LLVM::CtPopOp::create(b, b.getI32Type(), b.subtract(lowest, b.i32(1)));
    }
    return mapWords(b, read.words, [&](Value word) {
      return callSpirvBuiltin(b, shuffleName, {word, lane}, word.getType());
    });
  });
}

LogicalResult lowerSubgroupsForNvvm(gpu::GPUModuleOp module) {
  LogicalResult result = lowerLaneReads(module, buildNvvmShuffle);
  if (succeeded(result))
    expandLinearIds(module);
  return result;
}

} // namespace passlight::compiler
