#include "core/analysis/CallSiteAliases.h"

#include "core/analysis/Aliasing.h"
#include "core/analysis/Buffers.h"

namespace passlight {

static Operation *functionOf(Value value) {
  return value.getParentRegion()->getParentOfType<FunctionOpInterface>();
}

CallSiteAliases::CallSiteAliases(ModuleOp module) {
  module.walk([&](func::CallOp call) {
    callers[symbols.lookupNearestSymbolFrom(call, call.getCalleeAttr())].push_back(call);
  });
}

const BufferAnalysis &CallSiteAliases::analysisOf(Operation *function) {
  std::unique_ptr<BufferAnalysis> &analysis = analyses[function];
  if (!analysis)
    analysis = std::make_unique<BufferAnalysis>(function, symbols);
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

CallSiteAliases::Origins CallSiteAliases::originsOf(Value buffer) {
  if (!functionOf(buffer))
    return std::nullopt;
  Origins all(std::in_place);
  for (Value root : analysisOf(functionOf(buffer)).rootsOf(buffer)) {
    Origins own = originsOfRoot(root);
    if (!own)
      return std::nullopt;
    all->insert_range(*own);
  }
  return all;
}

CallSiteAliases::Origins CallSiteAliases::originsOfRoot(Value root) {
  Origins all(std::in_place);
  BlockArgument argument = asFunctionArgument(root);
  auto calls = argument ? callers.find(functionOf(root)) : callers.end();
  if (calls == callers.end()) {
    if (!isLasting(root) && !isFresh(root))
      return std::nullopt;
    all->insert(identityOf(root));
    return all;
  }
  // The first entry is what a recursive call finds.
  if (auto [entry, isNew] = originsOfArguments.try_emplace(root); !isNew)
    return entry->second;
  for (func::CallOp call : calls->second) {
    Origins passed = originsOf(call.getOperand(argument.getArgNumber()));
    if (!passed)
      return std::nullopt;
    all->insert_range(*passed);
  }
  return originsOfArguments[root] = all;
}

SmallVector<std::pair<Value, Value>> CallSiteAliases::overlapsIn(func::FuncOp function) {
  if (!callers.contains(function))
    return {};
  SmallVector<std::pair<Value, Value>> overlaps;
  OverlapFinder arguments(*this);
  auto compare = [&](Value root) {
    for (Value argument : arguments.overlapsOf(root))
      overlaps.emplace_back(argument, root);
  };
  for (Value argument : llvm::make_filter_range(function.getArguments(), isBuffer)) {
    compare(argument);
    arguments.add(argument);
  }
  function.walk([&](memref::GetGlobalOp handle) { compare(handle); });
  return overlaps;
}

void OverlapFinder::add(Value buffer) {
  all.push_back(buffer);
  CallSiteAliases::Origins origins = aliases.originsOf(buffer);
  if (!origins)
    return fromAnywhere.push_back(buffer);
  for (const void *origin : *origins)
    byOrigin[origin].push_back(buffer);
}

SmallVector<Value> OverlapFinder::overlapsOf(Value buffer, function_ref<bool(Value)> isGone) {
  SetVector<Value> suspects;
  auto suspect = [&](SmallVector<Value, 1> &list) {
    if (isGone)
      llvm::erase_if(list, isGone);
    suspects.insert_range(list);
  };
  CallSiteAliases::Origins origins = aliases.originsOf(buffer);
  suspect(origins ? fromAnywhere : all);
  if (origins)
    for (const void *origin : *origins)
      suspect(byOrigin[origin]);
  return llvm::filter_to_vector(suspects,
                                [&](Value other) { return aliases.mayOverlap(other, buffer); });
}

} // namespace passlight
