#pragma once

#include "core/runtime/Device.h"
#include "core/runtime/cuda/StreamGate.h"

#include <functional>

namespace passlight::runtime {

/// Lists the devices in the driver's order, which has the fastest first.
std::vector<DeviceInfo> listCuda();

/// Opens a device that runs PTX kernels through NVIDIA's driver, and times them by its events.
std::unique_ptr<Device> openCuda(size_t index);

/// Submits work to the open device's default stream, waits for it, and returns its nanoseconds.
/// With a gate, those leave out the time of submitting, which then must not wait for the device.
int64_t timeOnCuda(const std::string &action, const std::function<void()> &submit,
                   cuda::StreamGate *gate = nullptr);

} // namespace passlight::runtime
