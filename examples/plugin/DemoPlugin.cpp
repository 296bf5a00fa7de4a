// A dialect of one op, and a pass that lowers it. It loads into Passlight as into mlir-opt.
//
//   %y = demo.square %x : f32      becomes      %y = arith.mulf %x, %x : f32

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;

namespace demo {

class SquareOp : public Op<SquareOp, OpTrait::OneOperand, OpTrait::OneResult,
                           OpTrait::SameOperandsAndResultType> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SquareOp)
  using Op::Op;

  static StringRef getOperationName() { return "demo.square"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }

  static ParseResult parse(OpAsmParser &parser, OperationState &state) {
    OpAsmParser::UnresolvedOperand operand;
    FloatType type;
    return failure(parser.parseOperand(operand) || parser.parseColonType(type) ||
                   parser.resolveOperand(operand, type, state.operands) ||
                   parser.addTypeToList(type, state.types));
  }

  void print(OpAsmPrinter &printer) {
    printer << ' ' << getOperand() << " : " << getOperand().getType();
  }
};

class DemoDialect : public Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DemoDialect)

  explicit DemoDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<DemoDialect>()) {
    addOperations<SquareOp>();
  }

  static StringRef getDialectNamespace() { return "demo"; }
};

struct LowerSquare : OpRewritePattern<SquareOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(SquareOp op, PatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<arith::MulFOp>(op, op.getOperand(), op.getOperand());
    return success();
  }
};

struct LowerDemo : PassWrapper<LowerDemo, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerDemo)

  StringRef getArgument() const override { return "lower-demo"; }
  StringRef getDescription() const override { return "Lower the demo dialect to arith"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect>();
  }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<LowerSquare>(&getContext());
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace demo

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Demo", LLVM_VERSION_STRING,
          [](DialectRegistry *registry) { registry->insert<demo::DemoDialect>(); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Demo", LLVM_VERSION_STRING,
          [] { PassRegistration<demo::LowerDemo>(); }};
}
