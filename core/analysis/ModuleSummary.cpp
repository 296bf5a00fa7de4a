#include "core/analysis/ModuleSummary.h"

#include "core/analysis/Buffers.h"
#include "core/analysis/CallSiteAliases.h"

namespace passlight {

SetVector<Operation *> findDeviceCode(ModuleOp module) {
  SymbolTableCollection symbols;
  SetVector<Operation *> code;
  module.walk([&](Operation *op) {
    if (isa<gpu::LaunchOp, gpu::GPUModuleOp>(op))
      code.insert(op);
  });
  for (size_t next = 0; next < code.size(); ++next)
    code[next]->walk([&](func::CallOp call) {
      if (Operation *callee = symbols.lookupNearestSymbolFrom(call, call.getCalleeAttr()))
        code.insert(callee);
    });
  return code;
}

bool ModuleSummary::isOnDevice(Operation *op) {
  if (!deviceFunctions) {
    deviceFunctions.emplace();
    deviceFunctions->insert_range(
        llvm::make_filter_range(findDeviceCode(module), llvm::IsaPred<FunctionOpInterface>));
  }
  return op->getParentOfType<gpu::LaunchOp>() || op->getParentOfType<gpu::GPUModuleOp>() ||
         deviceFunctions->contains(op->getParentOfType<FunctionOpInterface>());
}

/// What stands for the root for as long as the function does, if it is an argument or a global.
static const void *lastingNameOf(Value root) {
  if (auto handle = root.getDefiningOp<memref::GetGlobalOp>())
    return handle.getNameAttr().getAsOpaquePointer();
  return asFunctionArgument(root).getAsOpaquePointer();
}

void ModuleSummary::findOverlaps() {
  overlaps.emplace();
  CallSiteAliases aliases(module);
  module.walk([&](func::FuncOp function) {
    SmallVector<Value> roots(llvm::make_filter_range(function.getArguments(), isBuffer));
    size_t argumentCount = roots.size();
    function.walk([&](memref::GetGlobalOp handle) { roots.push_back(handle); });
    for (size_t argument = 0; argument < argumentCount && aliases.isCalled(function); ++argument)
      for (Value other : ArrayRef(roots).drop_front(argument + 1))
        if (aliases.mayOverlap(roots[argument], other))
          overlaps->insert({lastingNameOf(roots[argument]), lastingNameOf(other)});
  });
}

bool ModuleSummary::mayOverlap(Value a, Value b, const BufferAnalysis &analysis) {
  auto rootsMayOverlap = [&](Value x, Value y) {
    if (!analysis.mayAlias(x, y))
      return false;
    const void *first = lastingNameOf(x);
    const void *second = lastingNameOf(y);
    if (x == y || !first || !second)
      return true;
    if (!overlaps)
      findOverlaps();
    return overlaps->contains({first, second}) || overlaps->contains({second, first});
  };
  return analysis.mayAlias(a, b) && llvm::any_of(analysis.rootsOf(a), [&](Value x) {
           return llvm::any_of(analysis.rootsOf(b), [&](Value y) { return rootsMayOverlap(x, y); });
         });
}

} // namespace passlight
