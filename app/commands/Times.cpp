#include "app/commands/TimingOutput.h"

#include "core/model/Text.h"
#include "core/session/perf/StageTimes.h"

namespace passlight {
namespace {

struct TimesOptions : CommonOptions, TimingOptions {};

ExitStatus timeStages(const TimesOptions &options) {
  RunOptions settings = options.toTimedRunOptions(options.limits);
  Job job(options, options.file, settings.device);
  if (!job.requireParse())
    return job.fail({{"stages", Output::array()}});
  settings = job.requireEntry(settings);
  StageTimes times(job.session().stages(), settings);
  QObject::connect(&times, &StageTimes::progressed, showProgress);
  await(times.result());
  showProgress({});

  std::string deviceName;
  Output stages = Output::array();
  std::vector<std::vector<std::string>> rows{{"stage", "time", "change", ""}};
  for (int index = 0; const Trial &trial : times.trials()) {
    int previous = predecessorOf(times.trials(), index, options.measure);
    Trial before = previous < 0 ? Trial() : times.trials()[previous];
    deviceName = std::max(deviceName, trial.report.device.name);
    stages.push_back(
        {{"index", index},
         {"pass", index ? Output(job.session().pipeline()[index - 1].pass) : Output()}});
    stages.back().update(toJson(trial, before, options.measure));
    rows.push_back({job.titleOf(index++), trial.describe(options.measure),
                    trial.describeChangeFrom(before, options.measure),
                    trial.detail.substr(0, trial.detail.find('\n'))});
  }
  if (options.json)
    printJson({{"device_name", deviceName}, {"stages", stages}});
  else
    std::cout << describeTrials(deviceName, options.measure) << formatColumns(rows, "lrll") << '\n'
              << times.conclude(options.measure) << '\n';
  auto anyIs = [&](TrialStatus status) {
    return std::ranges::count(times.trials(), status, &Trial::status) > 0;
  };
  return job.chosenStage() && anyIs(TrialStatus::Right) && !anyIs(TrialStatus::Wrong) ? Success
                                                                                      : Fault;
}

} // namespace

Action declareTimes(CLI::App &command) {
  auto options = std::make_shared<TimesOptions>();
  options->declare(command);
  options->declareTiming(command);
  options->declareMeasure(command);
  return [options] { return timeStages(*options); };
}

} // namespace passlight
