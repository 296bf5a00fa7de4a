#include "core/client/run/LocalRunner.h"

namespace passlight::client {

LocalRunner::LocalRunner(const RunnerJob &job, QObject *owner) : RunnerProcess(owner) {
  QProcess *process = &child->process();
  process->setStandardInputFile(QProcess::nullDevice());
  connect(process, &QProcess::readyReadStandardOutput, this,
          [this, process] { emit printed(process->readAllStandardOutput()); });
  connect(process, &QProcess::readyReadStandardError, this,
          [this, process] { emit logged(process->readAllStandardError()); });
  child->onEnd([this] { ended.resolve(describeExit()); });
  // passlight-run keeps the time itself, since the limit is for each of its repeats.
  child->start("passlight-run", job.commandLine(), {.seconds = 0, .memoryMiB = job.memoryMiB});
}

Result<RunnerExit> LocalRunner::describeExit() const {
  const QProcess &process = child->process();
  if (process.error() == QProcess::FailedToStart)
    return {Outcome::failure(Status::Crash,
                             "the program cannot start: " + process.errorString().toStdString())};
  RunnerExit exit{.exceededLimit = child->exceededLimit()};
  (process.exitStatus() == QProcess::NormalExit ? exit.status : exit.signal) = process.exitCode();
  return Result<RunnerExit>::of(exit);
}

} // namespace passlight::client
