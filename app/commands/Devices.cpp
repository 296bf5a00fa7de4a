#include "app/commands/Output.h"

#include "core/client/run/RemoteRunner.h"
#include "core/tools/perf/SelfTest.h"

namespace passlight::app {
namespace {

struct DevicesOptions {
  bool json = false;
  bool selfTest = false;
  bool listsChips = false;
  std::string machine;
  std::vector<std::string> tested;
};

/// Returns the devices of the machine with this URL, or those of this machine if it is empty.
std::vector<DeviceInfo> devicesOf(const std::string &machine) {
  QObject context;
  Result<std::vector<DeviceInfo>> found =
      await(machine.empty() ? findDevices(&context)
                            : findRemoteDevices(context, RemoteAddress::parse(machine)));
  if (!found.value)
    throw InputError(found.outcome.errorMessage());
  return *found.value;
}

/// Returns the device that a run would take among those of one machine.
const DeviceInfo &defaultAmong(const std::vector<DeviceInfo> &devices, const std::string &machine) {
  return machine.empty() ? defaultDevice(devices)
                         : RemoteAddress::parse(machine).findAmong(devices);
}

OrderedJson toJson(const std::vector<DeviceInfo> &devices, const std::string &defaultId) {
  OrderedJson list = OrderedJson::array();
  for (const DeviceInfo &device : devices)
    list.push_back({{"id", device.id},
                    {"name", device.name},
                    {"available", device.available()},
                    {"default", device.id == defaultId},
                    {"problem", orNull(device.problem)},
                    {"details", device.details},
                    {"chip", device.target.name}});
  return list;
}

ExitStatus runSelfTest(std::vector<DeviceInfo> devices, const DevicesOptions &options) {
  std::ptrdiff_t defaultIndex = &defaultAmong(devices, options.machine) - devices.data();
  std::vector<std::string> tested = options.tested;
  if (!options.machine.empty() && !RemoteAddress::parse(options.machine).device.empty())
    tested.push_back(options.machine);
  std::vector<std::string> ids;
  for (std::string id : tested) {
    if (!options.machine.empty() && !isRemote(id))
      id.insert(0, RemoteAddress::parse(options.machine).machineUrl() + '/');
    DeviceInfo device = isRemote(id) ? defaultAmong(devicesOf(id), id) : findDevice(devices, id);
    device.requireAvailable();
    ids.push_back(device.id);
    if (std::ranges::count(devices, device.id, &DeviceInfo::id) == 0)
      devices.push_back(device);
  }
  SelfTest test(devices, ids);
  QObject::connect(&test, &SelfTest::progressed, showProgress);
  Result<bool> passed = await(test.result());
  showProgress({});
  OrderedJson rows = OrderedJson::array();
  for (const SelfTest::Row &row : test.rows()) {
    rows.push_back({{"device", row.device}, {"example", row.example}, {"preset", row.preset}});
    rows.back().update(app::toJson(row.measurement, {}, Measure::Kernels));
  }
  const std::vector<DeviceInfo> &listed = test.anonymousDevices();
  printResult(options.json,
              {{"devices", toJson(listed, listed[defaultIndex].id)}, {"self_test", rows}},
              test.report());
  if (!passed.value)
    std::cerr << "passlight: error: " << passed.outcome.errorMessage() << '\n';
  return passed.value && *passed.value ? Success : Fault;
}

OrderedJson toJson(const TargetInfo &chip) {
  return {{"name", chip.name},
          {"description", chip.description},
          {"vendor", chip.vendor},
          {"format", chip.format},
          {"min_subgroup_size", chip.minSubgroupSize},
          {"max_subgroup_size", chip.maxSubgroupSize},
          {"max_threads", chip.maxThreads},
          {"max_registers", chip.maxRegisters},
          {"workgroup_bytes", chip.workgroupBytes},
          {"max_dynamic_workgroup_bytes", chip.maxDynamicWorkgroupBytes},
          {"f64", chip.hasF64},
          {"matrix", chip.matrix.m ? OrderedJson{chip.matrix.m, chip.matrix.n, chip.matrix.k}
                                   : OrderedJson()},
          {"block_loads", chip.hasBlockLoads},
          {"subgroups_per_core", orNull(chip.core.subgroups)},
          {"register_bytes_per_core", orNull(chip.core.registerBytes)},
          {"workgroup_bytes_per_core", orNull(chip.core.workgroupBytes)},
          {"transaction_bytes", orNull(chip.transactionBytes)},
          {"banks", orNull(chip.banks)}};
}

ExitStatus listChips(bool asJson) {
  OrderedJson list = OrderedJson::array();
  std::vector<std::vector<std::string>> rows{{"chip", "", "format", "limits"}};
  for (const TargetInfo &chip : chips()) {
    list.push_back(toJson(chip));
    rows.push_back({std::string(chip.name), std::string(chip.description), nameOf(chip.format),
                    describeLimits(chip)});
  }
  printResult(asJson, {{"chips", list}}, formatColumns(rows, "llll"));
  return Success;
}

ExitStatus listDevices(const DevicesOptions &options) {
  if (options.listsChips)
    return listChips(options.json);
  std::vector<DeviceInfo> devices = devicesOf(options.machine);
  if (options.selfTest)
    return runSelfTest(devices, options);
  std::string defaultId = defaultAmong(devices, options.machine).id;
  size_t width = 14;
  for (const DeviceInfo &device : devices)
    width = std::max(width, device.id.size() + 2);
  std::ostringstream text;
  for (const DeviceInfo &device : devices)
    text << std::left << std::setw(static_cast<int>(width)) << device.id
         << (device.available() ? device.name : "not available: " + device.problem)
         << (device.id == defaultId ? "  (default)" : "") << '\n';
  printResult(options.json, {{"devices", toJson(devices, defaultId)}}, text.str());
  return Success;
}

} // namespace

Action declareDevices(CLI::App &command) {
  auto options = std::make_shared<DevicesOptions>();
  command.add_option("MACHINE", options->machine,
                     "Another machine, as ssh://[USER@]HOST[:PORT]; default: this one");
  command.add_flag("--json", options->json, "Print one JSON object");
  command.add_flag("--self-test", options->selfTest,
                   "Run the examples on each GPU against cpu, and print a report to send us");
  command.add_flag("--chips", options->listsChips, "List the chips that --chip takes")
      ->excludes("--self-test", "MACHINE");
  command.add_option("--device", options->tested, "Test only this device")->needs("--self-test");
  return [options] { return listDevices(*options); };
}

} // namespace passlight::app
