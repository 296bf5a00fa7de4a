#pragma once

#include "core/workbench/runs/RunHistory.h"

namespace passlight::workbench {

/// Runs one stage at a time, and adds each run to the history.
class StageRunner : public QObject {
  Q_OBJECT

public:
  StageRunner(Session &session, DeviceList &devices, RunHistory &history);

  /// Returns the user's choices for everything that runs the program, such as the entry function.
  const RunOptions &settings() const { return chosen; }
  void setSettings(RunOptions settings);
  void setSanitized(bool isSanitized) { chosen.sanitize = isSanitized; }
  /// Returns settings() with the session's device and limits.
  RunOptions options() const;
  /// Returns the options with which a sweep estimates times for the target, and needs no GPU.
  RunOptions estimatingOptions() const;

  /// Runs the stage. If it is lowered for a chosen chip of another kind than the device, the last
  /// stage before that lowering runs in its place.
  void run(int stageIndex);
  void stop();
  bool isRunning() const { return running != nullptr; }
  /// Returns what the run is doing, or an empty string if there is no run or it has not yet said.
  QString activity() const { return running ? running->activity() : QString(); }

  /// Adds a report from elsewhere to the history as a run of the last stage, once that is ready.
  /// Chooses the target that the bundle was made for, even if this machine has no such device.
  void importReport(const RunReport &report, const TargetChoice &target);
  /// Drops the run in progress and clears the history.
  void reset();

signals:
  void settingsChanged();
  /// Emitted before anything is timed. Background work should pause, and other measurements stop.
  void aboutToTime();
  /// Emitted when a run has begun or ended, and after reset().
  void stateChanged();
  void progressed();
  void printed(const QByteArray &output);

private:
  void finish(PastRun past);
  void finishImport();

  Session &session;
  DeviceList &devices;
  RunHistory &history;
  RunOptions chosen;
  Run *running = nullptr;
  /// The peak rates by device id, which are measured during the first run on each device.
  std::map<std::string, PeakRates> peakRates;
  /// The imported run that is waiting for its stage, and the input that it belongs to.
  std::optional<PastRun> imported;
  QByteArray importedInput;
  LatestRequest importing;
};

} // namespace passlight::workbench
