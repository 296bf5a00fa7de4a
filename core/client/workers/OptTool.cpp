#include "core/client/workers/OptTool.h"

#include "core/ir/text/ToolOutput.h"
#include "core/protocol/pipeline/PassGuard.h"
#include "core/protocol/pipeline/Schedule.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"
#include "core/support/qt/Coroutine.h"

#include <QFileInfo>
#include <QStandardPaths>

namespace passlight::client {

Toolchain locate(Toolchain toolchain) {
  for (auto *plugins : {&toolchain.dialectPlugins, &toolchain.passPlugins}) {
    for (std::string &path : *plugins) {
      QFileInfo file(QString::fromStdString(path));
      if (!file.isFile())
        throw InputError("cannot load the plugin " + path + ": there is no such file");
      path = file.absoluteFilePath().toStdString();
    }
  }
  for (const std::string &variable : toolchain.toolEnvironment)
    if (variable.starts_with('=') || variable.find('=') == npos)
      throw InputError("the tool's environment takes NAME=VALUE, and not '" + variable + "'");
  if (toolchain.optTool.empty() &&
      !(toolchain.toolArguments.empty() && toolchain.toolEnvironment.empty()))
    throw InputError("arguments and environment variables are for an opt tool, and none is chosen");
  if (QString tool = QString::fromStdString(toolchain.optTool); !tool.isEmpty()) {
    QString found = QStandardPaths::findExecutable(
        tool.contains('/') ? QFileInfo(tool).absoluteFilePath() : tool);
    if (found.isEmpty())
      throw InputError("cannot run " + toolchain.optTool + ": there is no such program" +
                       (tool.contains('/') ? "" : " on the PATH"));
    toolchain.optTool = found.toStdString();
  }
  return toolchain;
}

static std::string nameOf(const Toolchain &toolchain) {
  return toolchain.optTool.substr(toolchain.optTool.rfind('/') + 1);
}

/// A stack dump counts as a crash too, since a wrapper script turns a crash into an exit status.
static Outcome outcomeOfTool(std::string_view printed, const std::string &tool, bool hasCrashed,
                             int exitCode) {
  constexpr size_t maxLogBytes = 256 << 10;
  Outcome outcome = readToolMessages(printed);
  if (size_t size = outcome.log.size(); size > maxLogBytes)
    outcome.log.replace(0, size - maxLogBytes,
                        "[Only the last " + formatBytes(maxLogBytes) +
                            " of the output are kept.]\n");
  if (hasCrashed || (exitCode != 0 && outcome.log.find("Stack dump:") != std::string::npos)) {
    outcome.status = Status::Crash;
    outcome.diagnostics.insert(outcome.diagnostics.begin(), {Severity::Error, "crashed"});
    return outcome;
  }
  if (exitCode != 0 && !firstError(outcome.diagnostics))
    outcome.diagnostics.push_back(
        {Severity::Error,
         tool + " ended with status " + std::to_string(exitCode) +
             (outcome.log.empty() ? "" : ": " + std::string(splitLines(trim(outcome.log))[0]))});
  outcome.status = firstError(outcome.diagnostics) ? Status::Error : Status::Ok;
  return outcome;
}

QProcessEnvironment environmentOfTool(const Toolchain &toolchain) {
  QProcessEnvironment environment = environmentWithSymbolizer();
  for (const std::string &variable : toolchain.toolEnvironment) {
    QString text = QString::fromStdString(variable);
    environment.insert(text.section('=', 0, 0), text.section('=', 1));
  }
  return environment;
}

Future<ToolRun> runTool(QObject *owner, Engine &engine, const Toolchain &toolchain,
                        const QStringList &arguments,
                        const std::shared_ptr<const ScratchFile> &input, Limits limits) {
  auto output = std::make_shared<ScratchFile>(engine.scratchFolder());
  auto messages = std::make_shared<const ScratchFile>(engine.scratchFolder());
  auto *child = new ChildProcess(owner);
  child->includeItsChildren();
  QProcess &process = child->process();
  process.setProcessEnvironment(environmentOfTool(toolchain));
  process.setStandardInputFile(input ? input->readablePath() : QProcess::nullDevice());
  process.setProcessChannelMode(QProcess::MergedChannels);
  process.setStandardOutputFile(messages->path());
  QElapsedTimer clock;
  clock.start();
  Future<ToolRun> future;
  child->onEnd([=, &process, tool = nameOf(toolchain), keptInput = input] {
    child->deleteLater();
    output->hold();
    std::optional<Outcome> stopped;
    if (process.error() == QProcess::FailedToStart)
      stopped = Outcome::failure(Status::Error,
                                 "cannot run " + tool + ": " + process.errorString().toStdString());
    else if (child->exceededLimit() != Status::Ok)
      stopped = limits.explain(child->exceededLimit());
    inBackground(owner, [=, nanoseconds = clock.nsecsElapsed(), code = process.exitCode(),
                         hasCrashed = process.exitStatus() == QProcess::CrashExit] {
      Result<ToolRun> run = Result<ToolRun>::of({output, messages->read(16 << 20), nanoseconds});
      run.outcome = outcomeOfTool(run.value->printed, tool, hasCrashed, code);
      if (stopped)
        run.outcome = {stopped->status, stopped->diagnostics, run.outcome.log};
      return run;
    }).then(owner, [future](const auto &ran) { future.resolve(*ran.value); });
  });
  QStringList all;
  for (const std::string &flag : toolchain.pluginFlags())
    all += QString::fromStdString(flag);
  for (const std::string &argument : toolchain.toolArguments)
    all += QString::fromStdString(argument);
  child->start(QString::fromStdString(toolchain.optTool),
               all << arguments << "-o" << output->path(), limits);
  return future;
}

Future<PassCatalog> catalogOfTool(Engine &engine, Toolchain toolchain) {
  Future<ToolRun> asked = runTool(&engine, engine, toolchain, {"--help"}, nullptr, {});
  Result<ToolRun> help = co_await asked;
  PassCatalog catalog = parseHelpText(help.value->printed);
  if (catalog.entries.empty())
    co_return Outcome::failure(Status::Error,
                               nameOf(toolchain) +
                                   " is no opt tool for MLIR, as its --help lists no passes" +
                                   (help.outcome.ok() ? "" : ": " + help.outcome.errorMessage()));
  co_return catalog;
}

/// Asks the tool how it nests a pass, or what a pipeline is made of, by running it on no ops.
static Future<Pipeline> askForSteps(Engine &engine, Toolchain toolchain, PassStep step,
                                    std::shared_ptr<const PassCatalog> catalog) {
  // The tool does run the step, and a pass may write a file even for an empty module. A step that
  // is not safe stays as it is, and its stage reports that.
  Future<bool> guarding = inBackground(&engine, [step, catalog] {
    guardToolStep(step, {});
    return catalog->find(step.pass)->isPipeline || !isUnsafeStep(step);
  });
  Result<bool> isSafe = co_await guarding;
  if (!isSafe.value || !*isSafe.value)
    co_return Pipeline{step};
  QStringList arguments{"--dump-pass-pipeline", argumentFor(step, *catalog, {})};
  Result<ToolRun> run = co_await runTool(&engine, engine, toolchain, arguments, nullptr, {});
  std::optional<Pipeline> steps = readDumpedPipeline(run.value->printed);
  if (!steps && toolchain.hasPlugins()) {
    arguments.back() = argumentFor(step, *catalog, toolchain);
    run = co_await runTool(&engine, engine, toolchain, arguments, nullptr, {});
    steps = readDumpedPipeline(run.value->printed);
  }
  if (!steps && run.outcome.status == Status::Error)
    co_return Outcome::failure(Status::Error, nameOf(toolchain) + " does not take '" +
                                                  printStep(step) +
                                                  "': " + std::string(trim(run.value->printed)));
  if (steps && steps->size() == 1 && (*steps)[0].pass == step.pass)
    step.anchor = (*steps)[0].anchor;
  if (!steps || !catalog->find(step.pass)->isPipeline)
    co_return Pipeline{step};
  // Not every pass can be read back as it is printed. The pipeline then stays one stage.
  arguments.back() = QString::fromStdString("--pass-pipeline=" + printPipeline(*steps));
  run = co_await runTool(&engine, engine, toolchain, arguments, nullptr, {});
  if (!readDumpedPipeline(run.value->printed))
    co_return Pipeline{step};
  co_return steps->edited([&](PassStep &inner) { inner.enabled = step.enabled; });
}

Future<Pipeline> resolveInTool(Engine &engine, Toolchain toolchain, Pipeline pipeline) {
  Result<PassCatalog> catalog = co_await engine.catalog(toolchain);
  if (!catalog.value)
    co_return catalog.outcome;
  std::vector<Future<Pipeline>> asked;
  for (const PassStep &step : pipeline.steps()) {
    const PassEntry *entry = catalog.value->find(wholePassOf(step).pass);
    // An older tool's help does not have the passes of its plugins.
    if (!entry && !toolchain.hasPlugins())
      throw InputError("in " + nameOf(toolchain) + ", " +
                       catalog.value->describeUnknown(step.pass));
    bool needsTool = entry && !needsScheduleRunner(step) && catalog.value->namesTopModule &&
                     (entry->isPipeline || step.anchor.empty() || !step.options.empty());
    asked.push_back(needsTool ? askForSteps(engine, toolchain, step, catalog.value)
                              : ready(Result<Pipeline>::of({step})));
  }
  Pipeline resolved;
  for (const Future<Pipeline> &answer : asked) {
    Result<Pipeline> steps = co_await answer;
    if (!steps.value)
      co_return steps.outcome;
    resolved.append(*steps.value);
  }
  co_return resolved;
}

/// A flag is preferred, since the tool then nests the pass. But a plugin's passes have no flags.
QString argumentFor(const PassStep &step, const PassCatalog &catalog, const Toolchain &toolchain) {
  if (step.anchor.empty() && catalog.find(step.pass) && !toolchain.hasPlugins())
    return QString::fromStdString("--" + step.pass + (step.options.empty() ? "" : "=") +
                                  step.options);
  PassStep enabled = step;
  enabled.enabled = true;
  return QString::fromStdString(
      "--pass-pipeline=" + (catalog.namesTopModule ? printPipeline({enabled}) : printStep(step)));
}

} // namespace passlight::client
