#include "core/tools/perf/SelfTest.h"

#include "core/client/Session.h"
#include "core/client/files/Library.h"
#include "core/client/run/RemoteAddress.h"
#include "core/support/qt/Coroutine.h"

#include <QSysInfo>

namespace passlight::tools {

static bool isRight(const SelfTest::Row &row) {
  return row.measurement.status == MeasurementStatus::Right;
}

/// Calls the other machines "remote-1" and so on, since the report names no host or user.
static std::vector<DeviceInfo> anonymize(std::vector<DeviceInfo> devices) {
  std::map<std::string, size_t> numbers;
  for (DeviceInfo &device : devices) {
    if (!isRemote(device.id))
      continue;
    RemoteAddress address = RemoteAddress::parse(device.id);
    size_t number = numbers.try_emplace(address.machineUrl(), numbers.size() + 1).first->second;
    device.id = "remote-" + std::to_string(number) + '/' + address.device;
    device.name.resize(device.name.size() - address.qualifyName("").size());
  }
  return devices;
}

/// Returns whether a text names the machine of a remote device, as a failed connection's does.
static bool namesMachineOf(const DeviceInfo &device, const std::string &text) {
  if (!isRemote(device.id))
    return false;
  std::string name = ' ' + RemoteAddress::parse(device.id).machineName();
  return text.find(name + ' ') != npos || text.find(name + ':') != npos;
}

SelfTest::SelfTest(std::vector<DeviceInfo> all, std::vector<std::string> chosen)
    : devices(std::move(all)), anonymous(anonymize(devices)) {
  for (bool takesCpu : {false, true})
    for (const DeviceInfo &device : chosen.empty() ? devices : std::vector<DeviceInfo>())
      if (device.available() && device.isCpu() == takesCpu)
        chosen.push_back(device.id);
  for (const std::string &id : chosen)
    for (const Example &example : examples())
      results.push_back({anonymous[&findDevice(devices, id) - devices.data()].id,
                         example.name.toStdString(), example.preset.toStdString()});
  done = runAll();
}

Future<bool> SelfTest::runAll() {
  Session session;
  for (Row &row : results) {
    Result<Pipeline> pipeline =
        co_await session.engine().resolve(findPreset(row.preset.c_str()).pipeline);
    if (!pipeline.value)
      co_return pipeline.outcome;
    emit progressed(QString::fromStdString(row.example + " on " + row.device));
    session.clearInput();
    const DeviceInfo &device = devices[&findDevice(anonymous, row.device) - anonymous.data()];
    session.setTarget({.device = device.target});
    session.setPipeline(*pipeline.value);
    session.setInput({findExample(row.example.c_str()).source});
    Result<Stage *> last = co_await session.lastStage();
    if (!last.value) {
      row.measurement = {MeasurementStatus::Fails, last.outcome.errorMessage()};
      continue;
    }
    // The times on a stand-in driver tell nothing, and are not worth repeats.
    Benchmark benchmark((*last.value)->root(),
                        {.device = device, .repeats = device.isCpu() || device.isGpu ? 5 : 0});
    Result<Measurement> measurement = co_await benchmark.of(*last.value);
    row.measurement = *measurement.value;
    // The message of ssh may name the user and the address too, so it stays out of the report.
    if (namesMachineOf(device, row.measurement.detail))
      co_return Outcome::failure(Status::Error,
                                 std::exchange(row.measurement.detail, "the connection failed"));
  }
  co_return std::ranges::all_of(results, isRight);
}

std::string SelfTest::report() const {
  std::string text = "Passlight " PASSLIGHT_VERSION " self-test, on " +
                     QString("%1, Linux %2, %3\n\n")
                         .arg(QSysInfo::prettyProductName(), QSysInfo::kernelVersion(),
                              QSysInfo::currentCpuArchitecture())
                         .toStdString();
  for (const DeviceInfo &device : anonymous)
    text += device.id + ": " +
            (device.available() ? device.name : "not available: " + device.problem) +
            (device.details.empty() ? "" : "\n  " + device.details) + '\n';
  std::vector<std::vector<std::string>> table{
      {"device", "example", "preset", "result", "kernels", ""}};
  for (const auto &[device, example, preset, measurement] : results)
    table.push_back(
        {device, example, preset, nameOf(measurement.status),
         measurement.report.kernels.samples > 1 ? measurement.describe(Measure::Kernels) : "",
         measurement.detail});
  return text + '\n' + formatColumns(table, "llllrl") + '\n' +
         std::to_string(std::ranges::count_if(results, isRight)) + " of " +
         countOf(std::ssize(results), "run") + " gave the results of the input on cpu.\n";
}

} // namespace passlight::tools
