#pragma once

// The output of findings and timings, which several subcommands share.

#include "app/options/Job.h"

namespace passlight::app {

OrderedJson toJson(const std::vector<Finding> &findings, const Job &job, int stage);

/// Prints the findings as diagnostics, with a note for each further op that is involved.
void reportFindings(const std::vector<Finding> &findings, const Job &job);

inline bool hasSureFault(const std::vector<Finding> &findings) {
  return std::ranges::any_of(findings, &Finding::isSureFault);
}

/// Returns null if the timing has no samples.
OrderedJson toJson(const Timing &timing);

/// The "change" in the result is relative to `before`.
OrderedJson toJson(const Measurement &measurement, const Measurement &before, Measure measure);

std::string describeMeasurements(const std::string &deviceName, const DeviceInfo &device,
                                 Measure measure);

/// Returns the chip that profiles and estimates are for. Throws InputError unless it is a GPU.
TargetInfo requireGpuChip(const TargetChoice &target);

} // namespace passlight::app
