#include "core/checker/WaitTracker.h"

#include <utility>

namespace passlight::checker {

void WaitTracker::findUnordered() {
  unordered = open.empty() ? pending : pending & ~open.back().preceding;
  unorderedSlots.clear();
  for (size_t slot = 0, count = unordered.count(); unorderedSlots.size() < count; ++slot)
    if (unordered[slot])
      unorderedSlots.push_back(slot);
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
  pending.set(slot, !ended[slot].footprints.empty() || ended[slot].tag);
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

static bool isOnChip(const Allocation &memory) {
  return memory.space == MemorySpace::Private || memory.space == MemorySpace::Workgroup;
}

void WaitTracker::forgetOnChipMemory() {
  if (std::exchange(hasOnChipRanges, false))
    for (Task &task : ended)
      std::erase_if(task.footprints, [](const Footprint &each) { return isOnChip(*each.memory); });
}

void WaitTracker::Footprint::add(int64_t begin, int64_t end) {
  constexpr size_t maxRanges = 4096;
  auto next = ranges.upper_bound(begin);
  auto range = next == ranges.begin() ? ranges.end() : std::prev(next);
  if (range == ranges.end() || range->second < begin) {
    if (ranges.size() >= maxRanges)
      return;
    range = ranges.emplace_hint(next, begin, end);
  }
  for (; next != ranges.end() && next->first <= end; next = ranges.erase(next))
    end = std::max(end, next->second);
  range->second = std::max(range->second, end);
}

std::optional<WaitTracker::Range> WaitTracker::Footprint::findConflict(const Range &access) const {
  if (memory != access.memory || (!writes(mode) && !writes(access.mode)) ||
      (isAtomic(mode) && isAtomic(access.mode)))
    return std::nullopt;
  auto range = ranges.upper_bound(access.begin);
  if (range != ranges.begin() && std::prev(range)->second > access.begin)
    --range;
  if (range == ranges.end() || range->first >= access.end)
    return std::nullopt;
  return Range{memory, range->first, range->second, mode, op};
}

std::optional<WaitTracker::Range> WaitTracker::record(const Range &access) {
  bool onChip = isOnChip(*access.memory);
  if (!open.empty() && (open.back().tag || !onChip) && access.begin < access.end) {
    std::vector<Footprint> &footprints = open.back().footprints;
    auto same = std::ranges::find_if(footprints, [&](const Footprint &each) {
      return each.op == access.op && each.memory == access.memory && each.mode == access.mode;
    });
    if (same != footprints.end())
      same->add(access.begin, access.end);
    else if (constexpr size_t maxFootprints = 256; footprints.size() < maxFootprints)
      footprints.push_back({access.memory, access.mode, access.op, {{access.begin, access.end}}});
    hasOnChipRanges |= onChip;
  }
  if (onChip && !hasOnChipRanges)
    return std::nullopt;
  for (size_t slot : unorderedSlots)
    for (const Footprint &other : ended[slot].footprints)
      if (std::optional<Range> conflict = other.findConflict(access))
        return conflict;
  return std::nullopt;
}

} // namespace passlight::checker
