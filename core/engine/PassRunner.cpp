#include "core/engine/PassRunner.h"

#include "core/engine/Catalog.h"
#include "core/engine/Lister.h"
#include "core/model/InputError.h"
#include "core/model/Text.h"

#include "mlir/Pass/PassRegistry.h"

#include <chrono>

namespace passlight {
namespace {

/// Hashes the IR by structure, so that a pass which rebuilds equal ops has changed nothing.
/// Attributes and types go by address, which forks share.
class Fingerprint {
public:
  explicit Fingerprint(Operation *root) { add(root); }

  uint64_t hash = 0;
  int64_t ops = 0;

private:
  void mix(uint64_t value) { hash = mixHash(hash, value); }
  void mix(const void *address) { mix(reinterpret_cast<uintptr_t>(address)); }

  /// Values and blocks are numbered in the order that they are first mentioned.
  void mention(const void *item) { mix(numbers.try_emplace(item, numbers.size()).first->second); }

  void define(ValueRange values) {
    for (Value value : values) {
      mention(value.getAsOpaquePointer());
      mix(value.getType().getAsOpaquePointer());
    }
  }

  void add(Operation *op) {
    ++ops;
    mix(op->getName().getAsOpaquePointer());
    mix(op->getRawDictionaryAttrs().getAsOpaquePointer());
    mix(static_cast<size_t>(op->hashProperties()));
    for (Value operand : op->getOperands())
      mention(operand.getAsOpaquePointer());
    for (Block *successor : op->getSuccessors())
      mention(successor);
    define(op->getResults());
    for (Region &region : op->getRegions()) {
      for (Block &block : region) {
        mention(&block);
        define(block.getArguments());
        for (Operation &nested : block)
          add(&nested);
      }
      mix(region.getRegionNumber());
    }
  }

  DenseMap<const void *, uint64_t> numbers;
};

LogicalResult runStep(StageIr &stage, const PassStep &step, bool verify) {
  PassManager passes(stage.module.get()->getName());
  passes.enableVerifier(verify);
  for (const PassStep &resolved : resolvePipeline({step}, stage.context)) {
    std::string problem;
    llvm::raw_string_ostream stream(problem);
    if (failed(parsePassPipeline(printStep(resolved), passes, stream)))
      throw InputError(problem);
  }
  stage.sourceMap.byOp.clear();
  stage.context.enableMultithreading();
  LogicalResult result = passes.run(*stage.module);
  stage.context.disableMultithreading();
  return result;
}

} // namespace

StageSummary summarize(StageIr &stage) {
  Fingerprint fingerprint(*stage.module);
  return {.changed = std::exchange(stage.fingerprint, fingerprint.hash) != fingerprint.hash,
          .ops = fingerprint.ops};
}

FailureOr<StageSummary> runPass(StageIr &stage, const PassStep &step) {
  auto start = std::chrono::steady_clock::now();
  if (failed(runStep(stage, step, /*verify=*/true)))
    return failure();
  std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;
  StageSummary summary = summarize(stage);
  summary.nanoseconds = elapsed.count();
  return summary;
}

FailureOr<Provenance> traceOrigins(StageIr &stage, const PassStep &step) {
  // An opaque location prints as the one that it wraps, so passes that print locations act alike.
  TypeID stampKind = TypeID::get<ListedOp>();
  DenseMap<Location, OpIndex> ownersOfArguments;
  for (auto [index, op] : llvm::enumerate(opsInOrder(*stage.module))) {
    op->setLoc(OpaqueLoc::get(index, stampKind, op->getLoc()));
    if (auto function = dyn_cast<FunctionOpInterface>(op); function && !function.isExternal())
      for (BlockArgument argument : function.getArguments())
        ownersOfArguments.try_emplace(argument.getLoc(), index);
  }
  auto readStamp = [&](Location location) {
    auto stamp = location->findInstanceOf<OpaqueLoc>();
    bool isOurs = stamp && stamp.getUnderlyingTypeID() == stampKind;
    return isOurs ? static_cast<OpIndex>(stamp.getUnderlyingLocation()) : noOp;
  };

  Provenance provenance;
  ScopedDiagnosticHandler handler(&stage.context, [&](mlir::Diagnostic &diagnostic) {
    OpIndex op =
        ownersOfArguments.lookup_or(diagnostic.getLocation(), readStamp(diagnostic.getLocation()));
    if (diagnostic.getSeverity() == DiagnosticSeverity::Remark && op != noOp)
      provenance.remarks.push_back({op, diagnostic.str()});
    return success(diagnostic.getSeverity() == DiagnosticSeverity::Remark);
  });
  if (failed(runStep(stage, step, /*verify=*/false)))
    return failure();
  for (Operation *op : opsInOrder(*stage.module))
    provenance.origins.push_back(readStamp(op->getLoc()));
  return provenance;
}

} // namespace passlight
