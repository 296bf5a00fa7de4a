#include "core/passes/openacc/AccOps.h"

#include "mlir/Transforms/RegionUtils.h"

namespace passlight {

SmallVector<Operation *> privatizingClausesOf(Operation *owner) {
  SmallVector<Operation *> clauses;
  for (Value operand : owner->getOperands())
    if (isPrivatizing(operand.getDefiningOp()))
      clauses.push_back(operand.getDefiningOp());
  return clauses;
}

bool isOffloaded(Operation *op) {
  while ((op = op->getParentOp()))
    if (isComputeConstruct(op) || isa<gpu::LaunchOp>(op))
      return true;
  return false;
}

void inlineRegion(IndexBuilder &b, Region &region, ValueRange arguments) {
  if (region.empty())
    return;
  for (auto [parameter, argument] : llvm::zip(region.getArguments(), arguments))
    parameter.replaceAllUsesWith(argument);
  region.front().eraseArguments(0, region.getNumArguments());
  bool hasBranches = !region.hasOneBlock();
  for (Block &block : region) {
    if (block.empty() || !isa<acc::YieldOp, acc::TerminatorOp>(block.back()))
      continue;
    block.back().erase();
    if (OpBuilder end = OpBuilder::atBlockEnd(&block); hasBranches)
      scf::YieldOp::create(end, b.getLoc());
  }
  if (hasBranches)
    scf::ExecuteRegionOp::create(b, TypeRange()).getRegion().takeBody(region);
  else
    b.getInsertionBlock()->getOperations().splice(b.getInsertionPoint(),
                                                  region.front().getOperations());
}

static std::optional<StringRef> obstacleInRecipe(acc::ReductionOp clause,
                                                 SymbolTableCollection &symbols) {
  auto recipe =
      symbols.lookupNearestSymbolFrom<acc::ReductionRecipeOp>(clause, clause.getRecipeAttr());
  auto variable = cast<MemRefType>(clause.getVar().getType());
  Type type = recipe.getType();
  auto yieldsOne = [&](Region &region, size_t parameters) {
    return region.hasOneBlock() && region.getNumArguments() == parameters &&
           llvm::all_of(region.getArgumentTypes(), [&](Type each) { return each == type; }) &&
           region.front().mightHaveTerminator() &&
           region.front().back().getOperandTypes() == TypeRange(type);
  };
  if (type != variable && (variable.getRank() > 0 || type != variable.getElementType()))
    return "its recipe is for another type";
  if (!clause.getBounds().empty() || !yieldsOne(recipe.getInitRegion(), 1) ||
      !yieldsOne(recipe.getCombinerRegion(), 2))
    return "it must cover a whole variable, with an init and a combiner that each yield it";
  return std::nullopt;
}

static std::optional<StringRef> obstacleIn(Operation *op, SymbolTableCollection &symbols) {
  if (isa<ACC_DATA_ENTRY_OPS>(op)) {
    auto type = dyn_cast<MemRefType>(acc::getVar(op).getType());
    if (!type || type != op->getResult(0).getType())
      return "its variable is not a ranked memref";
    if (isPrivatizing(op) && !type.getLayout().isIdentity())
      return "its variable has a layout";
  }
  if (auto reduction = dyn_cast<acc::ReductionOp>(op))
    return obstacleInRecipe(reduction, symbols);
  if (isa<acc::AtomicReadOp, acc::AtomicWriteOp, acc::AtomicUpdateOp>(op)) {
    auto type = dyn_cast<MemRefType>(op->getOperand(0).getType());
    if (!type || type.getRank() > 0)
      return "its variable is not a memref of rank 0";
  }
  if (isa<acc::LoopOp>(op) && op->getNumResults() > 0)
    return "it has results";
  if (isComputeConstruct(op) && isOffloaded(op))
    return "it is inside another compute construct";
  return std::nullopt;
}

LogicalResult checkAccIsSupported(Operation *root, SymbolTableCollection &symbols) {
  Operation *op =
      findOpIn(root, [&](Operation *each) { return obstacleIn(each, symbols).has_value(); });
  if (op)
    return emitError(op->getLoc())
           << "cannot lower this '" << op->getName() << "': " << *obstacleIn(op, symbols);
  return success();
}

void usePrivateNames(Operation *root) {
  root->walk([](Operation *owner) {
    if (isa<ACC_COMPUTE_CONSTRUCT_AND_LOOP_OPS>(owner))
      for (Operation *clause : privatizingClausesOf(owner))
        replaceAllUsesInRegionWith(acc::getVar(clause), clause->getResult(0), owner->getRegion(0));
  });
}

} // namespace passlight
