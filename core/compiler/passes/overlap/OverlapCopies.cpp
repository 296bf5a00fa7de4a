// Makes a function's copies and kernels asynchronous, with only the dependencies that they need.
//
//   gpu.memcpy %x, %a                  %0 = gpu.memcpy async %x, %a
//   gpu.launch { uses %x }             %1 = gpu.launch async [%0] { uses %x }
//   gpu.memcpy %y, %b              =>  %2 = gpu.memcpy async %y, %b
//   gpu.launch { uses %x, %y }         %3 = gpu.launch async [%1, %2] { uses %x, %y }
//                                      gpu.wait [%3]
//
// The ops and loops first get their tokens, which replaces them. Only then can the buffers be
// analysed, and the dependencies and waits be added.

#include "core/compiler/passes/Passes.h"
#include "core/compiler/passes/common/AsyncTokens.h"
#include "core/compiler/passes/common/PerFunctionPass.h"
#include "core/compiler/passes/common/Remarks.h"
#include "core/compiler/passes/overlap/Conflicts.h"

#include "llvm/ADT/SparseBitVector.h"

#include <deque>

namespace passlight::compiler {

#define GEN_PASS_DEF_OVERLAPCOPIES
#include "core/compiler/passes/Passes.h.inc"

namespace {

/// Returns whether the op is a loop that can go on before its iteration's work has ended. One with
/// an alloca cannot, since the alloca ends with the iteration.
bool canCarryTokens(Operation *op) {
  return isa<scf::ForOp>(op) && !findOpIn(op, [](Operation *inner) {
           return isa<memref::AllocaOp>(inner) && !inner->getParentOfType<gpu::LaunchOp>();
         });
}

/// Returns why a launch has to stay synchronous for a reason other than its buffers, or "".
StringRef obstacleToStarting(Operation *op, ModuleSummary &summary) {
  if (Footprint(op, summary).isUnbounded)
    return "it may reach any memory";
  Operation *code = op;
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
    code = summary.getSymbols().lookupNearestSymbolFrom(op, launch.getKernelModuleName());
  auto prints = [](Operation *inner) {
    auto function = dyn_cast<LLVM::LLVMFuncOp>(inner);
    return isa<gpu::PrintfOp, vector::PrintOp>(inner) ||
           (function && function.getName().contains("printf"));
  };
  auto isVariable = [](Operation *inner) {
    return TypeSwitch<Operation *, bool>(inner)
        .Case<memref::GlobalOp, LLVM::GlobalOp>([](auto global) { return !global.getConstant(); })
        .Default(false);
  };
  return findOpIn(code, prints)       ? "it prints"
         : findOpIn(code, isVariable) ? "its module has a global"
                                      : "";
}

/// A block, and the loops in it that carry tokens. Nothing is outstanding when it begins or ends.
struct TokenScope {
  Block *block = nullptr;
  /// A token that stands for no work, which only a scope with loops has.
  Value nothing;
  DenseSet<Operation *> started;
  /// The ops whose tokens each loop carries, in the order of its last results.
  DenseMap<Operation *, SmallVector<Operation *>> carried;
};

/// Gives the device work of a block tokens, and its loops the arguments that carry them.
SmallVector<Operation *> addTokens(Block &block, TokenScope &scope, ModuleSummary &summary) {
  SmallVector<Operation *> work;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (isDeviceWork(&op)) {
      if (StringRef obstacle = obstacleToStarting(&op, summary); !obstacle.empty())
        emitRemark(op.getLoc()) << "the host waits for this op: " << obstacle;
      else
        scope.started.insert(work.emplace_back(makeAsynchronous(&op)));
    } else if (canCarryTokens(&op)) {
      auto loop = cast<scf::ForOp>(op);
      SmallVector<Operation *> inner = addTokens(*loop.getBody(), scope, summary);
      if (inner.empty())
        continue;
      auto top = ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(), scope.block);
      scope.nothing = scope.nothing ? scope.nothing : joinTokens(top, {});
      SmallVector<Value> tokens(inner.size(), scope.nothing);
      IRRewriter rewriter(loop);
      FailureOr<LoopLikeOpInterface> carrier =
          loop.replaceWithAdditionalYields(rewriter, tokens, /*replaceInitOperandUsesInLoop=*/false,
                                           [&](auto &&...) { return tokens; });
      work.append(scope.carried[*carrier] = inner);
    }
  }
  return work;
}

