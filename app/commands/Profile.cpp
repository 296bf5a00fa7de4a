#include "app/commands/Output.h"

#include "core/tools/profile/ProfileText.h"
#include "core/tools/profile/RemedySearch.h"

namespace passlight::app {
namespace {

struct ProfileCommandOptions : EntryOptions {
  bool isExact = false;
  bool skipsRemedies = false;
  bool showsChanges = false;
};

/// A profile, and that of the stage before if the changes are wanted.
struct ProfileReport {
  const Job &job;
  const Profile &profile;
  std::shared_ptr<const Profile> earlier;

  std::optional<AccessProfile> before(const AccessProfile &access) const {
    return earlier ? findEarlierAccess(*earlier, profile, access) : std::nullopt;
  }
};

OrderedJson toJson(const AccessProfile &access, const ProfileReport &report) {
  OrderedJson item{{"op", access.op}};
  report.job.addLines(item, access.place, report.profile.stage);
  OrderedJson lanes = OrderedJson::array();
  for (const LaneAccess &lane : access.worstRequest)
    lanes.push_back({lane.lane, lane.address, lane.bytes});
  item.update({{"space", nameOf(access.space)},
               {"kind", nameOf(access.kind)},
               {"requests", access.requests},
               {"transactions", access.transactions},
               {"ideal_transactions", access.idealTransactions},
               {"worst_request", lanes}});
  if (std::optional<AccessProfile> before = report.before(access))
    item["before"] = {{"requests", before->requests}, {"transactions", before->transactions}};
  return item;
}

OrderedJson toJson(const KernelProfile &kernel, const ProfileReport &report) {
  const Profile &profile = report.profile;
  OrderedJson accesses = OrderedJson::array();
  for (const AccessProfile &access : kernel.accesses)
    accesses.push_back(toJson(access, report));
  OrderedJson branches = OrderedJson::array();
  for (const BranchProfile &branch : kernel.branches) {
    OrderedJson item{{"op", branch.op}};
    report.job.addLines(item, branch.place, profile.stage);
    item.update({{"executions", branch.executions},
                 {"divergent", branch.divergent},
                 {"active_share", branch.activeShare(kernel.subgroupSize)}});
    branches.push_back(item);
  }
  OrderedJson bounds;
  for (size_t at = 0; const char *name : namesOf(Bound{}))
    bounds[name] = std::llround(kernel.estimate.bounds[at++]);
  KernelDiagnosis diagnosis = diagnose(kernel, profile.chip);
  const KernelResources &resources = kernel.launch.resources;
  return {{"name", kernel.name},
          {"source_line", orNull(kernel.place.sourceLine)},
          {"subgroup_size", kernel.subgroupSize},
          {"launches", kernel.launches},
          {"grid", kernel.launch.grid},
          {"block", kernel.launch.block},
          {"workgroups", kernel.workgroups},
          {"sampled", kernel.isSampled()},
          {"sampled_workgroups", kernel.sampledWorkgroups},
          {"workgroup_bytes", resources.workgroupBytes},
          {"registers", orNull(resources.registers, -1)},
          {"spill_bytes", orNull(resources.spillBytes, -1)},
          {"occupancy",
           {{"share", kernel.occupancy.share},
            {"limited_by", nameOf(kernel.occupancy.limit)},
            {"workgroups_per_core", kernel.occupancy.workgroups}}},
          {"barriers", kernel.barriers},
          {"active_share", kernel.activeShare()},
          {"traffic",
           {{"requested_bytes", kernel.traffic.requested},
            {"past_l1_bytes", kernel.traffic.pastL1},
            {"past_l2_bytes", kernel.traffic.pastL2}}},
          {"estimate",
           {{"ns", std::llround(kernel.estimate.nanoseconds)},
            {"bound_by", nameOf(kernel.estimate.bottleneck())},
            {"bounds_ns", bounds}}},
          {"advice",
           {{"problem", nameOf(diagnosis.problem)},
            {"source_line", orNull(diagnosis.place.sourceLine)},
            {"bottleneck", diagnosis.bottleneck},
            {"remedy", orNull(diagnosis.remedy)}}},
          {"accesses", accesses},
          {"branches", branches}};
}

OrderedJson toJson(const ProfileReport &report, const std::vector<Remedy> &remedies) {
  const Profile &profile = report.profile;
  OrderedJson kernels = OrderedJson::array();
  for (const KernelProfile &kernel : profile.kernels)
    kernels.push_back(toJson(kernel, report));
  OrderedJson edits = OrderedJson::array();
  for (const Remedy &remedy : remedies)
    edits.push_back({{"title", remedy.title},
                     {"effect", remedy.effect},
                     {"pipeline", printPipeline(remedy.pipeline)},
                     {"estimate_ns", std::llround(remedy.after.estimatedNanoseconds())}});
  return {{"chip", profile.chip.name},
          {"product", profile.chip.product.name},
          {"cores", profile.chip.product.cores},
          {"stage", profile.stage},
          {"depends_on_data", profile.dependsOnData},
          {"estimate_ns", std::llround(profile.estimatedNanoseconds())},
          {"kernels", kernels},
          {"remedies", edits}};
}

std::string formatKernel(const KernelProfile &kernel, const ProfileReport &report) {
  const Profile &profile = report.profile;
  const TargetInfo &chip = profile.chip;
  KernelDiagnosis diagnosis = diagnose(kernel, chip);
  std::string text = kernel.name + ", " + countOf(kernel.launches, "launch") + "\n" +
                     diagnosis.bottleneck + '\n' +
                     (diagnosis.remedy.empty() ? "" : diagnosis.remedy + '\n') + '\n';
  text +=
      formatColumns({{"  estimate", formatEstimate(kernel.estimate.nanoseconds) + ", bound by " +
                                        describeBound(kernel.estimate.bottleneck())},
                     {"  grid", describeGrid(kernel, chip)},
                     {"  occupancy", describeOccupancy(kernel)},
                     {"  lanes", formatShare(kernel.activeShare()) + " active, in subgroups of " +
                                     std::to_string(kernel.subgroupSize)},
                     {"  barriers", countOf(kernel.barriers, "arrival") + " of a subgroup"},
                     {"  traffic", describeTraffic(kernel.traffic)},
                     {"  counts", describeSampling(kernel)}},
                    "ll");
  auto lineOf = [&](OpPlace place) {
    return std::to_string(report.job.lineOf(place, profile.stage));
  };
  std::vector<std::vector<std::string>> rows{
      {"  line", "op", "memory", "requests", "transactions", "ideal", ""}};
  for (const AccessProfile &access : kernel.accesses) {
    std::optional<AccessProfile> before = report.before(access);
    std::string change = before ? describeAccessChange(*before, access, chip) : "";
    rows.push_back(
        {lineOf(access.place), access.op,
         std::string(nameOf(access.space)) + ' ' + nameOf(access.kind),
         std::to_string(access.requests), std::to_string(access.transactions),
         std::to_string(access.idealTransactions),
         describeAccess(access, chip) + (change.empty() ? "" : "; this pass " + change)});
  }
  if (rows.size() > 1)
    text += '\n' + formatColumns(rows, "rllrrrl");
  rows = {{"  line", "branch", ""}};
  for (const BranchProfile &branch : kernel.branches)
    rows.push_back({lineOf(branch.place), branch.op, describeBranch(branch, kernel.subgroupSize)});
  return rows.size() > 1 ? text + '\n' + formatColumns(rows, "rll") : text;
}

std::string formatProfile(const ProfileReport &report, const std::vector<Remedy> &remedies) {
  const Profile &profile = report.profile;
  std::string text =
      "Stage " + report.job.titleOf(profile.stage) + ". " + describeEstimates(profile.chip) + ".\n";
  if (profile.dependsOnData)
    text +=
        "Some paths or addresses depend on data, so the counts hold for these arguments only.\n";
  for (const KernelProfile &kernel : profile.kernels)
    text += '\n' + formatKernel(kernel, report);
  for (const Remedy &remedy : remedies)
    text +=
        '\n' + remedy.title + ". " + remedy.effect + "\n  " + printPipeline(remedy.pipeline) + '\n';
  return text;
}

ExitStatus profileKernels(const ProfileCommandOptions &options) {
  Job job(options, options.file);
  Session &session = job.session();
  TargetInfo chip = requireGpuChip(session.target());
  OrderedJson noKernels{{"chip", chip.name}, {"kernels", OrderedJson::array()}};
  Stage *stage = job.chosenStage();
  if (!stage)
    return job.fail(noKernels);
  ProfileOptions profiling{job.requireEntry(options.toRunOptions()).call, options.limits,
                           options.isExact ? ProfileMode::Exact : ProfileMode::Sampled};
  bool isBadCall = false;
  profiling.onBadCall = [&] { isBadCall = true; };
  showProgress("Profiling ...");
  Result<Profile> profile = await(profileStage(session, stage, profiling));
  showProgress({});
  if (isBadCall)
    throw InputError(profile.outcome.errorMessage());
  job.report(profile.outcome);
  if (!profile.value)
    return job.fail(noKernels);
  if (profile.value->kernels.empty())
    job.report({Status::Ok, {{Severity::Warning, "this stage launches no kernel"}}});
  if (profile.value->stage != stage->index())
    job.report(
        {Status::Ok,
         {{Severity::Note, "these kernels cannot be profiled once they are lowered for a GPU, "
                           "so the counts are those of stage " +
                               job.titleOf(profile.value->stage)}}});

  ProfileReport report{job, *profile.value};
  if (Stage *previous = session.stages()[profile.value->stage]->previous();
      options.showsChanges && previous)
    report.earlier = await(profileStage(session, previous, profiling)).value;
  std::vector<Remedy> remedies;
  if (!options.skipsRemedies) {
    showProgress("Trying remedies ...");
    RemedySearch search(session.input(), session.pipeline(), stage->index(), *profile.value,
                        profiling);
    remedies = awaitOrThrow(search.result());
    showProgress({});
  }
  printResult(options.json, toJson(report, remedies), formatProfile(report, remedies));
  return Success;
}

} // namespace

Action declareProfile(CLI::App &command) {
  auto options = declareCommon<ProfileCommandOptions>(command);
  options->declareStage(command, "The stage to profile; default: the last");
  options->declareEntry(command);
  command.add_flag("--exact", options->isExact, "Execute every workgroup, and not a sample");
  command.add_flag("--changes", options->showsChanges,
                   "Also profile the stage before, and say what the pass changed");
  command.add_flag("--no-remedies", options->skipsRemedies,
                   "Do not try the edits of the pipeline that may help");
  return [options] { return profileKernels(*options); };
}

} // namespace passlight::app
