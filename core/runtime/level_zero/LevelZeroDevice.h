#pragma once

#include "core/runtime/Device.h"

namespace passlight {

DeviceInfo describeLevelZero();

/// Runs SPIR-V kernels on a Level Zero device, and times them by its timestamps.
std::unique_ptr<Device> openLevelZero();

} // namespace passlight
