#include "core/checker/WaitTracker.h"

#include <utility>

namespace passlight::checker {

void WaitTracker::findUnordered() {
  unordered = open.empty() ? pending : pending & ~open.back().preceding;
}

void WaitTracker::beginTask(std::optional<DmaTag> tag) {
  open.push_back({tag, open.empty() ? TaskSet() : open.back().preceding});
}

Token WaitTracker::endTask() {
  PASSLIGHT_ASSERT(!open.empty(), "only a task that has begun is ended");
  size_t slot = ++lastToken % maxTasks;
  ended.resize(maxTasks);
  for (std::vector<Task> *tasks : {&open, &ended})
    for (Task &task : *tasks)
      task.preceding.reset(slot);
  ended[slot] = std::move(open.back());
  open.pop_back();
  ended[slot].preceding.set(slot);
  pending.set(slot, !ended[slot].ranges.empty() || ended[slot].tag);
  findUnordered();
  return lastToken;
}

void WaitTracker::waitFor(TaskSet tasks) {
  if (open.empty())
    pending &= ~tasks;
  else
    open.back().preceding |= tasks;
  findUnordered();
}

void WaitTracker::waitFor(Token token) {
  if (token > 0 && token <= lastToken && lastToken - token < Token{maxTasks})
    waitFor(ended[token % maxTasks].preceding);
}

void WaitTracker::waitFor(DmaTag tag) {
  for (size_t slot = 0; slot < maxTasks && unordered.any(); ++slot)
    if (unordered[slot] && ended[slot].tag == tag)
      waitFor(ended[slot].preceding);
}

void WaitTracker::waitForDmas() {
  for (size_t slot = 0; slot < maxTasks && unordered.any(); ++slot)
    if (unordered[slot] && ended[slot].tag)
      waitFor(ended[slot].preceding);
}

Token WaitTracker::tailOfAllQueues() {
  beginTask();
  for (auto [queue, tail] : queueTails)
    waitFor(tail);
  return endTask();
}

static bool isOnChip(const WaitTracker::Range &range) {
  return range.memory->space == MemorySpace::Private ||
         range.memory->space == MemorySpace::Workgroup;
}

void WaitTracker::forgetOnChipMemory() {
  if (std::exchange(hasOnChipRanges, false))
    for (Task &task : ended)
      std::erase_if(task.ranges, isOnChip);
}

static void addRange(std::vector<WaitTracker::Range> &ranges, const WaitTracker::Range &added) {
  constexpr size_t maxRanges = 64;
  for (WaitTracker::Range &range : ranges) {
    if (range.memory != added.memory || range.op != added.op || range.mode != added.mode ||
        added.begin > range.end || added.end < range.begin)
      continue;
    range.begin = std::min(range.begin, added.begin);
    range.end = std::max(range.end, added.end);
    return;
  }
  // Each op keeps some room, however scattered the accesses of the others are.
  if (ranges.size() < maxRanges ||
      std::ranges::count(ranges, added.op, &WaitTracker::Range::op) == 0)
    ranges.push_back(added);
}

const WaitTracker::Range *WaitTracker::record(const Range &access) {
  if (!open.empty() && (open.back().tag || !isOnChip(access))) {
    addRange(open.back().ranges, access);
    hasOnChipRanges |= isOnChip(access);
  }
  if (isOnChip(access) && !hasOnChipRanges)
    return nullptr;
  for (size_t slot = 0, left = unordered.count(); left > 0; ++slot) {
    if (!unordered[slot])
      continue;
    --left;
    for (const Range &other : ended[slot].ranges)
      if (other.memory == access.memory && other.begin < access.end && access.begin < other.end &&
          (writes(other.mode) || writes(access.mode)) &&
          !(isAtomic(other.mode) && isAtomic(access.mode)))
        return &other;
  }
  return nullptr;
}

} // namespace passlight::checker
