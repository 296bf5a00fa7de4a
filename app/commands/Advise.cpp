#include "app/options/Job.h"

#include "core/client/stages/StageName.h"
#include "core/tools/debug/Advisor.h"
#include "core/tools/lowering/Dialects.h"

namespace passlight::app {
namespace {

struct AdviseOptions : CommonOptions {
  std::optional<std::string> unchangedStage;
  std::string loweringTarget;
  bool chartsDialects = false;
};

OrderedJson adviceAsJson(const Advice &advice) {
  return {{"text", advice.text}, {"pipeline", printPipeline(advice.pipeline)}};
}

OrderedJson loweringAsJson(const LoweringReport &report, const Job &job) {
  OrderedJson leftovers = OrderedJson::array();
  for (const LeftoverGroup &group : report.groups) {
    OrderedJson item{{"op", group.op},
                     {"count", group.count},
                     {"legal", group.isLegal},
                     {"made_at", group.madeAt},
                     {"made_by", orNull(group.madeBy)},
                     {"made_from", orNull(group.madeFrom)},
                     {"casts", group.casts},
                     {"cast_types", group.castTypes},
                     {"usual_pass", orNull(group.usualPass)}};
    job.addLines(item, group, report.stage);
    leftovers.push_back(std::move(item));
  }
  OrderedJson illegal;
  if (report.illegal)
    illegal = {{"op", orNull(report.illegal->name)},
               {"message", report.illegal->message},
               {"index", report.failedStage},
               {"pass", job.passAsJson(report.failedStage)}};
  std::optional<LoweringTarget> target = report.goal.target();
  return {{"target", orNull(target ? nameOf(*target) : "")},
          {"stage", report.stage},
          {"illegal", illegal},
          {"leftovers", leftovers}};
}

std::string formatLeftovers(const LoweringReport &report, bool isLog) {
  std::vector<std::vector<std::string>> rows;
  for (const LeftoverGroup &group : report.groups) {
    std::vector<std::string> facts{group.describeOrigin()};
    if (group.sourceLine > 0)
      facts.front() += ", line " + std::to_string(group.sourceLine);
    if (group.casts > 0)
      facts.push_back(group.describeCasts());
    if (isLog && !group.usualPass.empty())
      facts.push_back("usually taken by " + group.usualPass);
    rows.push_back({"", std::to_string(group.count), group.op, join(facts, "; ")});
  }
  return (report.illegal ? "  " + report.illegal->message + '\n' : "") +
         formatColumns(rows, "lrll");
}

/// Returns what to say of a pipeline without a problem, which is no more than was looked at.
std::string describeSoundPipeline(Session &session, const LoweringQuery &query) {
  LoweringReport report = awaitOrThrow(examineLowering(session, session.stages(), query));
  if (std::optional<LoweringTarget> target = report.partialTarget)
    return std::string("One pass converts some ops to ") + titleOf(*target) +
           ", and the rest are taken to be left on purpose. To lower them all, give --to " +
           nameOf(*target) + '.';
  if (session.isLog())
    return "The log shows no failed pass and no incomplete lowering.";
  return "Nothing is amiss with this order.";
}

void addDialects(const AdviseOptions &options, Job &job, OrderedJson &json) {
  DialectCounts counts = awaitOrThrow(countDialects(job.session(), job.session().stages()));
  if (!options.json) {
    std::cout << formatDialectChart(counts, job.session().pipeline()) << '\n' << std::flush;
    return;
  }
  json["dialects"] = OrderedJson::array();
  for (int stage = 0; stage < counts.stageCount(); ++stage) {
    OrderedJson ops = OrderedJson::object();
    for (size_t at = 0; at < counts.dialects.size(); ++at)
      if (counts.ops[stage][at] > 0)
        ops[counts.dialects[at]] = counts.ops[stage][at];
    json["dialects"].push_back({{"index", stage}, {"pass", job.passAsJson(stage)}, {"ops", ops}});
  }
}

void searchForEdits(const AdviseOptions &options, const Session &session, const Diagnosis &problem,
                    OrderedJson &json) {
  Advisor advisor(session, options.limits, problem);
  QObject::connect(&advisor, &Advisor::adviceFound, [&] {
    const Advice &advice = advisor.advice().back();
    if (!options.json && problem.lowering && json["advice"].empty())
      std::cout << "This was tried, and works:\n";
    json["advice"].push_back(adviceAsJson(advice));
    if (!options.json)
      std::cout << "  " << advice.text << '\n' << std::flush;
  });
  await(advisor.finished());
  if (!advisor.advice().empty())
    return;
  const std::optional<Advice> &partial = advisor.partialAdvice();
  if (partial) {
    json["partial_advice"] = adviceAsJson(*partial);
    json["partial_advice"]["remaining"] = partial->remaining;
  }
  if (!options.json)
    std::cout << (problem.lowering ? "" : "  ") << describeNoAdvice(problem, partial)
              << (partial ? " This was tried, and lowers the rest:\n  " + partial->text : "")
              << '\n';
}

ExitStatus advise(const AdviseOptions &options) {
  Job job(options, options.file);
  if (options.unchangedStage)
    job.requireNoLog();
  Session &session = job.session();
  OrderedJson json{{"trouble", nullptr}, {"advice", OrderedJson::array()}};
  if (!job.requireParse())
    return job.fail({{"advice", json["advice"]}});
  if (options.chartsDialects)
    addDialects(options, job, json);
  const std::vector<Stage *> &stages = session.stages();
  LoweringQuery query{parseEnum<LoweringTarget>(options.loweringTarget)};
  Result<std::optional<Diagnosis>> diagnosed = await(diagnose(session, stages, query));
  if (!diagnosed.value) {
    job.report(diagnosed.outcome, "the printer");
    return job.fail(json);
  }
  std::optional<Diagnosis> problem = *diagnosed.value;
  if (!problem && options.unchangedStage) {
    int index = findStage(session.pipeline(), *options.unchangedStage);
    if (!stages[index]->isUnchanged())
      throw InputError("--stage takes a stage whose pass changed nothing");
    problem = {PipelineProblem::DoesNothing, index};
  }
  if (!problem) {
    printResult(options.json, json,
                options.json ? "" : describeSoundPipeline(session, query) + '\n');
    return Success;
  }

  std::string text = describe(*problem, stages);
  json["trouble"] = text;
  if (problem->lowering)
    json["lowering"] = loweringAsJson(*problem->lowering, job);
  if (!options.json)
    std::cout << text << '\n'
              << (problem->lowering ? formatLeftovers(*problem->lowering, session.isLog()) : "")
              << std::flush;
  if (!session.isLog())
    searchForEdits(options, session, *problem, json);
  printResult(options.json, json,
              session.isLog() ? "The passes of a log cannot be run, so no edit was tried.\n" : "");
  return Fault;
}

} // namespace

Action declareAdvise(CLI::App &command) {
  auto options = declareCommon<AdviseOptions>(command);
  command.add_option("--stage", options->unchangedStage,
                     "A stage that changed nothing, to find a place for");
  command
      .add_option("--to", options->loweringTarget,
                  "Ask for a complete lowering to this target, whatever the passes show")
      ->check(CLI::IsMember({"llvm", "spirv", "emitc"}));
  command.add_flag("--dialects", options->chartsDialects,
                   "Also chart the dialects that each stage has");
  return [options] { return advise(*options); };
}

} // namespace passlight::app
