#pragma once

#include "core/model/RunReport.h"
#include "core/session/Stage.h"

#include <QFileSystemWatcher>

namespace passlight {

/// An input and a pipeline, and the stages that follow from them. The window and the subcommands
/// are both its clients. Nothing here blocks.
class Session : public QObject {
  Q_OBJECT

public:
  Session();

  Engine &engine() { return theEngine; }

  /// The stages stay those of the last input that parsed, until this one does.
  void setInput(Stage::Input input);
  /// Drops the stages at once, as when another file is opened.
  void clearInput();
  const Stage::Input &input() const { return latestInput; }
  /// How the parse of the latest input went.
  const Outcome &inputOutcome() const { return parsed; }

  /// Stages before the first difference are kept, and so are recent ones that an undo brings back.
  void setPipeline(Pipeline pipeline);
  const Pipeline &pipeline() const { return steps; }
  /// The enabled steps, with those that follow the device set to the device's target.
  Pipeline effectivePipeline() const { return effectiveFormOf(steps); }
  Pipeline effectiveFormOf(const Pipeline &pipeline) const;

  /// A second pipeline, whose stages are kept up to date beside the first's.
  void pin(std::optional<Pipeline> pipeline);
  const std::optional<Pipeline> &pinnedPipeline() const { return pinned; }
  const std::vector<Stage *> &pinnedStages() const { return pinnedChain; }

  void setDevice(const std::string &id);
  const std::string &device() const { return deviceId; }

  /// Failed stages are tried again.
  void setLimits(Limits limits);

  /// The input, and then one for each enabled step. Empty until an input has parsed.
  const std::vector<Stage *> &stages() const { return chain; }
  /// The index of the last stage that has been made, or -1.
  int lastGoodStage() const;
  bool isSettled() const;
  /// The last stage once it is made, or why it cannot be. Input and pipeline must not change
  /// before.
  Later<Stage *> lastStage();

signals:
  void inputChecked();
  void pipelineChanged();
  /// stages() has changed.
  void stagesReplaced();
  void stageFinished(int index);

private:
  void rebuildChain();
  std::vector<Stage *> stagesOf(const Pipeline &pipeline);
  void pruneStages();

  Engine theEngine;
  Stage::Input latestInput;
  Outcome parsed;
  Pipeline steps;
  std::string deviceId = "cpu";
  std::unique_ptr<Stage> root;
  std::unique_ptr<Stage> candidate;
  std::vector<Stage *> chain;
  std::optional<Pipeline> pinned;
  std::vector<Stage *> pinnedChain;
  QFileSystemWatcher scripts;
  uint64_t generation = 0;
  LatestRequest watching;
};

} // namespace passlight
