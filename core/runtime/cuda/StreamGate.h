#pragma once

#include "core/runtime/cuda/Driver.h"

#include <cstdint>

namespace passlight::runtime::cuda {

/// Holds the default stream back while the host submits a launch between two events. An idle GPU
/// would record the first event at once, and the kernel's time would include the driver's work on
/// the host, which takes tens of microseconds after a large copy.
///
/// The gate is a kernel that polls a word of host memory. It gives up after about a millisecond, so
/// a launch for which the driver first waits for the GPU does not hang.
class StreamGate {
public:
  /// The device's context must be current.
  StreamGate();

  void close();
  void open();

private:
  const Driver &cu = Driver::get();
  OwnedHandle module{nullptr, cu.cuModuleUnload};
  Handle kernel = nullptr;
  /// The kernel ends when this word equals the number of times that the gate has been closed.
  OwnedHandle word{nullptr, cu.cuMemFreeHost};
  uint32_t closings = 0;
};

} // namespace passlight::runtime::cuda
