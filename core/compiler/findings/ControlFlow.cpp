// AbstractInterpreter's handling of regions, branches and calls.

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/analysis/DebugLog.h"
#include "core/compiler/findings/AbstractInterpreter.h"
#include "core/compiler/passes/Passes.h"
#include "core/compiler/passes/allocs/RegionDialect.h"
#include "core/compiler/passes/dma/DmaOps.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace passlight::compiler {

std::vector<Fault> AbstractInterpreter::interpret(FunctionOpInterface function, bool isEntry) {
  Frame values;
  frame = &values;
  startsTheProgram = function.getName() == "main";
  AbstractValues arguments;
  for (BlockArgument argument : function.getArguments()) {
    AbstractValue &value = arguments.emplace_back(AbstractValue{unknown()});
    if (!isa<MemRefType>(argument.getType()))
      continue;
    bool isOnHost = isEntry &&
                    !function.getArgAttr(argument.getArgNumber(), usmArgumentAttribute) &&
                    !function->hasAttr("tf_entry") && !gpuAddressSpaceOf(argument);
    value = allocate(argument, sizesOf(argument.getType()),
                     isOnHost ? MemorySpace::Host : MemorySpace::Unknown, /*isInitialized=*/true);
    if (value.view) {
      value.view->memory->mayAliasArguments = function.getName() != "main";
      checker.expose(*value.view->memory);
    }
  }
  std::optional<AbstractValues> results = runRegion(function.getFunctionBody(), arguments);
  for (const AbstractValue &result : results.value_or(AbstractValues()))
    markEscaped(result);
  PASSLIGHT_ASSERT(!kernel && callDepth == 0, "every launch and call has ended");
  PASSLIGHT_DEBUG("findings") << "a path through @" << function.getName() << " took " << steps
                              << " of " << context.stepsLeft << " steps";
  context.stepsLeft -= steps;
  return checker.finish(results && !hasAborted);
}

void AbstractInterpreter::run(Operation *op) {
  ++steps;
  if (context.isDeep) {
    auto isUntracked = [&](Value operand) { return isBuffer(operand) && !valueOf(operand).view; };
    context.noteCoverage(op, llvm::any_of(op->getOperands(), isUntracked) ? Coverage::BufferUnknown
                                                                          : Coverage::Exact);
  }
  if (kernel && kernel->phases)
    noteArrival(op);
  if (kernel ? isDma(op) : isAsyncOp(op))
    return runAsync(op);
  dispatch(op);
}

void AbstractInterpreter::dispatch(Operation *op) {
  if (interpretXeGpuOp(op) || interpretArithmetic(op) || interpretMemoryOp(op) ||
      interpretViewOp(op) || interpretKernelOp(op))
    return;
  // Each loop or launch that is not inside another has a budget of its own.
  bool isOutermost = deadline == 0 && !isa<func::CallOp, func::CallIndirectOp, scf::IfOp>(op);
  int64_t budget = steps < context.stepsLeft ? context.stepsForOneOp : 1;
  llvm::SaveAndRestore limit(deadline, isOutermost ? steps + budget : deadline);
  if (interpretControlFlow(op))
    return;
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    accessLinalgOperands(linalgOp);
  else if (op->getNumRegions() > 0)
    overApproximate(op);
  else
    accessOperands(op);
}

/// Havocs all that the op may write instead of interpreting it, and makes its results unknown.
void AbstractInterpreter::overApproximate(Operation *op) {
  PASSLIGHT_DEBUG("findings") << "not interpreting " << op->getName() << " at " << op->getLoc();
  context.noteCoverage(op, Coverage::BufferUnknown);
  havocEffectsOf(op);
  if (kernel && context.effectsOf(op).hasBarrier)
    kernel->isDivergent = true;
  bool givesBuffers = llvm::any_of(op->getResults(), isBuffer);
  op->walk([&](Operation *inner) {
    for (OpOperand &use : inner->getOpOperands())
      if (isBuffer(use.get()) && (givesBuffers || escapesThrough(use)) &&
          frame->contains(use.get()))
        markEscaped(at(use.get()));
  });
  makeUnknown(op->getResults());
}

