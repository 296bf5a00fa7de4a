#include "core/compiler/findings/Findings.h"

#include "core/compiler/findings/AbstractInterpreter.h"
#include "core/compiler/findings/ParallelLoops.h"
#include "core/compiler/passes/lowering/StandardLowering.h"
#include "core/compiler/passes/openacc/AccQueues.h"

namespace passlight::compiler {

/// Interprets the function once for each path through its unknown conditions, up to a limit.
static std::vector<Fault> interpretAllPaths(InterpreterContext &context,
                                            FunctionOpInterface function, bool isEntry) {
  constexpr int maxPaths = 8;
  std::map<std::pair<OpId, FindingKind>, Fault> found;
  SmallVector<bool> choices;
  for (int path = 0; path < maxPaths; ++path) {
    AbstractInterpreter interpreter(context, choices);
    for (Fault &fault : interpreter.interpret(function, isEntry))
      found.try_emplace({fault.ops.front(), fault.kind}, std::move(fault));
    choices.assign(interpreter.choicesMade());
    while (!choices.empty() && !choices.back())
      choices.pop_back();
    if (choices.empty() || context.stepsLeft < 0)
      break;
    choices.back() = false;
  }
  auto faults = llvm::make_second_range(found);
  return {faults.begin(), faults.end()};
}

static std::vector<Finding> interpretAllFunctions(ModuleOp module, InterpreterContext &context,
                                                  PlaceLookup placeOf) {
  DenseSet<Operation *> called;
  SmallVector<func::FuncOp> functions;
  module.walk([&](Operation *op) {
    if (auto call = dyn_cast<func::CallOp>(op))
      called.insert(context.symbols.lookupNearestSymbolFrom(op, call.getCalleeAttr()));
    auto function = dyn_cast<func::FuncOp>(op);
    if (function && !function.isExternal() && isa<ModuleOp>(op->getParentOp()))
      functions.push_back(function);
  });
  auto isMain = [](func::FuncOp function) { return function.getName() == "main"; };
  bool hasMain = llvm::any_of(functions, isMain);
  bool hasOnePublic =
      llvm::count_if(functions, [](func::FuncOp each) { return each.isPublic(); }) == 1;

  std::map<std::pair<OpId, FindingKind>, Finding> findings;
  for (func::FuncOp function : functions) {
    bool mayRun = hasMain ? isMain(function) : function.isPublic();
    if (called.contains(function) && !isMain(function))
      continue;
    for (Fault &fault : interpretAllPaths(context, function, mayRun && (hasMain || hasOnePublic))) {
      fault.isCertain &= mayRun;
      Finding finding = toFinding(fault, [&](OpId op) { return placeOf(context.opOf(op)); });
      auto [entry, isNew] = findings.try_emplace({fault.ops.front(), fault.kind}, finding);
      if (finding.isCertain)
        entry->second = finding;
    }
  }
  auto all = llvm::make_second_range(findings);
  return {all.begin(), all.end()};
}

namespace {

/// A copy of a module that is lowered as it would be for a run. Findings in it use the places and
/// names of the original ops and values.
class LoweredCopy {
public:
  LoweredCopy(ModuleOp original, AsmState &names, PlaceLookup placeOf)
      : names(names), placeOfOriginal(placeOf), copy(original.clone()) {
    original.walk([&](Operation *op) { originals.push_back(op); });
    uintptr_t number = 0;
    copy->walk([&](Operation *op) {
      op->setLoc(OpaqueLoc::get(number++, TypeID::get<LoweredCopy>(), op->getLoc()));
    });
    markOpenAcc(*copy);
  }

  /// Applies a lowering step with its diagnostics silenced. After a failure the copy is unusable.
  bool apply(function_ref<LogicalResult(ModuleOp)> step) {
    ScopedDiagnosticHandler silence(copy->getContext(), [](mlir::Diagnostic &) {});
    return succeeded(step(*copy));
  }

