#include "core/session/debug/Judge.h"

#include "core/model/Text.h"
#include "core/session/Coroutine.h"

namespace passlight {

static StageVerdict verdictFrom(const Comparison &comparison) {
  if (comparison.verdict == Verdict::Different)
    return {Judgement::Wrong, comparison.explanation, comparison.arguments};
  if (comparison.verdict == Verdict::Inconclusive)
    return {Judgement::Skipped, comparison.explanation};
  if (comparison.counts.rounded == 0)
    return {Judgement::Same};
  return {Judgement::Close, "a difference in " + countOf(comparison.counts.rounded, "value") +
                                " is taken for rounding"};
}

Judge::Judge(Stage *input, RunOptions given) : options(std::move(given)), checker(input, options) {
  options.device = "cpu";
  options.repeats = 0;
  options.keepValues = true;
  options.check = options.sanitize = false;
  options.variant = RunVariant::Compared;
}

Later<StageVerdict> Judge::ofInput() {
  Result<Comparison> compared = co_await checker.checkInput();
  co_return verdictFrom(*compared.value);
}

Later<StageVerdict> Judge::of(Stage *stage) {
  Result<StageVerdict> ofTheInput = co_await ofInput();
  if (!ofTheInput.value->isRight())
    co_return StageVerdict{Judgement::Skipped, "there is nothing to compare it with"};
  RunOptions compiling = options;
  compiling.compileOnly = true;
  Result<RunResult> compiled = co_await runOnce(stage, compiling, this);
  if (!compiled.value->outcome.ok())
    co_return StageVerdict{Judgement::Skipped, compiled.value->outcome.errorMessage()};
  Result<Comparison> compared = co_await checker.check(stage, *compiled.value, options.device);
  co_return verdictFrom(*compared.value);
}

} // namespace passlight
