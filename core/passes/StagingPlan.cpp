#include "core/passes/StagingPlan.h"

#include "core/analysis/Buffers.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/IntEqClasses.h"

namespace passlight {

/// Goes back through views, but not through those that may reach beyond their source, or that read
/// memory and so cannot be made again later.
static Value stagingSourceOf(Value buffer) {
  while (Value source = viewSourceOf(buffer)) {
    Operation *view = buffer.getDefiningOp();
    bool staysInside =
        !isa<memref::ReinterpretCastOp, memref::ReshapeOp, memref::ExtractStridedMetadataOp>(view);
    bool losesRank = isa<MemRefType>(buffer.getType()) && isa<UnrankedMemRefType>(source.getType());
    if (!staysInside || losesRank)
      break;
    buffer = source;
  }
  return buffer;
}

static bool flowsInto(Value from, Value to, const BufferAnalysis &analysis) {
  llvm::SmallSetVector<Value, 8> reached;
  reached.insert(to);
  for (size_t next = 0; next < reached.size() && !reached.contains(from); ++next)
    reached.insert_range(analysis.sourcesOf(reached[next]));
  return reached.contains(from);
}

SmallVector<Capture> findCaptures(Operation *function, const BufferAnalysis &analysis) {
  SmallVector<Capture> captures;
  function->walk([&](gpu::LaunchOp launch) {
    SmallVector<Access> accesses;
    launch.walk([&](Operation *op) { accesses.append(accessesOf(op)); });
    SetVector<Value> used;
    getUsedValuesDefinedAbove(launch.getBody(), used);
    for (Value buffer : llvm::make_filter_range(used, isBuffer)) {
      Capture capture{launch, buffer, stagingSourceOf(buffer)};
      for (const Access &access : accesses)
        if (flowsInto(buffer, access.buffer, analysis))
          capture.effects |= access.effects;
      captures.push_back(capture);
    }
  });
  return captures;
}

namespace {

class Planner {
public:
  Planner(ArrayRef<Capture> captures, const BufferAnalysis &analysis) : analysis(analysis) {
    for (const Capture &capture : captures)
      for (Operation *op = capture.launch; !isa<func::FuncOp>(op); op = op->getParentOp())
        capturesIn[op].push_back(capture);
  }

  void planRegions(Operation *parent) {
    for (Region &region : parent->getRegions()) {
      for (Block &block : region) {
        for (Operation &op : block)
          planOp(&op);
        closeSpan();
      }
    }
  }

  SmallVector<StagingGroup> groups;

private:
  void planOp(Operation *op) {
    SmallVector<Capture> captures = capturesIn.lookup(op);
    if (!captures.empty() && !canStageAround(op, captures)) {
      closeSpan();
      planRegions(op);
      return;
    }
    auto interferes = [&](const StagedBuffer &open) {
      return hostInterferes(op, open.source, open.copyBack);
    };
    if (llvm::any_of(span, interferes) || !canJoinSpan(captures))
      closeSpan();
    for (const Capture &capture : captures)
      addToSpan(op, capture);
    if (!span.empty())
      opsInSpan.push_back(op);
  }

  /// Mirrors are set up outside a loop whose host code leaves their sources alone.
  bool canStageAround(Operation *op, ArrayRef<Capture> captures) const {
    if (isa<gpu::LaunchOp>(op))
      return true;
    auto loop = dyn_cast<LoopLikeOpInterface>(op);
    return loop && llvm::all_of(captures, [&](const Capture &capture) {
             return loop.isDefinedOutsideOfLoop(capture.source) &&
                    !hostInterferes(op, capture.source, capture.effects.writes);
           });
  }

  bool hostInterferes(Operation *root, Value source, bool deviceWrites) const {
    auto check = [&](Operation *op) {
      if (isa<gpu::LaunchOp>(op))
        return WalkResult::skip();
      bool interferes = hasHiddenAccesses(op) && analysis.isExposed(source);
      for (const Access &access : accessesOf(op))
        interferes |= (deviceWrites || access.effects.writes || access.effects.frees) &&
                      analysis.mayAlias(access.buffer, source);
      return interferes ? WalkResult::interrupt() : WalkResult::advance();
    };
    return root->walk<WalkOrder::PreOrder>(check).wasInterrupted();
  }

  /// Sources that may overlap are all mirrored from where the first of them is. So each has to
  /// exist where the span begins, and the host must not have touched it since.
  bool canJoinSpan(ArrayRef<Capture> captures) const {
    SetVector<Value> sources;
    for (const StagedBuffer &open : span)
      sources.insert(open.source);
    size_t openCount = sources.size();
    for (const Capture &capture : captures)
      sources.insert(capture.source);
    auto canBeMirroredEarly = [&](Value source) {
      auto overlaps = [&](Value other) {
        return other != source && analysis.mayAlias(source, other);
      };
      return llvm::none_of(sources, overlaps) || llvm::none_of(opsInSpan, [&](Operation *op) {
               return op == source.getDefiningOp() || hostInterferes(op, source, true);
             });
    };
    return sources.size() == openCount || llvm::all_of(sources, canBeMirroredEarly);
  }

  void addToSpan(Operation *op, const Capture &capture) {
    auto *staged = llvm::find_if(span, [&](auto &open) { return open.source == capture.source; });
    if (staged == span.end())
      staged = &span.emplace_back(StagedBuffer{.source = capture.source, .first = op});
    staged->last = op;
    // A kernel may write only a part, so the rest has to be there for the copy back.
    staged->copyIn |= capture.effects.reads || capture.effects.writes;
    staged->copyBack |=
        capture.effects.writes && !llvm::all_of(analysis.rootsOf(capture.source), isConstantGlobal);
    staged->captures.push_back(capture);
  }

  bool isUninitializedAt(Value source, Operation *op) const {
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

  void closeSpan() {
    llvm::IntEqClasses classes(span.size());
    for (auto [a, written] : llvm::enumerate(span))
      for (auto [b, other] : llvm::enumerate(span))
        if (written.copyBack && analysis.mayAlias(written.source, other.source))
          classes.join(a, b);
    classes.compress();

    size_t firstGroup = groups.size();
    groups.resize(firstGroup + classes.getNumClasses());
    for (auto [index, staged] : llvm::enumerate(span)) {
      staged.copyIn &= !isUninitializedAt(staged.source, staged.first);
      groups[firstGroup + classes[index]].push_back(std::move(staged));
    }
    span.clear();
    opsInSpan.clear();
  }

  const BufferAnalysis &analysis;
  DenseMap<Operation *, SmallVector<Capture>> capturesIn;
  /// The buffers that are mirrored at the op being planned, in the order of their first use.
  SmallVector<StagedBuffer> span;
  SmallVector<Operation *> opsInSpan;
};

} // namespace

SmallVector<StagingGroup> planStaging(func::FuncOp function, ArrayRef<Capture> captures,
                                      const BufferAnalysis &analysis) {
  Planner planner(captures, analysis);
  planner.planRegions(function);
  return std::move(planner.groups);
}

} // namespace passlight
