#pragma once

#include "core/client/stages/TextStage.h"
#include "core/client/workers/OptTool.h"
#include "core/protocol/engine/Patterns.h"

namespace passlight::client {

/// A stage that the user's opt tool made, in a run of its own. The IR waits in a file for the next
/// run, with locations, so that ops and diagnostics keep their lines in the user's file.
class ToolStage : public TextStage {
public:
  ToolStage(Engine &engine, Input input);

  Future<StageSummary> tryPass(const PassStep &next, QObject *owner) override;
  Future<PatternLog> triedPatterns() override;

protected:
  Stage *makeNext(const PassStep &next) override {
    return new ToolStage(this, next, engine.limits);
  }
  Future<Origins> origins() override;
  Future<ScratchFile> makeGeneric(QObject *owner,
                                  const std::shared_ptr<const ScratchFile> &listed) override;

private:
  ToolStage(ToolStage *previous, PassStep step, Limits limits);

  ToolStage *before() const { return static_cast<ToolStage *>(previous()); }
  Future<ToolRun> load();
  /// Runs the stage's pass on the IR of its restartPoint(), which `input` holds.
  Future<ToolRun> runPassOn(std::shared_ptr<const ScratchFile> input, Limits limits,
                            QStringList flags = {});
  /// Returns a transform library that runs the steps up to this one, with any sizes replaced.
  Future<ScratchFile> writeLibrary(const Pipeline &libraries, const Pipeline &steps);
  Future<PatternLog> tracePatterns();
  Future<ToolRun> run(QObject *owner, QStringList arguments,
                      const std::shared_ptr<const ScratchFile> &input, Limits limits);
  void finish(const Result<ToolRun> &ran);

  std::shared_ptr<const ScratchFile> irFile;
  std::optional<Future<PatternLog>> cachedPatterns;
  bool allowsUnregistered = false;
};

} // namespace passlight::client