  /// Interprets the copy. Appends to the findings of `result`, and replaces its lists of lines.
  void interpret(DeepFindings &result, bool isDeep) {
    InterpreterContext context(*copy, [&](Value value) { return nameOf(value); }, isDeep);
    auto placeOfCopied = [&](Operation *op) { return placeOf(op); };
    llvm::append_range(result.findings, interpretAllFunctions(*copy, context, placeOfCopied));
    std::set<int> unseen;
    std::set<int> inexact;
    copy->walk([&](Operation *op) {
      Coverage coverage = context.coverage.lookup(op);
      if (isDeep && mayAccessMemory(op) && coverage != Coverage::Exact)
        (coverage == Coverage::Inexact ? inexact : unseen).insert(placeOf(op).sourceLine);
    });
    result.unseenLines.assign(unseen.begin(), unseen.end());
    result.inexactLines.assign(inexact.begin(), inexact.end());
  }

private:
  static bool mayAccessMemory(Operation *op) {
    return !isMemoryEffectFree(op) && !op->hasTrait<OpTrait::IsTerminator>() &&
           llvm::any_of(op->getOperandTypes(),
                        llvm::IsaPred<BaseMemRefType, LLVM::LLVMPointerType>);
  }

  Operation *originalOf(Operation *op) const {
    auto mark = op->getLoc()->findInstanceOf<OpaqueLoc>();
    return mark && mark.getUnderlyingTypeID() == TypeID::get<LoweredCopy>()
               ? originals[mark.getUnderlyingLocation()]
               : nullptr;
  }

  OpPlace placeOf(Operation *op) const {
    return originalOf(op) ? placeOfOriginal(originalOf(op)) : OpPlace();
  }

  std::string nameOf(Value value) const {
    Operation *original = originalOf(ownerOpOf(value));
    auto argument = dyn_cast<BlockArgument>(value);
    if (original && !argument && original->getNumResults() > 0)
      return printedNameOf(original->getResult(0), names);
    if (original && argument && original->getNumRegions() > 0 &&
        argument.getArgNumber() < original->getRegion(0).getNumArguments())
      return printedNameOf(original->getRegion(0).getArgument(argument.getArgNumber()), names);
    return "a buffer";
  }

  AsmState &names;
  PlaceLookup placeOfOriginal;
  OwningOpRef<ModuleOp> copy;
  std::vector<Operation *> originals;
};

} // namespace

/// Returns whether an OpenACC or tensor loop, which is only interpreted once lowered, may race.
static bool hasRacesToLower(ModuleOp module) {
  std::optional<CallSiteAliases> aliases;
  return findOpIn(module, [&](Operation *op) {
    bool needsLowering =
        isOfDialect(op, "acc") || llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
    return needsLowering && isParallelLoop(op) &&
           iterationsMayRace(op, aliases ? *aliases : aliases.emplace(module));
  });
}

std::vector<Finding> findMemoryFaults(ModuleOp module, AsmState &names, PlaceLookup placeOf) {
  InterpreterContext context(
      module, [&](Value value) { return printedNameOf(value, names); }, /*isDeep=*/false);
  std::vector<Finding> findings = interpretAllFunctions(module, context, placeOf);
  if (!hasRacesToLower(module) && !findOpIn(module, hasAsyncClause))
    return findings;
  DeepFindings lowered;
  if (LoweredCopy copy(module, names, placeOf); copy.apply(lowerToBuffers))
    copy.interpret(lowered, /*isDeep=*/false);
  for (Finding &finding : lowered.findings)
    if ((finding.kind == FindingKind::DataRace || finding.kind == FindingKind::MissingWait) &&
        std::ranges::count(findings, finding.key(), &Finding::key) == 0)
      findings.push_back(std::move(finding));
  return findings;
}

DeepFindings findMemoryFaultsDeeply(ModuleOp module, AsmState &names, PlaceLookup placeOf) {
  DeepFindings result;
  LoweredCopy copy(module, names, placeOf);
  if (!copy.apply(lowerToBuffers)) {
    std::set<int> lines;
    module.walk([&](Operation *op) { lines.insert(placeOf(op).sourceLine); });
    return {.unseenLines = {lines.begin(), lines.end()}};
  }
  copy.interpret(result, /*isDeep=*/true);
  // These passes also erase unused loads, so the copy is interpreted before them too.
  if (copy.apply([](ModuleOp each) { return runPassPipeline(each, "sroa,mem2reg,cse,sccp"); }))
    copy.interpret(result, /*isDeep=*/true);
  return result;
}

} // namespace passlight::compiler
