#include "core/passes/openacc/AccLoops.h"

#include "core/passes/common/ConstantTidier.h"

namespace passlight {

static Value allocaLike(IndexBuilder &b, Value variable) {
  auto type = cast<MemRefType>(variable.getType());
  return memref::AllocaOp::create(b, MemRefType(MemRefType::Builder(type).setLayout({})),
                                  b.dynamicSizesOf(variable));
}

Value copyToStack(IndexBuilder &b, Value variable) {
  Value copy = allocaLike(b, variable);
  memref::CopyOp::create(b, variable, copy);
  return copy;
}

/// Gives what the region yields. A kernel cannot allocate, so allocations go on the stack.
static Value cloneBody(IndexBuilder &b, Region &region, ValueRange arguments) {
  IRMapping mapping;
  mapping.map(region.getArguments(), arguments);
  for (Operation &op : region.front().without_terminator()) {
    if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
      auto sizes = llvm::map_to_vector(alloc.getDynamicSizes(),
                                       [&](Value size) { return mapping.lookupOrDefault(size); });
      mapping.map(alloc.getResult(),
                  memref::AllocaOp::create(b, alloc.getType(), sizes).getResult());
    } else if (!isa<memref::DeallocOp>(op)) {
      b.clone(op, mapping);
    }
  }
  return mapping.lookupOrDefault(region.front().back().getOperand(0));
}

/// A recipe may be for the variable, or for the scalar in it.
static Value asRecipeTakesIt(IndexBuilder &b, acc::ReductionRecipeOp recipe, Value variable) {
  return isa<MemRefType>(recipe.getType()) ? variable : memref::LoadOp::create(b, variable);
}

static void assign(IndexBuilder &b, Value variable, Value value) {
  if (!isa<MemRefType>(value.getType()))
    memref::StoreOp::create(b, value, variable);
  else if (value != variable)
    memref::CopyOp::create(b, value, variable);
}

Value startSum(IndexBuilder &b, acc::ReductionRecipeOp recipe, Value variable) {
  Value neutral = cloneBody(b, recipe.getInitRegion(), asRecipeTakesIt(b, recipe, variable));
  bool isNew = neutral != variable && neutral.getDefiningOp<memref::AllocaOp>();
  Value sum = isNew ? neutral : allocaLike(b, variable);
  assign(b, sum, neutral);
  return sum;
}

void addToSum(IndexBuilder &b, acc::ReductionRecipeOp recipe, Value sum, Value term) {
  Value left = asRecipeTakesIt(b, recipe, sum);
  Value right = asRecipeTakesIt(b, recipe, term);
  assign(b, sum, cloneBody(b, recipe.getCombinerRegion(), {left, right}));
}

void hoistAllocas(Operation *scope) {
  Block &entry = scope->getRegion(0).front();
  scope->walk([&](memref::AllocaOp alloca) {
    if (alloca->getNumOperands() == 0 && alloca->getBlock() != &entry &&
        alloca->getParentOfType<gpu::LaunchOp>() == dyn_cast<gpu::LaunchOp>(scope))
      alloca->moveBefore(&entry, entry.begin());
  });
}

namespace {

class LoopLowering {
public:
  explicit LoopLowering(SymbolTableCollection &symbols) : symbols(symbols) {}

  LoopFacts run(Operation *root) {
    if (isComputeConstruct(root))
      lowerPrivatesOf(root);
    SmallVector<acc::LoopOp> loops;
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto loop = dyn_cast<acc::LoopOp>(op))
        loops.push_back(loop);
      return op != root && isComputeConstruct(op) ? WalkResult::skip() : WalkResult::advance();
    });
    for (acc::LoopOp loop : loops)
      lower(loop);
    root->walk([&](Operation *op) {
      if (isComputeConstruct(root) || !isOffloaded(op))
        lowerAtomic(op);
    });
    return std::move(facts);
  }

