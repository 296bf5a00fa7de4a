#include "core/passes/StandardLowering.h"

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
#include "mlir/Pass/PassRegistry.h"

namespace passlight {

void addStructureLowering(OpPassManager &passes) {
  constexpr StringLiteral pipeline = "convert-linalg-to-loops,"
                                     "scf-forall-to-for,"
                                     "affine-expand-index-ops,"
                                     "lower-affine,"
                                     "convert-vector-to-scf{full-unroll=true},"
                                     "memref-expand,"
                                     "expand-strided-metadata,"
                                     "lower-affine,"
                                     "convert-complex-to-standard,"
                                     "convert-scf-to-cf,"
                                     "convert-vector-to-llvm";
  if (failed(parsePassPipeline(pipeline, passes)))
    llvm::reportFatalInternalError("upstream's passes are not registered");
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

LogicalResult finishLowering(Operation *root, const Twine &where) {
  SmallVector<UnrealizedConversionCastOp> casts;
  root->walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);

  // A cast that is left is only the trace of some other op that is left.
  Operation *left = nullptr;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != root && !llvm::is_contained({"llvm", "nvvm"}, op->getName().getDialectNamespace()) &&
        (!left || isa<UnrealizedConversionCastOp>(left)))
      left = op;
  });
  if (left)
    return emitError(left->getLoc())
           << "there is no lowering for '" << left->getName() << "' " << where;
  return success();
}

} // namespace passlight
