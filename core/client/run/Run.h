#pragma once

#include "core/client/stages/Stage.h"
#include "core/protocol/memory/ThreadTrace.h"
#include "core/protocol/run/RunReport.h"
#include "core/protocol/values/Comparison.h"

#include <QTemporaryDir>

namespace passlight::client {

class ResultChecker;
class RunnerProcess;
struct RunnerExit;

/// Lists the devices through passlight-run, so that a driver's crash or hang is harmless here.
Future<std::vector<DeviceInfo>> findDevices(QObject *context, bool asksDrivers = true);

/// What a run calls, and with what. Runs whose results are compared must have the same.
struct EntryCall {
  /// The function to call. If this is empty, it is `main` or the only public function.
  std::string entry;
  /// The entry's arguments, each as "N=VALUE".
  std::vector<std::string> arguments;
  /// The user's libraries with functions that the program calls. They are code that gets run, so
  /// they must never be taken from a file.
  std::vector<std::string> sharedLibraries;

  bool operator==(const EntryCall &) const = default;
};

/// Whether a profile may sample the workgroups of a large grid, or executes all of them.
enum class ProfileMode : uint8_t { Sampled, Exact };

struct RunOptions {
  DeviceInfo device;
  EntryCall call;
  /// The number of timed repeats. If this is negative, passlight-run chooses.
  int repeats = -1;
  /// The folder to export the bundle to, which is then built for any CPU of this architecture.
  QString bundleDirectory;
  QString saveDirectory;
  /// Whether to compare the results with those of stage 0 on the CPU.
  bool check = false;
  /// Whether to look for memory faults and count bytes instead of time, which needs the CPU.
  bool sanitize = false;
  /// The workgroup whose threads a sanitized run traces.
  std::optional<ThreadChoice> threads;
  /// If this is set, the run profiles the kernels for the stage's chip, and takes no times.
  std::optional<ProfileMode> profile;
  /// Whether a sanitized run looks only for races, and ends at the first.
  bool findsOnlyRaces = false;
  /// Whether to save the values in a folder that lasts as long as the result.
  bool keepValues = false;
  /// Whether to count each kernel's flops, its bytes, and its traffic past the caches.
  bool countWork = false;
  /// Whether to measure the device's peak rates too, if the program has kernels.
  bool measurePeakRates = false;
  /// Whether to stop once the bundle is written.
  bool compileOnly = false;
  Limits limits;
  /// A check lets the sanitizer look for races in each program for this long.
  double raceSeconds = 10;
  /// The variant to run, which `check` raises to at least `Compared`.
  RunVariant variant = RunVariant::Plain;

  /// Returns these options with `more` after their own arguments.
  RunOptions withArguments(const std::vector<std::string> &more) const {
    RunOptions extended = *this;
    extended.call.arguments.insert(extended.call.arguments.end(), more.begin(), more.end());
    return extended;
  }
};

struct RunResult {
  Outcome outcome;
  /// Whether the failure is the fault of the call: its entry, its arguments or its device.
  bool badCall = false;
  /// Whether the device's machine was lost or never reached, which says nothing about the program.
  bool isDeviceLost = false;
  /// Whether the stage was compiled and the program began.
  bool hasStarted = false;
  Manifest manifest;
  RunReport report;
  /// The output holds the first `maxOutputBytes` bytes that the program printed.
  std::string output;
  std::optional<Comparison> check;
  /// The index of Stage::reference().
  int referenceStage = 0;
  /// How long passlight-run took, with loading and all repeats.
  double seconds = 0;
  /// The folder with the files of `report.saved`.
  std::filesystem::path savedIn;
  QString bundle;
  QString threadsFile;
  QString profileFile;
  QString printedFile;
  /// The temporary folder. The paths in this result are valid while it lives.
  std::shared_ptr<QTemporaryDir> scratch;

  std::string referenceTitle() const { return "stage " + std::to_string(referenceStage); }
  /// Returns what is compared. The run must have kept its values.
  RunValues values() const;
};

/// Compiles a stage and runs it in passlight-run. Deleting this object stops the run.
class Run : public QObject {
  Q_OBJECT

public:
  Run(Stage *stage, RunOptions options, QObject *parent = nullptr);
  /// Runs the bundle of an earlier run again, without compiling it.
  Run(const RunResult &earlier, RunOptions options, QObject *parent);

  bool isFinished() const { return gathered.outcome.status != Status::Pending; }
  const RunResult &result() const { return gathered; }
  /// Returns the current step and the time so far: "Compiling: optimizing (3 s)".
  const QString &activity() const { return currentActivity; }

signals:
  void printed(const QByteArray &output);
  /// Emitted when activity() has changed, which it first does after half a second.
  void progressed();
  void finished();

private:
  void updateActivity();
  void setUpFiles();
  CheckCode checkCode() const;
  Future<bool> prepare();
  Future<EntrySignature> findChangedEntry(EntrySignature ofInput);
  Future<Manifest> compilePeakRates();
  Future<bool> exportBundle();
  void launch();
  void collect(const std::shared_ptr<const RunnerExit> &exit);
  Outcome explainDeath(const RunnerExit &exit) const;
  void finish(Outcome outcome);

  QPointer<Stage> stage;
  QPointer<Stage> inputStage;
  RunOptions options;
  std::shared_ptr<QTemporaryDir> scratch;
  /// The folder that holds the bundle, if an earlier run made it.
  std::shared_ptr<QTemporaryDir> earlierScratch;
  int64_t compileNs = 0;
  QElapsedTimer runClock;
  QElapsedTimer wholeClock;
  QString currentActivity;
  QPointer<ResultChecker> checker;
  RunnerProcess *runner = nullptr;
  RunResult gathered;
};

/// Starts a Run. The future never fails: the RunResult has the outcome.
Future<RunResult> runOnce(Stage *stage, RunOptions options, QObject *owner);
/// Works like runOnce(), but only writes the bundle, which runAgain() can then run.
Future<RunResult> compileOnce(Stage *stage, RunOptions options, QObject *owner);
Future<RunResult> runAgain(const RunResult &earlier, RunOptions options, QObject *owner);

/// Compares two runs that have succeeded and kept their values. Never fails. To check a stage
/// against its input, use a ResultChecker.
Future<Comparison> compareWithReference(QObject *context, const RunResult &reference,
                                        const RunResult &result,
                                        const ReferenceVariants &variants = {});

} // namespace passlight::client
