#include "app/options/Job.h"

#include "core/ir/diff/DiffText.h"
#include "core/tools/debug/PatternReport.h"

namespace passlight::app {
namespace {

struct RewritesOptions : CommonOptions {
  bool showsDiffs = false;
  bool showsFailed = false;
  std::optional<int> line;
  PatternQuery query;
};

OrderedJson describeTriedOp(const PatternLog &log, const TriedOp &op) {
  return {{"op", log.texts[op.name]},
          {"source_line", orNull(op.sourceLine)},
          {"made_by_pass", op.isNew != 0}};
}

OrderedJson patternReportAsJson(const PatternLog &log, const PatternReport &report) {
  OrderedJson json;
  for (const char *key :
       {"failures", "applied", "unknown", "unconverted", "without_pattern", "untried"})
    json[key] = OrderedJson::array();
  for (const std::vector<ExplainedOp> *ops : {&report.ops, &report.opsWithoutPatterns}) {
    for (const ExplainedOp &each : *ops) {
      OrderedJson op = describeTriedOp(log, each.op);
      for (size_t index : each.trials) {
        const PatternTrial &trial = log.trials[index];
        OrderedJson item{{"pattern", log.texts[trial.pattern]}};
        item.update(op);
        item.update(OrderedJson{{"reason", orNull(log.texts[trial.reason])},
                                {"reason_line", orNull(trial.reasonLine)},
                                {"result", nameOf(trial.result)},
                                {"count", log.counts[index]}});
        bool hasFailed =
            trial.result != TrialResult::Applied && trial.result != TrialResult::Unknown;
        json[hasFailed ? "failures" : nameOf(trial.result)].push_back(item);
      }
      if (each.lacksPattern && each.trials.empty())
        json["without_pattern"].push_back(op);
      op["fails_pass"] = each.leftAs == TrialResult::Illegal;
      if (each.leftAs)
        json["unconverted"].push_back(op);
    }
  }
  for (const GivenPattern &pattern : report.untried)
    json["untried"].push_back(
        {{"pattern", log.texts[pattern.name]}, {"root", orNull(log.texts[pattern.root])}});
  json["source"] = nameOf(log.source);
  json["notes"] = report.notes;
  return json;
}

void printPatternReport(const PatternLog &log, const PatternReport &report) {
  for (const ExplainedOp &each : report.ops) {
    std::string verdict = each.verdict();
    std::cout << each.title(log) << (verdict.empty() ? "" : ": ") << verdict << '\n';
    for (size_t index : each.trials)
      std::cout << "  " << log.texts[log.trials[index].pattern] << ": " << describeTrial(log, index)
                << '\n';
  }
  std::cout << report.summary << '\n';
  for (const std::string &note : report.notes)
    std::cout << note << '\n';
}

/// Returns the op that starts at a line of a stage, which at stage 0 is a line of the user's file.
OpIndex findOpStartingAt(Job &job, int stage, int line) {
  Listing listing = awaitOrThrow(job.session().stages()[stage]->listing());
  for (OpIndex op = 0; op < listing.opCount(); ++op)
    if (job.lineOf(listing.ops[op], stage) == line && listing.ops[op].line > 0)
      return op;
  throw InputError("no op starts at line " + std::to_string(line) + " of stage " +
                   job.titleOf(stage) + ", which the pass receives");
}

ExitStatus showFailedPatterns(const RewritesOptions &options) {
  Job job(options, options.file);
  int index = job.chosenIndex();
  if (index == 0)
    throw InputError("rewrites takes a pipeline, and a stage from 1 on");
  // The stages after a pass that fails have nothing to tell, and that pass is the one to explain.
  for (int earlier = 1; !options.stage && job.hasParsed() && earlier < index; ++earlier)
    if (job.waitFor(earlier)->outcome().failed())
      index = earlier;
  OrderedJson none{{"failures", OrderedJson::array()}};
  if (!job.hasParsed() || !job.waitFor(index - 1)->outcome().ok()) {
    job.chosenStage();
    return job.fail(none);
  }
  PatternQuery query = options.query;
  if (options.line && job.session().isLog())
    throw InputError(
        "a log does not tie its patterns to the lines of its dumps; use --source-line");
  if (options.line)
    query.op = findOpStartingAt(job, index - 1, *options.line);
  auto log = job.awaitAndReport(job.session().stages()[index]->triedPatterns(),
                                "stage " + job.titleOf(index));
  if (!log)
    return job.fail(none);
  PatternReport report = explainPatterns(*log, query);
  if (options.json)
    printJson(patternReportAsJson(*log, report));
  else
    printPatternReport(*log, report);
  return job.chosenStage() ? Success : Fault;
}

ExitStatus showRewrites(const RewritesOptions &options) {
  Job job(options, options.file);
  job.requireNoLog();
  int index = job.chosenIndex();
  OrderedJson list = OrderedJson::array();
  if (index == 0)
    throw InputError("rewrites takes a pipeline, and a stage from 1 on");
  if (!job.hasParsed() || !job.waitFor(index - 1)->outcome().ok()) {
    job.chosenStage();
    return job.fail({{"rewrites", list}});
  }
  Stage *stage = job.session().stages().back();
  auto log = job.awaitAndReport(stage->rewrites(), "stage " + job.titleOf(index));
  if (!log)
    return job.fail({{"rewrites", list}});
  for (const Rewrite &rewrite : log->rewrites) {
    Result<Diff> diff =
        options.showsDiffs ? await(stage->diffOfRewrite(rewrite.attempt, stage)) : Result<Diff>();
    std::string text = diff.value ? formatUnified(*diff.value) : diff.outcome.errorMessage();
    list.push_back({{"number", list.size() + 1},
                    {"pattern", rewrite.pattern},
                    {"op", rewrite.op},
                    {"source_line", orNull(rewrite.sourceLine)}});
    if (options.showsDiffs)
      list.back()["diff"] = text;
    if (!options.json)
      std::cout << std::setw(5) << list.size() << "  " << rewrite.pattern << " on " << rewrite.op
                << ", from line " << rewrite.sourceLine << '\n'
                << text;
  }
  printResult(options.json, {{"rewrites", list}, {"attempts", log->attempts}},
              std::to_string(list.size()) + " of " + countOf(log->attempts, "attempt") +
                  " changed the IR\n");
  return job.chosenStage() ? Success : Fault;
}

} // namespace

Action declareRewrites(CLI::App &command) {
  auto options = declareCommon<RewritesOptions>(command);
  options->declareStage(command, "The stage whose pass to open; default: the last");
  CLI::Option *diffs =
      command.add_flag("--diffs", options->showsDiffs, "Show what each rewrite changed");
  CLI::Option *failed =
      command
          .add_flag("--failed", options->showsFailed,
                    "List the patterns that were tried on each op, and why they failed")
          ->excludes(diffs);
  command
      .add_option("--line", options->line,
                  "Only the op on this line of the stage that the pass receives")
      ->needs(failed);
  command
      .add_option("--source-line", options->query.sourceLine,
                  "Only the ops that come from this line of the input")
      ->needs(failed);
  command
      .add_option("--pattern", options->query.pattern,
                  "Only the patterns with this in their name, even if they were never tried")
      ->needs(failed);
  return [options] {
    return options->showsFailed ? showFailedPatterns(*options) : showRewrites(*options);
  };
}

} // namespace passlight::app
