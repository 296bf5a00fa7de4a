#include "core/session/Run.h"

#include "core/model/Json.h"

#include <QDir>

#include <csignal>

namespace passlight {

static QByteArray contentsOf(const QString &path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

Later<std::vector<DeviceInfo>> findDevices(QObject *context) {
  using Devices = std::vector<DeviceInfo>;
  Later<Devices> later;
  auto scratch = std::make_shared<QTemporaryDir>();
  auto *child = new ChildProcess(context);
  child->onEnd([=] {
    child->deleteLater();
    Json json = Json::parse(contentsOf(scratch->filePath("devices")).toStdString(), nullptr, false);
    later.resolve(Result<Devices>::of(
        json.is_array() ? json.get<Devices>()
                        : Devices{{"level-zero", "Intel GPU", true,
                                   "its driver crashed or hung while it was asked for devices."},
                                  {"cpu", "CPU"}}));
  });
  child->start("passlight-run", {"--list-devices", "--report", scratch->filePath("devices")},
               {.seconds = 20});
  return later;
}

Run::Run(Stage *stage, RunOptions options, QObject *parent)
    : QObject(parent), stage(stage), inputStage(stage->root()), options(std::move(options)),
      scratch(std::make_shared<QTemporaryDir>(stage->scratchFolder() + "/run-XXXXXX")) {
  connect(
      stage, &QObject::destroyed, this,
      [this] {
        if (!runner)
          finish(Outcome::failure(Status::Skipped, "the stage was replaced before it could run"));
      },
      Qt::QueuedConnection);
  QTimer::singleShot(0, this, &Run::start);
}

QString Run::bundlePath() const {
  return options.bundleDirectory.isEmpty() ? scratch->filePath("bundle") : options.bundleDirectory;
}

QString Run::savePath() const {
  return options.saveDirectory.isEmpty() && (options.check || options.keepValues)
             ? scratch->filePath("saved")
             : options.saveDirectory;
}

void Run::start() {
  if (!inputStage)
    return;
  if (!scratch->isValid() || !QDir().mkpath(bundlePath())) {
    theResult.badCall = true;
    return finish(
        Outcome::failure(Status::Error, "cannot create the folder " + bundlePath().toStdString()));
  }
  inputStage->describeEntry(options.entry).then(this, [this](const Result<EntrySignature> &entry) {
    if (entry.value)
      return compile(*entry.value);
    // An entry that is there but has an unusable type is reported at its line.
    const Diagnostic *error = firstError(entry.outcome.diagnostics);
    theResult.badCall = entry.outcome.status == Status::Error && error->line == 0;
    finish(entry.outcome);
  });
}

void Run::compile(const EntrySignature &entry) {
  if (!stage)
    return;
  Stage::BundleRequest request{QDir(bundlePath()).absolutePath().toStdString(),
                               targetOf(options.device), entry, !options.bundleDirectory.isEmpty(),
                               options.sanitize};
  stage->compile(request, this).then(this, [this](const Result<Manifest> &compiled) {
    if (compiled.value) {
      manifest = *compiled.value;
      return launch();
    }
    Outcome outcome = compiled.outcome;
    if (outcome.status != Status::Error && !outcome.diagnostics.empty())
      outcome.diagnostics.front().message.insert(0, "compiling the stage to run it: ");
    finish(outcome);
  });
}

void Run::launch() {
  if (isFinished())
    return;
  QStringList arguments{"--report",  scratch->filePath("report"),
                        "--device",  QString::fromStdString(options.device),
                        "--timeout", QString::number(options.limits.seconds)};
  if (options.repeats >= 0)
    arguments += {"--repeat", QString::number(options.repeats)};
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
  if (size_t site = reportText.toUInt(); site > 0 && site < manifest.sites.size()) {
    error.message += ", in " + manifest.sites[site].name;
    error.line = manifest.sites[site].sourceLine;
  }
  return outcome;
}

void Run::collect() {
  QByteArray text = contentsOf(scratch->filePath("report"));
  Json json = Json::parse(text.toStdString(), nullptr, false);
  Outcome outcome{Status::Ok};
  if (!json.is_object()) {
    outcome = explainDeath(text);
  } else if (const RunReport &report = theResult.report = json; !report.error.empty()) {
    theResult.badCall = report.badCall;
    outcome = {Status::Error, {{Severity::Error, report.error, report.errorSite.sourceLine}}};
  }
  if (options.keepValues) {
    theResult.savedIn = savePath().toStdString();
    theResult.scratch = scratch;
  }
  if (outcome.ok() && options.check && inputStage)
    checkAgainstInput();
  else
    finish(outcome);
}

void Run::checkAgainstInput() {
  RunOptions reference{.entry = options.entry,
                       .repeats = 0,
                       .arguments = options.arguments,
                       .saveDirectory = scratch->filePath("reference"),
                       .limits = options.limits};
  auto *other = new Run(inputStage, reference, this);
  connect(other, &Run::finished, this, [this, other, reference] {
    if (!other->result().outcome.ok()) {
      theResult.check = {Verdict::Inconclusive,
                         "stage 0 does not run: " + other->result().outcome.errorMessage()};
      return finish({Status::Ok});
    }
    const QByteArray &program = inputStage ? inputStage->source().bytes : QByteArray();
    bool readsClock = program.contains("rtclock") || program.contains("nanoTime");
    RunValues expected{other->result().output, reference.saveDirectory.toStdString()};
    RunValues actual{theResult.output, savePath().toStdString()};
    inBackground(this, [=] {
      Comparison comparison = compareRuns(expected, actual);
      if (readsClock && comparison.verdict == Verdict::Different &&
          compareRuns({"", expected.saved}, {"", actual.saved}).verdict != Verdict::Different)
        comparison = {Verdict::Inconclusive,
                      "the program reads the clock, and " + comparison.explanation};
      return comparison;
    }).then(this, [this](const auto &compared) {
      if (compared.value)
        theResult.check = *compared.value;
      finish(compared.outcome);
    });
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
