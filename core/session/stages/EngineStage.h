#pragma once

#include "core/session/ScratchFile.h"
#include "core/session/stages/Stage.h"

namespace passlight {

class Worker;

/// A stage whose IR lives in a process of the engine. If that has died, it is made again from the
/// stage before.
class EngineStage : public Stage {
public:
  EngineStage(Engine &engine, Input input);

  Stage *skipOver(const Pipeline &steps) override;
  Pipeline pipeline() const override;
  bool hasGenericForm() const override { return true; }
  Later<std::vector<OpRemark>> remarks() override;
  Later<RewriteLog> rewrites() override;
  Later<StageSummary> tryPass(const PassStep &next, QObject *owner) override;
  Later<Diff> diffOfRewrite(int64_t attempt, QObject *owner) override;
  qint64 processId() const override;

protected:
  Stage *makeNext(const PassStep &next) override { return new EngineStage(this, next); }
  bool isMadeBy(const PassStep &next) const override {
    return pass() == next && passedOver.empty();
  }
  Later<Listing> list(PrintStyle style) override;
  Later<StageDetails> describe(PrintStyle style) override;
  Later<Origins> origins() override;
  Later<Answer> askAbout(QObject *owner, nlohmann::json request, Limits limits) override;

private:
  EngineStage(EngineStage *previous, PassStep step, Pipeline passedOver = {});

  EngineStage *before() const { return static_cast<EngineStage *>(previous()); }
  Later<Server> server();
  void load(const Server &from, const Later<ScratchFile> &written);
  void runPass(const Server &from);
  void awaitProcess(const std::shared_ptr<const ScratchFile> &input);
  Later<Answer> provenance();

  /// These run before its own pass.
  Pipeline passedOver;
  Worker *process = nullptr;
  /// A fork that keeps the IR for one listing, after the next pass has taken the process over.
  Worker *printer = nullptr;
  std::optional<Later<Server>> listening;
  std::optional<Later<RewriteLog>> rewritten;
  std::optional<Later<Answer>> traced;
};

} // namespace passlight
