#include "core/runtime/cpu/Fibers.h"

#include "core/runtime/Sanitizer.h"
#include "core/runtime/StackOverflow.h"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <cstring>

namespace passlight::runtime {
namespace {

namespace context = boost::context;

/// Lends fibers their stacks, which are too slow to map anew for each block.
class StackPool : boost::noncopyable {
public:
  ~StackPool() {
    for (context::stack_context &stack : stacks)
      mapper.deallocate(stack);
  }

  struct BorrowedStack {
    context::stack_context stack;
    context::stack_context allocate() const { return stack; }
    void deallocate(context::stack_context &) const {}
  };

  BorrowedStack lend(size_t index) {
    while (stacks.size() <= index)
      stacks.push_back(mapper.allocate());
    // Stacks that all end at a page boundary would compete for the same few cache lines.
    context::stack_context stack = stacks[index];
    size_t stagger = index % 16 * 256;
    stack.sp = static_cast<char *>(stack.sp) - stagger;
    stack.size -= stagger;
    return {stack};
  }

  /// Returns the bounds of a stack without its lowest page, which is its guard.
  StackBounds boundsOf(size_t index) const {
    static const size_t guardBytes = context::stack_traits::page_size();
    size_t bytes = stacks[index].size - guardBytes;
    return {reinterpret_cast<uintptr_t>(stacks[index].sp) - bytes, bytes};
  }

private:
  context::protected_fixedsize_stack mapper{size_t{128} << 10};
  std::vector<context::stack_context> stacks;
};

enum class ThreadState : uint8_t {
  Ready,
  AtSubgroupOp,
  AtBarrier,
  AtNamedBarrier,
  Paused,
  Finished
};

/// The value that a lane offers to the others at a subgroup op.
struct Offer {
  /// The number of the op among those of the kernel, in program order.
  int64_t site = 0;
  const void *value = nullptr;
  size_t bytes = 0;
  /// The number of lanes that have to take part, from the first.
  size_t width = 0;
};

struct GpuThread {
  int64_t number = 0;
  ThreadState state = ThreadState::Ready;
  /// The op at which the thread waits, which only a sanitized run knows.
  OpId op = noOpId;
  Offer offer;
  uint8_t namedBarrier = 0;
  /// The thread's own fiber while it waits, and the scheduler's while it runs.
  context::fiber other;

  bool isAt(int64_t site) const { return state == ThreadState::AtSubgroupOp && offer.site == site; }
};

struct NamedBarrier {
  int64_t arrivals = 0;
  /// The threads that have arrived since the barrier last completed.
  std::vector<bool> isPending;
};

/// Runs a block in phases. In a phase, each subgroup runs until none of its lanes can go on.
class BlockScheduler : boost::noncopyable {
public:
  BlockScheduler(const KernelInfo &kernel, const ThreadIds &block)
      : lanesPerSubgroup(kernel.level == KernelLevel::Lane ? kernel.subgroupSize : 1) {
    int64_t count = block.blockSize[0] * block.blockSize[1] * block.blockSize[2];
    int64_t stride = threadStrideAt(kernel.level, kernel.subgroupSize, count);
    threads.reserve(count);
    for (int64_t number = 0; number < count; number += stride)
      threads.push_back({number});
  }

  void run(KernelEntry *entry, void *const *arguments, const ThreadIds &block,
           const std::function<bool()> &onPause) {
    current = this;
    for (size_t at = 0; at < threads.size(); ++at) {
      GpuThread &thread = threads[at];
      thread.other = context::fiber(std::allocator_arg, stacks.lend(at),
                                    [=, &thread](context::fiber &&caller) {
                                      ThreadIds ids = block;
                                      ids.thread = unflatten(thread.number, ids.blockSize);
                                      thread.other = std::move(caller);
                                      entry(arguments, &ids);
                                      thread.state = ThreadState::Finished;
                                      return std::move(thread.other);
                                    });
    }
    // Without subgroup ops, the whole block may as well be one subgroup.
    size_t size = lanesPerSubgroup > 0 ? lanesPerSubgroup : threads.size();
    do {
      if (sanitizer)
        sanitizer->beginPhase();
      for (size_t first = 0; first < threads.size(); first += size)
        runSubgroup(std::span(threads).subspan(first, std::min(size, threads.size() - first)));
    } while (releasePaused(onPause) || releaseNamedBarriers() || releaseBarrier());
  }

