#pragma once

#include "core/checker/WaitTracker.h"
#include "core/runtime/Recording.h"
#include "core/runtime/WorkerThread.h"

namespace passlight::runtime {

/// Runs the regions of async.execute on threads of the host. Its tokens are those of the async
/// dialect, and mean nothing to Queues.
///
/// A region that finds no free thread runs at once on its caller's. That cannot deadlock, since a
/// region waits only for those that began before it.
class RegionThreads : boost::noncopyable {
public:
  explicit RegionThreads(Recording &recording) : recording(recording) {}

  /// Starts a region. One that `isInOrder` has ended when this returns.
  Token start(int64_t site, std::function<void()> body, bool isInOrder);

  Token createGroup();
  void addToGroup(Token group, Token token);

  /// Waits for a region, or for those that have been added to a group.
  void wait(Token token);
  void waitForAll();
  bool areIdle() const;

private:
  struct Slot {
    /// The last region that the thread was given, and its end.
    Token token = 0;
    std::shared_future<void> done;
    WorkerThread thread;

    bool isFree() const;
  };

  void waitForEach(const std::function<bool(Token)> &isAwaited);

  Recording &recording;
  mutable std::mutex mutex;
  Token lastToken = 0;
  /// The regions of each group that may still be running.
  std::map<Token, std::vector<Token>> groups;
  std::deque<Slot> threads;
};

} // namespace passlight::runtime
