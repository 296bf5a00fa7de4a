#pragma once

#include "core/session/ResultChecker.h"

namespace passlight {

enum class Judgement : uint8_t {
  Pending,
  Same,
  /// Floats differ, by no more than another order of summing explains.
  Close,
  /// It cannot be run, or there is nothing to compare.
  Skipped,
  Wrong,
  /// Its pass did.
  Failed,
};

inline const char *nameOf(Judgement judgement) {
  constexpr const char *names[] = {"pending", "same", "close", "skipped", "wrong-result", "failed"};
  return names[static_cast<int>(judgement)];
}

struct StageVerdict {
  Judgement judgement = Judgement::Pending;
  std::string detail;
  /// The "N=VALUE"s that a run needs, after the user's own, to show a wrong result.
  std::vector<std::string> arguments;

  bool isRight() const { return judgement == Judgement::Same || judgement == Judgement::Close; }
};

/// Runs stages of one input on the CPU, and holds them against that input.
class Judge : public QObject {
public:
  Judge(Stage *input, RunOptions given);

  /// Same if the input runs and defines something to compare, and else Skipped.
  Later<StageVerdict> ofInput();
  /// The stage must have been made, and outlive the answer. Never fails.
  Later<StageVerdict> of(Stage *stage);

private:
  RunOptions options;
  ResultChecker checker;
};

} // namespace passlight
