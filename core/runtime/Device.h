#pragma once

#include "core/protocol/run/RunReport.h"

#include <array>
#include <boost/core/noncopyable.hpp>
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <utility>

namespace passlight::runtime {

/// An error that stops the program on this device.
struct RunError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An error for a launch that exceeds the device's limits.
struct LimitError : RunError {
  using RunError::RunError;
};

/// The sizes of a launch, in the order in which compiled host code passes them.
struct LaunchSizes {
  std::array<int64_t, 3> grid;
  std::array<int64_t, 3> block;
  int64_t dynamicWorkgroupBytes;

  int64_t blockCount() const { return grid[0] * grid[1] * grid[2]; }
  int64_t threadCount() const { return block[0] * block[1] * block[2]; }
  /// Returns the size of a workgroup parameter in this launch.
  int64_t bytesOf(const KernelParameter &parameter) const {
    return parameter.bytes ? parameter.bytes : dynamicWorkgroupBytes;
  }
  /// Returns the total size of the kernel's workgroup parameters, each rounded up to `alignment`.
  int64_t totalWorkgroupBytes(const KernelInfo &kernel, int64_t alignment = 1) const;
  auto operator<=>(const LaunchSizes &) const = default;
};

struct LaunchLimits {
  std::array<int64_t, 3> grid;
  std::array<int64_t, 3> block;
  int64_t threads;
  int64_t workgroupBytes;

  /// Throws LimitError if the launch exceeds a limit.
  void check(const LaunchSizes &sizes, int64_t wantedBytes, const std::string &deviceName) const;
  std::string describe() const;
};

/// Returns the file's bytes. Throws RunError if the file is missing.
std::string readBundleFile(const std::filesystem::path &file);

/// Nanoseconds by a device's own clock, or nothing if it gave no time.
using DeviceTime = std::optional<int64_t>;

/// Every allocation, on the host or a device, is aligned to this.
constexpr size_t allocationAlignment = 256;

using HostClock = std::chrono::steady_clock;

struct TimeInterval {
  HostClock::time_point start;
  HostClock::time_point end;
};

/// The queues that every device offers. Those that it has no engine for may share one.
enum class Queue : uint8_t { Copy, CopyIn, CopyOut, Kernel, SecondKernel };
constexpr size_t queueCount = static_cast<size_t>(Queue::SecondKernel) + 1;

/// The end of a command that has been put on a queue. It must live until that command and all those
/// that follow it have ended, and must not outlive its device.
class Event : boost::noncopyable {
public:
  virtual ~Event() = default;

  /// Waits for the command, and throws RunError if it failed. Several threads may wait at once.
  virtual void wait() = 0;
  /// Returns when the command ran, as the device measured it and set against the host's clock, or
  /// nothing if the device gave no time. It must have been waited for.
  virtual std::optional<TimeInterval> interval() = 0;
};

using Events = std::vector<std::shared_ptr<Event>>;

/// A copy of a launch's arguments, for a launch that outlasts the call.
class SavedArguments : boost::noncopyable {
public:
  SavedArguments(const KernelInfo &kernel, void *const *given);

  std::vector<void *> addresses;

private:
  std::vector<char> storage;
};

/// A processor that runs kernels. Its functions throw RunError if their work fails. Any thread may
/// allocate, release and start commands at any time, while the other functions are for one thread.
class Device : boost::noncopyable {
public:
  virtual ~Device() = default;

  /// The device's entry in listDevices(), which openDevice() sets.
  DeviceInfo info;

  /// Returns whether kernels run on the host, where they reach all its memory and its C library.
  bool isHost() const { return info.isCpu(); }

  /// Loads the kernels. Each run calls this, since the host library is loaded afresh for each.
  virtual void load(const Manifest &manifest, const std::filesystem::path &bundle,
                    void *hostLibrary) = 0;

  /// Allocates device memory, or host-shared memory, which the host can use too.
  virtual void *allocate(size_t bytes, bool hostShared) = 0;
  virtual void release(void *memory) = 0;
  /// Copies, and waits for the copy.
  virtual DeviceTime copy(void *to, const void *from, size_t bytes) = 0;

  /// Runs a kernel, and waits for it. `arguments` points to the value of each parameter that is not
  /// workgroup memory.
  virtual DeviceTime launch(size_t kernel, const LaunchSizes &sizes, void *const *arguments) = 0;

  /// These put a command on a queue, and do not wait. It runs once the events of `after` have come,
  /// which include that of the queue's previous command. The kernel must not print.
  virtual std::shared_ptr<Event> startCopy(Queue queue, const Events &after, void *to,
                                           const void *from, size_t bytes) = 0;
  virtual std::shared_ptr<Event> startLaunch(Queue queue, const Events &after, size_t kernel,
                                             const LaunchSizes &sizes, void *const *arguments) = 0;

  virtual KernelResources resourcesOf(size_t kernel, const LaunchSizes &sizes) const = 0;
};

/// Lists the devices in order of preference. A back end without a device has one entry, which says
/// why. Without `asksDrivers`, every GPU's driver counts as having crashed, and none is loaded.
std::vector<DeviceInfo> listDevices(bool asksDrivers = true);

/// Returns the id of the first back end that takes this format.
std::string defaultDeviceFor(KernelFormat format);

/// Opens the device that --device names so. Throws InputError if there is no such device here.
std::unique_ptr<Device> openDevice(const std::string &id);

template <typename Work>
int64_t timeOnHost(Work &&work) {
  auto start = std::chrono::steady_clock::now();
  std::forward<Work>(work)();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

} // namespace passlight::runtime