bool scopeHas(Block &block, function_ref<bool(Operation *)> test) {
  return llvm::any_of(block, [&](Operation &op) {
    return test(&op) || (canCarryTokens(&op) && scopeHas(op.getRegion(0).front(), test));
  });
}

/// Collects the scopes under a function or a control-flow op that have something to overlap.
void findScopes(Operation *parent, bool isInScope, SmallVectorImpl<TokenScope> &scopes) {
  for (Region &region : parent->getRegions()) {
    for (Block &block : region) {
      bool isPart = isInScope && canCarryTokens(parent);
      bool isNew =
          !isPart && scopeHas(block, isLaunch) && scopeHas(block, llvm::IsaPred<gpu::MemcpyOp>);
      if (isNew)
        scopes.emplace_back().block = &block;
      for (Operation &op : block)
        if (isOfDialect(&op, "scf") || isOfDialect(&op, "affine") || isa<memref::AllocaScopeOp>(op))
          findScopes(&op, isPart || isNew, scopes);
    }
  }
}

/// Adds the dependencies and the host's waits to a scope whose ops have their tokens.
class DependencyBuilder {
public:
  DependencyBuilder(const TokenScope &scope, const FunctionAliases &aliases)
      : scope(scope), aliases(aliases) {}

  void run() {
    Outstanding outstanding;
    visit(*scope.block, outstanding);
    waitBefore(scope.block->getTerminator(), outstanding, [](const Task &) { return true; });
    for (auto [copy, kernel] : kernelBeside) {
      InFlightDiagnostic remark = emitRemark(copy->getLoc());
      if (kernel)
        remark << "this copy can overlap " << describeOp(kernel);
      else
        remark << "this copy overlaps no kernel: each has to come before or after it";
    }
  }

private:
  /// A token, which stands for all the runs of its op so far.
  struct Task {
    Operation *op;
    Value token;
    Footprint footprint;
    /// The loop whose earlier iterations the token is for, or null.
    scf::ForOp carriedBy;
    unsigned number;
    /// The tasks that have ended when this one has, itself included.
    llvm::SparseBitVector<> preceding;
  };
  /// The tasks that the host has not waited for, oldest first.
  using Outstanding = SmallVector<const Task *>;

  Task &addTask(Operation *op, Value token, scf::ForOp carriedBy = {}) {
    Task &task = tasks.emplace_back(
        Task{op, token, Footprint(op, aliases.summary), carriedBy, unsigned(tasks.size())});
    task.preceding.set(task.number);
    return task;
  }

  /// Returns the fewest tokens that cover the tasks which pass the test, and adds to `covered`.
  static SmallVector<Value> cover(const Outstanding &outstanding, llvm::SparseBitVector<> &covered,
                                  function_ref<bool(const Task &)> test) {
    SmallVector<Value> tokens;
    for (const Task *task : llvm::reverse(outstanding)) {
      if (covered.test(task->number) || !test(*task))
        continue;
      tokens.insert(tokens.begin(), task->token);
      covered |= task->preceding;
    }
    return tokens;
  }

  /// Makes the host wait for the tasks that pass the test, and returns whether there were any.
  static bool waitBefore(Operation *op, Outstanding &outstanding,
                         function_ref<bool(const Task &)> test) {
    llvm::SparseBitVector<> ended;
    ImplicitLocOpBuilder b(op->getLoc(), op);
    waitForTokens(b, cover(outstanding, ended, test));
    llvm::erase_if(outstanding, [&](const Task *task) { return ended.test(task->number); });
    return !ended.empty();
  }

  bool conflicts(const Task &earlier, const Footprint &footprint) const {
    return footprintsConflict(earlier.footprint, footprint, aliases, earlier.carriedBy);
  }

  void visit(Block &block, Outstanding &outstanding) {
    for (Operation &op : block.without_terminator()) {
      if (scope.started.contains(&op)) {
        start(&op, outstanding);
      } else if (scope.carried.contains(&op)) {
        carry(cast<scf::ForOp>(op), outstanding);
      } else if (!outstanding.empty()) {
        Footprint footprint(&op, aliases.summary);
        if (waitBefore(&op, outstanding,
                       [&](const Task &task) { return conflicts(task, footprint); }))
          emitRemark(op.getLoc()) << "the host waits here: this op "
                                  << (footprint.isUnbounded
                                          ? "may reach any memory"
                                          : "needs a buffer that the device uses");
      }
    }
  }

