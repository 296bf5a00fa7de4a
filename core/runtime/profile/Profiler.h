#pragma once

#include "core/runtime/Device.h"
#include "core/runtime/profile/TraceCounts.h"

#include <map>

namespace passlight::runtime {

/// Runs the tracers of a bundle on a sample of each launch's workgroups, and adds up their counts.
class Profiler {
public:
  /// How much of a launch is executed: enough for its traffic, enough for counts within 2%, or all.
  enum class Effort : uint8_t { Traffic, Sampled, Exact };

  /// The kernels are profiled for the plan's chip. Throws InputError if the plan is not the
  /// manifest's.
  Profiler(TracePlan given, const Manifest &manifest, Effort effort);

  bool needsNoData() const { return plan.needsNoData; }

  /// Takes the place of a launch on the CPU. If the program needs its data, that is computed too.
  void launch(int64_t site, size_t kernel, const LaunchSizes &sizes, void *const *arguments,
              Device &device, void *hostLibrary);
  Profile profile() const;

  /// Returns the bytes that a launch moves past the caches, or nothing if the kernel has no tracer,
  /// or a workgroup takes too long. No pointer is followed, so the buffers may have been freed.
  std::optional<int64_t> countTraffic(size_t kernel, const LaunchSizes &sizes,
                                      void *const *arguments, void *hostLibrary);

private:
  struct LaunchCounts {
    TraceCounts counts;
    int64_t sampledWorkgroups = 0;
    CostEstimate estimate;
  };

  struct KernelTotals {
    size_t kernel;
    TraceCounts counts;
    /// The profile lacks what is computed from `counts`.
    KernelProfile profile;
  };

  WorkgroupDemand demandOf(size_t kernel, const LaunchSizes &sizes) const;
  std::optional<LaunchCounts> trace(size_t kernel, const LaunchSizes &sizes, void *const *arguments,
                                    void *hostLibrary);
  KernelProfile summarize(const KernelTotals &kernel) const;

  TracePlan plan;
  const Manifest &manifest;
  Effort effort;
  std::vector<KernelTotals> totals;
  /// The number of each kernel's launches that have been traced.
  std::vector<int64_t> tracedLaunches;
  /// The launches that need not be traced again, by their kernel, sizes and arguments.
  std::map<std::tuple<size_t, LaunchSizes, std::string>, LaunchCounts> known;
};

} // namespace passlight::runtime
