#include "app/commands/Output.h"

#include "core/protocol/run/RunTables.h"
#include "core/protocol/run/Timeline.h"

#include <unistd.h>

namespace passlight::app {
namespace {

struct RunCommandOptions : TimingOptions {
  bool check = false;
  bool sanitize = false;
  bool describesKernels = false;
  bool compileOnly = false;
  bool skipsPeakRates = false;
  std::string bundleDirectory;
  std::string saveDirectory;
  std::string timelineFile;
  std::optional<Grouping> grouping;
};

RunOptions settingsOf(RunCommandOptions options) {
  if (options.sanitize && !options.device.empty() && options.device != "cpu")
    throw InputError("--sanitize runs on cpu, and not on " + options.device);
  if (options.sanitize)
    options.device = "cpu";
  bool isExported = !options.bundleDirectory.empty();
  // A bundle may be meant for another machine, so its device need not be available here.
  RunOptions settings = options.toTimedRunOptions(/*needsDevice=*/!isExported);
  settings.bundleDirectory = QString::fromStdString(options.bundleDirectory);
  settings.saveDirectory = QString::fromStdString(options.saveDirectory);
  settings.check = options.check;
  settings.sanitize = options.sanitize;
  settings.countWork = options.describesKernels || isExported;
  settings.measurePeakRates = settings.countWork && !options.skipsPeakRates;
  settings.compileOnly = options.compileOnly;
  return settings;
}

OrderedJson toJson(const TimedEvent &event, const Job &job) {
  OrderedJson item{{"kind", nameOf(event.site.kind)}, {"name", event.site.name}};
  job.addLines(item, event.site);
  item.update({{"median_ns", event.time.medianNs},
               {"spread_ns", event.time.spreadNs()},
               {"calls", event.calls},
               {"measured_on", event.measuredOn},
               {"bytes", orNull(event.bytes, -1)}});
  if (const KernelResources &resources = event.launch.resources;
      event.site.kind == EventKind::Kernel)
    item.update({{"flops", orNull(event.flops, -1)},
                 {"memory_bytes", orNull(event.memoryBytes, -1)},
                 {"grid", event.launch.grid},
                 {"block", event.launch.block},
                 {"workgroup_bytes", resources.workgroupBytes},
                 {"registers", orNull(resources.registers, -1)},
                 {"spill_bytes", orNull(resources.spillBytes, -1)}});
  return item;
}

OrderedJson toJson(const RunReport &report, std::optional<Grouping> grouping) {
  if (!grouping)
    return {};
  OrderedJson groups = OrderedJson::array();
  for (const TimingGroup &group : groupTimings(report, *grouping))
    groups.push_back({{"name", group.name},
                      {"source_line", orNull(group.sourceLine)},
                      {"total_ns", group.totalNs},
                      {"calls", group.calls},
                      {"measured_on", group.measuredOn},
                      {"events", group.events}});
  return groups;
}

OrderedJson toJson(const RunResult &result, const std::string &device, const Job &job,
                   std::optional<Grouping> grouping = {}) {
  OrderedJson events = OrderedJson::array();
  for (const TimedEvent &event : result.report.events)
    events.push_back(toJson(event, job));
  const PeakRates &peakRates = result.report.peakRates;
  OrderedJson traffic = OrderedJson::array();
  for (const Traffic &moved : result.report.traffic) {
    OrderedJson item{{"op", moved.op}, {"space", nameOf(moved.space)}};
    job.addLines(item, moved.place);
    item.update({{"bytes_read", moved.bytesRead}, {"bytes_written", moved.bytesWritten}});
    traffic.push_back(item);
  }
  OrderedJson saved = OrderedJson::array();
  for (const SavedValue &value : result.report.saved)
    saved.push_back({{"file", value.file},
                     {"name", value.name},
                     {"source_line", orNull(value.place.sourceLine)}});
  return {{"device", device},
          {"device_name", result.report.device.name},
          {"status", nameOf(result.outcome.status)},
          {"diagnostics", app::toJson(result.outcome.diagnostics)},
          {"output", result.output},
          {"returned", result.report.returned},
          {"check", result.check ? OrderedJson(nameOf(result.check->verdict)) : OrderedJson()},
          {"check_detail", result.check ? OrderedJson(result.check->explanation) : OrderedJson()},
          {"check_arguments", result.check ? OrderedJson(result.check->arguments) : OrderedJson()},
          {"repeats", result.report.repeats},
          {"whole", app::toJson(result.report.whole)},
          {"kernels", app::toJson(result.report.kernels)},
          {"overlap", app::toJson(result.report.overlap)},
          {"compile_ns", result.report.compileNs},
          {"load_ns", result.report.loadNs},
          {"roofs", peakRates.areKnown()
                        ? OrderedJson{{"flops_per_second", peakRates.flopsPerSecond},
                                      {"bytes_per_second", peakRates.bytesPerSecond}}
                        : OrderedJson()},
          {"events", events},
          {"groups", toJson(result.report, grouping)},
          {"generated_constants", result.manifest.generatedConstants},
          {"findings", app::toJson(result.report.findings, job, job.chosenIndex())},
          {"traffic", traffic},
          {"saved", saved}};
}

/// A pipe or a file gets the program's output byte for byte. Only a terminal needs it escaped.
bool forwardOutput(const QByteArray &output) {
  if (isatty(STDOUT_FILENO))
    return std::cout.write(output.data(), output.size()).flush().good();
  if (std::fwrite(output.data(), output.size(), 1, stdout) != 1 || std::fflush(stdout) != 0)
    std::cout.setstate(std::ios::badbit);
  return std::cout.good();
}

RunResult runStage(Stage *stage, const RunCommandOptions &options, const RunOptions &settings) {
  Run run(stage, settings);
  QEventLoop loop;
  QObject::connect(&run, &Run::finished, &loop, &QEventLoop::quit);
  // The progress line would overwrite a line that the program has not ended.
  bool isMidLine = false;
  QObject::connect(&run, &Run::progressed, &loop, [&] {
    if (!isMidLine)
      showProgress(run.activity());
  });
  if (!options.json)
    QObject::connect(&run, &Run::printed, &loop, [&](const QByteArray &output) {
      if (!std::exchange(isMidLine, !output.endsWith('\n')) && !run.activity().isEmpty())
        showProgress({});
      // The run ends early if the reader has gone, as after `| head`.
      if (!forwardOutput(output))
        loop.quit();
    });
  loop.exec();
  if (!isMidLine && !run.activity().isEmpty())
    showProgress({});
  return run.result();
}

ExitStatus runProgram(const RunCommandOptions &options) {
  RunOptions settings = settingsOf(options);
  std::string device = settings.device.id;
  Job job(options, options.file, settings.device, Job::Purpose::ToRun);
  for (const OutputFolder &folder :
       {OutputFolder(options.saveDirectory, OutputFolder::Kind::Arrays),
        OutputFolder(options.bundleDirectory, OutputFolder::Kind::Bundle)}) {
    folder.check(job.inputPaths(options.arguments));
    if (!options.timelineFile.empty())
      folder.create();
  }
  job.checkOutputFile(options.timelineFile, options.arguments);
  settings = job.withWorkspaceEntry(settings);
  // The run will need the entry's signature, which can be computed while the passes run.
  if (job.hasParsed())
    job.session().stages().front()->reference()->describeEntry(settings.call.entry);
  Stage *stage = job.chosenStage();
  if (!stage)
    return job.fail(toJson({}, device, job));

  RunResult result = runStage(stage, options, settings);
  reportFindings(result.report.findings, job);
  job.report(result.outcome);
  if (options.json) {
    printJson(toJson(result, device, job, options.grouping));
  } else if (result.outcome.ok() && !options.compileOnly) {
    for (TimedEvent &event : result.report.events)
      event.site.line = job.lineOf(event.site);
    for (Traffic &moved : result.report.traffic)
      moved.place.line = job.lineOf(moved.place);
    std::cerr << (options.sanitize ? formatTrafficTable(result.report)
                                   : formatTimingTable(result.report, options.grouping));
    if (options.describesKernels)
      std::cerr << '\n' << formatKernelTable(result.report);
    if (result.check)
      std::cerr << "Check: " << nameOf(result.check->verdict) << ": " << result.check->explanation
                << '\n';
  }
  if (!result.outcome.ok())
    return result.badCall ? BadCall : Fault;
  if (const std::string &file = options.timelineFile; !file.empty())
    writeOutput(file, exportTimeline(result.report, file));
  bool failsCheck = result.check && result.check->verdict != Verdict::Same;
  return failsCheck || hasSureFault(result.report.findings) ? Fault : Success;
}

} // namespace

Action declareRun(CLI::App &command) {
  auto options = declareCommon<RunCommandOptions>(command);
  options->declareStage(command, "The stage to run; default: the last");
  options->declareTiming(command);
  command.add_flag("--check", options->check, "Compare the results with those of stage 0 on cpu");
  command.add_flag("--sanitize", options->sanitize, "Find memory faults and count bytes, on cpu");
  command.add_option("--save", options->saveDirectory,
                     "Write results to this folder as .npy files");
  command.add_option("--bundle", options->bundleDirectory,
                     "Keep the compiled program in this folder, for passlight-run");
  command.add_flag("--no-run", options->compileOnly, "Only write the bundle")
      ->needs("--bundle")
      ->excludes("--check", "--save");
  command
      .add_flag("--kernels", options->describesKernels,
                "Add each kernel's rates, sizes and registers, and the device's roofs")
      ->excludes("--sanitize");
  command
      .add_option_function<std::string>(
          "--group-by",
          [options](const std::string &name) {
            options->grouping = name == "kind" ? Grouping::ByKind : Grouping::BySourceOp;
          },
          "Add up the times of each op of the input, or of each kind of kernel")
      ->check(CLI::IsMember({"source", "kind"}))
      ->excludes("--sanitize");
  command.add_flag("--no-roofs", options->skipsPeakRates,
                   "Do not measure the roofs, here or from the bundle");
  command
      .add_option("--timeline", options->timelineFile, "Write a trace for Perfetto, or a .csv file")
      ->excludes("--no-run");
  return [options] { return runProgram(*options); };
}

} // namespace passlight::app