/// Interprets the block up to its terminator, and returns the terminator.
Operation *AbstractInterpreter::run(Block &block, ArrayRef<AbstractValue> arguments) {
  bind(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    run(&op);
  if (!block.mightHaveTerminator())
    return nullptr;
  // The regions of a terminator, such as an scf.reduce, are not interpreted.
  if (block.back().getNumRegions() > 0)
    havocEffectsOf(&block.back());
  return &block.back();
}

/// Returns what the region yields, or nothing if it could not be interpreted to its end.
std::optional<AbstractValues> AbstractInterpreter::runRegion(Region &region,
                                                             ArrayRef<AbstractValue> arguments) {
  if (region.empty())
    return AbstractValues();
  Operation *end = run(region.front(), arguments);
  // A loop made of branches has no visible trip count, so its iterations cannot be skipped.
  for (int64_t limit = deadline ? deadline : steps + 4 * context.stepsForOneOp;
       end && end->getNumSuccessors() > 0;) {
    std::optional<unsigned> successor = chooseSuccessor(end);
    if (!successor || ++steps > limit)
      return std::nullopt;
    SuccessorOperands operands = cast<BranchOpInterface>(end).getSuccessorOperands(*successor);
    end = run(*end->getSuccessor(*successor), valuesOf(operands.getForwardedOperands()));
  }
  return end ? valuesOf(end->getOperands()) : AbstractValues();
}

void AbstractInterpreter::runOnce(Operation *op, Region &region) {
  size_t before = allocations.size();
  if (std::optional<AbstractValues> results = runRegion(region, {}))
    return bind(op->getResults(), *results);
  for (Allocation *memory : ArrayRef(allocations).drop_front(before))
    memory->isUntracked = memory->hasEscaped = true;
  overApproximate(op);
}

std::optional<bool> AbstractInterpreter::resolve(Scalar condition, bool mayChoose) {
  constexpr size_t maxChoices = 12;
  if (condition.isKnown())
    return condition.value != 0;
  if (!chosenConditions.contains(condition.unknown)) {
    if (!mayChoose || kernel || isSpeculative() || choiceCount == maxChoices)
      return std::nullopt;
    if (choiceCount == choices.size())
      choices.push_back(true);
    chosenConditions[condition.unknown] = choices[choiceCount++];
    checker.isOnAssumedPath = true;
  }
  return chosenConditions[condition.unknown] != (condition.value != 0);
}

/// Returns the number of the case taken, counted from 1, 0 for the default, or nothing if unknown.
std::optional<unsigned> AbstractInterpreter::chooseCase(Scalar which, ArrayRef<int64_t> cases) {
  for (auto [at, value] : llvm::enumerate(cases)) {
    std::optional<bool> matches =
        resolve(compare(arith::CmpIPredicate::eq, which, {value}), /*mayChoose=*/true);
    if (matches == true && !which.isKnown())
      chosenCases[which.unknown] = value;
    if (matches != false)
      return matches ? std::optional<unsigned>(at + 1) : std::nullopt;
  }
  return 0;
}

std::optional<unsigned> AbstractInterpreter::chooseSuccessor(Operation *branch) {
  if (auto twoWay = dyn_cast<cf::CondBranchOp>(branch)) {
    std::optional<bool> goesFirst = resolve(scalarOf(twoWay.getCondition()), /*mayChoose=*/true);
    return goesFirst ? std::optional(*goesFirst ? 0u : 1u) : std::nullopt;
  }
  auto multiway = dyn_cast<cf::SwitchOp>(branch);
  if (!multiway || multiway.getFlag().getType().getIntOrFloatBitWidth() > 64)
    return isa<cf::BranchOp>(branch) ? std::optional(0u) : std::nullopt;
  SmallVector<int64_t> cases;
  if (DenseIntElementsAttr values = multiway.getCaseValuesAttr())
    for (const APInt &value : values)
      cases.push_back(value.getSExtValue());
  // The default is the first successor.
  return chooseCase(scalarOf(multiway.getFlag()), cases);
}

AbstractValues AbstractInterpreter::join(ArrayRef<AbstractValue> first,
                                         ArrayRef<AbstractValue> second) {
  AbstractValues joined;
  for (auto [a, b] : llvm::zip(first, second)) {
    bool isSame =
        a.view == b.view && a.descriptor == b.descriptor && (a.view || a.scalar == b.scalar);
    joined.push_back(isSame ? a : AbstractValue{unknown()});
    if (a.view && b.view && a.view->memory == b.view->memory && !isSame) {
      View either{a.view->memory, a.view->elementBytes};
      for (size_t count = a.view->sizes.size(); count > 0; --count)
        either.sizes.push_back(unknown());
      either.strides = either.extents = SmallVector<int64_t, 4>(either.sizes.size());
      joined.back().view = asValue(either).view;
    } else if (!isSame) {
      markEscaped(a);
      markEscaped(b);
    }
  }
  return joined;
}

void AbstractInterpreter::branch(Operation *op, Scalar condition) {
  bool maySplit = !condition.isKnown() &&
                  (context.effectsOf(op).splitsPaths || llvm::any_of(op->getResults(), isBuffer));
  if (std::optional<bool> isTrue = resolve(condition, maySplit))
    return runOnce(op, op->getRegion(*isTrue ? 0 : 1));
  // A free in one branch would look like an earlier free to the other branch.
  if (!condition.isKnown() && !context.effectsOf(op).freed.empty())
    return overApproximate(op);
  auto speculating = speculate(Speculation::Full);
  AbstractValues first = *runRegion(op->getRegion(0), {});
  havocEffectsOf(op);
  bind(op->getResults(), join(first, *runRegion(op->getRegion(1), {})));
}

void AbstractInterpreter::select(arith::SelectOp op) {
  AbstractValue ifTrue = valueOf(op.getTrueValue());
  AbstractValue ifFalse = valueOf(op.getFalseValue());
  std::optional<bool> isTrue = resolve(scalarOf(op.getCondition()), /*mayChoose=*/true);
  at(op) = !isTrue ? join(ifTrue, ifFalse)[0] : *isTrue ? ifTrue : ifFalse;
}

void AbstractInterpreter::loopWhile(scf::WhileOp op) {
  AbstractValues carried = valuesOf(op.getInits());
  while (true) {
    AbstractValues tested = *runRegion(op.getBefore(), carried);
    std::optional<bool> continues = resolve(tested[0].scalar, /*mayChoose=*/false);
    carried.assign(std::next(tested.begin()), tested.end());
    if (continues == false)
      return bind(op.getResults(), carried);
    if (!continues || steps > deadline)
      break;
    carried = *runRegion(op.getAfter(), carried);
  }
  llvm::for_each(carried, [&](const AbstractValue &value) { markEscaped(value); });
  overApproximate(op);
}

void AbstractInterpreter::call(CallOpInterface op) {
  int maxCallDepth = context.isDeep ? 100 : 12;
  auto name = dyn_cast<SymbolRefAttr>(op.getCallableForCallee());
  if (!name && !matchPattern(cast<Value>(op.getCallableForCallee()), m_Constant(&name)))
    return accessOperands(op);
  auto callee = context.symbols.lookupNearestSymbolFrom<func::FuncOp>(op, name);
  if (!callee || callee.isExternal())
    return accessOperands(op);
  AbstractValues arguments = valuesOf(op.getArgOperands());
  size_t before = allocations.size();
  std::optional<AbstractValues> results;
  if (callDepth < maxCallDepth && steps < 2 * context.stepsLeft) {
    Frame values;
    llvm::SaveAndRestore inCallee(frame, &values);
    llvm::SaveAndRestore deeper(callDepth, callDepth + 1);
    results = runRegion(callee.getBody(), arguments);
  }
  if (!results) {
    for (Allocation *memory : ArrayRef(allocations).drop_front(before))
      memory->isUntracked = memory->hasEscaped = true;
    for (const AbstractValue &argument : arguments)
      if (argument.view && context.effectsOf(callee).splitsPaths)
        markEscaped(argument);
    overApproximate(op);
  }
  bind(op->getResults(), results.value_or(AbstractValues()));
}

/// Interprets the op if its regions or callee are understood, and returns whether it did.
bool AbstractInterpreter::interpretControlFlow(Operation *op) {
  auto dimensionsOf = [&](auto loopOp) {
    SmallVector<Dimension> dimensions;
    for (auto [lower, upper, step] : llvm::zip(
             *loopOp.getLoopLowerBounds(), *loopOp.getLoopUpperBounds(), *loopOp.getLoopSteps()))
      dimensions.push_back({scalarOf(lower), scalarOf(upper), scalarOf(step)});
    return dimensions;
  };
  bool isHandled = true;
  TypeSwitch<Operation *>(op)
      .Case([&](scf::ForOp each) {
        Dimension dimension = dimensionsOf(each).front();
        if (auto type = dyn_cast<IntegerType>(each.getInductionVar().getType()))
          dimension.width = std::min(type.getWidth(), dimension.width);
        dimension.isUnsigned = each.getUnsignedCmp();
        loop(op, dimension, each.getInitArgs());
      })
      .Case<scf::ParallelOp, scf::ForallOp>([&](auto each) { loop(op, dimensionsOf(each), {}); })
      .Case([&](affine::AffineForOp each) {
        Scalar lower = extremeOf(each.getLowerBoundMap(), each.getLowerBoundOperands(), true);
        Scalar upper = extremeOf(each.getUpperBoundMap(), each.getUpperBoundOperands(), false);
        loop(op, Dimension{lower, upper, {each.getStepAsInt()}}, each.getInits());
      })
      .Case([&](affine::AffineParallelOp each) {
        SmallVector<Dimension> dimensions;
        for (auto [level, step] : llvm::enumerate(each.getSteps()))
          dimensions.push_back(
              {extremeOf(each.getLowerBoundMap(level), each.getLowerBoundsOperands(), true),
               extremeOf(each.getUpperBoundMap(level), each.getUpperBoundsOperands(), false),
               {step}});
        loop(op, dimensions, {});
      })
      .Case([&](scf::WhileOp each) { loopWhile(each); })
      .Case([&](scf::IfOp each) { branch(op, scalarOf(each.getCondition())); })
      .Case([&](affine::AffineIfOp each) {
        branch(op, satisfies(each.getIntegerSet(), op->getOperands()));
      })
      .Case([&](scf::IndexSwitchOp each) {
        std::optional<unsigned> taken = chooseCase(scalarOf(each.getArg()), each.getCases());
        isHandled = taken.has_value();
        if (taken)
          runOnce(op, *taken == 0 ? each.getDefaultRegion() : each.getCaseRegions()[*taken - 1]);
      })
      .Case<scf::ExecuteRegionOp, memref::AllocaScopeOp, region::EnvRegionOp>(
          [&](auto) { runOnce(op, op->getRegion(0)); })
      .Case([&](arith::SelectOp each) { select(each); })
      .Case<func::CallOp, func::CallIndirectOp>([&](auto each) { call(each); })
      .Case([&](cf::AssertOp check) {
        hasAborted |=
            !isSpeculative() && resolve(scalarOf(check.getArg()), /*mayChoose=*/false) == false;
      })
      .Case<gpu::LaunchOp, gpu::LaunchFuncOp>([&](auto each) {
        isHandled = !kernel;
        if (isHandled)
          launch(each);
      })
      .Default([&](Operation *) { isHandled = false; });
  return isHandled;
}

} // namespace passlight::compiler
