#include "core/runtime/RegionThreads.h"

#include "core/runtime/cpu/CpuDevice.h"

namespace passlight::runtime {

bool RegionThreads::Slot::isFree() const {
  return !done.valid() || done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

Token RegionThreads::start(int64_t site, std::function<void()> body, bool isInOrder) {
  // Regions often only feed the device and wait, so even a small machine gets several threads.
  static const size_t maxThreads = std::max(countUsableCores(), 4);
  std::unique_lock lock(mutex);
  size_t free = std::ranges::find_if(threads, &Slot::isFree) - threads.begin();
  if (isInOrder || free == maxThreads) {
    lock.unlock();
    recording.measureHostCode(site, std::nullopt, body);
    return 0;
  }
  recording.noteAsynchronousWork();
  Slot &slot = free < threads.size() ? threads[free] : threads.emplace_back();
  slot.done = slot.thread.post([this, site, free, body = std::move(body)] {
    recording.measureHostCode(site, static_cast<int>(free) + 1, body);
  });
  return slot.token = ++lastToken;
}

Token RegionThreads::createGroup() {
  std::scoped_lock lock(mutex);
  return ++lastToken;
}

void RegionThreads::addToGroup(Token group, Token token) {
  std::scoped_lock lock(mutex);
  std::vector<Token> &members = groups[group];
  members.push_back(token);
  std::erase_if(members, [&](Token member) {
    return std::ranges::count(threads, member, &Slot::token) == 0;
  });
}

/// A token that no slot has any more is that of a region which has ended.
void RegionThreads::waitForEach(const std::function<bool(Token)> &isAwaited) {
  while (true) {
    std::unique_lock lock(mutex);
    auto busy = std::ranges::find_if(
        threads, [&](const Slot &slot) { return isAwaited(slot.token) && !slot.isFree(); });
    if (busy == threads.end())
      return;
    std::shared_future<void> done = busy->done;
    lock.unlock();
    recording.leaveOut([&] { done.get(); });
  }
}

void RegionThreads::wait(Token token) {
  waitForEach([&](Token running) {
    auto group = groups.find(token);
    return running == token ||
           (group != groups.end() && std::ranges::count(group->second, running) > 0);
  });
}

void RegionThreads::waitForAll() {
  waitForEach([](Token) { return true; });
}

bool RegionThreads::areIdle() const {
  std::scoped_lock lock(mutex);
  return std::ranges::all_of(threads, &Slot::isFree);
}

} // namespace passlight::runtime
