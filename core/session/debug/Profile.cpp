#include "core/session/debug/Profile.h"

#include "core/model/Text.h"
#include "core/session/Coroutine.h"

namespace passlight {

// NOLINTNEXTLINE(misc-unused-parameters): it owns the coroutine.
Later<Profile> profileOf([[maybe_unused]] QObject &context, Stage *last) {
  Result<StageSummary> summary = co_await last->summary();
  if (!summary.value) {
    while (!last->outcome().failed())
      last = last->previous();
    co_return Outcome::failure(Status::Error,
                               last->pass().pass + " fails: " + last->outcome().errorMessage());
  }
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

Later<Profile> timingOf(QObject &context, Stage *last, RunOptions options) {
  options.check = true;
  options.sanitize = false;
  Result<RunResult> ran = co_await runOnce(last, options, &context);
  if (!ran.value->outcome.ok())
    co_return Profile{{"Result", "does not run: " + ran.value->outcome.errorMessage()}};
  const RunReport &report = ran.value->report;
  Verdict verdict = ran.value->check->verdict;
  Profile profile{{"Result", verdict == Verdict::Same ? "right" : ran.value->check->explanation}};
  if (verdict == Verdict::Different)
    co_return profile;
  profile.emplace_back("Timed on", report.device.name);
  std::map<std::string, int64_t> times;
  for (const TimedEvent &event : report.events)
    times[std::string("Time, ") + nameOf(event.site.kind) +
          (event.measuredOn == report.device.name ? "" : ", on " + event.measuredOn)] +=
        event.medianNs;
  for (const auto &[title, nanoseconds] : times)
    profile.emplace_back(title, formatDuration(nanoseconds));
  co_return profile;
}

} // namespace passlight
