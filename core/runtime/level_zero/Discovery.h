#pragma once

#include "core/runtime/level_zero/Loader.h"

#include <filesystem>

namespace passlight {

struct FoundDevice {
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
  /// Asked for as version 1.2, which gives `timerResolution` in ticks per second.
  ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
};

/// A discrete GPU if there is one, else an integrated one, else any device. Throws RunError with
/// advice if there is none.
FoundDevice findLevelZeroDevice();

/// Why Level Zero would find no device on the machine whose /sys and /dev are under `root`.
std::string explainMissingDevice(const std::filesystem::path &root);

/// The time between two readings of a counter of `validBits` bits, which may have wrapped once.
int64_t elapsedNanoseconds(uint64_t start, uint64_t end, uint32_t validBits,
                           uint64_t ticksPerSecond);

} // namespace passlight
