#include "core/tools/debug/LogReplay.h"

#include "core/protocol/pipeline/PassGuard.h"
#include "core/support/InputError.h"

namespace passlight::tools {

static std::string obstacleToReplay(const DumpLog &log, int stage) {
  if (PassStep step = log.passes()[stage - 1]; isUnsafeStep(step))
    return step.pass + " can start programs or write files";
  return log.obstacleToRunning(stage);
}

LogReplay replayOf(const DumpLog &log, Stage::Input given, int first, int last) {
  for (int stage = first; stage <= last; ++stage)
    if (std::string obstacle = obstacleToReplay(log, stage); !obstacle.empty())
      throw InputError(given.source.name.toStdString() +
                       " is a log, whose passes cannot be run again: " + obstacle);
  given.source = {.name = QString("stage %1 of %2").arg(first - 1).arg(given.source.name),
                  .bytes = QByteArray::fromStdString(log.textOf(first - 1))};
  return {std::move(given), log.passes().slice(first - 1, last)};
}

LogReplay replayOfFault(const DumpLog &log, Stage::Input given) {
  int last = log.failedStage().value_or(log.passes().size());
  if (last == 0)
    throw InputError("the log has no passes");
  int first = last;
  while (!log.failedStage() && first > 1 && obstacleToReplay(log, first - 1).empty())
    --first;
  return replayOf(log, std::move(given), first, last);
}

} // namespace passlight::tools
