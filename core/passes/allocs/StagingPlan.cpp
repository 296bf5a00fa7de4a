#include "core/passes/allocs/StagingPlan.h"

#include "core/analysis/Buffers.h"
#include "core/passes/allocs/CopyPlacement.h"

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

SmallVector<Capture> findCaptures(Operation *function, const BufferAnalysis &analysis,
                                  ModuleSummary &summary) {
  SmallVector<Capture> captures;
  function->walk([&](gpu::LaunchOp launch) {
    SmallVector<Access> accesses;
    launch.walk([&](Operation *op) { accesses.append(summary.accessesOf(op)); });
    SetVector<Value> used;
    getUsedValuesDefinedAbove(launch.getBody(), used);
    for (Value buffer : llvm::make_filter_range(used, isBuffer)) {
      Capture capture{launch, buffer, stagingSourceOf(buffer)};
      for (const Access &access : accesses)
        if (analysis.flowsInto(access.buffer).contains(buffer))
          capture.effects |= access.effects;
      captures.push_back(capture);
    }
  });
  return captures;
}

namespace {

/// Numbers the sources so that two have the same number if they may overlap and one is written.
llvm::IntEqClasses classify(ArrayRef<StagedBuffer> buffers, const BufferAnalysis &analysis) {
  llvm::IntEqClasses classes(buffers.size());
  for (auto [a, written] : llvm::enumerate(buffers))
    for (auto [b, other] : llvm::enumerate(buffers))
      if (written.isWritten && analysis.mayAlias(written.source, other.source))
        classes.join(a, b);
  classes.compress();
  return classes;
}

void addCapture(StagedBuffer &staged, const Capture &capture, const BufferAnalysis &analysis) {
  staged.isWritten |=
      capture.effects.writes && !llvm::all_of(analysis.rootsOf(capture.source), isConstantGlobal);
  staged.captures.push_back(capture);
}

/// Plans for sources that have a bearing on each other, and on no others.
class Planner {
public:
  Planner(ArrayRef<Capture> captures, const HostEffects &host, SmallVector<StagingGroup> &groups)
      : host(host), capturesLeft(captures.size()), groups(groups) {
    for (const Capture &capture : captures)
      for (Operation *op = capture.launch; !isa<func::FuncOp>(op); op = op->getParentOp())
        capturesIn[op].push_back(capture);
  }

  void planRegions(Operation *parent) {
    for (Region &region : parent->getRegions()) {
      for (Block &block : region) {
        for (auto op = block.begin(); op != block.end() && capturesLeft > 0; ++op)
          planOp(&*op);
        closeSpan();
      }
    }
  }

private:
  void planOp(Operation *op) {
    SmallVector<Capture> captures = capturesIn.lookup(op);
    auto isChanged = [&](const StagedBuffer &open) { return host.changes(op, open.source); };
    if (llvm::any_of(span, isChanged) || !canJoinSpan(captures))
      closeSpan();
    if (!captures.empty() && !canStageAround(op, captures)) {
      closeSpan();
      planRegions(op);
      return;
    }
    for (const Capture &capture : captures)
      addToSpan(op, capture);
    if (!span.empty())
      opsInSpan.push_back(op);
  }

  StagedBuffer *findOpen(Value source) {
    auto *found = std::ranges::find(span, source, &StagedBuffer::source);
    return found == span.end() ? nullptr : found;
  }

  /// Mirrors are set up outside a loop whose host code does not change their sources. They are
  /// kept through a branch, but not made for one that may not be taken.
  bool canStageAround(Operation *op, ArrayRef<Capture> captures) {
    auto loop = dyn_cast<LoopLikeOpInterface>(op);
    return isa<gpu::LaunchOp>(op) || llvm::all_of(captures, [&](const Capture &capture) {
             return loop ? loop.isDefinedOutsideOfLoop(capture.source) &&
                               !host.changes(op, capture.source)
                         : isa<scf::IfOp, affine::AffineIfOp>(op) && findOpen(capture.source);
           });
  }

  /// Sources that may overlap are all mirrored from where the first of them is. So each has to
  /// exist where the span begins, and the host must not have changed it since.
  bool canJoinSpan(ArrayRef<Capture> captures) {
    return llvm::all_of(captures, [&](const Capture &capture) {
      return findOpen(capture.source) || llvm::none_of(opsInSpan, [&](Operation *op) {
               return op == capture.source.getDefiningOp() || host.changes(op, capture.source);
             });
    });
  }

  void addToSpan(Operation *op, const Capture &capture) {
    StagedBuffer *staged = findOpen(capture.source);
    if (!staged)
      staged = &span.emplace_back(StagedBuffer{.source = capture.source, .first = op});
    staged->last = op;
    addCapture(*staged, capture, host.analysis);
    --capturesLeft;
  }

  void closeSpan() {
    llvm::IntEqClasses classes = classify(span, host.analysis);
    size_t firstGroup = groups.size();
    groups.resize(firstGroup + classes.getNumClasses());
    for (auto [index, staged] : llvm::enumerate(span)) {
      placeCopies(staged, host);
      groups[firstGroup + classes[index]].push_back(std::move(staged));
    }
    span.clear();
    opsInSpan.clear();
  }

  const HostEffects &host;
  DenseMap<Operation *, SmallVector<Capture>> capturesIn;
  size_t capturesLeft;
  SmallVector<StagingGroup> &groups;
  /// The buffers that are mirrored at the op being planned, in the order of their first use.
  SmallVector<StagedBuffer, 1> span;
  SmallVector<Operation *> opsInSpan;
};

} // namespace

SmallVector<StagingGroup> planStaging(func::FuncOp function, ArrayRef<Capture> captures,
                                      const BufferAnalysis &analysis, ModuleSummary &summary) {
  SmallVector<StagedBuffer, 0> sources;
  DenseMap<Value, size_t> numbers;
  for (const Capture &capture : captures) {
    if (numbers.try_emplace(capture.source, sources.size()).second)
      sources.push_back({.source = capture.source});
    addCapture(sources[numbers[capture.source]], capture, analysis);
  }
  llvm::IntEqClasses classes = classify(sources, analysis);
  SmallVector<SmallVector<Capture>, 0> related(classes.getNumClasses());
  for (const Capture &capture : captures)
    related[classes[numbers[capture.source]]].push_back(capture);

  HostEffects host(analysis, summary);
  SmallVector<StagingGroup> groups;
  for (ArrayRef<Capture> each : related)
    Planner(each, host, groups).planRegions(function);
  return groups;
}

} // namespace passlight
