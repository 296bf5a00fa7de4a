#pragma once

#include "core/runtime/Device.h"

namespace passlight::runtime {

int countUsableCores();

std::vector<DeviceInfo> listCpu();

/// Opens a device that runs the blocks of a launch in parallel. The threads of a block are a loop
/// in the compiled kernel, or fibers that take turns from barrier to barrier if it has any.
/// Each queue is a thread.
std::unique_ptr<Device> openCpu(size_t index);

} // namespace passlight::runtime
