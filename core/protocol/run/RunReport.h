#pragma once

#include "core/protocol/run/Bundle.h"
#include "core/protocol/run/Timing.h"

#include <array>

namespace passlight::protocol {

struct DeviceInfo {
  /// The name that --device takes: a back end, with a number after its first device ("cuda:1").
  std::string id = "cpu";
  std::string name;
  bool isGpu = false;
  /// The reason why the device cannot be used, with advice. It is empty for a usable device.
  std::string problem;
  /// The device's driver and limits, for a bug report.
  std::string details;
  /// The chip's row of the table, with the limits that the driver reports.
  TargetInfo target = cpuChip();

  bool isCpu() const { return target.format == KernelFormat::Cpu; }
  bool available() const { return problem.empty(); }
  /// Throws InputError with the problem, if there is one.
  void requireAvailable() const;
};

/// Returns "cuda" for "cuda:1".
inline std::string backEndOf(const std::string &deviceId) {
  return deviceId.substr(0, deviceId.find(':'));
}

/// Returns the device with that id, where "cuda:0" means "cuda". Throws InputError if none has it.
const DeviceInfo &findDevice(const std::vector<DeviceInfo> &devices, const std::string &id);

/// Returns the first usable GPU, or else the CPU.
const DeviceInfo &defaultDevice(const std::vector<DeviceInfo> &devices);

/// The resources of a compiled kernel. A figure is negative if the driver does not report it.
struct KernelResources {
  /// The number of registers that each thread uses.
  int registers = -1;
  int64_t spillBytes = -1;
  int64_t workgroupBytes = 0;
};

/// The sizes and the resources of the largest launch that a site made.
struct LaunchFacts {
  std::array<int64_t, 3> grid{};
  std::array<int64_t, 3> block{};
  KernelResources resources;
};

struct TimedEvent {
  Site site;
  /// The site's total time in one run, summarized over the repeats.
  Timing time;
  /// The number of times that the site ran in one run.
  int64_t calls = 0;
  /// The name of the device whose clock measured the time.
  std::string measuredOn;
  /// The work of all calls, which is negative if it was not counted. A kernel's bytes are those of
  /// its loads and stores in global memory, whether or not a cache serves them.
  int64_t bytes = -1;
  int64_t flops = -1;
  /// A kernel's bytes that go to or from the device's memory, by the profiler's model of the
  /// caches.
  int64_t memoryBytes = -1;
  LaunchFacts launch;

  double perSecond(int64_t amount) const {
    return 1e9 * static_cast<double>(amount) /
           static_cast<double>(std::max<int64_t>(time.medianNs, 1));
  }
};

/// A kind of lane. CopyIn and CopyOut are the queues of asynchronous copies to and from the device.
enum class Track : uint8_t { Host, Copy, CopyIn, CopyOut, Kernel };
PASSLIGHT_ENUM_NAMES(Track, "host", "copy", "copy in", "copy out", "kernel")

/// Returns the track of an event that the host waits for. Allocations count as the host's work.
inline Track trackOf(EventKind kind) {
  return kind == EventKind::Kernel ? Track::Kernel
         : kind == EventKind::Copy ? Track::Copy
                                   : Track::Host;
}

/// A thread of the host or a queue of the device, which does one thing at a time.
struct TimelineLane {
  Track track = Track::Host;
  /// The lane's number among those of its track, from 0.
  int number = 0;

  /// Returns a text such as "kernel", or "kernel 2" for the second of its track.
  std::string name() const {
    return nameOf(track) + (number > 0 ? ' ' + std::to_string(int64_t{number} + 1) : "");
  }
  auto operator<=>(const TimelineLane &) const = default;
};

/// One call of a site, or the host code between two calls, in the last run.
struct TimelineSpan {
  /// An index into the report's events.
  int event = 0;
  int64_t startNs = 0;
  int64_t durationNs = 0;
  TimelineLane lane;
};

/// The best rates that microbenchmarks reached on a device, which are zero if none ran.
struct PeakRates {
  double flopsPerSecond = 0;
  double bytesPerSecond = 0;

  bool areKnown() const { return flopsPerSecond > 0 && bytesPerSecond > 0; }
};

/// An argument, a result or a buffer whose values were written to a .npy file.
struct SavedValue {
  /// The file's path within the folder that --save names.
  std::string file;
  std::string name;
  MemorySpace space = MemorySpace::Host;
  /// The place of the op that allocated a buffer.
  OpPlace place;
};

struct RunReport {
  DeviceInfo device;
  int repeats = 0;
  std::vector<TimedEvent> events;
  /// The time of the whole entry function, by the host's clock.
  Timing whole;
  /// The time in which at least one kernel ran.
  Timing kernels;
  /// The time that the sum of the events counts more than once, because they ran side by side. It
  /// has no samples if nothing was asynchronous.
  Timing overlap;
  /// No other time includes compiling or loading. Loading includes the driver's own compiler.
  int64_t compileNs = 0;
  int64_t loadNs = 0;
  /// The spans in order of time, up to `maxSpans` of them.
  std::vector<TimelineSpan> timeline;
  static constexpr size_t maxSpans = 100'000;
  PeakRates peakRates;
  /// A description of each value that the entry returned.
  std::vector<std::string> returned;
  /// The number of constants whose data was elided, and that held generated values.
  int generatedConstants = 0;
  /// The reason why the run stopped early, or empty.
  std::string error;
  /// Whether `error` is the fault of the command line or the bundle, and not of the program.
  bool badCall = false;
  /// Whether `error` is that a launch exceeds the device's limits.
  bool isOverLimit = false;
  /// The site that `error` is about, if any.
  Site errorSite;

  /// Whether the run was sanitized, in which case its times are mostly those of the checks.
  bool isSanitized = false;
  std::vector<Finding> findings;
  std::vector<Traffic> traffic;
  std::vector<SavedValue> saved;

  int64_t totalNs() const {
    int64_t total = 0;
    for (const TimedEvent &event : events)
      total += event.time.medianNs;
    return total;
  }
};

} // namespace passlight::protocol
