#include "app/commands/Output.h"

#include "core/tools/perf/StageTimes.h"

namespace passlight::app {
namespace {

ExitStatus timeStages(const TimingOptions &options) {
  RunOptions settings = options.toTimedRunOptions();
  Job job(options, options.file, settings.profile ? std::nullopt : std::optional(settings.device));
  if (settings.profile)
    requireGpuChip(job.session().target());
  if (!job.requireParse())
    return job.fail({{"stages", OrderedJson::array()}});
  settings = job.requireEntry(settings);
  StageTimes times(job.session().stages(), settings);
  QObject::connect(&times, &StageTimes::progressed, showProgress);
  await(times.result());
  showProgress({});

  std::string deviceName;
  OrderedJson stages = OrderedJson::array();
  std::vector<std::vector<std::string>> rows{
      {"stage", settings.profile ? "estimate" : "time", "change", ""}};
  for (int index = 0; const Measurement &measurement : times.measurements()) {
    int previous = predecessorOf(times.measurements(), index, options.measure);
    Measurement before = previous < 0 ? Measurement() : times.measurements()[previous];
    deviceName = std::max(deviceName, measurement.report.device.name);
    stages.push_back({{"index", index}, {"pass", job.passAsJson(index)}});
    stages.back().update(app::toJson(measurement, before, options.measure));
    rows.push_back({job.titleOf(index++), measurement.describe(options.measure),
                    measurement.describeChangeFrom(before, options.measure), measurement.remark()});
  }
  printResult(options.json, {{"device_name", deviceName}, {"stages", stages}},
              describeMeasurements(deviceName, settings.device, options.measure) +
                  formatColumns(rows, "lrll") + '\n' + times.conclude(options.measure) + '\n');
  auto anyIs = [&](MeasurementStatus status) {
    return std::ranges::count(times.measurements(), status, &Measurement::status) > 0;
  };
  int end = static_cast<int>(times.measurements().size());
  bool hasTime = settings.profile ? predecessorOf(times.measurements(), end, options.measure) >= 0
                                  : anyIs(MeasurementStatus::Right);
  bool isRight = hasTime && !anyIs(MeasurementStatus::Wrong);
  return job.chosenStage() && isRight ? Success : Fault;
}

} // namespace

Action declareTimes(CLI::App &command) {
  auto options = declareCommon<TimingOptions>(command);
  options->declareTiming(command);
  options->declareMeasure(command);
  return [options] { return timeStages(*options); };
}

} // namespace passlight::app