  /// The scheduler of the block that this core is running.
  static inline thread_local BlockScheduler *current = nullptr;

  static inline thread_local StackPool stacks;

  /// Suspends the running thread until the scheduler releases it.
  void wait(ThreadState state) {
    GpuThread &thread = *running;
    thread.state = state;
    thread.op = sanitizer ? sanitizer->callingOp : noOpId;
    context::fiber scheduler = std::move(thread.other).resume();
    thread.other = std::move(scheduler);
  }

  const void *exchange(const Offer &offer) {
    running->offer = offer;
    wait(ThreadState::AtSubgroupOp);
    return offeredValues.data();
  }

  void arrive(uint8_t id, int64_t subgroups) {
    NamedBarrier &barrier = namedBarriers[id];
    barrier.isPending.resize(threads.size());
    barrier.isPending[running - threads.data()] = true;
    if (++barrier.arrivals >= subgroups * std::max<int64_t>(lanesPerSubgroup, 1))
      barrier = {};
  }

  void waitAtNamedBarrier(uint8_t id) {
    running->namedBarrier = id;
    wait(ThreadState::AtNamedBarrier);
  }

private:
  void runSubgroup(std::span<GpuThread> lanes) {
    do {
      for (GpuThread &lane : lanes)
        if (lane.state == ThreadState::Ready)
          resume(lane);
    } while (lanesPerSubgroup > 0 && !hasPaused(lanes) && releaseSubgroupOp(lanes));
  }

  static bool hasPaused(std::span<GpuThread> lanes) {
    return std::ranges::find(lanes, ThreadState::Paused, &GpuThread::state) != lanes.end();
  }

  bool releasePaused(const std::function<bool()> &onPause) {
    if (!onPause || !hasPaused(threads))
      return false;
    bool goesOn = onPause();
    for (GpuThread &thread : threads) {
      // A fiber's destructor would unwind compiled code. All that it owns is on its pooled stack.
      if (!goesOn)
        std::construct_at(&thread, GpuThread{thread.number, ThreadState::Finished});
      else if (thread.state == ThreadState::Paused)
        thread.state = ThreadState::Ready;
    }
    return goesOn;
  }

  void resume(GpuThread &thread) {
    running = &thread;
    runningFiber = running - threads.data();
    if (sanitizer)
      sanitizer->switchToThread(thread.number);
    StackBounds own = switchToStack(stacks.boundsOf(runningFiber));
    context::fiber suspended = std::move(thread.other).resume();
    thread.other = std::move(suspended);
    switchToStack(own);
  }

  /// Returns a lane that the subgroup op of `lane` needs and that is elsewhere, or null.
  static const GpuThread *findAbsent(std::span<GpuThread> lanes, const GpuThread &lane) {
    for (const GpuThread &other : lanes.first(std::min(lane.offer.width, lanes.size())))
      if (!other.isAt(lane.offer.site))
        return &other;
    return nullptr;
  }

  /// Completes one subgroup op, and returns false if no lane is at one. Lanes that have diverged
  /// may be at several. An op that has all its lanes goes first, since the others may be waiting
  /// for those lanes, and among equals the earliest in the program does.
  bool releaseSubgroupOp(std::span<GpuThread> lanes) {
    const GpuThread *chosen = nullptr;
    const GpuThread *absent = nullptr;
    for (const GpuThread &lane : lanes) {
      if (lane.state != ThreadState::AtSubgroupOp || (chosen && lane.isAt(chosen->offer.site)))
        continue;
      const GpuThread *missing = findAbsent(lanes, lane);
      if (!chosen || std::pair(missing != nullptr, lane.offer.site) <
                         std::pair(absent != nullptr, chosen->offer.site))
        std::tie(chosen, absent) = std::pair(&lane, missing);
    }
    if (!chosen)
      return false;
    if (absent && chosen->op != noOpId)
      sanitizer->checker.reportDivergence(FindingKind::DivergentSubgroupOp, chosen->op,
                                          chosen->number, absent->number);
    const Offer &offer = chosen->offer;
    offeredValues.assign((lanesPerSubgroup + 1) * offer.bytes, 0);
    std::memcpy(&offeredValues[lanesPerSubgroup * offer.bytes], offer.value, offer.bytes);
    for (size_t at = 0; at < lanes.size(); ++at) {
      if (!lanes[at].isAt(offer.site))
        continue;
      std::memcpy(&offeredValues[at * offer.bytes], lanes[at].offer.value, offer.bytes);
      lanes[at].state = ThreadState::Ready;
    }
    return true;
  }

