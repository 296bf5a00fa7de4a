#include "core/client/stages/ToolStage.h"

#include "core/client/workers/Worker.h"
#include "core/ir/text/PatternTrace.h"
#include "core/protocol/pipeline/PassGuard.h"
#include "core/protocol/pipeline/Schedule.h"
#include "core/support/qt/Coroutine.h"

namespace passlight::client {

ToolStage::ToolStage(Engine &engine, Input input)
    : TextStage(engine, std::move(input)), allowsUnregistered(allowsUnregisteredDialects()) {
  load().then(this, [this](const Result<ToolRun> &ran) { finish(ran); });
}

ToolStage::ToolStage(ToolStage *previous, PassStep step, Limits limits)
    : TextStage(previous, std::move(step)) {
  previous->summary().then(this, [this, limits](const Result<StageSummary> &summary) {
    if (!summary.value)
      return summaryFuture.resolve({{Status::Skipped}});
    allowsUnregistered = before()->allowsUnregistered;
    runPassOn(static_cast<ToolStage *>(restartPoint())->irFile, limits)
        .then(this, [this](const auto &ran) { finish(ran); });
  });
}

Future<ToolRun> ToolStage::run(QObject *owner, QStringList arguments,
                               const std::shared_ptr<const ScratchFile> &input, Limits limits) {
  arguments += "--mlir-print-debuginfo";
  if (allowsUnregistered)
    arguments += "--allow-unregistered-dialect";
  return runTool(owner, engine, toolchain(), arguments, input, limits);
}

Future<ToolRun> ToolStage::load() {
  Future<ScratchFile> writing =
      inBackground(this, [folder = engine.scratchFolder(), bytes = source().bytes] {
        return ScratchFile(folder, guardToolInput({bytes.begin(), bytes.end()}));
      });
  Result<ScratchFile> written = co_await writing;
  if (!written.value)
    co_return written.outcome;
  // Of all opt tools, only passlight-opt has passes that follow the target.
  QStringList arguments;
  for (const PassStep &attach : target().attachingPass().steps()) {
    Result<PassCatalog> catalog = co_await engine.catalog(toolchain());
    if (catalog.value && catalog.value->find(attach.pass))
      arguments += argumentFor(attach, *catalog.value, toolchain());
  }
  Result<ToolRun> ran = co_await run(this, arguments, written.value, engine.limits);
  if (ran.outcome.find(DiagnosticKind::UnregisteredDialect) &&
      !std::exchange(allowsUnregistered, true))
    ran = co_await run(this, arguments, written.value, engine.limits);
  co_return ran;
}

/// Returns whether another pass has run between a step of a schedule and the step before it.
static bool isCutOffFromItsSchedule(const Stage &stage) {
  const Stage *earlier = stage.previous();
  while (earlier && !isScheduleStep(earlier->pass()))
    earlier = earlier->previous();
  return earlier && earlier != stage.previous() && continuesSchedule(earlier->pass(), stage.pass());
}

Future<ScratchFile> ToolStage::writeLibrary(const Pipeline &libraries, const Pipeline &steps) {
  Json request{{"kind", RequestKind::WriteSchedule}, {"libraries", libraries}, {"steps", steps}};
  Future<Answer> asked =
      static_cast<ToolStage *>(restartPoint())->askAbout(this, request, engine.limits);
  return asked.andThen(this, [this](const std::shared_ptr<const Answer> &answer) {
    return inBackground(this, [answer, folder = engine.scratchFolder()] {
      guardToolStep({}, answer->payload);
      return ScratchFile(folder, answer->payload);
    });
  });
}

/// A run of the tool keeps neither handles nor libraries for the next. So a schedule's pass runs
/// with the passes that preload its libraries, and a step with the steps before it.
Future<ToolRun> ToolStage::runPassOn(std::shared_ptr<const ScratchFile> input, Limits limits,
                                     QStringList flags) {
  Result<PassCatalog> catalog = co_await engine.catalog(toolchain());
  if (!catalog.value)
    co_return catalog.outcome;
  if (isCutOffFromItsSchedule(*this))
    co_return Outcome::failure(Status::Error, describeInterruption(pass()));
  Pipeline passes = withWholeSchedules(passesFromRestartPoint());
  Future<bool> guarding = inBackground(this, [passes, input] {
    for (size_t at = 0; at < passes.size(); ++at)
      guardToolStep(passes[at], at == 0 ? input->read() : "");
    return true;
  });
  Result<bool> guarded = co_await guarding;
  if (!guarded.value)
    co_return guarded.outcome;
  Result<ScratchFile> library;
  if (PassStep last = passes[passes.size() - 1]; needsScheduleRunner(last)) {
    size_t first = scheduleAround(passes, passes.size() - 1).first;
    library = co_await writeLibrary(passes.slice(0, first), passes.slice(first, passes.size()));
    if (!library.value)
      co_return library.outcome;
    last = registeredPassOf(last);
    last.pass = "transform-interpreter";
    last.options =
        withOption(withOption(last.options, {"file", ""}), {"entry-point", stepsEntryPoint});
    OptionValue path{"transform-library-paths", library.value->path().toStdString()};
    passes = {{"transform-preload-library", withOption("", path)}, last};
  }
  flags += passes.size() == 1 ? argumentFor(passes[0], *catalog.value, toolchain())
                              : QString::fromStdString("--pass-pipeline=" + printPipeline(passes));
  co_return co_await run(this, flags, input, limits);
}

Future<PatternLog> ToolStage::triedPatterns() {
  return cached(cachedPatterns, [this] { return tracePatterns(); });
}

/// Runs the pass again on the listing of the stage before, as origins() does, with whichever of
/// --debug-only and --log-actions-to the tool has.
Future<PatternLog> ToolStage::tracePatterns() {
  if (restartPoint() != previous())
    co_return Outcome::failure(Status::Error,
                               "an opt tool cannot tell this step's patterns from "
                               "those of the steps before it; ask about the whole pass");
  Future<ToolRun> asking = runTool(this, engine, toolchain(), {"--help-hidden"}, nullptr, {});
  Result<ToolRun> help = co_await asking;
  bool hasDebugOutput = findText(help.value->printed, "-debug-only=") != npos;
  if (!hasDebugOutput && findText(help.value->printed, "--log-actions-to=") == npos)
    co_return Outcome::failure(
        Status::Error,
        "the opt tool cannot tell which patterns it tries; that needs --debug-only, from a build "
        "with LLVM_ENABLE_ASSERTIONS=ON, or at least --log-actions-to, from LLVM 17 on");
  Result<Listing> listed = co_await previous()->listing();
  if (!listed.value)
    co_return listed.outcome;
  Result<Written> written = co_await before()->write(this);
  if (!written.value)
    co_return written.outcome;
  QStringList flags("--mlir-disable-threading");
  flags += hasDebugOutput ? QString("--debug-only=") + patternDebugTypes : "--log-actions-to=-";
  Result<ToolRun> ran = co_await runPassOn(written.value->text, engine.limits, flags);
  if (!ran.value || (!ran.outcome.ok() && ran.outcome.status != Status::Error))
    co_return ran.outcome;
  Future<PatternLog> reading = inBackground(this, [ran, listed, hasDebugOutput] {
    // This is as much as runTool() keeps.
    constexpr size_t maxPrintedBytes = 16 << 20;
    const std::string &printed = ran.value->printed;
    PatternLog log = hasDebugOutput ? readDebugOutput(printed, listed.value.get())
                                    : readActionLog(printed, *listed.value);
    log.hasFailed = !ran.outcome.ok();
    log.isCutOff = printed.size() >= maxPrintedBytes;
    return log;
  });
  co_return co_await reading;
}

void ToolStage::finish(const Result<ToolRun> &ran) {
  if (!ran.outcome.ok())
    return summaryFuture.resolve({ran.outcome});
  irFile = ran.value->output;
  finishWith(
      [file = irFile] { return file->read(); }, SourceLines::OfLocations, ran.outcome,
      {.nanoseconds = ran.value->nanoseconds, .allowsUnregisteredDialects = allowsUnregistered});
}

Future<StageSummary> ToolStage::tryPass(const PassStep &next, QObject *owner) {
  auto *temporary = new ToolStage(this, next, {3, engine.limits.memoryMiB});
  temporary->isReusable = false;
  connect(owner, &QObject::destroyed, temporary, &QObject::deleteLater);
  temporary->summary().then(temporary, [temporary](const auto &) { temporary->deleteLater(); });
  return temporary->summary();
}

/// Runs the pass again on the listing of the stage before. That has no locations, so the tool gives
/// each op the location of its line, which serves as the op's id.
Future<Origins> ToolStage::origins() {
  if (restartPoint() != previous())
    co_return Origins();
  Result<Listing> listed = co_await previous()->listing();
  Result<Written> written = co_await before()->write(this);
  if (!listed.value || !written.value)
    co_return Origins();
  Result<ToolRun> ran = co_await runPassOn(written.value->text, engine.limits);
  if (!ran.outcome.ok())
    co_return Origins();
  Future<Origins> reading = inBackground(this, [ran, listed] {
    Origins found;
    for (const ListedOp &op : listText(ran.value->output->read(), SourceLines::OfLocations).ops)
      found.push_back(listed.value->opAtLine(op.sourceLine));
    return found;
  });
  Result<Origins> read = co_await reading;
  co_return read.value ? *read.value : Origins();
}

Future<ScratchFile> ToolStage::makeGeneric(QObject *owner,
                                           const std::shared_ptr<const ScratchFile> &listed) {
  auto outputOf = [](const auto &ran) { return ready<ScratchFile>({{Status::Ok}, ran->output}); };
  return run(owner, {"--mlir-print-op-generic"}, listed, engine.limits).andThen(owner, outputOf);
}

} // namespace passlight::client
