#include "core/runtime/cpu/CpuDevice.h"

#include "core/runtime/HostMemory.h"
#include "core/runtime/Sanitizer.h"
#include "core/runtime/StackOverflow.h"
#include "core/runtime/Variant.h"
#include "core/runtime/WorkerThread.h"
#include "core/runtime/cpu/BlockArguments.h"
#include "core/runtime/cpu/Fibers.h"
#include "core/support/Text.h"

#include <atomic>
#include <barrier>
#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <sched.h>
#include <thread>

namespace passlight::runtime {

int countUsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

namespace {

/// A thread for each core, kept so that a launch does not start any.
class ThreadTeam {
public:
  explicit ThreadTeam(int64_t count) : barrier(count) {
    for (int64_t started = 1; started < count; ++started) {
      threads.emplace_back([this] {
        watchThisThreadsStack();
        for (barrier.arrive_and_wait(); job; barrier.arrive_and_wait()) {
          inherited.adopt();
          (*job)();
          barrier.arrive_and_wait();
        }
      });
    }
  }

  ~ThreadTeam() {
    job = nullptr;
    barrier.arrive_and_wait();
  }

  /// Runs the work on every thread at once, this one included, and waits for all.
  void runOnAll(const std::function<void()> &work) {
    job = &work;
    inherited = {};
    barrier.arrive_and_wait();
    work();
    barrier.arrive_and_wait();
  }

private:
  std::barrier<> barrier;
  const std::function<void()> *job = nullptr;
  InheritedState inherited;
  std::vector<std::jthread> threads;
};

struct CpuEvent : Event {
  void wait() override { std::shared_future(done).get(); }
  std::optional<TimeInterval> interval() override { return ran; }

  std::shared_future<void> done;
  TimeInterval ran;
};

class CpuDevice : public Device {
public:
  void load(const Manifest &manifest, const std::filesystem::path &, void *hostLibrary) override {
    kernels = manifest.kernels;
    entries.clear();
    for (const KernelInfo &kernel : kernels) {
      entries.push_back(reinterpret_cast<KernelEntry *>(dlsym(hostLibrary, kernel.symbol.c_str())));
      if (!entries.back())
        throw RunError("the bundle has no code for the kernel " + kernel.name);
    }
  }

  void *allocate(size_t bytes, bool) override {
    void *memory = allocateHostMemory(bytes, allocationAlignment);
    if (!memory)
      throw RunError("cannot allocate " + std::to_string(bytes) + " bytes");
    return memory;
  }

  void release(void *memory) override { freeHostMemory(memory); }

  DeviceTime copy(void *to, const void *from, size_t bytes) override {
    return timeOnHost([&] { std::memmove(to, from, bytes); });
  }

  DeviceTime launch(size_t index, const LaunchSizes &sizes, void *const *given) override {
    checkLimits(index, sizes);
    return timeOnHost([&] { runGrid(index, sizes, given, team); });
  }

  std::shared_ptr<Event> startCopy(Queue queue, const Events &after, void *to, const void *from,
                                   size_t bytes) override {
    return start(queue, after, [=] { std::memmove(to, from, bytes); });
  }

  std::shared_ptr<Event> startLaunch(Queue queue, const Events &after, size_t index,
                                     const LaunchSizes &sizes, void *const *given) override {
    checkLimits(index, sizes);
    auto arguments = std::make_shared<SavedArguments>(kernels[index], given);
    return start(queue, after, [=, this] {
      if (queue == Queue::SecondKernel && !secondTeam)
        secondTeam.emplace(cores);
      runGrid(index, sizes, arguments->addresses.data(),
              queue == Queue::SecondKernel ? *secondTeam : team);
    });
  }

  KernelResources resourcesOf(size_t index, const LaunchSizes &sizes) const override {
    return {.workgroupBytes = sizes.totalWorkgroupBytes(kernels.at(index))};
  }

private:
  std::shared_ptr<Event> start(Queue queue, const Events &after, std::function<void()> work) {
    auto event = std::make_shared<CpuEvent>();
    std::scoped_lock lock(postingMutex);
    event->done = queues[static_cast<size_t>(queue)].post([event, after, work = std::move(work)] {
      for (const std::shared_ptr<Event> &earlier : after)
        earlier->wait();
      event->ran.start = HostClock::now();
      work();
      event->ran.end = HostClock::now();
    });
    return event;
  }

  void checkLimits(size_t index, const LaunchSizes &sizes) const {
    if (kernels.at(index).hasBarriers && sizes.threadCount() > info.target.maxThreads)
      throw LimitError(
          "a kernel with barriers or subgroup ops, or a sanitized one, may have at most " +
          std::to_string(info.target.maxThreads) + " threads in a block");
  }

  void runGrid(size_t index, const LaunchSizes &sizes, void *const *given, ThreadTeam &threads) {
    const KernelInfo &kernel = kernels[index];
    constexpr int64_t chunksPerCore = 16;
    int64_t blocks = sizes.blockCount();
    int64_t chunk = std::max<int64_t>(1, blocks / (cores * chunksPerCore));
    std::atomic<int64_t> next = 0;
    auto runBlocks = [&] {
      BlockArguments arguments(kernel, sizes, given);
      ThreadIds ids{sizes.grid, sizes.block};
      for (int64_t first = next.fetch_add(chunk); first < blocks; first = next.fetch_add(chunk)) {
        for (int64_t block = first; block < std::min(first + chunk, blocks); ++block) {
          ids.block = unflatten(block, sizes.grid);
          runBlock(index, arguments, ids);
        }
      }
    };
    // A kernel that prints does so in the same order every time.
    bool isSerial = blocks == 1 || kernel.prints || Sanitizer::current();
    isSerial ? runBlocks() : threads.runOnAll(runBlocks);
  }

  void runBlock(size_t kernel, const BlockArguments &arguments, const ThreadIds &ids) {
    Sanitizer *sanitizer = Sanitizer::current();
    for (std::span<char> memory : arguments.workgroupMemory)
      fillUndefined(memory.data(), memory.size());
    if (sanitizer)
      sanitizer->beginWorkgroup(kernel, arguments.workgroupMemory);
    if (kernels[kernel].hasBarriers)
      runBlockAsFibers(kernels[kernel], entries[kernel], arguments.addresses.data(), ids);
    else
      entries[kernel](arguments.addresses.data(), &ids);
    if (sanitizer)
      sanitizer->endWorkgroup();
  }

  int64_t cores = countUsableCores();
  /// Each queue of kernels has its own team, and the operating system shares the cores among them.
  ThreadTeam team{cores};
  std::optional<ThreadTeam> secondTeam;
  std::vector<KernelInfo> kernels;
  std::vector<KernelEntry *> entries;
  std::mutex postingMutex;
  std::array<WorkerThread, queueCount> queues;
};

} // namespace

std::vector<DeviceInfo> listCpu() {
  std::string model;
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; model.empty() && std::getline(cpuinfo, line);)
    if (line.starts_with("model name"))
      model = std::string(trim(line.substr(line.find(':') + 1))) + ", ";
  return {{.name = "CPU (" + model + countOf(countUsableCores(), "thread") + ")"}};
}

std::unique_ptr<Device> openCpu(size_t) { return std::make_unique<CpuDevice>(); }

} // namespace passlight::runtime