  void start(Operation *op, Outstanding &outstanding) {
    // The limit keeps this pass linear, and bounds the memory that waits to be freed.
    constexpr size_t maxOutstanding = 128;
    if (outstanding.size() >= maxOutstanding)
      waitBefore(op, outstanding,
                 [middle = outstanding[maxOutstanding / 2]->number](const Task &task) {
                   return task.number < middle;
                 });
    Task &task = addTask(op, cast<gpu::AsyncOpInterface>(op).getAsyncToken());
    SmallVector<Value> dependencies = cover(outstanding, task.preceding, [&](const Task &earlier) {
      return earlier.op == op || conflicts(earlier, task.footprint);
    });
    for (Value token : llvm::reverse(dependencies))
      gpu::addAsyncDependency(op, token);
    noteOverlaps(task, outstanding);
    llvm::erase_if(outstanding, [&](const Task *earlier) { return earlier->op == op; });
    outstanding.push_back(&task);
  }

  void noteOverlaps(const Task &task, const Outstanding &outstanding) {
    if (isa<gpu::MemcpyOp>(task.op))
      kernelBeside.try_emplace(task.op);
    for (const Task *other : llvm::reverse(outstanding))
      for (auto [copy, kernel] : {std::pair(task.op, other->op), std::pair(other->op, task.op)})
        if (!task.preceding.test(other->number) && isa<gpu::MemcpyOp>(copy) && isLaunch(kernel) &&
            !kernelBeside[copy])
          kernelBeside[copy] = kernel;
  }

  /// Visits a loop. Its body may never run, so what that waits for is still outstanding after it.
  void carry(scf::ForOp loop, Outstanding &outstanding) {
    ArrayRef<Operation *> ops = scope.carried.at(loop);
    size_t first = loop.getNumResults() - ops.size();
    auto taskOf = [](const Outstanding &list, Operation *op) -> const Task * {
      auto found = std::find_if(list.rbegin(), list.rend(),
                                [&](const Task *task) { return task->op == op; });
      return found == list.rend() ? nullptr : *found;
    };
    Outstanding inBody = outstanding;
    for (auto [at, op] : llvm::enumerate(ops)) {
      Task &argument = addTask(op, loop.getRegionIterArg(first + at), loop);
      if (const Task *before = taskOf(outstanding, op)) {
        loop.getInitArgsMutable()[first + at].set(before->token);
        argument.preceding |= before->preceding;
      }
      inBody.push_back(&argument);
    }
    visit(*loop.getBody(), inBody);
    for (auto [at, op] : llvm::enumerate(ops)) {
      if (const Task *last = taskOf(inBody, op))
        loop.getBody()->getTerminator()->setOperand(first + at, last->token);
      llvm::erase(outstanding, taskOf(outstanding, op));
      outstanding.push_back(&addTask(op, loop.getResult(first + at)));
    }
  }

  const TokenScope &scope;
  const FunctionAliases &aliases;
  std::deque<Task> tasks;
  /// For each copy, a kernel that it is not ordered with, or null.
  llvm::MapVector<Operation *, Operation *> kernelBeside;
};

bool isAsynchronousAlready(Operation *op) {
  auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
  auto isToken = llvm::IsaPred<gpu::AsyncTokenType>;
  return isOfDialect(op, "async") || (launch && launch.getAsyncObject()) ||
         llvm::any_of(op->getOperandTypes(), isToken) ||
         llvm::any_of(op->getResultTypes(), isToken);
}

struct OverlapCopies : PerFunctionPass<impl::OverlapCopiesBase<OverlapCopies>> {
private:
  void runOnFunction(func::FuncOp function) override {
    SmallVector<TokenScope, 0> scopes;
    findScopes(function, /*isInScope=*/false, scopes);
    if (scopes.empty())
      return;
    if (Operation *op = findOpIn(function, isAsynchronousAlready)) {
      emitRemark(op->getLoc()) << "@" << function.getName()
                               << " stays as it is: it has asynchronous ops already";
      return;
    }
    for (TokenScope &scope : scopes)
      addTokens(*scope.block, scope, summary());
    FunctionAliases aliases(function, summary());
    for (const TokenScope &scope : scopes)
      DependencyBuilder(scope, aliases).run();
  }
};

} // namespace
} // namespace passlight::compiler
