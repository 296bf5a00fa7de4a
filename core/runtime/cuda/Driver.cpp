#include "core/runtime/cuda/Driver.h"

#include "core/runtime/SharedLibrary.h"

#include <cmath>

namespace passlight::runtime::cuda {

static Driver openDriver() {
  SharedLibrary library("libcuda.so.1",
                        "NVIDIA's driver is not installed; the CUDA toolkit is not needed.");
  Driver driver;
#define PASSLIGHT_RESOLVE(NAME, VERSION, ...) library.resolve(#NAME #VERSION, driver.NAME);
  PASSLIGHT_CUDA_FUNCTIONS(PASSLIGHT_RESOLVE)
#undef PASSLIGHT_RESOLVE
  CuResult result = driver.cuInit(0);
  if (result == noDevice)
    throw RunError("NVIDIA's driver finds no GPU. See CUDA_VISIBLE_DEVICES, or pass the device "
                   "into the container.");
  driver.check(result, "start NVIDIA's driver");
  return driver;
}

const Driver &Driver::get() {
  static const Driver driver = openDriver();
  return driver;
}

void Driver::check(CuResult result, const std::string &action) const {
  if (result == 0)
    return;
  const char *text = nullptr;
  cuGetErrorString(result, &text);
  throw RunError("cannot " + action + ": " + (text ? text : "the driver failed") + " (CUDA error " +
                 std::to_string(result) + ")");
}

OwnedHandle Driver::createEvent() const {
  Handle event = nullptr;
  check(cuEventCreate(&event, 0), "create an event");
  return {event, cuEventDestroy};
}

int64_t Driver::nanosecondsBetween(Handle firstEvent, Handle secondEvent) const {
  float milliseconds = 0;
  check(cuEventElapsedTime(&milliseconds, firstEvent, secondEvent), "read the device's time");
  return std::llround(milliseconds * 1e6);
}

} // namespace passlight::runtime::cuda
