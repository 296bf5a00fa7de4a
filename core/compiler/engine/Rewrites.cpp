#include "core/compiler/engine/Rewrites.h"

#include "core/compiler/engine/CrashReport.h"
#include "core/compiler/engine/Fingerprint.h"
#include "core/compiler/engine/OpIds.h"
#include "core/compiler/engine/PrintedStage.h"
#include "core/protocol/engine/Patterns.h"
#include "core/support/InputError.h"

#include "mlir/IR/Action.h"
#include "mlir/IR/Verifier.h"

namespace passlight::compiler {

static std::string patternNameOf(const tracing::Action &action) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  action.print(stream);
  return shortenPatternName(StringRef(text).split("pattern: ").second);
}

RewriteLog listRewrites(StageIr &stage, const PassStep &step) {
  RewriteLog log;
  ScopedDiagnosticHandler silence(&stage.context, [](mlir::Diagnostic &) {});
  auto onEachPattern = [&](const PatternAttempt &attempt) {
    // A pattern may erase its op and those around it, but not the function that the pass runs on.
    Operation *scope = attempt.op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
    scope = scope ? scope : *stage.module;
    Rewrite rewrite{attempt.number, patternNameOf(attempt.action),
                    attempt.op->getName().getStringRef().str(),
                    stage.sourceMap.positionOf(attempt.op->getLoc()).line};
    uint64_t before = Fingerprint(scope).hash;
    crashContext.rewrite =
        rewrite.pattern + " to " + rewrite.op + ", from line " + std::to_string(rewrite.sourceLine);
    attempt.apply();
    crashContext.rewrite.clear();
    log.attempts = attempt.number + 1;
    if (Fingerprint(scope).hash != before)
      log.rewrites.push_back(std::move(rewrite));
  };
  (void)runStep(stage, step, /*verify=*/false, onEachPattern);
  return log;
}

RewriteSides showRewrite(StageIr &stage, const PassStep &step, int64_t attempt) {
  std::optional<RewriteSides> sides;
  ScopedDiagnosticHandler silence(&stage.context, [](mlir::Diagnostic &) {});
  // In the middle of a pass the IR need not be valid, and an op's own printer may rely on that. If
  // either side is not, both are generic.
  auto list = [&](bool isGeneric) {
    return PrintedStage(stage, {.isGeneric = isGeneric}).takeListing();
  };
  auto onEachPattern = [&](const PatternAttempt &each) {
    if (each.number < attempt)
      return each.apply();
    if (each.number > attempt)
      return;
    Listing generic = list(true);
    std::optional<Listing> custom =
        succeeded(verify(*stage.module)) ? std::optional(list(false)) : std::nullopt;
    OpIds opIds;
    opIds.assign(*stage.module);
    each.apply();
    bool isGeneric = !custom || failed(verify(*stage.module));
    sides = {std::move(isGeneric ? generic : *custom), list(isGeneric),
             opIds.originsIn(*stage.module)};
  };
  (void)runStep(stage, step, /*verify=*/false, onEachPattern);
  if (!sides)
    throw InputError("the pass did not get as far this time");
  return std::move(*sides);
}

} // namespace passlight::compiler
