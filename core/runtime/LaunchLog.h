#pragma once

#include "core/runtime/Device.h"

#include <map>

namespace passlight::runtime {

class Profiler;

/// The launches of a run, kept so that their work can be counted when it is over.
class LaunchLog {
public:
  explicit LaunchLog(const Manifest &manifest) : manifest(manifest) {}

  void add(int64_t site, size_t kernel, const LaunchSizes &sizes, void *const *given);

  /// Gives the site's event its sizes and resources; and its flops, bytes and traffic, if the host
  /// library has a counter and a tracer for the kernel, and each kind of counting so far has taken
  /// under two seconds. The profiler is null for a bundle without tracers.
  void describe(int64_t site, const Device &device, void *hostLibrary, Profiler *profiler,
                TimedEvent &event);

private:
  struct Launch {
    size_t kernel;
    LaunchSizes sizes;
    /// The bytes of each argument. No count depends on a pointer, so pointers are zero.
    std::vector<std::string> values;

    auto operator<=>(const Launch &) const = default;
  };

  struct Repeats {
    int64_t times = 0;
    /// The first launch's arguments, with their pointers.
    std::unique_ptr<SavedArguments> arguments;
  };

  std::optional<int64_t> countTraffic(int64_t site, void *hostLibrary, Profiler &profiler);
  bool count(const Launch &launch, void *hostLibrary, std::array<int64_t, 2> &counts);

  const Manifest &manifest;
  /// The different launches that each site made.
  std::map<int64_t, std::map<Launch, Repeats>> launches;
  int64_t countingNs = 0;
  int64_t tracingNs = 0;
};

} // namespace passlight::runtime
