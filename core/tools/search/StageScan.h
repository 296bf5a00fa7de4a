#pragma once

#include "core/client/stages/Stage.h"

#include <stop_token>

namespace passlight::tools {

/// Computes a number for each stage, earliest first and a few at a time. Deleting the scan stops
/// it, and must come before any of the stages is deleted.
class StageScan : public QObject {
  Q_OBJECT

public:
  ~StageScan() override { stopSource.request_stop(); }

  /// Returns the numbers so far. A stage that has failed, or follows one that has, gets none.
  const std::vector<std::optional<int64_t>> &values() const { return found; }
  /// Resolves when all stages are done. It fails if a stage has IR and yet got no number.
  const Future<bool> &finished() const { return done; }

signals:
  void progressed();

protected:
  explicit StageScan(std::vector<Stage *> given);

  /// Returns the stage's number, or the status Skipped if the stage has no IR.
  virtual Future<int64_t> compute(Stage *stage) = 0;
  /// Implements compute() with a function of the stage's listing, which runs in the background.
  Future<int64_t> computeFromListing(Stage *stage,
                                     const std::function<int64_t(const Listing &)> &work);

  std::vector<Stage *> stages;
  std::stop_source stopSource;
  /// The number of stages that are worked on together, each of which may take a process.
  int stagesAtOnce = 2;

private:
  Future<bool> computeRemaining();
  Future<bool> computeAll();

  std::vector<std::optional<int64_t>> found;
  size_t nextStage = 0;
  Future<bool> done;
};

/// Finds the stages whose passes changed one function.
class FunctionChanges : public StageScan {
public:
  FunctionChanges(std::vector<Stage *> given, std::string function)
      : StageScan(std::move(given)), function(std::move(function)) {}

  /// Returns whether the stage's pass is known to have left the function as it was.
  bool isUntouchedBy(int stage) const;
  /// Returns whether any stage so far has the function.
  bool isFound() const;

protected:
  Future<int64_t> compute(Stage *stage) override;

private:
  std::string function;
};

} // namespace passlight::tools
