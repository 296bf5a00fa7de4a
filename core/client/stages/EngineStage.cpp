#include "core/client/stages/EngineStage.h"

#include "core/client/workers/Worker.h"

namespace passlight::client {

EngineStage::EngineStage(Engine &engine, Input input) : Stage(engine, std::move(input)) {
  server();
}

EngineStage::EngineStage(EngineStage *previous, PassStep step, Pipeline passedOver)
    : Stage(previous, std::move(step)), passedOver(std::move(passedOver)) {
  isReusable = this->passedOver.empty();
  server();
}

Stage *EngineStage::skipOver(const Pipeline &steps) {
  if (steps.size() < 2)
    return afterAll(steps);
  return new EngineStage(this, steps[steps.size() - 1], steps.slice(0, steps.size() - 1));
}

Pipeline EngineStage::pipeline() const {
  Pipeline steps = Stage::pipeline();
  return !passedOver.empty() ? steps.spliced(steps.size() - 1, 0, passedOver) : steps;
}

Future<Server> EngineStage::server() {
  bool hasDied =
      outcome().ok() && listening && listening->isReady() && !(process && process->isAlive());
  if (listening && !hasDied)
    return *listening;

  Future<Server> future = listening.emplace();
  delete std::exchange(process, nullptr);
  Future<Server> from = previous() ? before()->server() : engine.server();
  Future<ScratchFile> written;
  if (!previous())
    written = inBackground(this, [folder = engine.scratchFolder(), bytes = source().bytes] {
      return ScratchFile(folder, bytes);
    });
  auto start = [this, written](const std::shared_ptr<const Server> &found) {
    if (previous())
      return runPass(*found);
    return written.andThen(this, [this, found](const auto &file) { return load(*found, file); });
  };
  from.andThen(this, start).then(this, [this, future](const Result<StageSummary> &result) {
    Result<Server> server{result.outcome};
    if (result.value)
      server.value = std::make_shared<const Server>(process->asServer());
    bool isSkipped = previous() && !previous()->outcome().ok();
    if (!summaryFuture.isReady()) {
      if (engine.use == Engine::Use::Diffs && result.value &&
          (!previous() || result.value->changed)) {
        printer = new Worker(*server.value, this);
        printer->isInBackground = true;
      }
      summaryFuture.resolve(isSkipped ? Result<StageSummary>{{Status::Skipped}} : result);
    }
    future.resolve(server);
  });
  return future;
}

Future<StageSummary> EngineStage::load(const Server &from,
                                       const std::shared_ptr<const ScratchFile> &file) {
  InputFile input{.name = source().name.toStdString(),
                  .path = file->path().toStdString(),
                  .allowUnregisteredDialects = allowsUnregisteredDialects(),
                  .target = target()};
  process = new Worker(from, this);
  process->ask({{"kind", RequestKind::Load}, {"input", input}, {"toolchain", toolchain()}},
               engine.limits);
  // The receiver keeps the file until the process has read it.
  process->answer().then(this, [file](const auto &) {});
  return valueOf<StageSummary>(this, process->answer());
}

Future<StageSummary> EngineStage::runPass(const Server &from) {
  bool tracksOrigins = engine.use == Engine::Use::Diffs;
  Json request{{"kind", RequestKind::RunPass},
               {"step", pass()},
               {"passedOver", passedOver},
               {"tracksOrigins", tracksOrigins}};
  Limits limits = engine.limits;
  if (!passedOver.empty() && (limits.seconds == 0 || limits.seconds > 1))
    limits.seconds = 1;
  bool takesOver = engine.use != Engine::Use::Anything && before()->processId() != 0;
  process = takesOver ? std::exchange(before()->process, nullptr) : new Worker(from, this);
  process->setParent(this);
  process->ask(request, limits);
  if (tracksOrigins)
    cachedProvenance = process->answer();
  return valueOf<StageSummary>(this, process->answer());
}

qint64 EngineStage::processId() const {
  return process && process->isAlive() ? process->asServer().pid : 0;
}

Future<Answer> EngineStage::askAbout(QObject *owner, Json request, Limits limits) {
  return ask(owner, server(), request, limits);
}

Future<Listing> EngineStage::list(PrintStyle style) {
  Json request{{"kind", RequestKind::List}, {"style", style}};
  Future<Answer> printed = printer && printer->isAlive()
                               ? askOnce(std::exchange(printer, nullptr), request, engine.limits)
                               : askAbout(this, request, engine.limits);
  return printed.andThen(this, [this](const std::shared_ptr<const Answer> &answer) {
    return inBackground(this, [answer] { return Listing::deserialize(answer->payload); });
  });
}

Future<StageDetails> EngineStage::describe(PrintStyle style) {
  return valueOf<StageDetails>(
      this, askAbout(this, {{"kind", RequestKind::Details}, {"style", style}}, engine.limits));
}

Future<RewriteLog> EngineStage::rewrites() {
  return cached(cachedRewrites, [this] {
    Json request{{"kind", RequestKind::ListRewrites}, {"step", pass()}};
    return valueOf<RewriteLog>(this, before()->askAbout(this, request, engine.limits));
  });
}

Future<PatternLog> EngineStage::triedPatterns() {
  return cached(cachedPatterns, [this] {
    Json request{{"kind", RequestKind::ListPatterns}, {"step", pass()}};
    return before()
        ->askAbout(this, request, engine.limits)
        .andThen(this, [this](const auto &answer) {
          return inBackground(this, [answer] { return PatternLog::deserialize(answer->payload); });
        });
  });
}

Future<Diff> EngineStage::diffOfRewrite(int64_t attempt, QObject *owner) {
  Json request{{"kind", RequestKind::ShowRewrite}, {"step", pass()}, {"attempt", attempt}};
  Future<Answer> asked = before()->askAbout(owner, request, engine.limits);
  return asked.andThen(owner, [owner](const std::shared_ptr<const Answer> &answer) {
    return inBackground(owner, [answer] {
      size_t middle = std::stoull(answer->value);
      std::string_view first = std::string_view(answer->payload).substr(0, middle);
      std::string_view second = std::string_view(answer->payload).substr(middle);
      auto origins = takeArray<Origins>(first);
      return computeDiff(std::make_shared<const Listing>(Listing::deserialize(first)),
                         std::make_shared<const Listing>(Listing::deserialize(second)), origins);
    });
  });
}

Future<StageSummary> EngineStage::tryPass(const PassStep &next, QObject *owner) {
  Limits limits{3, engine.limits.memoryMiB};
  return valueOf<StageSummary>(
      owner, askAbout(owner, {{"kind", RequestKind::RunPass}, {"step", next}}, limits));
}

Future<Answer> EngineStage::provenance() {
  return cached(cachedProvenance, [this] {
    return before()->askAbout(this, {{"kind", RequestKind::TraceOrigins}, {"step", pass()}},
                              engine.limits);
  });
}

Future<std::vector<OpRemark>> EngineStage::remarks() {
  using Remarks = std::vector<OpRemark>;
  Result<Remarks> none = Result<Remarks>::of({});
  return summaryFuture.continueWith(this, [this, none](const Result<StageSummary> &summary) {
    auto count =
        std::ranges::count(summary.outcome.diagnostics, Severity::Remark, &Diagnostic::severity);
    if (!previous() || !summary.value || engine.use != Engine::Use::Anything || count == 0)
      return ready(none);
    return valueOf<Remarks>(this, provenance()).continueWith(this, [none](const auto &remarks) {
      return ready(remarks.value ? remarks : none);
    });
  });
}

Future<Origins> EngineStage::origins() {
  return provenance().continueWith(this, [](const Result<Answer> &answer) {
    std::string_view bytes = answer.outcome.ok() ? answer.value->payload : std::string_view();
    return ready(Result<Origins>::of(bytes.empty() ? Origins() : takeArray<Origins>(bytes)));
  });
}

} // namespace passlight::client
