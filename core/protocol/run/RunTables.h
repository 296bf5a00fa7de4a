#pragma once

#include "core/protocol/run/TimingGroups.h"

#include <optional>

namespace passlight::protocol {

/// This goes with all times from the `cpu` device, on which workgroup memory and barriers only
/// cost.
constexpr const char *cpuTimesCaveat = "CPU times do not predict a GPU's";

/// A kernel's place on the roofline, which is never above a roof.
struct RooflinePoint {
  /// The flops for each byte of traffic past the caches.
  double intensity = 0;
  double flopsPerSecond = 0;
  /// Whether the kernel was too fast for the modelled traffic, so that some of its data must have
  /// been in a cache from before. The point then has the most traffic that the roof allows.
  bool isCached = false;
};

/// Returns nothing if the kernel has no flops, or if its traffic or the roofs are not known.
std::optional<RooflinePoint> rooflinePointOf(const TimedEvent &event, const PeakRates &peakRates);

/// Returns a text such as "median of 10 runs after a warm-up".
std::string describeMethod(const RunReport &report);

/// Returns a warning that elided constants were given values, or nothing if `count` is zero.
std::string describeGeneratedConstants(int count);

/// Returns two sentences with the times of the whole run, its kernels, compiling and loading.
std::string describeTotals(const RunReport &report);

/// Returns a rate such as "2.7 GB/s", or nothing if the amount is zero or not known.
std::string describeRate(const TimedEvent &event, int64_t amount, std::string_view unit);

/// Returns a text such as "16×16", without trailing sizes of 1.
std::string describeSizes(const std::array<int64_t, 3> &sizes);

/// Returns the share of the peak rate that a kernel comes nearest to, as in "62% of compute".
std::string describeBound(const TimedEvent &event, const PeakRates &peakRates);

inline constexpr std::array kernelColumns{"Kernel",    "Time",  "Compute", "Memory",
                                          "Roof",      "Grid",  "Group",   "Workgroup memory",
                                          "Registers", "Spills"};
std::vector<std::string> kernelRowOf(const TimedEvent &event, const RunReport &report);

/// Formats the kernels and the peak rates as a table for a terminal, or nothing if no kernel ran.
std::string formatKernelTable(const RunReport &report);

/// Formats a run's events or groups as a terminal table, with the device and the entry's results.
std::string formatTimingTable(const RunReport &report, std::optional<Grouping> grouping = {});

/// Returns the total traffic of a sanitized run in each memory space. The totals name no op.
std::vector<Traffic> totalTrafficOf(const RunReport &report);

/// Formats the table that a sanitized run prints instead of a timing table.
std::string formatTrafficTable(const RunReport &report);

/// Formats each finding as one line, without a file name.
std::string formatFindings(const RunReport &report);

} // namespace passlight::protocol