  /// Releases the threads whose named barrier has completed, and returns whether there were any.
  bool releaseNamedBarriers() {
    bool hasReleased = false;
    for (size_t at = 0; !namedBarriers.empty() && at < threads.size(); ++at) {
      GpuThread &thread = threads[at];
      if (thread.state != ThreadState::AtNamedBarrier)
        continue;
      const std::vector<bool> &isPending = namedBarriers[thread.namedBarrier].isPending;
      if (isPending.empty() || !isPending[at]) {
        thread.state = ThreadState::Ready;
        hasReleased = true;
      }
    }
    return hasReleased;
  }

  /// Releases all waiting threads, and returns whether there were any.
  bool releaseBarrier() {
    if (sanitizer)
      checkBarrier();
    bool hasReleased = false;
    for (GpuThread &thread : threads) {
      if (thread.state == ThreadState::Finished)
        continue;
      thread.state = ThreadState::Ready;
      hasReleased = true;
    }
    return hasReleased;
  }

  void checkBarrier() const {
    auto stuck = std::ranges::find(threads, ThreadState::AtNamedBarrier, &GpuThread::state);
    if (stuck != threads.end() && stuck->op != noOpId)
      return sanitizer->checker.reportDeadlock(stuck->op, stuck->number);
    auto first = std::ranges::find(threads, ThreadState::AtBarrier, &GpuThread::state);
    if (first == threads.end() || first->op == noOpId)
      return;
    for (const GpuThread &thread : threads)
      if (thread.state != first->state || thread.op != first->op)
        return sanitizer->checker.reportDivergence(FindingKind::DivergentBarrier, first->op,
                                                   first->number, thread.number);
  }

  /// The number of threads that run in each subgroup, or zero if the kernel has no subgroup ops.
  int64_t lanesPerSubgroup;
  Sanitizer *sanitizer = Sanitizer::current();
  std::vector<GpuThread> threads;
  GpuThread *running = nullptr;
  /// The values of the last subgroup op: one for each lane, and then the first active lane's.
  std::vector<char> offeredValues;
  std::map<uint8_t, NamedBarrier> namedBarriers;
};

} // namespace

void runBlockAsFibers(const KernelInfo &kernel, KernelEntry *entry, void *const *arguments,
                      const ThreadIds &block, const std::function<bool()> &onPause) {
  BlockScheduler(kernel, block).run(entry, arguments, block, onPause);
}

void pauseFiber() { BlockScheduler::current->wait(ThreadState::Paused); }

bool isOnFiberStack(size_t fiber, uintptr_t address) {
  auto [lowest, bytes] = BlockScheduler::stacks.boundsOf(fiber);
  return address - lowest < bytes;
}

// The functions that compiled kernels call. Their names and signatures are part of the bundle
// format. NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void passlight_barrier() { BlockScheduler::current->wait(ThreadState::AtBarrier); }

/// Offers a value to the subgroup. Returns an array of each lane's value, followed by that of the
/// first active lane, which is valid until the thread waits again.
const void *passlight_exchange(int64_t site, const void *value, size_t bytes, uint32_t width) {
  return BlockScheduler::current->exchange({site, value, bytes, width});
}

void passlight_named_barrier_arrive(uint32_t id, uint32_t subgroups) {
  BlockScheduler::current->arrive(id, subgroups);
}

void passlight_named_barrier_wait(uint32_t id) { BlockScheduler::current->waitAtNamedBarrier(id); }

} // extern "C"
// NOLINTEND(readability-identifier-naming)

} // namespace passlight::runtime
