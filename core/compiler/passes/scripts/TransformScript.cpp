// Applies a transform script that lives in a file of its own.

#include "core/compiler/passes/scripts/TransformScript.h"

#include "core/compiler/passes/Passes.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/MemoryBuffer.h"

namespace passlight::compiler {

#define GEN_PASS_DEF_TRANSFORMSCRIPT
#include "core/compiler/passes/Passes.h.inc"

OwningOpRef<ModuleOp> parseTransformScript(StringRef file, MLIRContext *context) {
  if (file.empty()) {
    emitError(UnknownLoc::get(context)) << "transform-script needs the option file=SCRIPT";
    return nullptr;
  }
  auto buffer = llvm::MemoryBuffer::getFile(file);
  if (!buffer) {
    emitError(UnknownLoc::get(context))
        << "cannot read " << file << ": " << buffer.getError().message();
    return nullptr;
  }
  StringRef text = (*buffer)->getBuffer();
  text.consume_front("\xef\xbb\xbf");
  return parseSourceString<ModuleOp>(text, ParserConfig(context), file);
}

namespace {

struct TransformScript : impl::TransformScriptBase<TransformScript> {
  using Base::Base;

  /// Parses the script. Parsing may load dialects, which a pass may not do once it runs.
  LogicalResult initialize(MLIRContext *context) override {
    script = std::make_shared<OwningOpRef<ModuleOp>>(parseTransformScript(file, context));
    return success(bool(*script));
  }

  void runOnOperation() override {
    auto entry = transform::detail::findTransformEntryPoint(script->get(), nullptr, entryPoint);
    transform::TransformOptions checks;
    checks.enableExpensiveChecks(!disableExpensiveChecks);
    if (!entry || failed(transform::applyTransformNamedSequence(getOperation(), entry,
                                                                script->get(), checks)))
      signalPassFailure();
  }

  std::shared_ptr<OwningOpRef<ModuleOp>> script;
};

} // namespace
} // namespace passlight::compiler
