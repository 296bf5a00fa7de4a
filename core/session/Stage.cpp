#include "core/session/Stage.h"

#include "core/model/FindingHistory.h"
#include "core/model/Protocol.h"
#include "core/session/Worker.h"

namespace passlight {

Stage::Stage(Engine &engine, Input input) : engine(engine), input(std::move(input)) { server(); }

Stage::Stage(Stage *previous, PassStep step, Pipeline passedOver)
    : QObject(previous), engine(previous->engine), step(std::move(step)),
      passedOver(std::move(passedOver)) {
  server();
}

Stage *Stage::after(const PassStep &next) {
  for (Stage *child : findChildren<Stage *>(Qt::FindDirectChildrenOnly))
    if (child->step == next && child->passedOver.empty())
      return child;
  return new Stage(this, next);
}

Stage *Stage::afterAll(const Pipeline &steps) {
  Stage *last = this;
  for (const PassStep &next : steps)
    last = last->after(next);
  return last;
}

Stage *Stage::skipOver(Pipeline steps) {
  if (steps.size() < 2)
    return afterAll(steps);
  PassStep last = steps.back();
  steps.pop_back();
  return new Stage(this, std::move(last), std::move(steps));
}

Pipeline Stage::pipeline() const {
  if (!previous())
    return {};
  Pipeline steps = previous()->pipeline();
  steps.insert(steps.end(), passedOver.begin(), passedOver.end());
  steps.push_back(step);
  return steps;
}

Outcome Stage::explainFailure() const {
  if (previous() && !outcome().failed())
    return previous()->explainFailure();
  return Outcome::failure(Status::Error, (previous() ? step.pass : "the parser") +
                                             " fails: " + outcome().errorMessage());
}

Later<Server> Stage::server() {
  bool hasDied =
      outcome().ok() && listening && listening->isReady() && !(process && process->isAlive());
  if (listening && !hasDied)
    return *listening;

  Later<Server> later = listening.emplace();
  delete std::exchange(process, nullptr);
  (previous() ? previous()->server() : engine.server()).then(this, [this, later](const auto &from) {
    if (from.outcome.ok())
      return startProcess(*from.value);
    bool isSkipped = previous() && !previous()->outcome().ok();
    if (!made.isReady())
      made.resolve({isSkipped ? Outcome{Status::Skipped} : from.outcome});
    later.resolve({from.outcome});
  });
  return later;
}

void Stage::startProcess(const Server &from) {
  Message request{
      toText(Json{{"kind", RequestKind::RunPass}, {"step", step}, {"passedOver", passedOver}})};
  if (!previous())
    request = {toText(Json{{"kind", RequestKind::Load},
                           {"name", input.source.name.toStdString()},
                           {"allowUnregisteredDialects", input.allowUnregisteredDialects}}),
               input.source.bytes.toStdString()};
  Limits limits = engine.limits;
  if (!passedOver.empty() && (limits.seconds == 0 || limits.seconds > 1))
    limits.seconds = 1;
  process = new Worker(from, std::move(request), limits, this);
  valueOf<StageSummary>(this, process->answer())
      .then(this, [this, later = *listening](const Result<StageSummary> &result) {
        Result<Server> server{result.outcome, std::make_shared<const Server>(process->asServer())};
        if (!made.isReady())
          made.resolve(result);
        later.resolve(server);
      });
}

qint64 Stage::processId() const {
  return process && process->isAlive() ? process->asServer().pid : 0;
}

/// Reads the answer's payload off this thread.
template <typename T, typename Read>
static Later<T> readPayload(QObject *context, const Later<Answer> &asked, Read read) {
  Later<T> later;
  asked.thenOrFail(context, later, [=](const std::shared_ptr<const Answer> &answer) {
    inBackground(context, [answer, read]() -> T {
      return read(*answer);
    }).forwardTo(context, later);
  });
  return later;
}

Later<Listing> Stage::listing(PrintStyle style) {
  return remembered(listed[style], [this, style] {
    Later<Listing> later;
    made.thenOrFail(this, later, [this, later, style](const auto &summary) {
      // A pass may change locations and nothing else.
      if (previous() && !summary->changed && !style.hasLocations)
        return previous()->listing(style).forwardTo(this, later);
      readPayload<Listing>(
          this, ask(this, server(), {{"kind", RequestKind::List}, {"style", style}}, engine.limits),
          [](const Answer &answer) { return Listing::deserialize(answer.payload); })
          .forwardTo(this, later);
    });
    return later;
  });
}

Later<StageDetails> Stage::details(PrintStyle style) {
  return remembered(detailed[style], [this, style] {
    return readPayload<StageDetails>(
        this,
        ask(this, server(), {{"kind", RequestKind::Details}, {"style", style}}, engine.limits),
        [](const Answer &answer) { return Json::parse(answer.payload); });
  });
}

Later<RewriteLog> Stage::rewrites() {
  return remembered(rewritten, [this] {
    Json request{{"kind", RequestKind::ListRewrites}, {"step", step}};
    return valueOf<RewriteLog>(this, ask(this, previous()->server(), request, engine.limits));
  });
}

Later<Diff> Stage::diffOfRewrite(int64_t attempt, QObject *owner) {
  Json request{{"kind", RequestKind::ShowRewrite}, {"step", step}, {"attempt", attempt}};
  return readPayload<Diff>(
      owner, ask(owner, previous()->server(), request, engine.limits), [](const Answer &answer) {
        std::string_view first = std::string_view(answer.payload).substr(0, answer.value);
        std::string_view second = std::string_view(answer.payload).substr(answer.value);
        auto origins = takeArray<Origins>(first);
        return computeDiff(std::make_shared<const Listing>(Listing::deserialize(first)),
                           std::make_shared<const Listing>(Listing::deserialize(second)), origins);
      });
}

Later<StageSummary> Stage::tryPass(const PassStep &next, QObject *owner) {
  Limits limits{3, engine.limits.memoryMiB};
  return valueOf<StageSummary>(
      owner, ask(owner, server(), {{"kind", RequestKind::RunPass}, {"step", next}}, limits));
}

Later<Shrunk> Stage::shrink(const ShrinkEdit &edit, QObject *owner) {
  return valueOf<Shrunk>(
      owner, ask(owner, server(), {{"kind", RequestKind::Shrink}, {"edit", edit}}, engine.limits));
}

Later<Answer> Stage::provenance() {
  return remembered(traced, [this] {
    Json request{{"kind", RequestKind::TraceOrigins}, {"step", step}};
    return ask(this, previous()->server(), request, engine.limits);
  });
}

Later<std::vector<OpRemark>> Stage::remarks() {
  using Remarks = std::vector<OpRemark>;
  Later<Remarks> later;
  made.then(this, [this, later](const Result<StageSummary> &summary) {
    if (!previous() || !summary.value ||
        std::ranges::count(summary.outcome.diagnostics, Severity::Remark, &Diagnostic::severity) ==
            0)
      return later.resolve(Result<Remarks>::of({}));
    valueOf<Remarks>(this, provenance()).then(this, [later](const Result<Remarks> &remarks) {
      later.resolve(remarks.value ? remarks : Result<Remarks>::of({}));
    });
  });
  return later;
}

/// Never fails: without origins, the diff goes by structure.
Later<Origins> Stage::origins() {
  Later<Origins> later;
  made.then(this, [this, later](const Result<StageSummary> &summary) {
    if (!summary.value || !summary.value->changed)
      return later.resolve(Result<Origins>::of({}));
    provenance().then(this, [later](const auto &answer) {
      std::string_view bytes = answer.outcome.ok() ? answer.value->payload : std::string_view();
      later.resolve(Result<Origins>::of(bytes.empty() ? Origins() : takeArray<Origins>(bytes)));
    });
  });
  return later;
}

Later<Diff> Stage::diff() {
  return remembered(compared, [this] {
    Later<Diff> later;
    Later<Listing> before = (previous() ? previous() : this)->listing();
    Later<Origins> sources = origins();
    listing().thenOrFail(this, later, [=, this](const std::shared_ptr<const Listing> &newSide) {
      before.thenOrFail(this, later, [=, this](const std::shared_ptr<const Listing> &oldSide) {
        sources.thenOrFail(this, later, [=, this](const std::shared_ptr<const Origins> &origins) {
          inBackground(this, [=] {
            return computeDiff(oldSide, newSide, *origins);
          }).forwardTo(this, later);
        });
      });
    });
    return later;
  });
}

Later<BufferGraph> Stage::buffers() {
  return remembered(graphed, [this] {
    return valueOf<BufferGraph>(
        this, ask(this, server(), {{"kind", RequestKind::Buffers}}, engine.limits));
  });
}

Later<MemoryReport> Stage::memory() {
  return remembered(analyzed, [this] {
    Later<MemoryReport> later;
    made.thenOrFail(this, later, [this, later](const auto &summary) {
      if (previous() && !summary->changed)
        return previous()->memory().forwardTo(this, later);
      valueOf<MemoryReport>(this,
                            ask(this, server(), {{"kind", RequestKind::Memory}}, engine.limits))
          .thenOrFail(this, later, [this, later](const auto &own) {
            withKernelFindings(own).forwardTo(this, later);
          });
    });
    return later;
  });
}

Later<MemoryReport> Stage::withKernelFindings(const std::shared_ptr<const MemoryReport> &own) {
  Later<MemoryReport> later;
  if (!previous() || !own->hasLoweredKernels) {
    later.resolve({{Status::Ok}, own});
    return later;
  }
  previous()->memory().thenOrFail(this, later, [=, this](const auto &before) {
    if (std::ranges::none_of(before->findings, &Finding::isInKernel))
      return later.resolve({{Status::Ok}, own});
    listing().thenOrFail(this, later, [=, this](const auto &listed) {
      inBackground(this, [=] {
        MemoryReport report = *own;
        inheritKernelFindings(report, *listed, *before);
        return report;
      }).forwardTo(this, later);
    });
  });
  return later;
}

Later<EntrySignature> Stage::describeEntry(const std::string &name) {
  return remembered(entries[name], [this, name] {
    Json request{{"kind", RequestKind::DescribeEntry}, {"entry", name}};
    return valueOf<EntrySignature>(this, ask(this, server(), request, engine.limits));
  });
}

Later<Manifest> Stage::compile(const BundleRequest &bundle, QObject *owner) {
  Json request{{"kind", RequestKind::Compile},   {"directory", bundle.directory},
               {"target", bundle.target},        {"entry", bundle.entry},
               {"portable", bundle.portable},    {"sanitize", bundle.sanitize},
               {"countsWork", bundle.countsWork}};
  // Compiling is many passes, so a limit that is tight for one pass does not apply.
  Limits limits = engine.limits;
  if (limits.seconds > 0)
    limits.seconds = std::max(limits.seconds, Limits().seconds);
  return valueOf<Manifest>(owner, ask(owner, server(), request, limits));
}

} // namespace passlight
