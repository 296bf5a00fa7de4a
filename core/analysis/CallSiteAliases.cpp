#include "core/analysis/CallSiteAliases.h"

#include "core/analysis/Aliasing.h"
#include "core/analysis/Buffers.h"

namespace passlight {

static Operation *functionOf(Value value) {
  return value.getParentRegion()->getParentOfType<FunctionOpInterface>();
}

CallSiteAliases::CallSiteAliases(ModuleOp module) {
  SymbolTableCollection symbols;
  module.walk([&](func::CallOp call) {
    callers[symbols.lookupNearestSymbolFrom(call, call.getCalleeAttr())].push_back(call);
  });
}

const BufferAnalysis &CallSiteAliases::analysisOf(Operation *function) {
  std::unique_ptr<BufferAnalysis> &analysis = analyses[function];
  if (!analysis)
    analysis = std::make_unique<BufferAnalysis>(function);
  return *analysis;
}

bool CallSiteAliases::mayOverlap(Value a, Value b) {
  if (!functionOf(a) || !functionOf(b))
    return true;
  if (areDisjointViews(a, b))
    return false;
  // The first entry is what a recursive call finds.
  if (auto [entry, isNew] = known.try_emplace({a, b}, true); !isNew)
    return entry->second;
  bool overlap = false;
  for (Value x : analysisOf(functionOf(a)).rootsOf(a))
    for (Value y : analysisOf(functionOf(b)).rootsOf(b))
      overlap = overlap || rootsMayOverlap(x, y);
  return known[{a, b}] = overlap;
}

/// The roots are in different functions once one of them has been followed to a caller.
bool CallSiteAliases::rootsMayOverlap(Value a, Value b) {
  if (a == b)
    return true;
  if (!asFunctionArgument(a))
    std::swap(a, b);
  bool inOneFunction = functionOf(a) == functionOf(b);
  if (inOneFunction && !analysisOf(functionOf(a)).mayAlias(a, b))
    return false;

  auto x = a.getDefiningOp<memref::GetGlobalOp>();
  auto y = b.getDefiningOp<memref::GetGlobalOp>();
  BlockArgument argument = asFunctionArgument(a);
  if (!argument)
    return x && y ? x.getName() == y.getName() : inOneFunction || !(isFresh(a) || isFresh(b));
  BlockArgument other = inOneFunction ? asFunctionArgument(b) : BlockArgument();
  if (!other && !y)
    return true;
  return llvm::any_of(callers.lookup(functionOf(a)), [&](func::CallOp call) {
    return mayOverlap(call.getOperand(argument.getArgNumber()),
                      other ? call.getOperand(other.getArgNumber()) : b);
  });
}

} // namespace passlight
