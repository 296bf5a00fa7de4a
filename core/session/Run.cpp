#include "core/session/Run.h"

#include "core/model/Json.h"
#include "core/model/ReportFile.h"
#include "core/session/Coroutine.h"
#include "core/session/stages/EngineStage.h"

#include <QDir>

#include <csignal>

namespace passlight {

static QByteArray contentsOf(const QString &path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// It is removed in silence, since the engine may be removing the folder around it meanwhile.
static std::shared_ptr<QTemporaryDir> makeScratchIn(const QString &folder) {
  return {new QTemporaryDir(folder + "/run-XXXXXX"), [](QTemporaryDir *scratch) {
            scratch->setAutoRemove(false);
            if (scratch->isValid())
              QDir(scratch->path()).removeRecursively();
            delete scratch;
          }};
}

static Outcome replaced() {
  return Outcome::failure(Status::Skipped, "the stage was replaced before it could run");
}

Later<std::vector<DeviceInfo>> findDevices(QObject *context) {
  using Devices = std::vector<DeviceInfo>;
  Later<Devices> later;
  auto scratch = std::make_shared<QTemporaryDir>();
  auto *child = new ChildProcess(context);
  child->onEnd([=] {
    child->deleteLater();
    Json json = Json::parse(contentsOf(scratch->filePath("devices")).toStdString(), nullptr, false);
    constexpr const char *problem =
        "a GPU's driver crashed or hung while it was asked for devices.";
    later.resolve(Result<Devices>::of(json.is_array()
                                          ? json.get<Devices>()
                                          : Devices{{"level-zero", "Intel GPU", true, problem},
                                                    {"cuda", "NVIDIA GPU", true, problem},
                                                    {"cpu", "CPU"}}));
  });
  child->start("passlight-run", {"--list-devices", "--report", scratch->filePath("devices")},
               {.seconds = 20});
  return later;
}

Run::Run(Stage *stage, RunOptions options, QObject *parent)
    : QObject(parent), stage(stage), inputStage(stage->reference()), options(std::move(options)),
      scratch(makeScratchIn(stage->scratchFolder())) {
  connect(
      stage, &QObject::destroyed, this,
      [this] {
        if (!runner)
          finish(replaced());
      },
      Qt::QueuedConnection);
  theResult.savedIn = savePath().toStdString();
  theResult.bundle = bundlePath();
  theResult.threadsFile = scratch->filePath("threads");
  theResult.scratch = scratch;
  theResult.referenceStage = static_cast<int>(inputStage->pipeline().size());
  const QByteArray &program = stage->source().bytes;
  theResult.readsClock = program.contains("rtclock") || program.contains("nanoTime");
  QTimer::singleShot(0, this, [this] {
    prepare().then(this, [this](const Result<bool> &prepared) {
      if (prepared.value && !this->options.compileOnly)
        launch();
      else
        finish(prepared.outcome);
    });
  });
}

QString Run::bundlePath() const {
  return options.bundleDirectory.isEmpty() ? scratch->filePath("bundle") : options.bundleDirectory;
}

QString Run::savePath() const {
  return options.saveDirectory.isEmpty() && (options.check || options.keepValues)
             ? scratch->filePath("saved")
             : options.saveDirectory;
}

Later<bool> Run::prepare() {
  if (!scratch->isValid() || !QDir().mkpath(bundlePath())) {
    theResult.badCall = true;
    co_return Outcome::failure(Status::Error,
                               "cannot create the folder " + bundlePath().toStdString());
  }
  if (!inputStage)
    co_return replaced();
  Result<EntrySignature> entry = co_await inputStage->describeEntry(options.entry);
  if (!entry.value) {
    // An entry that is there but has an unusable type is reported at its line.
    const Diagnostic *error = firstError(entry.outcome.diagnostics);
    theResult.badCall = entry.outcome.status == Status::Error && error->line == 0;
    co_return entry.outcome;
  }
  if (!stage)
    co_return replaced();

  bool isExported = !options.bundleDirectory.isEmpty();
  Stage::BundleRequest request{QDir(bundlePath()).absolutePath().toStdString(),
                               targetOf(options.device),
                               *entry.value,
                               isExported,
                               options.sanitize,
                               options.countWork && !options.sanitize};
  QElapsedTimer clock;
  clock.start();
  Result<Manifest> compiled = co_await stage->compile(request, this);
  compileNs = clock.nsecsElapsed();
  if (!compiled.value) {
    if (compiled.outcome.status != Status::Error && !compiled.outcome.diagnostics.empty())
      compiled.outcome.diagnostics.front().message.insert(0, "compiling the stage to run it: ");
    co_return compiled.outcome;
  }
  theResult.manifest = *compiled.value;
  Result<Manifest> roofs = co_await compileRoofs();
  if (!roofs.value)
    co_return roofs.outcome;
  if (!isExported)
    co_return true;
  Result<bool> written = co_await writeOrigin();
  if (!written.value)
    co_return written.outcome;
  co_return true;
}

Later<Manifest> Run::compileRoofs() {
  QDir folder(QDir(bundlePath()).absoluteFilePath(bundle::roofsFolder));
  if (!options.measureRoofs || options.sanitize || theResult.manifest.kernels.empty()) {
    // An earlier export may have left some, for another target.
    folder.remove(bundle::manifestFile);
    co_return Manifest();
  }
  if (!stage)
    co_return replaced();
  folder.mkpath(".");
  std::string target = targetOf(options.device);
  EngineStage probe(stage->itsEngine(), {readSource(":/roofs.mlir")});
  Stage *last = probe.afterAll(parsePipeline(
      "gpu-launch-sink-index-computations,gpu-kernel-outlining,lower-kernels{target=" + target +
      "},propagate-abi-knowledge"));
  Result<EntrySignature> entry = co_await probe.describeEntry({});
  if (!entry.value)
    co_return entry.outcome;
  Stage::BundleRequest request{.directory = folder.path().toStdString(),
                               .target = target,
                               .entry = *entry.value,
                               .portable = !options.bundleDirectory.isEmpty(),
                               .countsWork = true};
  Result<Manifest> compiled = co_await last->compile(request, &probe);
  if (!compiled.value)
    co_return compiled.outcome;
  co_return *compiled.value;
}

Later<bool> Run::writeOrigin() {
  if (!stage)
    co_return replaced();
  BundleOrigin origin{QFileInfo(stage->source().name).fileName().toStdString(),
                      stage->source().bytes.toStdString(), printPipeline(stage->pipeline()),
                      stage->allowsUnregisteredDialects(), compileNs};
  if (stage->source().isBytecode()) {
    Result<Listing> listed = co_await inputStage->listing({.hasAllConstants = true});
    if (!listed.value)
      co_return listed.outcome;
    origin.text = listed.value->text;
  }
  Later<bool> writing = inBackground(this, [origin, folder = QDir(bundlePath())] {
    writeFile(folder.filePath(bundle::originFile), QByteArray::fromStdString(printOrigin(origin)));
    return true;
  });
  Result<bool> written = co_await writing;
  theResult.badCall = !written.value;
  if (!written.value)
    co_return written.outcome;
  co_return true;
}

void Run::launch() {
  if (isFinished())
    return;
  QStringList arguments{"--for-passlight",
                        "--report",
                        scratch->filePath("report"),
                        "--device",
                        QString::fromStdString(options.device),
                        "--timeout",
                        QString::number(options.limits.seconds)};
  if (options.repeats >= 0)
    arguments += {"--repeat", QString::number(options.repeats)};
  if (options.threads)
    arguments += {"--threads-file=" + theResult.threadsFile,
                  "--threads-launch=" + QString::number(options.threads->launch),
                  "--threads-workgroup=" + QString::number(options.threads->workgroup)};
  if (!savePath().isEmpty())
    arguments += "--save=" + savePath();
  for (const QString &argument : std::as_const(options.arguments))
    arguments += "--arg=" + argument;
  arguments += QDir(bundlePath()).absolutePath();

  theResult.hasStarted = true;
  runner = new ChildProcess(this);
  QProcess *process = &runner->process();
  process->setStandardInputFile(QProcess::nullDevice());
  connect(process, &QProcess::readyReadStandardOutput, this, [this, process] {
    QByteArray output = process->readAllStandardOutput();
    if (theResult.output.size() < longestOutput)
      theResult.output += output.toStdString();
    emit printed(output);
  });
  connect(process, &QProcess::readyReadStandardError, this, [this, process] {
    constexpr size_t longestLog = 256 << 10;
    std::string &log = theResult.outcome.log;
    log += process->readAllStandardError().toStdString();
    log.erase(0, log.size() - std::min(log.size(), longestLog));
  });
  runner->onEnd([this] { collect(); });
  // passlight-run keeps the time itself, since the limit is for each of its repeats.
  runner->start("passlight-run", arguments, {.seconds = 0, .memoryMiB = options.limits.memoryMiB});
}

Outcome Run::explainDeath(const QByteArray &reportText) const {
  const QProcess *process = &runner->process();
  Outcome outcome;
  if (runner->verdict() != Status::Ok)
    outcome = options.limits.explain(runner->verdict());
  else if (process->error() == QProcess::FailedToStart)
    outcome =
        Outcome::failure(Status::Crash, "cannot start: " + process->errorString().toStdString());
  else if (process->exitStatus() == QProcess::NormalExit)
    outcome = Outcome::failure(Status::Crash,
                               "exited with status " + std::to_string(process->exitCode()));
  else if (process->exitCode() == SIGALRM)
    outcome = options.limits.explain(Status::Hang);
  else
    outcome =
        Outcome::failure(Status::Crash, std::string("crashed: ") + strsignal(process->exitCode()));

  Diagnostic &error = outcome.diagnostics.front();
  error.message.insert(0, "the program ");
  const Manifest &manifest = theResult.manifest;
  if (size_t site = reportText.toUInt(); site > 0 && site < manifest.sites.size()) {
    error.message += ", in " + manifest.sites[site].name;
    error.line = manifest.sites[site].sourceLine;
  }
  return outcome;
}

void Run::collect() {
  // With its timeline, a report may take megabytes.
  inBackground(this, [path = scratch->filePath("report")] {
    return parseReportFile("the report", contentsOf(path).toStdString()).report;
  }).then(this, [this](const Result<RunReport> &read) {
    if (!read.value)
      return finish(explainDeath(contentsOf(scratch->filePath("report"))));
    RunReport &report = theResult.report = *read.value;
    report.compileNs = compileNs;
    theResult.badCall = report.badCall;
    if (!report.error.empty())
      return finish(
          {Status::Error, {{Severity::Error, report.error, report.errorSite.sourceLine}}});
    if (options.check && inputStage)
      checkAgainstInput();
    else
      finish({Status::Ok});
  });
}

void Run::checkAgainstInput() {
  runReference(inputStage, options, this).then(this, [this](const Result<RunResult> &reference) {
    compareWithReference(this, *reference.value, theResult)
        .then(this, [this](const Result<Comparison> &compared) {
          theResult.check = *compared.value;
          finish({Status::Ok});
        });
  });
}

Later<RunResult> runReference(Stage *input, const RunOptions &options, QObject *owner) {
  return runOnce(input,
                 {.entry = options.entry,
                  .repeats = 0,
                  .arguments = options.arguments,
                  .keepValues = true,
                  .limits = options.limits},
                 owner);
}

static Comparison compare(const RunResult &reference, const RunResult &result) {
  if (!reference.outcome.ok())
    return {Verdict::Inconclusive,
            result.referenceTitle() + " does not run: " + reference.outcome.errorMessage()};
  Comparison comparison =
      compareRuns({reference.output, reference.savedIn, result.referenceTitle()},
                  {result.output, result.savedIn});
  if (result.readsClock && comparison.verdict == Verdict::Different &&
      compareRuns({"", reference.savedIn}, {"", result.savedIn}).verdict != Verdict::Different)
    return {Verdict::Inconclusive, "the program reads the clock, and " + comparison.explanation};
  return comparison;
}

Later<Comparison> compareWithReference(QObject *context, const RunResult &reference,
                                       const RunResult &result) {
  return inBackground(context, [=]() -> Comparison {
    try {
      return compare(reference, result);
    } catch (const std::exception &error) {
      return {Verdict::Inconclusive, error.what()};
    }
  });
}

Later<RunResult> runOnce(Stage *stage, RunOptions options, QObject *owner) {
  Later<RunResult> later;
  auto *run = new Run(stage, std::move(options), owner);
  QObject::connect(run, &Run::finished, owner, [run, later] {
    run->deleteLater();
    later.resolve(Result<RunResult>::of(run->result()));
  });
  return later;
}

void Run::finish(Outcome outcome) {
  if (isFinished())
    return;
  outcome.log.insert(0, theResult.outcome.log);
  theResult.outcome = std::move(outcome);
  emit finished();
}

} // namespace passlight
