#pragma once

// Answers "why did my pattern not fire?" from a PatternLog, in words that the window and the
// command line share.

#include "core/protocol/engine/Patterns.h"

#include <optional>

namespace passlight::tools {

struct PatternQuery {
  /// The op of the pass's input to explain, with the ops that the pass makes from it.
  std::optional<OpIndex> op;
  /// The line in the user's file of the ops to explain.
  std::optional<int> sourceLine;
  /// A part of the names of the patterns to explain, in any case.
  std::string pattern;
};

struct ExplainedOp {
  TriedOp op;
  /// The indices in the log of the patterns that were tried on the op.
  std::vector<size_t> trials;
  /// Whether a driver came to the op and had no pattern for it.
  bool lacksPattern = false;
  /// Unconverted or Illegal, if a dialect conversion has left the op.
  std::optional<TrialResult> leftAs;

  /// Returns a title such as "arith.addi, from line 3".
  std::string title(const PatternLog &log) const;
  /// Says what became of the op, if its patterns do not tell that.
  std::string verdict() const;
};

struct PatternReport {
  /// The ops that the query asks for, in the order of the input. Any illegal op comes first.
  std::vector<ExplainedOp> ops;
  /// The ops for which there was no pattern at all. They are listed apart unless an op is chosen.
  std::vector<ExplainedOp> opsWithoutPatterns;
  /// The patterns that the query names, which the pass has but did not try on those ops.
  std::vector<GivenPattern> untried;
  /// Counts the attempts, in a phrase.
  std::string summary;
  /// Sentences on what was not tried, and on what the log cannot tell.
  std::vector<std::string> notes;
};

PatternReport explainPatterns(const PatternLog &log, const PatternQuery &query);

/// Returns what came of a trial, and why: "preconditions not met", or "applied".
std::string describeTrial(const PatternLog &log, size_t index);

} // namespace passlight::tools
