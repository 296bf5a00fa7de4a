#include "core/tools/debug/TracedThreads.h"

#include "core/support/qt/Coroutine.h"

namespace passlight::tools {

std::string TracedThreads::explainEmptiness() const {
  if (launches.empty())
    return "this stage launches no kernel";
  if (choice.launch >= std::ssize(launches))
    return "this stage has only " + countOf(std::ssize(launches), "kernel");
  if (trace.workgroupCount() == 0)
    return "the program never gets to this launch";
  if (trace.phases.empty())
    return "this launch has only " + countOf(trace.workgroupCount(), "workgroup");
  return {};
}

Future<TracedThreads> traceThreads(QObject &owner, Stage *stage, RunOptions options,
                                   ThreadChoice choice) {
  RunOptions sanitized{
      .call = options.call, .sanitize = true, .threads = choice, .limits = options.limits};
  Result<RunResult> ran = co_await runOnce(stage, sanitized, &owner);
  Future<TracedThreads> reading = inBackground(&owner, [run = ran.value, choice] {
    TracedThreads traced{choice};
    for (size_t site : launchesAmong(run->manifest.sites))
      traced.launches.push_back(run->manifest.sites[site]);
    if (QFile file(run->threadsFile); file.open(QIODevice::ReadOnly))
      traced.trace = parseThreadTrace(file.readAll().toStdString());
    traced.racyPhases = phasesWithRaces(traced.trace);
    return traced;
  });
  Result<TracedThreads> read = co_await reading;
  if (!ran.value->outcome.ok() && (!read.value || read.value->trace.phases.empty()))
    co_return ran.value->outcome;
  co_return read;
}

} // namespace passlight::tools
