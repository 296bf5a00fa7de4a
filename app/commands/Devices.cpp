#include "app/commands/Job.h"

#include "core/session/Run.h"

#include <iomanip>

namespace passlight {

static ExitStatus listDevices(bool json) {
  QObject context;
  std::vector<DeviceInfo> devices = *await(findDevices(&context)).value;
  Output list = Output::array();
  for (const DeviceInfo &device : devices) {
    bool isDefault = device.id == defaultDevice(devices);
    list.push_back({{"id", device.id},
                    {"name", device.name},
                    {"available", device.available()},
                    {"default", isDefault},
                    {"problem", device.available() ? Output() : Output(device.problem)}});
    if (!json)
      std::cout << std::left << std::setw(12) << device.id
                << (device.available() ? device.name : "not available: " + device.problem)
                << (isDefault ? "  (default)" : "") << '\n';
  }
  if (json)
    printJson({{"devices", list}});
  return Success;
}

Action declareDevices(CLI::App &command) {
  auto json = std::make_shared<bool>();
  command.add_flag("--json", *json, "Print one JSON object");
  return [json] { return listDevices(*json); };
}

} // namespace passlight
