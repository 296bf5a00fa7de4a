// AbstractInterpreter's handling of counted loops, and its sampling of their iterations.

#include "core/compiler/findings/AbstractInterpreter.h"
#include "core/compiler/findings/ParallelLoops.h"

namespace passlight::compiler {

/// The number of parts into which a long loop's budget is split among its sampled iterations.
constexpr int64_t budgetShares = 4;

void AbstractInterpreter::runWithShare(int64_t shares, function_ref<void()> work) {
  llvm::SaveAndRestore limit(deadline, steps + std::max<int64_t>((deadline - steps) / shares, 1));
  work();
}

/// Runs all iterations if the budget allows, and otherwise the first two and the last one or two,
/// so that an even number is skipped. With `mustBeUniform`, the choice ignores the budget, because
/// threads that meet at barriers must all choose alike.
void AbstractInterpreter::sample(int64_t count, bool mustBeUniform,
                                 function_ref<void(int64_t)> runIteration,
                                 function_ref<void(int64_t, int64_t)> skip) {
  constexpr int64_t maxUniformIterations = 8;
  int64_t start = steps;
  for (int64_t iteration = 0; iteration < count; ++iteration) {
    bool isTooLong =
        mustBeUniform ? count > maxUniformIterations
                      : iteration > 0 && count - iteration >
                                             (deadline - steps) / ((steps - start) / iteration + 1);
    bool isPastBudget = !mustBeUniform && steps > deadline;
    if (isTooLong && iteration >= (isPastBudget ? 1 : 2) && count - iteration > 2) {
      int64_t next = iteration + (count - iteration - 1) / 2 * 2;
      skip(iteration, next);
      iteration = next;
    }
    runWithShare(std::min(count - iteration, budgetShares), [&] { runIteration(iteration); });
  }
}

/// Samples parallel tasks. Most races are between neighbours along a dimension or at a power-of-two
/// distance, so the first task's neighbours always run, and the others if they are cheap.
void AbstractInterpreter::sampleParallel(ArrayRef<int64_t> counts,
                                         function_ref<void(int64_t)> runTask,
                                         function_ref<void()> skip) {
  int64_t start = steps;
  auto probe = [&](int64_t first, int64_t end) {
    constexpr int64_t cheapShare = 128;
    bool isCheap = (steps - start) / first < (deadline - steps) / cheapShare;
    skip();
    std::set<int64_t> tasks;
    int64_t stride = 1;
    for (int64_t count : llvm::reverse(counts)) {
      for (int64_t distance = 1; distance < (isCheap ? count : std::min<int64_t>(count, 2));
           distance *= 2)
        tasks.insert(distance * stride);
      stride *= count;
    }
    for (int64_t task : llvm::make_range(tasks.lower_bound(first), tasks.lower_bound(end)))
      runWithShare(budgetShares, [&] { runTask(task); });
  };
  sample(llvm::product_of(counts), /*mustBeUniform=*/false, runTask, probe);
}

/// Returns the trip count, or nothing if it is unknown or the index would overflow.
static std::optional<int64_t> tripCountOf(const AbstractInterpreter::Dimension &dimension) {
  auto [lower, upper, step, width, isUnsigned] = dimension;
  if (!lower.isKnown() || !upper.isKnown() || !step.isKnown())
    return std::nullopt;
  for (Scalar *bound : {&lower, &upper, &step}) {
    if (isUnsigned)
      bound->value = static_cast<int64_t>(bound->value & llvm::maxUIntN(width));
    if (!llvm::isInt<48>(bound->value) || (isUnsigned && bound->value < 0))
      return std::nullopt;
  }
  if (step.value <= 0)
    return std::nullopt;
  int64_t count =
      std::max<int64_t>(llvm::divideCeilSigned(upper.value - lower.value, step.value), 0);
  int64_t end = lower.value + count * step.value;
  bool fits = isUnsigned ? llvm::isUIntN(width, end) : llvm::isIntN(width, end);
  return fits ? std::optional(count) : std::nullopt;
}

/// Returns the trip count of each dimension, or nothing if one is unknown and none is zero.
static std::optional<SmallVector<int64_t>>
tripCountsOf(ArrayRef<AbstractInterpreter::Dimension> dimensions) {
  SmallVector<int64_t> counts;
  uint64_t total = 1;
  for (const AbstractInterpreter::Dimension &dimension : dimensions)
    if (std::optional<int64_t> count = tripCountOf(dimension))
      total = llvm::SaturatingMultiply<uint64_t>(total, counts.emplace_back(*count));
  if (total == 0)
    return SmallVector<int64_t>(dimensions.size(), 0);
  return counts.size() < dimensions.size() || total >> 62 != 0 ? std::nullopt
                                                               : std::optional(counts);
}

AbstractValues AbstractInterpreter::indicesOf(int64_t iteration, ArrayRef<Dimension> dimensions,
                                              ArrayRef<int64_t> counts) {
  AbstractValues indices(dimensions.size());
  for (size_t level = dimensions.size(); level-- > 0; iteration /= counts[level]) {
    const Dimension &dimension = dimensions[level];
    auto position = static_cast<uint64_t>(iteration % counts[level]);
    if (position == 0)
      indices[level].scalar = dimension.lower;
    else if (dimension.lower.isKnown() && dimension.step.isKnown())
      indices[level].scalar = {llvm::SignExtend64(
          dimension.lower.value + position * dimension.step.value, dimension.width)};
    else
      indices[level].scalar = unknown();
  }
  return indices;
}

/// Returns whether the bound is an unknown from outside any parallel region, so that a second task
/// may run. One computed inside, such as a tile's, may be exactly what keeps the tasks apart.
bool AbstractInterpreter::isSharedUnknown(Scalar bound) const {
  return !bound.isKnown() && bound.unknown <= unknownsOutsideParallelism;
}

void AbstractInterpreter::iterateInParallel(Operation *op, ArrayRef<Dimension> dimensions,
                                            function_ref<void(AbstractValues)> runBody,
                                            function_ref<void()> skip) {
  std::optional<SmallVector<int64_t>> tripCounts = tripCountsOf(dimensions);
  // Without trip counts, only the first iteration and its neighbours are interpreted.
  auto oneOrTwo = [&](const Dimension &dimension) -> int64_t {
    std::optional<int64_t> count = tripCountOf(dimension);
    bool hasSecond = count ? *count > 1 : isSharedUnknown(dimension.upper);
    return hasSecond ? 2 : 1;
  };
  auto counts = tripCounts ? *tripCounts : llvm::map_to_vector(dimensions, oneOrTwo);
  OpId id = context.idOf(op);
  llvm::SaveAndRestore inside(unknownsOutsideParallelism,
                              std::min(unknownsOutsideParallelism, unknownCount));
  auto runIteration = [&](int64_t iteration) {
    notify([this, id, iteration] { checker.beginIteration(id, iteration); });
    runBody(indicesOf(iteration, dimensions, counts));
  };
  notify([this, id] { checker.beginLoop(id); });
  for (auto [dimension, count] : llvm::zip(dimensions, counts))
    notify([this, range = LoopRange{dimension.lower.value, dimension.step.value, count}] {
      checker.addLoopRange(range);
    });
  if (tripCounts) {
    sampleParallel(counts, runIteration, skip);
  } else {
    auto speculating = speculate(Speculation::OnTripCount);
    runIteration(0);
    for (int64_t neighbour = 1; neighbour < llvm::product_of(counts); neighbour *= 2)
      runIteration(neighbour);
    skip();
  }
  notify([this, id] { checker.endLoop(id); });
}

void AbstractInterpreter::iterate(Operation *op, ArrayRef<Dimension> dimensions, bool isParallel,
                                  function_ref<void(AbstractValues)> runBody,
                                  function_ref<void()> skip) {
  // Threads that meet at a barrier in the loop must all run the same iterations.
  bool isUniform = kernel && isa<LoopLikeOpInterface>(op) && context.effectsOf(op).hasBarrier;
  if (isParallel && !isUniform)
    return iterateInParallel(op, dimensions, runBody, skip);
  if (std::optional<SmallVector<int64_t>> counts = tripCountsOf(dimensions))
    return sample(
        llvm::product_of(*counts), isUniform,
        [&](int64_t iteration) { runBody(indicesOf(iteration, dimensions, *counts)); },
        [&](int64_t, int64_t) { skip(); });
  auto speculating = speculate(isUniform ? Speculation::OnTripCount : Speculation::Full);
  runBody(indicesOf(0, dimensions, SmallVector<int64_t>(dimensions.size(), 1)));
  if (isUniform || context.effectsOf(op).splitsPaths)
    runBody(llvm::map_to_vector<2>(dimensions,
                                   [&](const Dimension &) { return AbstractValue{unknown()}; }));
  skip();
}

void AbstractInterpreter::loop(Operation *op, ArrayRef<Dimension> dimensions, ValueRange inits) {
  AbstractValues carried = valuesOf(inits);
  bool swapsBuffers = false;
  auto runBody = [&](AbstractValues arguments) {
    arguments.append(carried);
    AbstractValues yielded = *runRegion(op->getRegion(0), arguments);
    for (auto [old, next] : llvm::zip(carried, yielded)) {
      swapsBuffers |= old.view != next.view;
      old = next;
    }
  };
  auto skip = [&] {
    havocEffectsOf(op);
    for (AbstractValue &value : carried) {
      havoc(context.effectsOf(op).written.empty() ? AbstractValue() : value);
      value.scalar = unknown();
      value.descriptor = nullptr;
    }
    checker.isOnAssumedPath |= swapsBuffers;
    if (kernel && kernel->phases && context.effectsOf(op).hasBarrier)
      kernel->phases->emplace_back();
  };
  iterate(op, dimensions, inits.empty() && isParallelLoop(op), runBody, skip);
  bind(op->getResults(), carried);
}

} // namespace passlight::compiler
