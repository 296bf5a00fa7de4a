#include "core/passes/openacc/AccPresence.h"

#include "core/analysis/Buffers.h"
#include "core/passes/common/Remarks.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

namespace passlight {

bool needsPresence(Operation *clause) {
  return isa<acc::PresentOp>(clause) || llvm::any_of(clause->getUsers(), [](Operation *user) {
           return isa<acc::UpdateOp>(user) && !cast<acc::UpdateOp>(user).getIfPresent();
         });
}

bool needsPresenceByDefault(Operation *construct, OpOperand &use) {
  auto type = dyn_cast<MemRefType>(use.get().getType());
  if (!type || type.getRank() == 0 || isPrivatizing(use.getOwner()) ||
      isOnDevice(viewBaseOf(use.get())))
    return false;
  for (Operation *op = construct; op; op = op->getParentOp())
    if (auto given = op->getAttrOfType<acc::ClauseDefaultValueAttr>("defaultAttr"))
      return given.getValue() == acc::ClauseDefaultValue::Present;
  return false;
}

SmallVector<PresenceCheck> findNeverPresent(ModuleOp module, CallSiteAliases &aliases) {
  DenseSet<const void *> placed;
  bool placesUnknownMemory = false;
  SmallVector<PresenceCheck> checks;
  module.walk([&](Operation *op) {
    if (takesReference(op) || isa<acc::DeclareDeviceResidentOp, acc::DeclareLinkOp>(op)) {
      CallSiteAliases::Origins origins = aliases.originsOf(hostVariableOf(acc::getVar(op)));
      placesUnknownMemory |= !origins;
      if (origins)
        placed.insert_range(*origins);
    } else if (isDataEntry(op) && needsPresence(op) &&
               llvm::none_of(op->getUsers(), isConditional)) {
      checks.push_back({op, hostVariableOf(acc::getVar(op))});
    }
  });
  llvm::erase_if(checks, [&](const PresenceCheck &check) {
    CallSiteAliases::Origins origins = aliases.originsOf(check.variable);
    return placesUnknownMemory || !origins ||
           llvm::any_of(*origins, [&](const void *origin) { return placed.contains(origin); });
  });
  return checks;
}

/// The memory that may be on the device before any code of the module runs.
static DenseSet<const void *> findPlacedFromOutside(ModuleOp module) {
  SymbolTableCollection symbols;
  DenseSet<const void *> identities;
  module.walk([&](Operation *op) {
    if (auto function = dyn_cast<func::FuncOp>(op))
      identities.insert_range(llvm::map_range(function.getArguments(), identityOf));
    for (Value result : llvm::make_filter_range(op->getResults(), isBuffer))
      if (isOnDevice(result) || isDeclared(result, symbols))
        identities.insert(identityOf(result));
  });
  return identities;
}

void reportAbsentData(ModuleOp module, ArrayRef<PresenceCheck> misses, CallSiteAliases &aliases) {
  if (misses.empty())
    return;
  DenseSet<const void *> fromOutside = findPlacedFromOutside(module);
  DenseMap<Operation *, std::unique_ptr<ValueNames>> names;
  DenseSet<std::pair<Operation *, Value>> seen;
  SmallVector<std::pair<Operation *, std::string>> stops;
  for (auto [op, variable] : misses) {
    if (!seen.insert({op, variable}).second)
      continue;
    Operation *function = op->getParentOfType<FunctionOpInterface>();
    std::unique_ptr<ValueNames> &own = names[function];
    if (!own)
      own = std::make_unique<ValueNames>(function);
    std::string message = describeOp(op) + " needs " + own->of(variable) +
                          " to be present on the device, and no clause has put it there";
    CallSiteAliases::Origins origins = aliases.originsOf(variable);
    if (!origins ||
        llvm::any_of(*origins, [&](const void *origin) { return fromOutside.contains(origin); })) {
      emitWarning(op->getLoc()) << message << "; its caller is taken to have done so";
      continue;
    }
    emitWarning(op->getLoc()) << message << "; the program stops if it gets here";
    stops.emplace_back(op, message);
  }
  for (auto &[op, message] : stops) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    cf::AssertOp::create(b, arith::ConstantIntOp::create(b, 0, /*width=*/1), message);
  }
}

} // namespace passlight
