#include "core/runtime/LaunchLog.h"

#include "core/runtime/cpu/ThreadIds.h"
#include "core/runtime/profile/Profiler.h"

#include <dlfcn.h>

namespace passlight::runtime {

constexpr int64_t maxCountingNs = 2'000'000'000;

void LaunchLog::add(int64_t site, size_t kernel, const LaunchSizes &sizes, void *const *given) {
  void *const *arguments = given;
  Launch launch{kernel, sizes};
  for (const KernelParameter &parameter : manifest.kernels.at(kernel).parameters) {
    const void *value = parameter.kind == ParameterKind::Workgroup ? nullptr : *arguments++;
    launch.values.push_back(parameter.kind == ParameterKind::Value
                                ? std::string(static_cast<const char *>(value), parameter.bytes)
                                : std::string(sizeof(void *), 0));
  }
  if (Repeats &repeats = launches[site][launch]; repeats.times++ == 0)
    repeats.arguments = std::make_unique<SavedArguments>(manifest.kernels[kernel], given);
}

std::optional<int64_t> LaunchLog::countTraffic(int64_t site, void *hostLibrary,
                                               Profiler &profiler) {
  int64_t total = 0;
  for (const auto &[launch, repeats] : launches[site]) {
    if (tracingNs > maxCountingNs)
      return std::nullopt;
    HostClock::time_point start = HostClock::now();
    std::optional<int64_t> bytes = profiler.countTraffic(
        launch.kernel, launch.sizes, repeats.arguments->addresses.data(), hostLibrary);
    tracingNs += std::chrono::nanoseconds(HostClock::now() - start).count();
    if (!bytes)
      return std::nullopt;
    total += repeats.times * *bytes;
  }
  return total;
}

bool LaunchLog::count(const Launch &launch, void *hostLibrary, std::array<int64_t, 2> &counts) {
  std::string symbol = manifest.kernels[launch.kernel].symbol + bundle::counterSuffix;
  auto *counter = reinterpret_cast<void (*)(const void *const *, const ThreadIds *)>(
      dlsym(hostLibrary, symbol.c_str()));
  if (!counter)
    return false;
  std::vector<const void *> arguments;
  for (const std::string &value : launch.values)
    arguments.push_back(value.data());
  auto &totals = *static_cast<std::array<int64_t, 2> *>(dlsym(hostLibrary, bundle::countsSymbol));
  totals = {};
  ThreadIds ids{launch.sizes.grid, launch.sizes.block};
  for (int64_t block = 0; block < launch.sizes.blockCount(); ++block) {
    if (countingNs > maxCountingNs)
      return false;
    ids.block = unflatten(block, launch.sizes.grid);
    countingNs += timeOnHost([&] { counter(arguments.data(), &ids); });
  }
  counts = totals;
  return true;
}

void LaunchLog::describe(int64_t site, const Device &device, void *hostLibrary, Profiler *profiler,
                         TimedEvent &event) {
  int64_t maxThreads = 0;
  bool isCounted = true;
  std::array<int64_t, 2> total{};
  for (const auto &[launch, repeats] : launches[site]) {
    const LaunchSizes &sizes = launch.sizes;
    if (sizes.blockCount() * sizes.threadCount() > maxThreads) {
      maxThreads = sizes.blockCount() * sizes.threadCount();
      event.launch = {sizes.grid, sizes.block, device.resourcesOf(launch.kernel, sizes)};
    }
    std::array<int64_t, 2> counts{};
    isCounted = isCounted && count(launch, hostLibrary, counts);
    total = {total[0] + repeats.times * counts[0], total[1] + repeats.times * counts[1]};
  }
  if (isCounted) {
    event.flops = total[0];
    event.bytes = total[1];
  }
  if (profiler)
    event.memoryBytes = countTraffic(site, hostLibrary, *profiler).value_or(-1);
}

} // namespace passlight::runtime
