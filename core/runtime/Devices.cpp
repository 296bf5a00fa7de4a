#include "core/model/InputError.h"
#include "core/runtime/cpu/CpuDevice.h"
#include "core/runtime/level_zero/LevelZeroDevice.h"

namespace passlight {
namespace {

struct BackEnd {
  const char *id;
  DeviceInfo (*describe)();
  std::unique_ptr<Device> (*open)();
};

/// In order of preference.
constexpr BackEnd backEnds[] = {
    {"level-zero", describeLevelZero, openLevelZero},
    {"cpu", describeCpu, openCpu},
};

} // namespace

std::vector<DeviceInfo> listDevices() {
  std::vector<DeviceInfo> devices;
  for (const BackEnd &backEnd : backEnds)
    devices.push_back(backEnd.describe());
  return devices;
}

std::unique_ptr<Device> openDevice(const std::string &id) {
  for (const BackEnd &backEnd : backEnds) {
    if (id != backEnd.id)
      continue;
    if (DeviceInfo info = backEnd.describe(); !info.available())
      throw InputError("the device " + id + " cannot be used: " + info.problem);
    return backEnd.open();
  }
  throw InputError("there is no device called '" + id + "'; 'passlight devices' lists them");
}

} // namespace passlight
