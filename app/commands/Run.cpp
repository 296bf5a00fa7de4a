#include "app/commands/Findings.h"

#include "core/model/InputError.h"
#include "core/model/RunTables.h"
#include "core/session/Run.h"

namespace passlight {
namespace {

struct RunCommandOptions : CommonOptions, EntryOptions {
  std::string device;
  int repeats = -1;
  bool check = false;
  bool sanitize = false;
  std::string bundleDirectory;
  std::string saveDirectory;
};

std::string chooseDevice(const RunCommandOptions &options) {
  if (options.sanitize && !options.device.empty() && options.device != "cpu")
    throw InputError("--sanitize runs on cpu, and not on " + options.device);
  if (options.device == "cpu" || options.sanitize)
    return "cpu";
  QObject context;
  std::vector<DeviceInfo> devices = *await(findDevices(&context)).value;
  if (options.device.empty())
    return defaultDevice(devices);
  auto found = std::ranges::find(devices, options.device, &DeviceInfo::id);
  if (found == devices.end())
    throw InputError("there is no device called '" + options.device +
                     "'; 'passlight devices' lists them");
  // A bundle may be meant for another machine, so it is built before that is found out.
  if (!found->available() && options.bundleDirectory.empty())
    throw InputError("the device " + found->id + " cannot be used: " + found->problem);
  return found->id;
}

Output toJson(const RunResult &result, const std::string &device, const Job &job) {
  Output events = Output::array();
  for (const TimedEvent &event : result.report.events) {
    Output item{{"kind", nameOf(event.site.kind)}, {"name", event.site.name}};
    job.addLines(item, job.chosenIndex(), event.site.line, event.site.sourceLine);
    item.update(
        {{"median_ns", event.medianNs}, {"calls", event.calls}, {"measured_on", event.measuredOn}});
    events.push_back(item);
  }
  Output traffic = Output::array();
  for (const Traffic &moved : result.report.traffic) {
    Output item{{"op", moved.op}, {"space", nameOf(moved.space)}};
    job.addLines(item, job.chosenIndex(), moved.place.line, moved.place.sourceLine);
    item.update({{"bytes_read", moved.bytesRead}, {"bytes_written", moved.bytesWritten}});
    traffic.push_back(item);
  }
  Output saved = Output::array();
  for (const SavedValue &value : result.report.saved)
    saved.push_back({{"file", value.file},
                     {"name", value.name},
                     {"source_line", orNull(value.place.sourceLine)}});
  return {{"device", device},
          {"device_name", result.report.device.name},
          {"status", nameOf(result.outcome.status)},
          {"diagnostics", passlight::toJson(result.outcome.diagnostics)},
          {"output", result.output},
          {"returned", result.report.returned},
          {"check", result.check ? Output(nameOf(result.check->verdict)) : Output()},
          {"check_detail", result.check ? Output(result.check->explanation) : Output()},
          {"repeats", result.report.repeats},
          {"events", events},
          {"findings", passlight::toJson(result.report.findings, job, job.chosenIndex())},
          {"traffic", traffic},
          {"saved", saved}};
}

RunResult runStage(Stage *stage, const RunCommandOptions &options, const std::string &device) {
  RunOptions settings = options.toRunOptions(options.limits);
  settings.device = device;
  settings.repeats = options.repeats;
  settings.bundleDirectory = QString::fromStdString(options.bundleDirectory);
  settings.saveDirectory = QString::fromStdString(options.saveDirectory);
  settings.check = options.check;
  settings.sanitize = options.sanitize;
  Run run(stage, settings);
  QEventLoop loop;
  QObject::connect(&run, &Run::finished, &loop, &QEventLoop::quit);
  if (!options.json)
    QObject::connect(&run, &Run::printed, &loop, [&](const QByteArray &output) {
      // Nobody is reading any more, as after `| head`.
      if (!std::cout.write(output.data(), output.size()).flush())
        loop.quit();
    });
  loop.exec();
  return run.result();
}

ExitStatus runProgram(const RunCommandOptions &options) {
  std::string device = chooseDevice(options);
  Job job(options, options.file, device);
  Stage *stage = job.chosenStage();
  if (!stage)
    return job.fail(toJson({}, device, job));

  RunResult result = runStage(stage, options, device);
  reportFindings(result.report.findings, job);
  job.report(result.outcome);
  if (options.json) {
    printJson(toJson(result, device, job));
  } else if (result.outcome.ok()) {
    for (TimedEvent &event : result.report.events)
      event.site.line = job.lineToReport(job.chosenIndex(), event.site.line, event.site.sourceLine);
    for (Traffic &moved : result.report.traffic)
      moved.place.line =
          job.lineToReport(job.chosenIndex(), moved.place.line, moved.place.sourceLine);
    std::cerr << (options.sanitize ? formatTrafficTable : formatTimingTable)(result.report);
    if (result.check)
      std::cerr << "Check: " << nameOf(result.check->verdict) << ": " << result.check->explanation
                << '\n';
  }
  if (!result.outcome.ok())
    return result.badCall ? BadCall : Fault;
  return result.check && result.check->verdict == Verdict::Different
             ? Fault
             : statusFor(result.report.findings);
}

} // namespace

Action declareRun(CLI::App &command) {
  auto options = std::make_shared<RunCommandOptions>();
  options->declare(command);
  options->declareStage(command, "The stage to run; default: the last");
  command.add_option("--device", options->device,
                     "cpu or level-zero; default: a GPU if there is one");
  options->declareEntry(command);
  command
      .add_option("--repeat", options->repeats,
                  "Timed runs after the first; default: up to 10, within 2 s")
      ->check(CLI::Range(0, 1'000'000).description(""));
  command.add_flag("--check", options->check, "Compare the results with those of stage 0 on cpu");
  command.add_flag("--sanitize", options->sanitize, "Find memory faults and count bytes, on cpu");
  command.add_option("--save", options->saveDirectory,
                     "Write results to this folder as .npy files");
  command.add_option("--bundle", options->bundleDirectory,
                     "Keep the compiled program in this folder, for passlight-run");
  return [options] { return runProgram(*options); };
}

} // namespace passlight
