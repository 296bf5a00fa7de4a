#include "core/passes/allocs/CopyPlacement.h"

#include "core/analysis/Buffers.h"
#include "core/analysis/Coverage.h"

namespace passlight {

Effects HostEffects::ofOpItself(Operation *op, Value source) const {
  Effects effects;
  if (summary.hasHiddenAccesses(op) && analysis.isExposed(source))
    effects = {.reads = true, .writes = true};
  for (const Access &access : summary.accessesOf(op))
    if (analysis.mayAlias(access.buffer, source))
      effects |= access.effects;
  return effects;
}

Effects HostEffects::of(Operation *root, Value source) const {
  Effects effects;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<gpu::LaunchOp>(op))
      return WalkResult::skip();
    effects |= ofOpItself(op, source);
    return WalkResult::advance();
  });
  return effects;
}

namespace {

bool isUninitializedAt(Value source, Operation *op, const BufferAnalysis &analysis) {
  if (!isFresh(source) || source.getParentBlock() != op->getBlock())
    return false;
  auto isEarlier = [&](Operation *other) {
    Operation *sibling = op->getBlock()->findAncestorOpInBlock(*other);
    return sibling && sibling->isBeforeInBlock(op);
  };
  return llvm::none_of(analysis.escapesOf(source), isEarlier) &&
         llvm::none_of(analysis.accessesTo(source), [&](const Access &access) {
           return access.effects.writes && isEarlier(access.op);
         });
}

bool isOverwrittenFirst(const StagedBuffer &staged) {
  auto launch = dyn_cast<gpu::LaunchOp>(staged.first);
  return launch && overwritesAllOf(launch, staged.source) &&
         llvm::none_of(staged.captures, [&](const Capture &capture) {
           return capture.launch == launch && capture.effects.reads;
         });
}

/// Whether the function's own buffer is freed, or goes out of reach, before anything else sees it.
bool isDeadAfter(Value source, Operation *last, const HostEffects &host) {
  if (!isFresh(source) || source.getParentBlock() != last->getBlock())
    return false;
  auto isUse = [&](Operation *op) {
    return llvm::any_of(op->getOperands(), [&](Value operand) {
      return isBuffer(operand) && host.analysis.mayAlias(operand, source);
    });
  };
  for (Operation *op = last->getNextNode(); op; op = op->getNextNode()) {
    if (isa<memref::DeallocOp>(op) && viewBaseOf(op->getOperand(0)) == source)
      return true;
    if (isUse(op) || findOpIn(op, isUse) || host.of(op, source).reads || op->getNumSuccessors() > 0)
      return false;
  }
  return source.getDefiningOp<memref::AllocaOp>() || host.analysis.escapesOf(source).empty();
}

/// Copies back as late as it can: right before the host reads what the device may have written.
class CopyBackPlacer {
public:
  CopyBackPlacer(StagedBuffer &staged, const HostEffects &host) : staged(staged), host(host) {
    for (const Capture &capture : staged.captures)
      for (Operation *op = capture.launch; op && capture.effects.writes; op = op->getParentOp())
        writers.insert(op);
  }

  /// Takes and gives whether the host may be behind the device.
  bool visit(Operation *op, bool isStale) {
    if (!host.of(op, staged.source).reads)
      return isStale || writers.contains(op);
    if (host.ofOpItself(op, staged.source).reads && std::exchange(isStale, false))
      staged.copyBackBefore.push_back(op);
    if (!writers.contains(op) && !isa<scf::IfOp, affine::AffineIfOp>(op)) {
      copyBackBefore(op, isStale);
      return false;
    }
    auto loop = dyn_cast<LoopLikeOpInterface>(op);
    if (op->getNumRegions() == 1 && op->getRegion(0).hasOneBlock() && loop)
      return visitLoop(op, isStale);
    // In any other op, a block may follow any other.
    bool isBranch = isa<scf::IfOp, affine::AffineIfOp>(op);
    bool isStaleAfter = isStale;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        isStaleAfter |= visit(block, isStale || !isBranch);
    return isStaleAfter;
  }

private:
  bool visit(Block &block, bool isStale) {
    for (Operation &op : block)
      isStale = visit(&op, isStale);
    return isStale;
  }

  void copyBackBefore(Operation *op, bool isStale) {
    if (isStale)
      staged.copyBackBefore.push_back(op);
  }

  bool visitLoop(Operation *loop, bool isStale) {
    Block &body = loop->getRegion(0).front();
    auto isRead = [&](Operation &op) { return host.of(&op, staged.source).reads; };
    Operation &first =
        *llvm::find_if(body, [&](Operation &op) { return writers.contains(&op) || isRead(op); });
    if (!isRead(first) || isa<scf::IfOp, affine::AffineIfOp>(first))
      return visit(body, true) || isStale;
    // Each round begins with a read, so each leaves the host up to date.
    copyBackBefore(loop, isStale);
    copyBackBefore(body.getTerminator(), visit(body, false));
    return false;
  }

  StagedBuffer &staged;
  const HostEffects &host;
  /// The launches that write the mirror, and the ops around them.
  DenseSet<Operation *> writers;
};

} // namespace

void placeCopies(StagedBuffer &staged, const HostEffects &host) {
  // A kernel may write only a part, so the rest has to be there for the copy back.
  staged.copyIn = llvm::any_of(staged.captures,
                               [](const Capture &capture) {
                                 return capture.effects.reads || capture.effects.writes;
                               }) &&
                  !isUninitializedAt(staged.source, staged.first, host.analysis) &&
                  !isOverwrittenFirst(staged);
  if (!staged.isWritten)
    return;
  CopyBackPlacer placer(staged, host);
  bool isStale = false;
  for (Operation &op :
       llvm::make_range(staged.first->getIterator(), std::next(staged.last->getIterator())))
    isStale = placer.visit(&op, isStale);
  staged.copyBackAtEnd = isStale && !isDeadAfter(staged.source, staged.last, host);
}

} // namespace passlight
