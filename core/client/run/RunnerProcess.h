#pragma once

// The interface between a Run and passlight-run, which may be on this machine or on another.

#include "core/client/run/Run.h"

namespace passlight::client {

/// One call of passlight-run. All its paths are on this machine, wherever the device is.
struct RunnerJob {
  /// The device's id, which for another machine is a URL.
  std::string device;
  /// The flags that name no file. Only those of sanitized and profiled runs may, which are local.
  QStringList flags;
  QString bundle;
  EntrySignature entry;
  EntryCall call;
  QString reportFile;
  /// The file for the values that the program prints, or empty.
  QString printedFile;
  /// The folder for the arguments and results, or empty.
  QString saveDirectory;
  int64_t memoryMiB = 0;

  /// Returns the arguments of passlight-run.
  QStringList commandLine() const;
};

/// How passlight-run ended.
struct RunnerExit {
  int status = 0;
  /// The signal that ended the process, or 0.
  int signal = 0;
  /// This is Hang or Memory if the process was killed for exceeding that limit.
  Status exceededLimit = Status::Ok;
  /// Why the job could not be carried out, or empty. The job then has no report.
  std::string problem;
  /// Whether the problem is that the device's machine was lost or never reached.
  bool isDeviceLost = false;
};

/// A running passlight-run. Deleting this object ends it.
class RunnerProcess : public QObject {
  Q_OBJECT

public:
  using QObject::QObject;

  /// Returns how the process ended, once the job's output files are complete. Fails only if the
  /// process could not be started on this machine.
  const Future<RunnerExit> &exit() const { return ended; }

signals:
  /// Emitted with each part of the process's standard output.
  void printed(const QByteArray &output);
  /// Emitted with each part of the process's standard error.
  void logged(const QByteArray &output);

protected:
  Future<RunnerExit> ended;
};

/// Starts the job on the machine that has its device.
RunnerProcess *startRunner(const RunnerJob &job, QObject *owner);

} // namespace passlight::client
