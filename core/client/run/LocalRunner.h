#pragma once

#include "core/client/run/RunnerProcess.h"

namespace passlight::client {

/// Runs passlight-run as a child process.
class LocalRunner : public RunnerProcess {
public:
  LocalRunner(const RunnerJob &job, QObject *owner);

private:
  Result<RunnerExit> describeExit() const;

  ChildProcess *child = new ChildProcess(this);
};

} // namespace passlight::client
