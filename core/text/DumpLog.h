#pragma once

#include "core/model/Diagnostic.h"
#include "core/model/Pipeline.h"
#include "core/text/Dumps.h"

namespace passlight {

/// A log of dumps as stages. A pass that was dumped function by function is one stage, in whatever
/// order the threads printed them. It refers to the log's text, and any thread may use it.
class DumpLog {
public:
  static constexpr int mostStages = 10'000;

  /// Throws InputError past the limit.
  explicit DumpLog(std::string_view log);

  /// A step for each stage but the first, which is the input.
  const Pipeline &passes() const { return steps; }
  /// All that is known of the IR at the stage. Empty for an input that was not dumped.
  std::string textOf(int stage) const;
  /// What is amiss with the stage, and what else was printed meanwhile.
  const Outcome &outcomeOf(int stage) const { return stages[stage].outcome; }

private:
  struct Placed {
    Dump dump;
    int turn = 0;
    /// The places of its op and those around it, as numbers. The last is 0, for the whole.
    std::vector<int> path;
  };
  struct PassRun {
    std::vector<int> before;
    std::vector<int> after;
    /// It did not get what the pass before it left.
    bool followsGap = false;
  };
  struct LoggedStage {
    /// Where its dumps end in `order`.
    size_t end = 0;
    Outcome outcome{Status::Ok};
  };
  class Grouper;

  void place(std::vector<Dump> found);
  void addStage(const PassRun &run);
  void apply(const std::vector<int> &applied);

  std::vector<Placed> dumps;
  /// The dumps as they are applied, stage by stage.
  std::vector<int> order;
  std::vector<LoggedStage> stages;
  Pipeline steps;
};

} // namespace passlight
