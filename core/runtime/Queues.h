#pragma once

#include "core/checker/WaitTracker.h"
#include "core/runtime/Recording.h"

#include <deque>
#include <mutex>

namespace passlight::runtime {

/// Puts the asynchronous ops of one run on the device's queues, and records their times once the
/// host has waited for them. Any thread that runs host code may use it.
///
/// Each queue runs its commands in order, so a token is a vector clock: it says how many commands
/// of each queue have ended when its op has. A dependency on another queue becomes a wait for an
/// event, on the device.
class Queues : boost::noncopyable {
public:
  explicit Queues(Recording &recording) : recording(recording) {}

  /// One copy or launch. An op may consist of several.
  struct Command {
    int64_t site = 0;
    Track track = Track::Kernel;
    /// Whether an earlier command belongs to the same op.
    bool continuesOp = false;
    /// The host's memory that the command reads, if the runtime owns it.
    std::shared_ptr<const void> source;
  };
  using Starter = std::function<std::shared_ptr<Event>(Queue, const Events &)>;

  /// Chooses a queue of the command's track, and has `starter` put the command there. The host
  /// waits only if too many commands, or too much freed memory, are outstanding.
  Token start(Command command, Token after, const Starter &starter);
  Token join(Token first, Token second);

  void wait(Token token);
  void waitForAll();
  /// Returns whether the host has waited for every command.
  bool areIdle() const;

  /// Calls `release`, which frees that many bytes, as soon as the host knows that the op has ended.
  void releaseAfter(Token token, size_t bytes, std::function<void()> release);

private:
  using VectorClock = std::array<int64_t, queueCount>;

  struct Outstanding : Command {
    /// The command's position among those of all queues.
    int64_t number = 0;
    std::shared_ptr<Event> event;
    /// The events that the command waits for, which the driver must keep until then.
    Events awaited;
  };

  struct Release {
    VectorClock after;
    size_t bytes;
    std::function<void()> release;
  };

  VectorClock clockOf(Token token) const;
  Token tokenFor(const VectorClock &clock);
  size_t chooseQueue(Track track, const VectorClock &after) const;
  std::optional<size_t> queueWithOldest(const VectorClock &limit) const;
  bool retireOldest(const VectorClock &limit, std::unique_lock<std::mutex> &lock);
  void retireUpTo(VectorClock limit, std::unique_lock<std::mutex> &lock);

  Recording &recording;
  mutable std::mutex mutex;
  std::array<std::deque<Outstanding>, queueCount> outstanding;
  /// The clock of each queue's last command.
  std::array<VectorClock, queueCount> tails{};
  /// The number of commands that each queue has been given, and that the host has waited for.
  VectorClock started{};
  VectorClock retired{};
  /// The clocks of the tokens from `firstToken` on. The ops of the earlier ones have ended.
  std::deque<VectorClock> clocks;
  Token firstToken = 1;
  std::vector<Release> releases;
  size_t unreleasedBytes = 0;
};

} // namespace passlight::runtime
