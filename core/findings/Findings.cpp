#include "core/findings/Findings.h"

#include "core/analysis/Buffers.h"
#include "core/analysis/Uniformity.h"
#include "core/findings/Tracer.h"
#include "core/passes/common/Workgroup.h"
#include "core/passes/dma/DmaOps.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/AsmState.h"

namespace passlight {

TraceContext::TraceContext(ModuleOp module, AsmState &names)
    : workgroupBudget(workgroupBudgetAt(module)), names(names) {
  int64_t loops = 0;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    ids[op] = static_cast<OpId>(ops.size());
    ops.push_back(op);
    loops += isa<LoopLikeOpInterface, gpu::LaunchOp, gpu::LaunchFuncOp>(op);
  });
  // Small programs are followed in full, and large ones in a time that grows with their size.
  constexpr int64_t shared = 1'000'000;
  stepsLeft = 2 * shared + 200 * std::ssize(ops);
  stepsForOneOp = std::clamp<int64_t>(shared / std::max<int64_t>(loops, 1), 200, 100'000);
}

void TraceContext::addReach(Value buffer, Effects effects, Operation *scope, Reach &reach) {
  Operation *function = buffer.getParentRegion()->getParentOfType<FunctionOpInterface>();
  std::unique_ptr<BufferAnalysis> &analysis = analyses[function];
  if (!analysis)
    analysis = std::make_unique<BufferAnalysis>(function, symbols);
  llvm::SmallSetVector<Value, 8> reached;
  reached.insert(buffer);
  for (size_t next = 0; next < reached.size(); ++next) {
    Value value = reached[next];
    Operation *maker = value.getDefiningOp();
    bool isInside = maker ? scope->isProperAncestor(maker)
                          : scope->isAncestor(value.getParentBlock()->getParentOp()) &&
                                !asFunctionArgument(value) && !isAttribution(value);
    if (!isInside) {
      if (effects.writes)
        reach.written.insert(value);
      if (effects.frees)
        reach.freed.insert(value);
    } else if (!analysis->sourcesOf(value).empty()) {
      reached.insert_range(analysis->sourcesOf(value));
    } else if (maker && !isFresh(value)) {
      // A call may give back any of its operands, or a global.
      reached.insert_range(llvm::make_filter_range(maker->getOperands(), isBuffer));
      reach.hasHiddenAccesses = true;
    }
  }
}

bool TraceContext::isWorkOfWorkgroup(Operation *op) {
  if (!isa<linalg::LinalgOp>(op))
    return false;
  auto [entry, isNew] = workgroupOps.try_emplace(op, false);
  Operation *body = op->getParentOfType<gpu::LaunchOp>();
  if (auto function = op->getParentOfType<gpu::GPUFuncOp>(); function && function.isKernel())
    body = function;
  if (isNew && body) {
    Uniformity uniformity(body);
    entry->second = isWorkgroupOp(op, uniformity);
  }
  return entry->second;
}

const TraceContext::Reach &TraceContext::reachOf(Operation *scope) {
  auto [entry, isNew] = reaches.try_emplace(scope, nullptr);
  if (!isNew)
    return *entry->second;
  // This is also what a recursive call finds.
  Reach &reach = *(entry->second = std::make_unique<Reach>());
  scope->walk([&](Operation *op) {
    if (!op->getParentOfType<FunctionOpInterface>())
      return;
    for (const Access &access : callees.accessesOf(op))
      if (access.effects.writes || access.effects.frees)
        addReach(access.buffer, access.effects, scope, reach);
    reach.hasHiddenAccesses |= callees.hasHiddenAccesses(op);
    reach.hasBarrier |= isa<gpu::BarrierOp, gpu::AllReduceOp>(op) || isWorkOfWorkgroup(op);
    reach.isWeighty |=
        isDma(op) || isa<memref::AllocOp, memref::DeallocOp, memref::CopyOp, gpu::AllocOp,
                         gpu::DeallocOp, gpu::MemcpyOp, gpu::LaunchOp, gpu::LaunchFuncOp>(op);
    auto call = dyn_cast<func::CallOp>(op);
    if (Operation *callee =
            call ? symbols.lookupNearestSymbolFrom(op, call.getCalleeAttr()) : nullptr) {
      reach.hasBarrier |= reachOf(callee).hasBarrier;
      reach.isWeighty |= reachOf(callee).isWeighty;
    }
  });
  return reach;
}

/// Traces each way through the unknown conditions, or the first few.
static std::vector<Fault> traceAllWays(TraceContext &context, FunctionOpInterface function,
                                       bool isEntry) {
  constexpr int mostWays = 8;
  std::map<std::pair<OpId, FindingKind>, Fault> found;
  SmallVector<bool> choices;
  for (int way = 0; way < mostWays; ++way) {
    Tracer tracer(context, choices);
    for (Fault &fault : tracer.trace(function, isEntry))
      found.try_emplace({fault.ops.front(), fault.kind}, std::move(fault));
    choices.assign(tracer.choicesMade());
    while (!choices.empty() && !choices.back())
      choices.pop_back();
    if (choices.empty() || context.stepsLeft < 0)
      break;
    choices.back() = false;
  }
  auto faults = llvm::make_second_range(found);
  return {faults.begin(), faults.end()};
}

std::vector<Finding> findMemoryFaults(ModuleOp module, AsmState &names,
                                      function_ref<OpPlace(Operation *)> placeOf) {
  TraceContext context(module, names);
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
    for (Fault &fault : traceAllWays(context, function, mayRun && (hasMain || hasOnePublic))) {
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

} // namespace passlight
