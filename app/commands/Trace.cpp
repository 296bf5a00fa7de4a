#include "app/options/Job.h"

#include "core/support/Terminal.h"
#include "core/tools/search/StageScan.h"

#include <deque>

namespace passlight::app {
namespace {

struct TraceOptions : CommonOptions {
  std::string dumpDirectory;
  bool hidesUnchanged = false;
  std::string function;

  bool needsListings() const { return !dumpDirectory.empty() || !function.empty(); }
};

class TraceCommand {
public:
  explicit TraceCommand(const TraceOptions &options)
      : options(options),
        job(options, options.file, {},
            options.needsListings() ? Job::Purpose::ToExamine : Job::Purpose::ToSummarize) {
    if (!options.dumpDirectory.empty()) {
      folder.check(job.inputPaths());
      std::vector<std::string> names;
      for (int index = 0; index <= job.chosenIndex(); ++index)
        names.push_back(fileNameOf(index));
      folder.prepare(names);
    }
    for (const PassStep &step : job.session().pipeline().steps())
      nameWidth = std::max(nameWidth, static_cast<int>(step.pass.size()));
  }

  ExitStatus run() {
    bool isGood = job.hasParsed() ? traceStages() : traceUnparsed();
    if (options.json)
      printJson({{"stages", rows}});
    return isGood ? Success : Fault;
  }

private:
  /// Finds the passes that touch the function of --function, which has to be in some stage.
  void scanFunction() {
    std::string name = options.function.substr(options.function.starts_with('@'));
    functionChanges.emplace(job.session().stages(), name);
    awaitOrThrow(functionChanges->finished());
    if (!functionChanges->isFound())
      throw InputError("no stage has a function @" + name);
  }

  bool isHidden(const Stage &stage) const {
    return (options.hidesUnchanged && stage.isUnchanged()) ||
           (functionChanges && functionChanges->isUntouchedBy(stage.index()));
  }

  bool traceStages() {
    if (!options.function.empty())
      scanFunction();
    std::deque<Future<Listing>> listings;
    bool isGood = true;
    for (int index = 0; index <= job.chosenIndex(); ++index) {
      // Listing one stage ahead keeps the cores busy without holding many copies of the constants.
      for (int next = index + static_cast<int>(listings.size());
           !options.dumpDirectory.empty() && next <= std::min(index + 1, job.chosenIndex()); ++next)
        listings.push_back(job.session().stages()[next]->listing({.hasAllConstants = true}));
      const Stage *stage = job.waitFor(index);
      if (!isHidden(*stage))
        addRow(index, stage->outcome(), stage->knownSummary());
      previousOps = stage->knownSummary() ? stage->knownSummary()->ops : 0;
      job.reportStage(index);
      isGood &= stage->outcome().ok();
      if (listings.empty())
        continue;
      Result<Listing> listing = await(listings.front());
      listings.pop_front();
      if (!stage->outcome().ok()) {
        folder.omit(fileNameOf(index));
        continue;
      }
      if (listing.value)
        folder.write(fileNameOf(index), listing.value->text);
      else
        job.report(listing.outcome, "the printer");
      isGood &= listing.outcome.ok();
    }
    return isGood;
  }

  bool traceUnparsed() {
    Outcome outcome = job.session().inputOutcome();
    std::shared_ptr<const Listing> text = job.fallBackOnText();
    if (!text) {
      for (int index = 0; index <= job.chosenIndex(); ++index)
        addRow(index, index == 0 ? outcome : Outcome{Status::Skipped}, nullptr);
      return false;
    }
    outcome.status = Status::Ok;
    for (Diagnostic &diagnostic : outcome.diagnostics)
      diagnostic.severity = std::max(diagnostic.severity, Severity::Warning);
    addRow(0, outcome, job.waitFor(0)->knownSummary());
    if (!options.dumpDirectory.empty())
      folder.write(fileNameOf(0), text->text);
    return true;
  }

  std::string fileNameOf(int index) {
    constexpr int longestPass = 200;
    QString pass = QString::fromStdString(escapeControls(job.passAt(index).substr(0, longestPass)));
    // The name of a pass in a log may have any characters.
    return QString("%1-%2.mlir")
        .arg(index, 3, 10, QChar('0'))
        .arg(pass.replace('/', '-'))
        .toStdString();
  }

  void addRow(int index, const Outcome &outcome, const StageSummary *summary) {
    rows.push_back({{"index", index},
                    {"pass", job.passAsJson(index)},
                    {"status", nameOf(outcome.status)},
                    {"changed", summary && summary->changed},
                    {"ops", summary ? OrderedJson(summary->ops) : OrderedJson()},
                    {"time_ns", orNull(summary && index ? summary->nanoseconds : 0)},
                    {"diagnostics", app::toJson(outcome.diagnostics)},
                    {"log", outcome.log}});
    if (!options.json)
      printRow(index, outcome, summary);
  }

  void printRow(int index, const Outcome &outcome, const StageSummary *summary) {
    std::cout << std::setw(3) << index << "  " << std::left << std::setw(nameWidth + 2)
              << job.passAt(index) << std::setw(summary ? 8 : 0) << nameOf(outcome.status)
              << std::right;
    if (summary)
      std::cout << std::setw(7) << summary->ops << " ops";
    if (summary && index > 0) {
      int64_t delta = summary->ops - previousOps;
      std::string change =
          !summary->changed ? "unchanged" : (delta >= 0 ? "+" : "") + std::to_string(delta);
      std::cout << std::setw(11) << change
                << (summary->nanoseconds ? "  " + formatDuration(summary->nanoseconds) : "");
    }
    std::cout << '\n' << std::flush;
  }

  const TraceOptions &options;
  Job job;
  OutputFolder folder{options.dumpDirectory, OutputFolder::Kind::Stages};
  std::optional<FunctionChanges> functionChanges;
  OrderedJson rows = OrderedJson::array();
  int nameWidth = 5;
  int64_t previousOps = 0;
};

} // namespace

Action declareTrace(CLI::App &command) {
  auto options = declareCommon<TraceOptions>(command);
  command.add_option("--dump", options->dumpDirectory,
                     "Write each stage to this folder as NNN-pass.mlir");
  command.add_flag("--changed", options->hidesUnchanged,
                   "Leave out the rows of passes that changed nothing");
  command.add_option("--function", options->function,
                     "Leave out the rows of passes that did not touch this function");
  return [options] { return TraceCommand(*options).run(); };
}

} // namespace passlight::app
