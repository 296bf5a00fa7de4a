#include "core/workbench/runs/DeviceList.h"

#include "core/client/run/RemoteRunner.h"
#include "core/support/qt/Coroutine.h"
#include "core/workbench/Logging.h"

namespace passlight::workbench {

static auto isInMachine(const std::string &url) {
  return [prefix = url + '/'](const DeviceInfo &device) { return device.id.starts_with(prefix); };
}

void DeviceList::refresh() {
  findDevices(this).then(this, [this](const Result<std::vector<DeviceInfo>> &found) {
    std::erase_if(devices, [](const DeviceInfo &device) { return !isRemote(device.id); });
    devices.insert(devices.begin(), found.value->begin(), found.value->end());
    hasLocalDevices = true;
    qCDebug(workbenchLog) << "found" << found.value->size() << "devices";
    choose(wasChosenEarly || isRemote(current.id) ? current : defaultDevice(*found.value));
  });
}

namespace {
struct FoundMachine {
  std::string url;
  std::vector<DeviceInfo> devices;
  DeviceInfo chosen;
};
} // namespace

static Future<FoundMachine> findMachine(QObject &context, std::string address) {
  RemoteAddress remote = RemoteAddress::parse(
      isRemote(address) ? address : std::string(RemoteAddress::scheme) + address);
  Result<std::vector<DeviceInfo>> found = co_await findRemoteDevices(context, remote);
  if (!found.value)
    co_return found.outcome;
  const DeviceInfo &chosen = remote.findAmong(*found.value);
  chosen.requireAvailable();
  co_return FoundMachine{remote.machineUrl(), *found.value, chosen};
}

Future<std::string> DeviceList::addMachine(const std::string &address, QObject *context) {
  return findMachine(*context, address).andThen(this, [this](const auto &machine) {
    std::erase_if(devices, isInMachine(machine->url));
    devices.insert(devices.end(), machine->devices.begin(), machine->devices.end());
    choose(machine->chosen);
    return ready(Result<std::string>::of(machine->url));
  });
}

bool DeviceList::hasMachine(const std::string &url) const {
  return std::ranges::any_of(devices, isInMachine(url));
}

void DeviceList::removeMachine(const std::string &url) {
  std::erase_if(devices, isInMachine(url));
  choose(isInMachine(url)(current) ? DeviceInfo() : current);
}

void DeviceList::choose(const DeviceInfo &device) {
  qCDebug(workbenchLog) << "choosing device" << device.id.c_str();
  wasChosenEarly = !hasLocalDevices;
  current = device;
  // Every run takes its device from here, so this keeps a file from naming a machine to connect to.
  if (std::ranges::count(devices, current.id, &DeviceInfo::id) == 0)
    current.id = withoutMachine(current.id);
  chooseChip(chosenChip());
}

void DeviceList::chooseChip(const std::optional<TargetInfo> &chip) {
  // A chosen chip also sets the format of the kernels, so that the user sees its lowering.
  session.setTarget(
      {chip, chip ? std::nullopt : std::optional(current.target), chosenSubgroupSize()});
  emit changed();
}

void DeviceList::chooseSubgroupSize(int size) {
  session.setTarget({chosenChip(), session.target().device, size});
  emit changed();
}

} // namespace passlight::workbench
