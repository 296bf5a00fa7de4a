#pragma once

#include "core/Layers.h"

#include <boost/core/noncopyable.hpp>
#include <cfenv>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <thread>

namespace passlight::runtime {

/// Returns the site that the calling thread works for, or 0 in host code. A thread that the runtime
/// has not started, such as a driver's, gets that of the main thread. A signal handler may call
/// this.
int64_t runningSite();
void setRunningSite(int64_t site);

/// What a thread takes over from the one that gives it work. It is made on the giving thread.
struct InheritedState {
  int64_t site = runningSite();
  int roundingMode = std::fegetround();

  void adopt() const;
};

/// A thread that runs jobs in the order in which they were posted. It starts with the first job.
class WorkerThread : boost::noncopyable {
public:
  /// Finishes the jobs that are left.
  ~WorkerThread();

  /// The future holds what the job throws. Only one thread may post at a time.
  std::shared_future<void> post(std::function<void()> work);

private:
  struct Job {
    std::function<void()> work;
    InheritedState state;
    std::promise<void> done;
  };

  void runJobs();

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Job> jobs;
  bool isClosed = false;
  std::jthread thread;
};

} // namespace passlight::runtime
