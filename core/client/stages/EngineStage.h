#pragma once

#include "core/client/stages/Stage.h"
#include "core/protocol/engine/Patterns.h"
#include "core/support/qt/ScratchFile.h"

namespace passlight::client {

class Worker;

/// A stage whose IR lives in a process of the engine. If that process has died, the IR is
/// recomputed from the stage before.
class EngineStage : public Stage {
public:
  EngineStage(Engine &engine, Input input);

  Stage *skipOver(const Pipeline &steps) override;
  Pipeline pipeline() const override;
  bool hasGenericForm() const override { return true; }
  Future<std::vector<OpRemark>> remarks() override;
  Future<RewriteLog> rewrites() override;
  Future<PatternLog> triedPatterns() override;
  Future<StageSummary> tryPass(const PassStep &next, QObject *owner) override;
  Future<Diff> diffOfRewrite(int64_t attempt, QObject *owner) override;
  qint64 processId() const override;

protected:
  Stage *makeNext(const PassStep &next) override { return new EngineStage(this, next); }
  Future<Listing> list(PrintStyle style) override;
  Future<StageDetails> describe(PrintStyle style) override;
  Future<Origins> origins() override;
  Future<Answer> askAbout(QObject *owner, nlohmann::json request, Limits limits) override;

private:
  EngineStage(EngineStage *previous, PassStep step, Pipeline passedOver = {});

  EngineStage *before() const { return static_cast<EngineStage *>(previous()); }
  /// Returns the process that holds the IR, which is started if there is none.
  Future<Server> server();
  Future<StageSummary> load(const Server &from, const std::shared_ptr<const ScratchFile> &file);
  Future<StageSummary> runPass(const Server &from);
  /// Returns the answer to TraceOrigins, which has the origin of each op and the pass's remarks.
  Future<Answer> provenance();

  /// The passes that run before the stage's own, if skipOver() made it.
  Pipeline passedOver;
  Worker *process = nullptr;
  /// A fork that keeps the IR for one listing, after the next pass has taken the process over.
  Worker *printer = nullptr;
  std::optional<Future<Server>> listening;
  std::optional<Future<RewriteLog>> cachedRewrites;
  std::optional<Future<PatternLog>> cachedPatterns;
  std::optional<Future<Answer>> cachedProvenance;
};

} // namespace passlight::client
