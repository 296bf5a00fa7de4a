#include "core/session/debug/Profile.h"

#include "core/session/Coroutine.h"

namespace passlight {

// NOLINTNEXTLINE(misc-unused-parameters): it owns the coroutine.
Later<Profile> profileOf([[maybe_unused]] QObject &context, Stage *last) {
  Result<StageSummary> summary = co_await last->summary();
  if (!summary.value)
    co_return last->explainFailure();
  Profile profile{{"Ops", std::to_string(summary.value->ops)},
                  {"Launches", std::to_string(summary.value->launches)}};
  Result<MemoryReport> memory = co_await last->memory();
  if (!memory.value)
    co_return profile;
  std::map<std::string, int> counts{{"Copies", 0}};
  for (const FunctionFlow &flow : memory.value->functions) {
    counts["Copies"] +=
        static_cast<int>(std::ranges::count(flow.steps, StepKind::Copy, &FlowStep::kind));
    for (const FlowBuffer &buffer : flow.buffers)
      ++counts[std::string("Buffers, ") + nameOf(buffer.space)];
  }
  for (const Finding &finding : memory.value->findings)
    ++counts[std::string("Findings, ") + nameOf(finding.kind)];
  profile.emplace_back("Bytes copied", memory.value->bytesCopied.describe());
  profile.emplace_back("Peak bytes", memory.value->peakBytes.describe());
  for (const auto &[title, count] : counts)
    profile.emplace_back(title, std::to_string(count));
  co_return profile;
}

Profile profileOf(const Trial &trial) {
  Profile profile{{"Result", trial.status == TrialStatus::Right ? "right" : trial.detail}};
  if (trial.report.whole.samples > 0)
    profile.insert(profile.end(), {{"Time, whole run", trial.describe(Measure::Whole)},
                                   {"Time, kernels", trial.describe(Measure::Kernels)}});
  return profile;
}

} // namespace passlight
