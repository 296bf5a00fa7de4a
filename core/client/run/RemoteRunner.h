#pragma once

#include "core/client/run/RemoteAddress.h"
#include "core/client/run/RunnerProcess.h"

namespace passlight::client {

/// Connects to another machine and lists its devices, whose ids are URLs and whose names end in the
/// machine's. Fails with the reason if the machine cannot be used. Deleting `context` cancels this.
Future<std::vector<DeviceInfo>> findRemoteDevices(QObject &context, RemoteAddress address);

/// Runs passlight-run in another machine. It sends the job's input files there, and puts the files
/// that come back where a local runner would have written them.
class RemoteRunner : public RunnerProcess {
public:
  RemoteRunner(RunnerJob job, QObject *owner);

private:
  Future<RunnerExit> run(RunnerJob job);
};

} // namespace passlight::client
