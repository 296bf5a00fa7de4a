#pragma once

#include "core/session/Session.h"

#include <set>

namespace passlight {

/// One pass to move, or to switch on, and nothing else.
struct Advice {
  /// "move insert-gpu-allocs before gpu-kernel-outlining".
  std::string text;
  Pipeline pipeline;
};

enum class Trouble : uint8_t { Fails, DoesNothing, LeavesNoKernel, LeavesHostMemory };

/// A sentence. `pass` is the one that fails or does nothing.
std::string describe(Trouble trouble, const std::string &pass);

/// What is amiss with the pipeline that ends in this stage, as a whole. Never fails.
Later<std::optional<Trouble>> diagnose(QObject &context, Stage *last);

/// Tries the orders near a pipeline's, one at a time, on an engine of its own. Deleting it stops
/// it.
class Advisor : public QObject {
  Q_OBJECT

public:
  /// `step` counts disabled steps too. It is the one that fails or does nothing, or else -1.
  Advisor(const Session &session, Limits limits, Trouble trouble, int step);
  Advisor(const Advisor &) = delete;
  Advisor &operator=(const Advisor &) = delete;
  ~Advisor() override;

  /// The nearest first.
  const std::vector<Advice> &advice() const { return found; }
  const Later<bool> &finished() const { return done; }

signals:
  void adviceFound();

private:
  struct Candidate {
    Advice advice;
    /// The pass that has to change something there. Moving one to where it is idle is no advice.
    int step;
  };

  std::vector<Candidate> listCandidates() const;
  Later<bool> search();
  Later<bool> works(Candidate candidate);

  const Session &session;
  Pipeline original;
  Trouble trouble;
  int step;
  /// Those that have work in the original order, and must keep it.
  std::set<std::string> busyPasses;
  Engine engine;
  std::unique_ptr<Stage> input;
  std::vector<Advice> found;
  Later<bool> done;
};

/// Tells, as it finds out, which of the passes would change the stage with their default options.
/// Deleting `context` stops it, and must come before the stage is deleted.
Later<bool> findEffectivePasses(QObject &context, Stage *stage, std::vector<std::string> passes,
                                std::function<void(const std::string &, bool)> tell);

} // namespace passlight
