#pragma once

#include "core/client/Session.h"
#include "core/tools/lowering/LoweringReport.h"

#include <set>

namespace passlight::tools {

/// An edit of one pass: moving it, adding it, switching it on or giving it other options. A
/// lowering may take several.
struct Advice {
  /// The edit in words, such as "move insert-gpu-allocs before gpu-kernel-outlining".
  std::string text;
  Pipeline pipeline;
  /// The ops that are left even then, if the edits only take a lowering further.
  std::vector<std::string> remaining;
};

enum class PipelineProblem : uint8_t {
  Fails,
  DoesNothing,
  LeavesNoKernel,
  LeavesHostMemory,
  MakesFault,
  LeavesOps
};

struct Diagnosis {
  PipelineProblem problem;
  /// The index of the stage whose pass is to blame, or 0 if no one pass is.
  int stage = 0;
  /// The fault that the pass makes, in words.
  std::string fault;
  /// The details of a lowering that leaves ops or fails to legalize one, and otherwise null.
  std::shared_ptr<const LoweringReport> lowering;
};

/// Describes the diagnosis in a sentence. `stages` are those that it was made for.
std::string describe(const Diagnosis &diagnosis, const std::vector<Stage *> &stages);

/// Finds what is wrong with the pipeline that makes these stages, as a whole. A fault that the
/// input already has is not the pipeline's. In a log, only failures and lowerings are looked at.
/// Fails only if a stage cannot be printed.
Future<std::optional<Diagnosis>> diagnose(QObject &context, std::vector<Stage *> stages,
                                          LoweringQuery query = {});

/// Tries edits that may fix a pipeline, one at a time, on an engine of its own. Deleting the
/// advisor stops the search.
class Advisor : public QObject {
  Q_OBJECT

public:
  Advisor(const Session &session, Limits limits, const Diagnosis &diagnosis);
  ~Advisor() override;

  /// Returns the advice so far, with the smallest edit first.
  const std::vector<Advice> &advice() const { return found; }
  /// Returns the edits that take a lowering furthest, if none complete it.
  const std::optional<Advice> &partialAdvice() const { return partial; }
  const Future<bool> &finished() const { return done; }

signals:
  void adviceFound();

private:
  struct Candidate {
    Advice advice;
    /// The step that must change the IR after the edit, or else the edit is no advice.
    int step;
    /// The name of the pass that the advice moves, or empty for other advice.
    std::string movedPass;
  };

  std::vector<Candidate> listCandidates() const;
  std::optional<Candidate> findAddition() const;
  Future<bool> search();
  Future<bool> searchLowering();
  Future<bool> works(Candidate candidate);

  Pipeline original;
  PipelineProblem problem;
  std::shared_ptr<const LoweringReport> lowering;
  /// The step that is to blame, counting disabled steps too, or -1.
  int step;
  /// The passes that change the IR in the original order, and must still do so after an edit.
  std::set<std::string> effectivePasses;
  Engine engine;
  std::unique_ptr<Stage> input;
  std::vector<Advice> found;
  std::optional<Advice> partial;
  Future<bool> done;
};

/// Returns what to tell the user when the advisor has found nothing that mends the problem.
std::string describeNoAdvice(const Diagnosis &diagnosis, const std::optional<Advice> &partial);

/// Calls `onResult` for each pass in turn, with whether it would change the stage with its default
/// options. Deleting `context` stops the search, and must come before the stage is deleted.
Future<bool> findEffectivePasses(QObject &context, Stage *stage, std::vector<std::string> passes,
                                 std::function<void(const std::string &, bool)> onResult);

} // namespace passlight::tools
