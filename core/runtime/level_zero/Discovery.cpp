#include "core/runtime/level_zero/Discovery.h"

#include "core/runtime/Device.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <unistd.h>

namespace passlight {

std::string explainMissingDevice(const std::filesystem::path &root) {
  std::error_code ignored;
  for (const auto &node : std::filesystem::directory_iterator(root / "sys/class/drm", ignored)) {
    std::string name = node.path().filename();
    std::string vendor;
    std::ifstream(node.path() / "device/vendor") >> vendor;
    if (!name.starts_with("renderD") || vendor != "0x8086")
      continue;
    if (access((root / "dev/dri" / name).c_str(), R_OK | W_OK) != 0)
      return "there is an Intel GPU, but you may not open /dev/dri/" + name +
             ". Join the group 'render' and log in again, or pass the device into the container.";
    return "there is an Intel GPU, but no Level Zero driver for it. Install " +
           std::string(driverPackages) + "; a recent GPU may need a newer version than yours.";
  }
  return "this machine has no Intel GPU. On one that has, install libze1 and " +
         std::string(driverPackages) + ".";
}

static std::vector<FoundDevice> findAll(const LevelZeroApi &ze) {
  uint32_t count = 0;
  if (ze.zeInit(0) != ZE_RESULT_SUCCESS || ze.zeDriverGet(&count, nullptr) != ZE_RESULT_SUCCESS)
    return {};
  std::vector<ze_driver_handle_t> drivers(count);
  check(ze.zeDriverGet(&count, drivers.data()), "list drivers");

  std::vector<FoundDevice> found;
  for (ze_driver_handle_t driver : drivers) {
    count = 0;
    check(ze.zeDeviceGet(driver, &count, nullptr), "list devices");
    std::vector<ze_device_handle_t> devices(count);
    check(ze.zeDeviceGet(driver, &count, devices.data()), "list devices");
    for (ze_device_handle_t device : devices) {
      found.push_back({driver, device});
      check(ze.zeDeviceGetProperties(device, &found.back().properties), "describe a device");
    }
  }
  return found;
}

FoundDevice findLevelZeroDevice() {
  std::vector<FoundDevice> found = findAll(LevelZeroApi::get());
  if (found.empty())
    throw RunError(explainMissingDevice("/"));
  return std::ranges::min(found, {}, [](const FoundDevice &device) {
    return std::pair(device.properties.type != ZE_DEVICE_TYPE_GPU,
                     device.properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED);
  });
}

int64_t elapsedNanoseconds(uint64_t start, uint64_t end, uint32_t validBits,
                           uint64_t ticksPerSecond) {
  uint64_t mask = validBits >= 64 ? ~uint64_t{0} : (uint64_t{1} << validBits) - 1;
  return std::llround(static_cast<double>((end - start) & mask) * 1e9 /
                      static_cast<double>(ticksPerSecond));
}

} // namespace passlight
