#include "core/tools/profile/RemedySearch.h"

#include "core/client/files/Library.h"
#include "core/protocol/pipeline/PipelineText.h"
#include "core/support/Text.h"
#include "core/support/qt/Coroutine.h"
#include "core/tools/profile/ProfileText.h"

#include <cmath>
#include <set>

namespace passlight::tools {
namespace {

/// An edit that may cure a problem: it adds the pass, or if there is an option, sets that.
struct Cure {
  Problem problem;
  const char *pass;
  const char *option = nullptr;
  const char *value = nullptr;
};

/// This value switches the pass off.
constexpr const char *switchedOff = "";

constexpr Cure cures[] = {
    {Problem::Uncoalesced, "swap-thread-axes"},
    {Problem::Uncoalesced, "tile-transposes"},
    {Problem::Uncoalesced, "tile-and-promote", "cyclic-group", "4"},
    {Problem::Uncoalesced, "register-tiles"},
    {Problem::BankConflicts, "pad-workgroup-tiles"},
    {Problem::BankConflicts, "tile-and-promote", "cyclic-group", "4"},
    {Problem::BankConflicts, "tile-and-promote", "transpose-left", "true"},
    {Problem::IdleLanes, "tile-and-promote"},
    {Problem::IdleLanes, "map-to-threads", "threads", "256"},
    {Problem::IdleLanes, "map-to-workgroups", "workgroup-size", "16,16"},
    {Problem::Occupancy, "map-to-threads", "threads", "256"},
    {Problem::Occupancy, "map-to-workgroups", "workgroup-size", "16,16"},
    {Problem::Occupancy, "tile-and-promote", "reduction-tile", "8"},
    {Problem::Occupancy, "prefetch-tiles", switchedOff},
    {Problem::Occupancy, "lower-kernels", "most-registers", "128"},
    {Problem::FewWorkgroups, "map-to-workgroups", "tile", "32,32"},
    {Problem::FewWorkgroups, "map-to-threads", "threads", "64"},
    {Problem::SmallWorkgroups, "map-to-threads", "threads", "256"},
    {Problem::SmallWorkgroups, "map-to-threads", "per-thread", "4"},
    {Problem::LittleReuse, "tile-and-promote"},
    {Problem::LittleReuse, "register-tiles"},
    {Problem::LittleReuse, "map-to-workgroups", "tile", "0,0"},
    {Problem::Spills, "map-to-workgroups", "tile", "0,0"},
    {Problem::Spills, "map-to-workgroups", "tile", "64,64"},
    {Problem::OverLimit, "tile-and-promote", "reduction-tile", "8"},
    {Problem::OverLimit, "map-to-workgroups", "workgroup-size", "16,16"},
};

struct Candidate {
  std::string title;
  Pipeline pipeline;
  /// The number of the pipeline's passes, with the disabled ones, up to the stage to profile.
  size_t length = 0;
};

/// Returns where a new pass goes: before the first pass that would take its work away.
size_t positionFor(std::string_view pass, const Pipeline &pipeline) {
  constexpr std::array<std::string_view, 9> order{"tile-and-promote",
                                                  "register-tiles",
                                                  "prefetch-tiles",
                                                  "tile-transposes",
                                                  "convert-linalg-to-parallel-loops",
                                                  "swap-thread-axes",
                                                  "pad-workgroup-tiles",
                                                  "gpu-kernel-outlining",
                                                  "lower-kernels"};
  size_t position = pipeline.size();
  for (std::string_view later : std::span(std::ranges::find(order, pass) + 1, order.end()))
    position = std::min(position, pipeline.find(later).value_or(position));
  return position;
}

/// Returns nothing if the edit does not apply to the first `length` passes, or changes nothing.
std::optional<Candidate> apply(const Cure &cure, const Pipeline &pipeline, size_t length) {
  std::string pass = cure.pass;
  Pipeline head = pipeline.slice(0, length);
  std::optional<size_t> found = head.find(pass);
  if (!found && !cure.option)
    return Candidate{"Add " + pass, pipeline.spliced(positionFor(pass, head), 0, {{pass}}),
                     length + 1};
  if (!found || head[*found].enabled != (cure.option != nullptr))
    return std::nullopt;
  if (!cure.value) {
    bool isOn = !cure.option;
    return Candidate{"Switch " + pass + (isOn ? " on" : " off"),
                     pipeline.edited(*found, [&](PassStep &step) { step.enabled = isOn; }), length};
  }
  for (const OptionValue &given : parseOptions(head[*found].options))
    if (given.name == cure.option && given.value == cure.value)
      return std::nullopt;
  auto set = [&](PassStep &step) {
    step.options = withOption(step.options, {cure.option, cure.value});
  };
  return Candidate{"Set " + pass + '{' + cure.option + '=' + cure.value + '}',
                   pipeline.edited(*found, set), length};
}

std::vector<Candidate> listCandidates(const Profile &profile, const Pipeline &pipeline, int stage) {
  size_t length = 0;
  for (int enabled = 0; enabled < stage && length < pipeline.size();)
    enabled += pipeline[length++].enabled;
  bool isLast = pipeline.slice(length, pipeline.size()).withoutDisabled().empty();
  length = isLast ? pipeline.size() : length;

  std::set<Problem> problems;
  for (const KernelProfile &kernel : profile.kernels)
    problems.insert(diagnose(kernel, profile.chip).problem);
  std::vector<Candidate> candidates;
  for (const Cure &cure : cures)
    if (std::optional<Candidate> candidate = apply(cure, pipeline, length);
        candidate && problems.contains(cure.problem) &&
        std::ranges::count(candidates, candidate->title, &Candidate::title) == 0)
      candidates.push_back(std::move(*candidate));
  // An untiled product is cured by many passes together.
  const Pipeline &tiled = findPreset("tiled").pipeline;
  if (isLast && !pipeline.find("map-to-workgroups") &&
      (problems.contains(Problem::LittleReuse) || problems.contains(Problem::Uncoalesced)))
    candidates.push_back({"Use the preset tiled", tiled, tiled.size()});
  return candidates;
}

/// Returns the estimate without the launches, so that a remedy shows on a small input too. A kernel
/// that cannot be launched takes for ever.
double workOf(const Profile &profile) {
  double total = 0;
  for (const KernelProfile &kernel : profile.kernels)
    total += kernel.occupancy.workgroups == 0 ? HUGE_VAL : kernel.estimate.workNanoseconds;
  return total;
}

/// Returns the accesses of one space, kind and line of the input, added up.
AccessProfile addUpLike(const Profile &profile, const AccessProfile &model) {
  AccessProfile total{.space = model.space, .kind = model.kind};
  for (const KernelProfile &kernel : profile.kernels)
    for (const AccessProfile &access : kernel.accesses)
      if (access.space == model.space && access.kind == model.kind &&
          access.place.sourceLine == model.place.sourceLine) {
        total.requests += access.requests;
        total.transactions += access.transactions;
        total.idealTransactions += access.idealTransactions;
      }
  return total;
}

/// Describes the access that the edit has improved most, or with a `sign` of -1, worsened most.
std::string describeLargestChange(const Profile &before, const Profile &after, int sign) {
  std::string change;
  int64_t largest = 0;
  for (const KernelProfile &kernel : before.kernels) {
    for (const AccessProfile &access : kernel.accesses) {
      AccessProfile was = addUpLike(before, access);
      AccessProfile is = addUpLike(after, access);
      if (is.requests == 0 || sign * (was.transactions - is.transactions) <= largest)
        continue;
      largest = sign * (was.transactions - is.transactions);
      change = std::string("The ") + nameOf(access.kind) + " at input line " +
               std::to_string(access.place.sourceLine) + " goes from " +
               (sign * (was.perRequest() - is.perRequest()) > 0
                    ? describeMean(was, after.chip) + " a request to " + formatMean(is.perRequest())
                    : std::to_string(was.transactions) + ' ' + unitOf(access.space, after.chip) +
                          " to " + std::to_string(is.transactions)) +
               ". ";
    }
  }
  return change;
}

std::string describeEffect(const Profile &before, const Profile &after) {
  std::string change = describeLargestChange(before, after, 1);
  if (before.kernels.size() == 1 && after.kernels.size() == 1) {
    const KernelProfile &was = before.kernels.front();
    const KernelProfile &is = after.kernels.front();
    if (change.empty() && is.workgroups != was.workgroups)
      change = "The grid goes from " + countOf(was.workgroups, "workgroup") + " to " +
               std::to_string(is.workgroups) + ". ";
    if (change.empty() && is.occupancy.share != was.occupancy.share)
      change = "Occupancy goes from " + formatShare(was.occupancy.share) + " to " +
               formatShare(is.occupancy.share) + ". ";
  }
  change += describeLargestChange(before, after, -1);
  std::string was = formatEstimate(before.estimatedNanoseconds());
  std::string is = formatEstimate(after.estimatedNanoseconds());
  return change +
         (was == is ? "The estimate stays at " + is
                    : "The estimate goes from " + was + " to " + is) +
         '.';
}

/// Returns whether an edit lowers the estimate. It may also leave that as it is, if it takes a
/// kernel's problem away: bank conflicts, for one, can hide behind the time for memory.
bool helps(const Profile &before, const Profile &after) {
  auto countProblems = [](const Profile &profile) {
    return std::ranges::count_if(profile.kernels, [&](const KernelProfile &kernel) {
      return diagnose(kernel, profile.chip).problem != Problem::None;
    });
  };
  return !after.kernels.empty() &&
         workOf(after) < (countProblems(after) < countProblems(before) ? 1 : 0.9) * workOf(before);
}

} // namespace

RemedySearch::RemedySearch(Stage::Input input, Pipeline pipeline, int stage, Profile profile,
                           ProfileOptions options)
    : before(std::move(profile)), options(std::move(options)) {
  this->options.mode = ProfileMode::Sampled;
  // The vendor's compiler takes long over a whole model, and the estimates do not need it.
  constexpr size_t fewKernels = 4;
  this->options.asksForRegisters &=
      before.kernels.size() <= fewKernels ||
      std::ranges::any_of(before.kernels, [&](const KernelProfile &kernel) {
        return diagnose(kernel, before.chip).problem == Problem::Spills;
      });
  done = tryAll(std::move(input), std::move(pipeline), stage);
}

Future<std::vector<Remedy>> RemedySearch::tryAll(Stage::Input input, Pipeline pipeline, int stage) {
  std::vector<Candidate> candidates = listCandidates(before, pipeline, stage);
  std::vector<Remedy> remedies;
  // The passes of a log cannot be edited, and the user's opt tool lacks Passlight's.
  if (candidates.empty() || input.source.dumps > 0 || !input.toolchain.optTool.empty())
    co_return remedies;
  session.setLimits(options.limits);
  session.setTarget(input.target);
  session.setInput(std::move(input));
  for (const Candidate &candidate : candidates) {
    session.setPipeline(candidate.pipeline.slice(0, candidate.length));
    Result<Stage *> last = co_await session.lastStage();
    if (!last.value)
      continue;
    Result<Profile> after = co_await profileStage(*this, *last.value, options);
    if (after.value && helps(before, *after.value))
      remedies.push_back({candidate.title, candidate.pipeline, (*last.value)->index(), *after.value,
                          describeEffect(before, *after.value)});
  }
  session.clearInput();
  std::ranges::sort(remedies, {}, [](const Remedy &each) { return workOf(each.after); });
  co_return remedies;
}

} // namespace passlight::tools
