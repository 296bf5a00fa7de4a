// Rewrites the ops on tensors that cannot be bufferized or turned into loops as they are.
//
//   %r = linalg.softmax ins(%x) ...   =>   %max = linalg.generic ...
//                                          %exp = linalg.generic ...
//                                          %sum = linalg.generic ...
//                                          %r   = linalg.generic ...

#include "core/passes/Passes.h"
#include "core/passes/common/Reallocs.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace passlight {

#define GEN_PASS_DEF_DECOMPOSETENSOROPS
#include "core/passes/Passes.h.inc"

namespace {

LogicalResult decomposeSoftmax(linalg::SoftmaxOp op, IRRewriter &rewriter) {
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (succeeded(results))
    rewriter.replaceOp(op, *results);
  return results;
}

/// Only scf loops can carry tensors through bufferization.
LogicalResult lowerAffineNest(Operation *op) {
  RewritePatternSet patterns(op->getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  ConversionTarget target(*op->getContext());
  target.addLegalDialect<arith::ArithDialect, memref::MemRefDialect, scf::SCFDialect,
                         vector::VectorDialect>();
  return applyPartialConversion(op, target, std::move(patterns));
}

struct DecomposeTensorOps : impl::DecomposeTensorOpsBase<DecomposeTensorOps> {
  void runOnOperation() override {
    if (holdsAny<gpu::MemcpyOp>(getOperation()))
      protectCopiesFromReallocs(getOperation());
    SmallVector<Operation *> ops;
    auto onTensors = [](Operation *op) {
      return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
    };
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isa<affine::AffineForOp, affine::AffineIfOp>(op) || !onTensors(op))
        return WalkResult::advance();
      ops.push_back(op);
      return WalkResult::skip();
    });
    for (Operation *op : ops)
      if (failed(lowerAffineNest(op)))
        return signalPassFailure();

    getOperation()->walk([&](Operation *op) {
      if (!onTensors(op))
        return;
      IRRewriter rewriter(op);
      LogicalResult result =
          TypeSwitch<Operation *, LogicalResult>(op)
              .Case([&](linalg::SoftmaxOp softmax) { return decomposeSoftmax(softmax, rewriter); })
              .Case([&](linalg::PackOp pack) {
                return LogicalResult(linalg::lowerPack(rewriter, pack));
              })
              .Case([&](linalg::UnPackOp unpack) {
                return LogicalResult(linalg::lowerUnPack(rewriter, unpack));
              })
              .Default(success());
      if (failed(result))
        emitRemark(op->getLoc()) << "'" << op->getName() << "' cannot be decomposed in this form";
    });
  }
};

} // namespace
} // namespace passlight
