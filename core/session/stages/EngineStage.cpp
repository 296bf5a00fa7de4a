#include "core/session/stages/EngineStage.h"

#include "core/session/Worker.h"

namespace passlight {

EngineStage::EngineStage(Engine &engine, Input input) : Stage(engine, std::move(input)) {
  server();
}

EngineStage::EngineStage(EngineStage *previous, PassStep step, Pipeline passedOver)
    : Stage(previous, std::move(step)), passedOver(std::move(passedOver)) {
  server();
}

Stage *EngineStage::skipOver(const Pipeline &steps) {
  if (steps.size() < 2)
    return afterAll(steps);
  return new EngineStage(this, steps.back(), {steps.begin(), steps.end() - 1});
}

Pipeline EngineStage::pipeline() const {
  Pipeline steps = Stage::pipeline();
  if (previous())
    steps.insert(steps.end() - 1, passedOver.begin(), passedOver.end());
  return steps;
}

Later<Server> EngineStage::server() {
  bool hasDied =
      outcome().ok() && listening && listening->isReady() && !(process && process->isAlive());
  if (listening && !hasDied)
    return *listening;

  Later<Server> later = listening.emplace();
  delete std::exchange(process, nullptr);
  Later<Server> from = previous() ? before()->server() : engine.server();
  Later<ScratchFile> written;
  if (!previous())
    written = inBackground(this, [folder = scratchFolder(), bytes = source().bytes] {
      return ScratchFile(folder, bytes);
    });
  from.then(this, [this, later, written](const Result<Server> &found) {
    if (found.outcome.ok())
      return previous() ? runPass(*found.value) : load(*found.value, written);
    bool isSkipped = previous() && !previous()->outcome().ok();
    if (!made.isReady())
      made.resolve({isSkipped ? Outcome{Status::Skipped} : found.outcome});
    later.resolve({found.outcome});
  });
  return later;
}

void EngineStage::load(const Server &from, const Later<ScratchFile> &written) {
  written.then(this, [this, from, later = *listening](const Result<ScratchFile> &file) {
    if (!file.value) {
      if (!made.isReady())
        made.resolve({file.outcome});
      return later.resolve({file.outcome});
    }
    InputFile input{source().name.toStdString(), file.value->path().toStdString(),
                    allowsUnregisteredDialects()};
    process = new Worker(
        from, {{"kind", RequestKind::Load}, {"input", input}, {"toolchain", toolchain()}},
        engine.limits, this);
    awaitProcess(file.value);
  });
}

void EngineStage::runPass(const Server &from) {
  bool isStamped = engine.use == Engine::Use::Diffs;
  Json request{{"kind", RequestKind::RunPass},
               {"step", pass()},
               {"passedOver", passedOver},
               {"isStamped", isStamped}};
  Limits limits = engine.limits;
  if (!passedOver.empty() && (limits.seconds == 0 || limits.seconds > 1))
    limits.seconds = 1;
  if (engine.use != Engine::Use::Anything && before()->processId() != 0) {
    process = std::exchange(before()->process, nullptr);
    process->setParent(this);
    process->ask(request, limits);
  } else {
    process = new Worker(from, request, limits, this);
  }
  if (isStamped)
    traced = process->answer();
  awaitProcess(nullptr);
}

/// The input is kept until it has been read.
void EngineStage::awaitProcess(const std::shared_ptr<const ScratchFile> &input) {
  valueOf<StageSummary>(this, process->answer())
      .then(this, [this, later = *listening, input](const Result<StageSummary> &result) {
        Result<Server> server{result.outcome, std::make_shared<const Server>(process->asServer())};
        if (engine.use == Engine::Use::Diffs && !made.isReady() && result.value &&
            (!previous() || result.value->changed)) {
          printer = new Worker(*server.value, this);
          printer->isAside = true;
        }
        if (!made.isReady())
          made.resolve(result);
        later.resolve(server);
      });
}

qint64 EngineStage::processId() const {
  return process && process->isAlive() ? process->asServer().pid : 0;
}

Later<Answer> EngineStage::askAbout(QObject *owner, Json request, Limits limits) {
  return ask(owner, server(), request, limits);
}

Later<Listing> EngineStage::list(PrintStyle style) {
  Json request{{"kind", RequestKind::List}, {"style", style}};
  Later<Answer> printed = printer && printer->isAlive()
                              ? askOnce(std::exchange(printer, nullptr), request, engine.limits)
                              : askAbout(this, request, engine.limits);
  return readPayload<Listing>(
      this, printed, [](const Answer &answer) { return Listing::deserialize(answer.payload); });
}

Later<StageDetails> EngineStage::describe(PrintStyle style) {
  return valueOf<StageDetails>(
      this, askAbout(this, {{"kind", RequestKind::Details}, {"style", style}}, engine.limits));
}

Later<RewriteLog> EngineStage::rewrites() {
  return remembered(rewritten, [this] {
    Json request{{"kind", RequestKind::ListRewrites}, {"step", pass()}};
    return valueOf<RewriteLog>(this, before()->askAbout(this, request, engine.limits));
  });
}

Later<Diff> EngineStage::diffOfRewrite(int64_t attempt, QObject *owner) {
  Json request{{"kind", RequestKind::ShowRewrite}, {"step", pass()}, {"attempt", attempt}};
  return readPayload<Diff>(
      owner, before()->askAbout(owner, request, engine.limits), [](const Answer &answer) {
        size_t middle = std::stoull(answer.value);
        std::string_view first = std::string_view(answer.payload).substr(0, middle);
        std::string_view second = std::string_view(answer.payload).substr(middle);
        auto origins = takeArray<Origins>(first);
        return computeDiff(std::make_shared<const Listing>(Listing::deserialize(first)),
                           std::make_shared<const Listing>(Listing::deserialize(second)), origins);
      });
}

Later<StageSummary> EngineStage::tryPass(const PassStep &next, QObject *owner) {
  Limits limits{3, engine.limits.memoryMiB};
  return valueOf<StageSummary>(
      owner, askAbout(owner, {{"kind", RequestKind::RunPass}, {"step", next}}, limits));
}

Later<Answer> EngineStage::provenance() {
  return remembered(traced, [this] {
    return before()->askAbout(this, {{"kind", RequestKind::TraceOrigins}, {"step", pass()}},
                              engine.limits);
  });
}

Later<std::vector<OpRemark>> EngineStage::remarks() {
  using Remarks = std::vector<OpRemark>;
  Later<Remarks> later;
  made.then(this, [this, later](const Result<StageSummary> &summary) {
    if (!previous() || !summary.value || engine.use != Engine::Use::Anything ||
        std::ranges::count(summary.outcome.diagnostics, Severity::Remark, &Diagnostic::severity) ==
            0)
      return later.resolve(Result<Remarks>::of({}));
    valueOf<Remarks>(this, provenance()).then(this, [later](const Result<Remarks> &remarks) {
      later.resolve(remarks.value ? remarks : Result<Remarks>::of({}));
    });
  });
  return later;
}

Later<Origins> EngineStage::origins() {
  Later<Origins> later;
  provenance().then(this, [later](const auto &answer) {
    std::string_view bytes = answer.outcome.ok() ? answer.value->payload : std::string_view();
    later.resolve(Result<Origins>::of(bytes.empty() ? Origins() : takeArray<Origins>(bytes)));
  });
  return later;
}

} // namespace passlight
