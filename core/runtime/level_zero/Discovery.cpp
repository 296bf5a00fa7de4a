#include "core/runtime/level_zero/Discovery.h"

#include "core/model/Text.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>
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
      FoundDevice &each = found.emplace_back(FoundDevice{driver, device});
      check(ze.zeDeviceGetProperties(device, &each.properties), "describe a device");
      check(ze.zeDeviceGetComputeProperties(device, &each.compute), "read a device's limits");
      check(ze.zeDeviceGetModuleProperties(device, &each.features), "read a device's features");
    }
  }
  return found;
}

std::vector<FoundDevice> findLevelZeroDevices() {
  std::vector<FoundDevice> found = findAll(LevelZeroApi::get());
  if (found.empty())
    throw RunError(explainMissingDevice("/"));
  std::ranges::sort(found, {}, [](const FoundDevice &device) {
    return std::tuple(device.properties.type != ZE_DEVICE_TYPE_GPU,
                      device.properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED,
                      std::to_array(device.properties.uuid.id));
  });
  return found;
}

LaunchLimits FoundDevice::limits() const {
  return {{compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ},
          {compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ},
          compute.maxTotalGroupSize,
          compute.maxSharedLocalMemory};
}

DeviceInfo FoundDevice::describe() const {
  ze_driver_properties_t ofDriver{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  check(LevelZeroApi::get().zeDriverGetProperties(driver, &ofDriver), "describe the driver");
  std::ostringstream details;
  details << std::hex << "PCI id " << properties.vendorId << ':' << properties.deviceId
          << ", driver 0x" << ofDriver.driverVersion << std::dec << ", " << limits().describe()
          << ", buffers of " << formatBytes(static_cast<int64_t>(properties.maxMemAllocSize))
          << (features.flags & ZE_DEVICE_MODULE_FLAG_FP64 ? ", f64" : ", no f64")
          << ", timestamps of " << properties.kernelTimestampValidBits << " bits at "
          << formatQuantity(static_cast<double>(properties.timerResolution), "Hz");
  bool takesOurSpirv = features.spirvVersionSupported >= ZE_MAKE_VERSION(1, 2);
  return {.name = properties.name,
          .isGpu = properties.type == ZE_DEVICE_TYPE_GPU,
          .problem =
              takesOurSpirv ? "" : properties.name + std::string(" does not take SPIR-V 1.2."),
          .details = details.str()};
}

bool FoundDevice::hasExtension(std::string_view name) const {
  const LevelZeroApi &ze = LevelZeroApi::get();
  uint32_t count = 0;
  check(ze.zeDriverGetExtensionProperties(driver, &count, nullptr), "list extensions");
  std::vector<ze_driver_extension_properties_t> extensions(count);
  check(ze.zeDriverGetExtensionProperties(driver, &count, extensions.data()), "list extensions");
  return std::ranges::any_of(extensions, [&](const auto &each) { return each.name == name; });
}

int64_t elapsedNanoseconds(uint64_t start, uint64_t end, uint32_t validBits,
                           uint64_t ticksPerSecond, int64_t waitedNs) {
  uint64_t mask = validBits >= 64 ? ~uint64_t{0} : (uint64_t{1} << validBits) - 1;
  double tickNs = 1e9 / static_cast<double>(ticksPerSecond);
  double partNs = static_cast<double>((end - start) & mask) * tickNs;
  double periodNs = (static_cast<double>(mask) + 1) * tickNs;
  // The margin is for the two clocks, which need not run quite alike.
  double wraps = std::floor((static_cast<double>(waitedNs) - partNs) / periodNs + 0.01);
  return std::llround(partNs + std::max(wraps, 0.0) * periodNs);
}

} // namespace passlight