private:
  /// `end` is where a reduction's terms are all in.
  void privatize(Operation *clause, IndexBuilder &start, IndexBuilder &end) {
    Value variable = acc::getVar(clause);
    Value own;
    if (isa<acc::ReductionOp>(clause)) {
      auto recipe =
          symbols.lookupNearestSymbolFrom<acc::ReductionRecipeOp>(clause, acc::getRecipe(clause));
      own = startSum(start, recipe, variable);
      facts.sums[own] = recipe;
      addToSum(end, recipe, variable, own);
    } else {
      own =
          isa<acc::PrivateOp>(clause) ? allocaLike(start, variable) : copyToStack(start, variable);
    }
    // Its owner is about to go, and must not hold on to anything inside itself.
    clause->getResult(0).replaceUsesWithIf(own, [&](OpOperand &use) {
      return !isa<ACC_COMPUTE_CONSTRUCT_AND_LOOP_OPS>(use.getOwner());
    });
  }

  /// Leaves the construct with one block.
  void lowerPrivatesOf(Operation *construct) {
    Region body(construct);
    body.takeBody(construct->getRegion(0));
    IndexBuilder end(construct->getLoc(), construct->getContext());
    end.createBlock(&construct->getRegion(0));
    end.setInsertionPoint(acc::TerminatorOp::create(end));
    inlineRegion(end, body);
    IndexBuilder start(construct->getLoc(), construct->getContext());
    for (Operation *clause : privatizingClausesOf(construct)) {
      start.setInsertionPointToStart(end.getInsertionBlock());
      privatize(clause, start, end);
    }
  }

  static Value toIndex(IndexBuilder &b, Value number) {
    return getValueOrCreateCastToIndexLike(b, b.getLoc(), b.getIndexType(), number);
  }

  /// The step may be negative, and the upper bound inclusive.
  static Value countIterations(IndexBuilder &b, acc::LoopOp loop, unsigned at) {
    Value step = toIndex(b, loop.getStep()[at]);
    Value span =
        b.subtract(toIndex(b, loop.getUpperbound()[at]), toIndex(b, loop.getLowerbound()[at]));
    Value goesDown = b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt, step, b.constant(0));
    auto upwards = [&](Value number) {
      return b.createOrFold<arith::SelectOp>(goesDown, b.subtract(b.constant(0), number), number);
    };
    ArrayRef<bool> inclusive = loop.getInclusiveUpperbound().value_or(ArrayRef<bool>());
    Value length = b.add(upwards(span), b.constant(at < inclusive.size() && inclusive[at]));
    return b.divideUp(b.atLeast(length, 0), upwards(step));
  }

  void lower(acc::LoopOp loop) {
    ConstantTidier constants;
    IndexBuilder b(loop.getLoc(), loop, &constants);
    IndexBuilder after(loop.getLoc(), loop->getNextNode());
    bool isIndependent = loop.getDefaultOrDeviceTypeParallelism(acc::DeviceType::None) ==
                         acc::LoopParMode::loop_independent;
    if (loop.hasAuto())
      emitRemark(loop.getLoc()) << "loop stays sequential: it is not marked independent";
    auto isPerIteration = [&](Operation *clause) {
      return isIndependent && loop.isLoopLike() && !isa<acc::ReductionOp>(clause);
    };
    SmallVector<Operation *> clauses = privatizingClausesOf(loop);
    IndexBuilder before(loop.getLoc(), loop);
    for (Operation *clause : llvm::make_filter_range(clauses, std::not_fn(isPerIteration)))
      privatize(clause, before, after);

    SmallVector<Value> counts;
    for (unsigned at = 0; at < loop.getStep().size(); ++at)
      counts.push_back(countIterations(b, loop, at));
    SmallVector<scf::ForOp> nest;
    for (Value count : counts)
      nest.push_back(b.enterLoop(b.constant(0), count, b.constant(1)));
    SmallVector<Value> indices;
    for (auto [at, level] : llvm::enumerate(nest)) {
      Value index = b.add(b.multiply(level.getInductionVar(), toIndex(b, loop.getStep()[at])),
                          toIndex(b, loop.getLowerbound()[at]));
      indices.push_back(getValueOrCreateCastToIndexLike(
          b, b.getLoc(), loop.getRegion().getArgument(at).getType(), index));
      if (isIndependent)
        facts.independent.insert(level);
    }
    constants.tidy();
    b.setListener(nullptr);
    for (Operation *clause : llvm::make_filter_range(clauses, isPerIteration))
      privatize(clause, b, after);
    if (isIndependent && nest.empty())
      markContainedLoop(loop);
    inlineRegion(b, loop.getRegion(), indices);
    loop.erase();
  }

  /// An acc.loop without bounds of its own is about the loop inside it.
  void markContainedLoop(acc::LoopOp container) {
    auto loops = llvm::to_vector(container.getRegion().getOps<scf::ForOp>());
    if (loops.size() == 1 && loops[0].getNumResults() == 0 &&
        loops[0].getInductionVar().getType().isIndex() && !loops[0].getUnsignedCmp())
      facts.independent.insert(loops[0]);
  }

  /// Plain accesses are atomic enough, once no loop around them runs in parallel.
  void lowerAtomic(Operation *op) {
    if (!isa<acc::AtomicReadOp, acc::AtomicWriteOp, acc::AtomicUpdateOp, acc::AtomicCaptureOp>(op))
      return;
    for (Operation *around = op; around; around = around->getParentOp())
      if (facts.independent.erase(around))
        emitRemark(around->getLoc()) << "loop stays sequential: it has an atomic operation";
    IndexBuilder b(op->getLoc(), op);
    if (auto read = dyn_cast<acc::AtomicReadOp>(op)) {
      memref::CopyOp::create(b, read.getX(), read.getV());
    } else if (auto write = dyn_cast<acc::AtomicWriteOp>(op)) {
      memref::StoreOp::create(b, write.getExpr(), write.getX());
    } else if (auto update = dyn_cast<acc::AtomicUpdateOp>(op)) {
      Value old = memref::LoadOp::create(b, update.getX());
      memref::StoreOp::create(b, cloneBody(b, update.getRegion(), old), update.getX());
    } else {
      inlineRegion(b, op->getRegion(0));
    }
    op->erase();
  }

  SymbolTableCollection &symbols;
  LoopFacts facts;
};

} // namespace

LoopFacts lowerToSequentialLoops(Operation *root, SymbolTableCollection &symbols) {
  return LoopLowering(symbols).run(root);
}

} // namespace passlight
