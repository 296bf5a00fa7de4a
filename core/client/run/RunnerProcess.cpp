#include "core/client/run/RunnerProcess.h"

#include "core/client/run/LocalRunner.h"
#include "core/client/run/RemoteRunner.h"

namespace passlight::client {

QStringList RunnerJob::commandLine() const {
  QStringList arguments{"--for-passlight", "--report", reportFile};
  arguments += {"--device", QString::fromStdString(device)};
  arguments += {"--memory-limit", QString::number(memoryMiB)};
  arguments += flags;
  if (!printedFile.isEmpty())
    arguments += "--printed-file=" + printedFile;
  if (!saveDirectory.isEmpty())
    arguments += "--save=" + saveDirectory;
  for (const std::string &argument : call.arguments)
    arguments += QString::fromStdString("--arg=" + argument);
  for (const std::string &library : call.sharedLibraries)
    arguments += QString::fromStdString("--shared-libs=" + library);
  return arguments << bundle;
}

RunnerProcess *startRunner(const RunnerJob &job, QObject *owner) {
  if (isRemote(job.device))
    return new RemoteRunner(job, owner);
  return new LocalRunner(job, owner);
}

} // namespace passlight::client
