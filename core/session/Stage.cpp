#include "core/session/Stage.h"

#include "core/model/FindingHistory.h"
#include "core/model/Protocol.h"
#include "core/session/Worker.h"

namespace passlight {

Stage::Stage(Engine &engine, Input input) : engine(engine), input(std::move(input)) { server(); }

Stage::Stage(Stage *previous, PassStep step)
    : QObject(previous), engine(previous->engine), step(std::move(step)) {
  server();
}

Stage *Stage::after(const PassStep &next) {
  for (Stage *child : findChildren<Stage *>(Qt::FindDirectChildrenOnly))
    if (child->step == next)
      return child;
  return new Stage(this, next);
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
  Message request{toText(Json{{"kind", RequestKind::RunPass}, {"step", step}})};
  if (!previous())
    request = {toText(Json{{"kind", RequestKind::Load},
                           {"name", input.source.name.toStdString()},
                           {"allowUnregisteredDialects", input.allowUnregisteredDialects}}),
               input.source.bytes.toStdString()};
  process = new Worker(from, std::move(request), engine.limits, this);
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

Later<Listing> Stage::listing() {
  return remembered(listed, [this] {
    Later<Listing> later;
    made.thenOrFail(this, later, [this, later](const auto &summary) {
      if (previous() && !summary->changed)
        return previous()->listing().forwardTo(this, later);
      ask(this, server(), {{"kind", RequestKind::List}}, engine.limits)
          .thenOrFail(this, later, [this, later](const std::shared_ptr<const Answer> &answer) {
            inBackground(this, [answer] {
              return Listing::deserialize(answer->payload);
            }).forwardTo(this, later);
          });
    });
    return later;
  });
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
  Json request{{"kind", RequestKind::DescribeEntry}, {"entry", name}};
  return valueOf<EntrySignature>(this, ask(this, server(), request, engine.limits));
}

Later<Manifest> Stage::compile(const BundleRequest &bundle, QObject *owner) {
  Json request{{"kind", RequestKind::Compile}, {"directory", bundle.directory},
               {"target", bundle.target},      {"entry", bundle.entry},
               {"portable", bundle.portable},  {"sanitize", bundle.sanitize}};
  // Compiling is many passes, so a limit that is tight for one pass does not apply.
  Limits limits = engine.limits;
  if (limits.seconds > 0)
    limits.seconds = std::max(limits.seconds, Limits().seconds);
  return valueOf<Manifest>(owner, ask(owner, server(), request, limits));
}

} // namespace passlight
