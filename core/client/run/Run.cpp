#include "core/client/run/Run.h"

#include "core/client/run/RemoteAddress.h"
#include "core/client/run/ResultChecker.h"
#include "core/client/run/RunnerProcess.h"
#include "core/client/stages/EngineStage.h"
#include "core/protocol/Json.h"
#include "core/protocol/run/ReportFile.h"
#include "core/protocol/run/RunTables.h"
#include "core/protocol/values/GeneratedInputs.h"
#include "core/protocol/values/PrintedValues.h"
#include "core/support/OutputFile.h"
#include "core/support/qt/Coroutine.h"

#include <QCoreApplication>
#include <QDirIterator>
#include <QLoggingCategory>
#include <QTemporaryFile>

#include <csignal>

namespace passlight::client {

static Q_LOGGING_CATEGORY(runLog, "passlight.run", QtWarningMsg);

/// Makes a folder that is removed without QTemporaryDir's warning on failure, since the engine
/// may be removing the folder around it meanwhile.
static std::shared_ptr<QTemporaryDir> makeScratchIn(const QString &folder) {
  return {new QTemporaryDir(folder + "/run-XXXXXX"), [](QTemporaryDir *scratch) {
            scratch->setAutoRemove(false);
            if (scratch->isValid())
              QDir(scratch->path()).removeRecursively();
            delete scratch;
          }};
}

static Outcome stageReplaced() {
  return Outcome::failure(Status::Skipped, "the stage was replaced before it could run");
}

/// Returns whether the bundle may run on a CPU that lacks the extensions of this machine's.
static bool needsPortableCode(const RunOptions &options) {
  return !options.bundleDirectory.isEmpty() || isRemote(options.device.id);
}

Future<std::vector<DeviceInfo>> findDevices(QObject *context, bool asksDrivers) {
  using Devices = std::vector<DeviceInfo>;
  Future<Devices> future;
  // The file has no name, so a signal cannot leave it behind.
  auto answer = std::make_shared<QTemporaryFile>();
  answer->open();
  QString path =
      QString("/proc/%1/fd/%2").arg(QCoreApplication::applicationPid()).arg(answer->handle());
  auto *child = new ChildProcess(context);
  child->onEnd([=] {
    child->deleteLater();
    Json json = Json::parse(answer->readAll().toStdString(), nullptr, false);
    if (!json.is_array() && asksDrivers)
      return findDevices(context, /*asksDrivers=*/false).forwardTo(context, future);
    future.resolve(
        Result<Devices>::of(json.is_array() ? json.get<Devices>() : Devices{{.name = "CPU"}}));
  });
  QStringList arguments{"--for-passlight", "--list-devices", "--report", path};
  child->start("passlight-run", asksDrivers ? arguments : arguments << "--no-drivers",
               {.seconds = 20});
  return future;
}

Run::Run(Stage *stage, RunOptions options, QObject *parent)
    : QObject(parent), stage(stage), inputStage(stage->reference()), options(std::move(options)),
      scratch(makeScratchIn(stage->engine.scratchFolder())) {
  auto giveUpUnlessLaunched = [this] {
    if (!runner)
      finish(stageReplaced());
  };
  connect(stage, &QObject::destroyed, this, giveUpUnlessLaunched, Qt::QueuedConnection);
  gathered.bundle = scratch->filePath("bundle");
  setUpFiles();
  gathered.referenceStage = inputStage->index();
  wholeClock.start();
  auto *ticks = new QTimer(this);
  connect(ticks, &QTimer::timeout, this, &Run::updateActivity);
  connect(this, &Run::finished, ticks, &QTimer::stop);
  ticks->start(std::chrono::milliseconds(500));
  QTimer::singleShot(0, this, [this] {
    prepare().then(this, [this](const Result<bool> &prepared) {
      if (prepared.value && !this->options.compileOnly)
        launch();
      else
        finish(prepared.outcome);
    });
  });
}

Run::Run(const RunResult &earlier, RunOptions options, QObject *parent)
    : QObject(parent), options(std::move(options)), scratch(makeScratchIn(earlier.scratch->path())),
      earlierScratch(earlier.scratch) {
  gathered.manifest = earlier.manifest;
  gathered.bundle = earlier.bundle;
  gathered.referenceStage = earlier.referenceStage;
  setUpFiles();
  QTimer::singleShot(0, this, &Run::launch);
}

void Run::updateActivity() {
  auto show = [this](const QString &step) {
    currentActivity = step + QString(" (%1 s)").arg(wholeClock.elapsed() / 1000);
    emit progressed();
  };
  if (checker)
    return show("Checking: " + QString::fromStdString(checker->activity()));
  if (runner)
    return show("Running on " + QString::fromStdString(options.device.id));
  inBackground(this, [path = scratch->filePath("progress")] {
    return QString::fromStdString(contentsOf(path)).trimmed().section('\n', -1);
  }).then(this, [=, this](const Result<QString> &step) {
    if (!runner && !isFinished())
      show(step.value && !step.value->isEmpty() ? "Compiling: " + *step.value : "Compiling");
  });
}

void Run::setUpFiles() {
  // The sanitizer and the profiler only simulate, which another machine would do no better.
  if (options.sanitize || options.profile)
    options.device.id = withoutMachine(options.device.id);
  if (options.saveDirectory.isEmpty() && (options.check || options.keepValues))
    options.saveDirectory = scratch->filePath("saved");
  gathered.savedIn = options.saveDirectory.toStdString();
  gathered.threadsFile = scratch->filePath("threads");
  gathered.profileFile = scratch->filePath("profile");
  gathered.printedFile = scratch->filePath("printed");
  gathered.scratch = scratch;
  if (options.check)
    options.variant = std::max(options.variant, RunVariant::Compared);
}

RunValues RunResult::values() const {
  return {output, savedIn, referenceTitle(), printedFile.toStdString(), manifest.entry};
}

/// Returns the instrumentation to compile in. Code that is timed or exported gets none.
CheckCode Run::checkCode() const {
  if (options.variant >= RunVariant::Reference)
    return CheckCode::Reference;
  bool isPlain = options.repeats != 0 || !options.bundleDirectory.isEmpty();
  return options.variant == RunVariant::Compared && !isPlain ? CheckCode::Fills : CheckCode::None;
}

/// A lowered entry no longer shows its buffers, so this goes back to the last stage where it does.
/// Fails unless a pass has changed what the entry takes or returns by then.
Future<EntrySignature> Run::findChangedEntry(EntrySignature ofInput) {
  for (QPointer<Stage> earlier = stage ? stage->previous() : nullptr; earlier;
       earlier = earlier ? earlier->previous() : nullptr) {
    Result<EntrySignature> described = co_await earlier->describeEntry(ofInput.name);
    if (!described.value)
      continue;
    EntrySignature changed = *described.value;
    if (changed.arguments.size() == ofInput.arguments.size() &&
        changed.results.size() == ofInput.results.size())
      break;
    keepInputsOf(ofInput, changed);
    co_return changed;
  }
  co_return Outcome::failure(Status::Skipped, "the entry is as it was");
}

Future<bool> Run::prepare() {
  if (!scratch->isValid() || !QDir().mkpath(gathered.bundle))
    co_return Outcome::failure(Status::Error,
                               "cannot create the folder " + gathered.bundle.toStdString());
  if (!inputStage)
    co_return stageReplaced();
  Result<EntrySignature> entry = co_await inputStage->describeEntry(options.call.entry);
  if (!entry.value) {
    // An entry that is there but has an unusable type is reported at its line.
    const Diagnostic *error = firstError(entry.outcome.diagnostics);
    gathered.badCall = entry.outcome.status == Status::Error && error->line == 0;
    co_return entry.outcome;
  }
  if (!stage)
    co_return stageReplaced();

  bool isExported = !options.bundleDirectory.isEmpty();
  bool countsWork = options.countWork && !options.sanitize;
  // Tracers take half as long again to compile, and a bundle without roofs makes no roofline.
  bool countsTraffic = countsWork && (options.measurePeakRates || !isExported);
  Tracing tracing = countsTraffic ? Tracing::ForTraffic : Tracing::None;
  QFileInfo progress(scratch->filePath("progress"));
  Stage::BundleRequest request{.directory = QDir(gathered.bundle).absolutePath().toStdString(),
                               .format = options.device.target.format,
                               .entry = *entry.value,
                               .portable = needsPortableCode(options),
                               .sanitize = options.sanitize,
                               .countsWork = countsWork,
                               .tracing = options.profile ? Tracing::ForProfile : tracing,
                               .checkCode = checkCode(),
                               .progressFile = progress.absoluteFilePath().toStdString()};
  QElapsedTimer clock;
  clock.start();
  Result<Manifest> compiled = co_await stage->compile(request, this);
  if (compiled.outcome.status == Status::Error) {
    Result<EntrySignature> changed = co_await findChangedEntry(request.entry);
    if (changed.value && stage) {
      request.entry = *changed.value;
      clock.start();
      compiled = co_await stage->compile(request, this);
    }
  }
  compileNs = clock.nsecsElapsed();
  if (!compiled.value) {
    if (compiled.outcome.status != Status::Error && !compiled.outcome.diagnostics.empty())
      compiled.outcome.diagnostics.front().message.insert(0, "compiling the stage to run it: ");
    co_return compiled.outcome;
  }
  gathered.manifest = *compiled.value;
  Result<Manifest> peakRates = co_await compilePeakRates();
  if (!peakRates.value)
    co_return peakRates.outcome;
  if (!isExported)
    co_return true;
  co_return co_await exportBundle();
}

Future<Manifest> Run::compilePeakRates() {
  QDir folder(QDir(gathered.bundle).absoluteFilePath(bundle::peakRatesFolder));
  if (!options.measurePeakRates || options.sanitize || gathered.manifest.kernels.empty())
    co_return Manifest();
  if (!stage)
    co_return stageReplaced();
  folder.mkpath(".");
  EngineStage probe(stage->engine, {.source = readSource(":/roofs.mlir"),
                                    .target = {.device = options.device.target}});
  Stage *last = probe.afterAll(parsePipeline("gpu-launch-sink-index-computations,gpu-kernel-"
                                             "outlining,lower-kernels,propagate-abi-knowledge"));
  Result<EntrySignature> entry = co_await probe.describeEntry({});
  if (!entry.value)
    co_return entry.outcome;
  Stage::BundleRequest request{.directory = folder.path().toStdString(),
                               .format = options.device.target.format,
                               .entry = *entry.value,
                               .portable = needsPortableCode(options),
                               .countsWork = true};
  co_return co_await last->compile(request, &probe);
}

static void copyBundle(const QDir &from, const QString &to) {
  std::vector<std::string> names;
  for (QDirIterator files(from.path(), QDir::Files, QDirIterator::Subdirectories); files.hasNext();)
    names.push_back(from.relativeFilePath(files.next()).toStdString());
  OutputFolder folder(to.toStdString(), OutputFolder::Kind::Bundle);
  folder.prepare(names);
  for (const std::string &name : names)
    folder.write(name, contentsOf(from.filePath(QString::fromStdString(name))));
}

Future<bool> Run::exportBundle() {
  if (!stage)
    co_return stageReplaced();
  BundleOrigin origin{QFileInfo(stage->source().name).fileName().toStdString(),
                      stage->source().bytes.toStdString(),
                      printPipeline(stage->pipeline()),
                      stage->allowsUnregisteredDialects(),
                      compileNs,
                      stage->target()};
  if (stage->source().isBytecode()) {
    Result<Listing> listed = co_await inputStage->listing({.hasAllConstants = true});
    if (!listed.value)
      co_return listed.outcome;
    origin.text = listed.value->text;
  }
  Future<bool> writing = inBackground(this, [origin, folder = QDir(gathered.bundle),
                                             to = options.bundleDirectory] {
    writeFile(folder.filePath(bundle::originFile), QByteArray::fromStdString(printOrigin(origin)));
    copyBundle(folder, to);
    return true;
  });
  Result<bool> written = co_await writing;
  gathered.badCall = !written.value;
  co_return written;
}

void Run::launch() {
  if (isFinished())
    return;
  QStringList flags{"--timeout", QString::number(options.limits.seconds)};
  flags += {"--variant", QString::number(static_cast<int>(options.variant))};
  if (!options.measurePeakRates)
    flags += "--no-roofs";
  if (options.findsOnlyRaces)
    flags += "--only-races";
  if (options.repeats >= 0)
    flags += {"--repeat", QString::number(options.repeats)};
  if (options.threads)
    flags += {"--threads-file=" + gathered.threadsFile,
              "--threads-launch=" + QString::number(options.threads->launch),
              "--threads-workgroup=" + QString::number(options.threads->workgroup)};
  if (options.profile)
    flags += "--profile-file=" + gathered.profileFile;
  if (options.profile == ProfileMode::Exact)
    flags += "--profile-exactly";
  RunnerJob job{.device = options.device.id,
                .flags = flags,
                .bundle = QDir(gathered.bundle).absolutePath(),
                .entry = gathered.manifest.entry,
                .call = options.call,
                .reportFile = scratch->filePath("report"),
                .printedFile = options.check || options.keepValues ? gathered.printedFile : "",
                .saveDirectory = options.saveDirectory,
                .memoryMiB = options.limits.memoryMiB};

  qCDebug(runLog) << "passlight-run" << job.commandLine();
  gathered.hasStarted = true;
  runClock.start();
  runner = startRunner(job, this);
  connect(runner, &RunnerProcess::printed, this, [this](const QByteArray &output) {
    size_t room = maxOutputBytes - gathered.output.size();
    gathered.output.append(output.constData(), std::min<size_t>(output.size(), room));
    emit printed(output);
  });
  connect(runner, &RunnerProcess::logged, this, [this](const QByteArray &output) {
    constexpr size_t maxLogBytes = 256 << 10;
    std::string &log = gathered.outcome.log;
    log += output.toStdString();
    log.erase(0, log.size() - std::min(log.size(), maxLogBytes));
  });
  runner->exit().then(this, [this](const Result<RunnerExit> &exit) {
    if (exit.value)
      collect(exit.value);
    else
      finish(exit.outcome);
  });
}

static Outcome outcomeOfRunner(const RunnerExit &exit, Limits limits) {
  if (exit.exceededLimit != Status::Ok)
    return limits.explain(exit.exceededLimit);
  if (exit.signal == 0)
    return Outcome::failure(Status::Crash, "exited with status " + std::to_string(exit.status));
  if (exit.signal == SIGALRM)
    return limits.explain(Status::Hang);
  return Outcome::failure(Status::Crash, std::string("crashed: ") + strsignal(exit.signal));
}

Outcome Run::explainDeath(const RunnerExit &exit) const {
  Outcome outcome = outcomeOfRunner(exit, options.limits);
  Diagnostic &error = outcome.diagnostics.front();
  error.message.insert(0, "the program ");
  // A signal leaves "SITE LINE CAUSE" in place of the report.
  QString last = QString::fromStdString(contentsOf(scratch->filePath("report")));
  if (QString cause = last.section(' ', 2); !last.startsWith('{') && !cause.isEmpty())
    error.message = cause.toStdString();
  const Manifest &manifest = gathered.manifest;
  if (size_t site = last.section(' ', 0, 0).toUInt(); site > 0 && site < manifest.sites.size()) {
    error.message += ", in " + manifest.sites[site].name;
    error.line = manifest.sites[site].sourceLine;
  }
  if (int line = last.section(' ', 1, 1).toInt(); line > 0)
    error.line = line;
  return outcome;
}

void Run::collect(const std::shared_ptr<const RunnerExit> &exit) {
  gathered.seconds = static_cast<double>(runClock.nsecsElapsed()) / 1e9;
  if (!exit->problem.empty()) {
    gathered.badCall = true;
    gathered.isDeviceLost = exit->isDeviceLost;
    return finish(Outcome::failure(Status::Error, exit->problem));
  }
  // With its timeline, a report may take megabytes.
  inBackground(this, [path = scratch->filePath("report")] {
    return parseReportFile("the report", contentsOf(path)).report;
  }).then(this, [this, exit](const Result<RunReport> &read) {
    if (!read.value)
      return finish(explainDeath(*exit));
    RunReport &report = gathered.report = *read.value;
    report.compileNs = compileNs;
    gathered.badCall = report.badCall;
    bool hasCrashed = exit->status == programFaultStatus;
    if (!report.error.empty())
      return finish({hasCrashed ? Status::Crash : Status::Error,
                     {{Severity::Error, report.error, report.errorSite.sourceLine}}});
    if (!options.check)
      return finish({Status::Ok});
    RunResult ran = gathered;
    ran.outcome.status = Status::Ok;
    checker = new ResultChecker(inputStage, options, this);
    checker->check(stage, ran, options.device).then(this, [this](const auto &compared) {
      gathered.check = *compared.value;
      finish({Status::Ok});
    });
  });
}

Future<Comparison> compareWithReference(QObject *context, const RunResult &reference,
                                        const RunResult &result,
                                        const ReferenceVariants &variants) {
  return inBackground(context, [=]() -> Comparison {
    try {
      return compareRuns(reference.values(), result.values(), variants);
    } catch (const std::exception &error) {
      return {Verdict::Inconclusive, error.what()};
    }
  });
}

static Future<RunResult> whenFinished(Run *run, QObject *owner) {
  Future<RunResult> future;
  QObject::connect(run, &Run::finished, owner, [run, future] {
    run->deleteLater();
    future.resolve(Result<RunResult>::of(run->result()));
  });
  return future;
}

Future<RunResult> runOnce(Stage *stage, RunOptions options, QObject *owner) {
  return whenFinished(new Run(stage, std::move(options), owner), owner);
}

Future<RunResult> compileOnce(Stage *stage, RunOptions options, QObject *owner) {
  options.compileOnly = true;
  return runOnce(stage, std::move(options), owner);
}

Future<RunResult> runAgain(const RunResult &earlier, RunOptions options, QObject *owner) {
  return whenFinished(new Run(earlier, std::move(options), owner), owner);
}

void Run::finish(Outcome outcome) {
  if (isFinished())
    return;
  outcome.log.insert(0, gathered.outcome.log);
  if (int count = gathered.manifest.generatedConstants; count > 0 && outcome.ok())
    outcome.diagnostics.push_back({Severity::Warning, describeGeneratedConstants(count)});
  gathered.outcome = std::move(outcome);
  emit finished();
}

} // namespace passlight::client
