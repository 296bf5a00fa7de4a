#pragma once

#include "core/model/Bundle.h"
#include "core/model/CheckPlan.h"

namespace passlight {

struct DeviceInfo {
  /// As --device takes it.
  std::string id;
  std::string name;
  bool isGpu = false;
  /// Why it cannot be used, and what to do about that. Empty if it can.
  std::string problem;

  bool available() const { return problem.empty(); }
};

/// The target of `lower-kernels` that a device runs.
inline std::string targetOf(const std::string &deviceId) {
  return deviceId == "level-zero" ? "spirv" : "cpu";
}

/// The first usable GPU, or else the CPU.
inline std::string defaultDevice(const std::vector<DeviceInfo> &devices) {
  for (const DeviceInfo &device : devices)
    if (device.available() && device.isGpu)
      return device.id;
  return "cpu";
}

struct TimedEvent {
  Site site;
  /// The median, over the repeats, of the site's total time in one run.
  int64_t medianNs = 0;
  /// How often it ran in one run.
  int64_t calls = 0;
  /// The name of the device whose clock measured it.
  std::string measuredOn;
};

/// An argument, a result or a buffer whose values were written to a .npy file.
struct SavedValue {
  /// Within the folder that was asked for.
  std::string file;
  std::string name;
  MemorySpace space = MemorySpace::Host;
  /// Of the op that made a buffer.
  OpPlace place;
};

struct RunReport {
  DeviceInfo device;
  int repeats = 0;
  std::vector<TimedEvent> events;
  /// What the entry returned, in words.
  std::vector<std::string> returned;
  /// Why the run stopped early.
  std::string error;
  /// The call is to blame for `error`, and not the program.
  bool badCall = false;
  /// The site that `error` is about, if any.
  Site errorSite;

  /// Its times are then mostly those of the checks.
  bool isSanitized = false;
  std::vector<Finding> findings;
  std::vector<Traffic> traffic;
  std::vector<SavedValue> saved;

  int64_t totalNs() const {
    int64_t total = 0;
    for (const TimedEvent &event : events)
      total += event.medianNs;
    return total;
  }
};

} // namespace passlight
