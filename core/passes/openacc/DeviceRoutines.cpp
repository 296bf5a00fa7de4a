#include "core/passes/openacc/DeviceRoutines.h"

#include "core/analysis/Accesses.h"
#include "core/analysis/Buffers.h"

namespace passlight {

gpu::GPUModuleOp findRoutineModule(ModuleOp module) {
  for (auto candidate : module.getOps<gpu::GPUModuleOp>())
    if (candidate->hasAttr(routineModuleAttribute))
      return candidate;
  return {};
}

StringAttr boundNameOf(acc::RoutineOp routine, acc::DeviceType device) {
  auto name = routine.getBindNameValue(device);
  if (!name)
    name = routine.getBindNameValue();
  if (!name)
    return {};
  auto *symbol = std::get_if<SymbolRefAttr>(&*name);
  return symbol ? symbol->getLeafReference() : std::get<StringAttr>(*name);
}

template <typename NewReturn, typename OldReturn>
static void moveFunction(FunctionOpInterface from, FunctionOpInterface to) {
  to->setDialectAttrs(from->getDialectAttrs());
  to.getFunctionBody().takeBody(from.getFunctionBody());
  to.walk(
      [](OldReturn old) { IRRewriter(old).replaceOpWithNewOp<NewReturn>(old, old.getOperands()); });
  from.erase();
}

void convertToGpuFunc(func::FuncOp function) {
  ImplicitLocOpBuilder b(function.getLoc(), function);
  moveFunction<gpu::ReturnOp, func::ReturnOp>(
      function, gpu::GPUFuncOp::create(b, function.getName(), function.getFunctionType()));
}

void convertToCallableFunc(gpu::GPUFuncOp function) {
  ImplicitLocOpBuilder b(function.getLoc(), function);
  moveFunction<func::ReturnOp, gpu::ReturnOp>(
      function, func::FuncOp::create(b, function.getName(), function.getFunctionType()));
}

void linkDeviceRoutines(gpu::GPUModuleOp kernels) {
  SetVector<StringAttr> wanted;
  for (auto function : kernels.getOps<func::FuncOp>())
    if (function->hasAttr(deviceVersionAttribute))
      wanted.insert(function.getNameAttr());
  auto host = kernels->getParentOfType<ModuleOp>();
  gpu::GPUModuleOp routines = wanted.empty() ? nullptr : findRoutineModule(host);
  for (size_t next = 0; routines && next < wanted.size(); ++next) {
    Operation *routine = routines.lookupSymbol(wanted[next]);
    if (!routine)
      continue;
    if (Operation *hostVersion = kernels.lookupSymbol(wanted[next]))
      hostVersion->erase();
    for (const SymbolTable::SymbolUse &use :
         SymbolTable::getSymbolUses(routine).value_or(SymbolTable::UseRange({})))
      wanted.insert(use.getSymbolRef().getRootReference());
    Operation *copy = OpBuilder::atBlockEnd(kernels.getBody()).clone(*routine);
    if (auto function = dyn_cast<gpu::GPUFuncOp>(copy))
      convertToCallableFunc(function);
  }
}

namespace {

class CallChecker {
public:
  explicit CallChecker(ModuleOp module) : module(module), routines(findRoutineModule(module)) {
    for (auto routine : module.getOps<acc::RoutineOp>())
      if (boundNameOf(routine, acc::DeviceType::None))
        needsPlacing.insert(routine.getFuncName().getLeafReference());
    for (auto function : module.getOps<func::FuncOp>())
      if (auto copy = function->getAttrOfType<acc::SpecializedRoutineAttr>(
              acc::getSpecializedRoutineAttrName()))
        needsPlacing.insert(copy.getFuncName());
  }

  LogicalResult check(Operation *code) {
    if (!seen.insert(code).second)
      return success();
    WalkResult walk = code->walk([&](Operation *op) -> WalkResult {
      if (auto call = dyn_cast<func::CallOp>(op))
        return checkCall(call);
      auto handle = dyn_cast<memref::GetGlobalOp>(op);
      // A construct's own handles move out of it, and are then buffers like any other.
      if (handle && isa<FunctionOpInterface>(code) && mayChange(handle))
        return emitError(op->getLoc()) << "a routine cannot use @" << handle.getName()
                                       << ", which the program writes: pass it as an argument";
      return WalkResult::advance();
    });
    return failure(walk.wasInterrupted());
  }

private:
  LogicalResult checkCall(func::CallOp call) {
    StringAttr name = call.getCalleeAttr().getAttr();
    Operation *callee = SymbolTable::lookupNearestSymbolFrom(call, name);
    if (callee->hasAttr(deviceVersionAttribute) && routines && routines.lookupSymbol(name))
      return check(routines.lookupSymbol(name));
    if (needsPlacing.contains(name) && !call->getParentOfType<gpu::GPUModuleOp>())
      return emitError(call.getLoc()) << "@" << name.getValue()
                                      << " has another version for the device: run "
                                         "acc-routine-to-gpu-func first";
    return check(callee);
  }

  /// The device has a copy of the global, which is right only while nothing writes either.
  bool mayChange(memref::GetGlobalOp handle) const {
    auto onlyReads = [](OpOperand &use) {
      return !handsOut(use) && llvm::none_of(use.getOwner()->getResults(), isBuffer) &&
             llvm::none_of(accessesOf(use.getOwner()), [&](const Access &access) {
               return access.buffer == use.get() && access.effects.writes;
             });
    };
    return !isConstantGlobal(handle) && findOpIn(module, [&](Operation *op) {
      auto other = dyn_cast<memref::GetGlobalOp>(op);
      return other && other.getName() == handle.getName() &&
             !llvm::all_of(op->getUses(), onlyReads);
    });
  }

  ModuleOp module;
  gpu::GPUModuleOp routines;
  DenseSet<StringAttr> needsPlacing;
  DenseSet<Operation *> seen;
};

} // namespace

LogicalResult checkDeviceCalls(ModuleOp module, ArrayRef<Operation *> constructs) {
  CallChecker checker(module);
  return success(llvm::all_of(
      constructs, [&](Operation *construct) { return succeeded(checker.check(construct)); }));
}

} // namespace passlight
