#pragma once

#include "core/checker/RaceDetector.h"

#include <bitset>
#include <map>

namespace passlight::checker {

/// The number of an asynchronous op that has been started, from 1. Zero is nothing to wait for.
using Token = int64_t;

/// The element of a memref by which a DMA is waited for.
using DmaTag = std::pair<const void *, int64_t>;

/// Finds an access that conflicts with that of an asynchronous op which has not been waited for.
///
/// The checker sees an asynchronous op, or task, run to its end at once. The tracker then keeps
/// what the task accessed, and the set of tasks that precede it, until the host waits for it. It
/// keeps only the latest tasks, and a bounded number of ranges for each op, so it can miss a
/// conflict.
class WaitTracker {
public:
  /// Bytes of one allocation that an op of a task has accessed.
  struct Range {
    const Allocation *memory;
    int64_t begin;
    int64_t end;
    AccessMode mode;
    OpId op;
  };

  bool isIdle() const { return unorderedSlots.empty() && open.empty(); }
  bool isInTask() const { return !open.empty(); }

  /// Begins a task, which follows all that its parent has waited for.
  void beginTask(std::optional<DmaTag> tag = std::nullopt);
  Token endTask();

  /// Each of these makes the current task, or else the host, wait.
  void waitFor(Token token);
  void waitFor(DmaTag tag);
  void waitForAll() { waitFor(pending); }
  void waitForDmas();

  /// Returns a token for all that has been put on an OpenACC queue, or on any of them.
  Token tailOf(int64_t queue) { return queueTails[queue]; }
  Token tailOfAllQueues();
  void setTail(int64_t queue, Token token) { queueTails[queue] = token; }

  /// Forgets the accesses to workgroup and private memory, which ends with its workgroup.
  void forgetOnChipMemory();

  /// Records an access, and returns one that it conflicts with, if any. Of the accesses to
  /// workgroup and private memory, only those of a DMA can be outstanding.
  std::optional<Range> record(const Range &access);

private:
  static constexpr size_t maxTasks = 256;
  /// A set of tasks. Each has the bit of its token modulo maxTasks.
  using TaskSet = std::bitset<maxTasks>;

  /// All the bytes of one allocation that one op of a task has accessed in one mode.
  struct Footprint {
    const Allocation *memory;
    AccessMode mode;
    OpId op;
    /// The end of each range, by its beginning. No two ranges touch.
    std::map<int64_t, int64_t> ranges;

    void add(int64_t begin, int64_t end);
    std::optional<Range> findConflict(const Range &access) const;
  };

  struct Task {
    std::optional<DmaTag> tag;
    /// The tasks that have ended when this one has, which includes itself once it has a token.
    TaskSet preceding;
    std::vector<Footprint> footprints;
  };

  void waitFor(TaskSet tasks);
  void findUnordered();

  /// The tasks that are running, from the outermost.
  std::vector<Task> open;
  std::vector<Task> ended;
  Token lastToken = 0;
  std::map<int64_t, Token> queueTails;
  bool hasOnChipRanges = false;
  /// The ended tasks that the host has not waited for, and those that may overlap the current
  /// access.
  TaskSet pending;
  TaskSet unordered;
  /// The members of `unordered`, which are faster to visit for each access.
  std::vector<size_t> unorderedSlots;
};

} // namespace passlight::checker
