#include "core/compiler/passes/lowering/StandardLowering.h"

#include "core/compiler/passes/common/MissingLowering.h"
#include "core/compiler/passes/common/Reallocs.h"
#include "core/support/Assert.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Pass/PassRegistry.h"

namespace passlight::compiler {

static bool usesDialect(ModuleOp module, StringRef dialect) {
  return findOpIn(module, [&](Operation *op) { return isOfDialect(op, dialect); });
}

static bool usesTensors(ModuleOp module) {
  auto hasTensor = [](TypeRange types) { return llvm::any_of(types, llvm::IsaPred<TensorType>); };
  auto makesTensor = [&](Operation &op) { return hasTensor(op.getResultTypes()); };
  auto stopAtTensor = [&](Block *block) {
    bool found = hasTensor(block->getArgumentTypes()) || llvm::any_of(*block, makesTensor);
    return found ? WalkResult::interrupt() : WalkResult::advance();
  };
  return module.walk(stopAtTensor).wasInterrupted();
}

/// Returns the passes that take the module to buffers. A pass with nothing to do is harmless.
static std::string pipelineToBuffers(ModuleOp module) {
  std::string pipeline;
  // The launches have one thread, so that they are a reference for the parallel ones.
  if (usesDialect(module, "acc"))
    pipeline += "acc-implicit-routine,acc-routine-to-gpu-func,acc-to-gpu-launch{one-thread},";
  pipeline += "symbol-dce,";
  if (usesDialect(module, "tosa"))
    pipeline += "lower-tosa,";
  if (usesTensors(module))
    pipeline += "decompose-tensor-ops{require-bufferizable},convert-elementwise-to-linalg,"
                "one-shot-bufferize{bufferize-function-boundaries "
                "function-boundary-type-conversion=identity-layout-map "
                "allow-return-allocs-from-loops},";
  if (usesDialect(module, "bufferization"))
    pipeline += "bufferization-lower-deallocations,";
  return pipeline + "convert-bufferization-to-memref";
}

LogicalResult runPassPipeline(ModuleOp module, StringRef pipeline, bool verifies) {
  PassManager passes(module->getName());
  passes.enableVerifier(verifies);
  return failure(failed(parsePassPipeline(pipeline, passes)) || failed(passes.run(module)));
}

LogicalResult lowerToBuffers(ModuleOp module) {
  // A partial bufferization leaves these ops, which One-Shot Analysis takes only with `restrict`.
  // That promises nothing about a tensor that is never written in place.
  module.walk([](bufferization::ToTensorOp op) {
    if (!op.getRestrict()) {
      op.setRestrict(true);
      op.setWritable(false);
    }
  });
  if (failed(runPassPipeline(module, pipelineToBuffers(module))))
    return failure();
  expandReallocs(module);
  return success();
}

OpPassManager parseKernelPasses(StringRef pipeline, StringRef anchor) {
  OpPassManager passes(anchor);
  LogicalResult parsed = parsePassPipeline(pipeline, passes);
  PASSLIGHT_ASSERT(succeeded(parsed), "the steps of lower-kernels are registered");
  return passes;
}

void populateStandardToLLVM(const LLVMTypeConverter &converter, RewritePatternSet &patterns) {
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  index::populateIndexToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateComplexToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  // The C library is for what LLVM has no intrinsic for.
  populateMathToLLVMConversionPatterns(converter, patterns, /*approximateLog1p=*/true, 2);
  populateMathToLibmConversionPatterns(patterns, 1);
}

void replaceMemorySpaces(Operation *root, function_ref<Attribute(Attribute)> choose) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](MemRefType type) -> Type {
    return MemRefType::Builder(type).setMemorySpace(choose(type.getMemorySpace()));
  });
  replacer.addReplacement([&](UnrankedMemRefType type) -> Type {
    return UnrankedMemRefType::get(type.getElementType(), choose(type.getMemorySpace()));
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

void replaceTypes(Operation *module, function_ref<Type(Type)> choose) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](Type type) -> std::optional<Type> {
    Type chosen = choose(type);
    return chosen ? std::optional(chosen) : std::nullopt;
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  module->walk([](UnrealizedConversionCastOp cast) {
    if (cast.getOperandTypes() != cast.getResultTypes())
      return;
    cast.replaceAllUsesWith(cast.getOperands());
    cast.erase();
  });
}

/// Removes `nuw` from an address unless all its strides are constants above zero. Upstream marks
/// the address of every load and store so, which makes it poison if a stride is negative.
static void allowNegativeStrides(LLVM::GEPOp address) {
  if (!bitEnumContainsAny(address.getNoWrapFlags(), LLVM::GEPNoWrapFlags::nuw))
    return;
  SmallVector<LLVM::IntegerOverflowFlagsInterface> terms;
  SmallVector<Value> worklist(address.getDynamicIndices());
  bool mayBeNegative = false;
  while (!worklist.empty()) {
    Operation *op = worklist.pop_back_val().getDefiningOp();
    auto term = dyn_cast_or_null<LLVM::IntegerOverflowFlagsInterface>(op);
    if (!term || !term.hasNoUnsignedWrap() || op->getLoc() != address.getLoc())
      continue;
    terms.push_back(term);
    if (isa<LLVM::AddOp>(op))
      llvm::append_range(worklist, op->getOperands());
    else if (isa<LLVM::MulOp>(op))
      mayBeNegative |= getConstantIntValue(op->getOperand(1)).value_or(-1) < 0;
  }
  if (!mayBeNegative)
    return;
  address.setNoWrapFlags(bitEnumClear(address.getNoWrapFlags(), LLVM::GEPNoWrapFlags::nuw));
  for (LLVM::IntegerOverflowFlagsInterface term : terms)
    term.setOverflowFlags(bitEnumClear(term.getOverflowFlags(), LLVM::IntegerOverflowFlags::nuw));
}

LogicalResult finishLowering(Operation *root, const Twine &where) {
  SmallVector<UnrealizedConversionCastOp> casts;
  root->walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  root->walk(allowNegativeStrides);

  // A cast that is left is only the trace of some other op that is left.
  Operation *left = nullptr;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != root && !llvm::is_contained({"llvm", "nvvm"}, op->getName().getDialectNamespace()) &&
        (!left || isa<UnrealizedConversionCastOp>(left)))
      left = op;
  });
  if (left)
    return emitError(left->getLoc()) << "there is no lowering for '" << left->getName() << "' "
                                     << where << ": " << adviseLowering(left);
  return success();
}

} // namespace passlight::compiler
