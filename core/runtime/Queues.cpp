#include "core/runtime/Queues.h"

#include "core/runtime/WorkerThread.h"

#include <numeric>

namespace passlight::runtime {
namespace {

/// The lane of each Queue.
constexpr std::array<TimelineLane, queueCount> queueLanes{
    {{Track::Copy}, {Track::CopyIn}, {Track::CopyOut}, {Track::Kernel}, {Track::Kernel, 1}}};

template <typename Clock>
bool covers(const Clock &later, const Clock &earlier) {
  return std::ranges::equal(later, earlier, std::greater_equal());
}

template <typename Clock>
Clock joined(Clock first, const Clock &second) {
  for (size_t queue = 0; queue < queueCount; ++queue)
    first[queue] = std::max(first[queue], second[queue]);
  return first;
}

int64_t sumOf(const std::array<int64_t, queueCount> &clock) {
  return std::reduce(clock.begin(), clock.end());
}

} // namespace

Queues::VectorClock Queues::clockOf(Token token) const {
  if (token - firstToken >= std::ssize(clocks))
    throw RunError("the program waits for a token that no op has made");
  return token < firstToken ? VectorClock() : clocks[token - firstToken];
}

Token Queues::tokenFor(const VectorClock &clock) {
  clocks.push_back(clock);
  return firstToken + std::ssize(clocks) - 1;
}

/// A kernel goes where it waits for nothing that it does not depend on, and preferably behind the
/// kernel that it depends on. If both queues are busy with others, it goes behind the older one.
size_t Queues::chooseQueue(Track track, const VectorClock &after) const {
  size_t first = std::ranges::find(queueLanes, TimelineLane{track}) - queueLanes.begin();
  if (track != Track::Kernel)
    return first;
  auto costOf = [&](size_t queue) -> int64_t {
    if (outstanding[queue].empty())
      return -1;
    return after[queue] == started[queue] ? -2 : outstanding[queue].back().number;
  };
  return costOf(first + 1) < costOf(first) ? first + 1 : first;
}

Token Queues::start(Command command, Token after, const Starter &starter) {
  constexpr int64_t maxOutstanding = 1024;
  constexpr size_t maxUnreleasedBytes = 256 << 20;
  recording.noteAsynchronousWork();
  std::unique_lock lock(mutex);
  auto isFull = [&] {
    return sumOf(started) - sumOf(retired) >= maxOutstanding ||
           unreleasedBytes > maxUnreleasedBytes;
  };
  if (isFull())
    recording.leaveOut([&] {
      while (isFull())
        retireOldest(started, lock);
    });

  size_t queue = chooseQueue(command.track, clockOf(after));
  VectorClock clock = joined(clockOf(after), tails[queue]);
  Events awaited;
  for (size_t other = 0; other < queueCount; ++other)
    if (clock[other] > retired[other])
      awaited.push_back(outstanding[other][clock[other] - retired[other] - 1].event);
  std::shared_ptr<Event> event = starter(static_cast<Queue>(queue), awaited);
  outstanding[queue].push_back(
      {std::move(command), sumOf(started), std::move(event), std::move(awaited)});
  clock[queue] = ++started[queue];
  return tokenFor(tails[queue] = clock);
}

Token Queues::join(Token first, Token second) {
  std::scoped_lock lock(mutex);
  VectorClock both = joined(clockOf(first), clockOf(second));
  return both == clockOf(first) ? first : both == clockOf(second) ? second : tokenFor(both);
}

std::optional<size_t> Queues::queueWithOldest(const VectorClock &limit) const {
  std::optional<size_t> oldest;
  for (size_t queue = 0; queue < queueCount; ++queue)
    if (limit[queue] > retired[queue] &&
        (!oldest || outstanding[queue].front().number < outstanding[*oldest].front().number))
      oldest = queue;
  return oldest;
}

/// Waits for the oldest command within the limit, and returns false if there is none. The lock is
/// open meanwhile, so that other threads can start commands.
bool Queues::retireOldest(const VectorClock &limit, std::unique_lock<std::mutex> &lock) {
  std::optional<size_t> queue = queueWithOldest(limit);
  if (!queue)
    return false;
  Outstanding command = outstanding[*queue].front();
  int64_t position = retired[*queue];
  lock.unlock();
  int64_t ownSite = runningSite();
  setRunningSite(command.site);
  TimeInterval waited{HostClock::now()};
  command.event->wait();
  waited.end = HostClock::now();
  lock.lock();

  // Another thread may have waited for the same command.
  if (retired[*queue] == position) {
    std::optional<TimeInterval> measured = command.event->interval();
    recording.addCommand(command.site, queueLanes[*queue], measured.value_or(waited),
                         measured.has_value(), command.continuesOp);
    outstanding[*queue].pop_front();
    ++retired[*queue];
  }
  setRunningSite(ownSite);
  for (; !clocks.empty() && covers(retired, clocks.front()); ++firstToken)
    clocks.pop_front();
  std::erase_if(releases, [&](const Release &each) {
    if (!covers(retired, each.after))
      return false;
    each.release();
    unreleasedBytes -= each.bytes;
    return true;
  });
  return true;
}

void Queues::retireUpTo(VectorClock limit, std::unique_lock<std::mutex> &lock) {
  if (!covers(retired, limit))
    recording.leaveOut([&] {
      while (retireOldest(limit, lock)) {
      }
    });
}

void Queues::wait(Token token) {
  std::unique_lock lock(mutex);
  retireUpTo(clockOf(token), lock);
}

void Queues::waitForAll() {
  std::unique_lock lock(mutex);
  retireUpTo(started, lock);
}

bool Queues::areIdle() const {
  std::scoped_lock lock(mutex);
  return started == retired;
}

void Queues::releaseAfter(Token token, size_t bytes, std::function<void()> release) {
  std::scoped_lock lock(mutex);
  if (covers(retired, clockOf(token)))
    return release();
  releases.push_back({clockOf(token), bytes, std::move(release)});
  unreleasedBytes += bytes;
}

} // namespace passlight::runtime
