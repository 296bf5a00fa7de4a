#include "core/runtime/WorkerThread.h"

#include "core/runtime/StackOverflow.h"

#include <atomic>

namespace passlight::runtime {

static std::atomic<int64_t> siteOfMainThread = 0;
/// This is negative on a thread that has adopted no state.
static thread_local int64_t siteOfWorker = -1;

int64_t runningSite() { return siteOfWorker >= 0 ? siteOfWorker : siteOfMainThread.load(); }

void setRunningSite(int64_t site) {
  if (siteOfWorker >= 0)
    siteOfWorker = site;
  else
    siteOfMainThread = site;
}

void InheritedState::adopt() const {
  siteOfWorker = site;
  std::fesetround(roundingMode);
}

WorkerThread::~WorkerThread() {
  std::scoped_lock lock(mutex);
  isClosed = true;
  changed.notify_one();
}

std::shared_future<void> WorkerThread::post(std::function<void()> work) {
  if (!thread.joinable())
    thread = std::jthread([this] { runJobs(); });
  Job job{std::move(work)};
  std::shared_future<void> done = job.done.get_future();
  {
    std::scoped_lock lock(mutex);
    jobs.push_back(std::move(job));
  }
  changed.notify_one();
  return done;
}

void WorkerThread::runJobs() {
  watchThisThreadsStack();
  while (true) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return isClosed || !jobs.empty(); });
    if (jobs.empty())
      return;
    Job job = std::move(jobs.front());
    jobs.pop_front();
    lock.unlock();
    job.state.adopt();
    try {
      job.work();
      job.work = nullptr;
      job.done.set_value();
    } catch (...) {
      job.done.set_exception(std::current_exception());
    }
  }
}

} // namespace passlight::runtime
