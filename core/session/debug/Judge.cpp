#include "core/session/debug/Judge.h"

#include "core/session/Coroutine.h"

namespace passlight {

Judge::Judge(Stage *input, RunOptions given)
    : input(input->reference()), options(std::move(given)) {
  options.device = "cpu";
  options.repeats = 0;
  options.keepValues = true;
  options.check = options.sanitize = false;
}

Later<Comparison> Judge::compareWith(const RunResult &result, double slack) {
  return inBackground(this, [expected = *reference, actual = result, slack] {
    return compareRuns({expected.output, expected.savedIn}, {actual.output, actual.savedIn}, slack);
  });
}

Later<StageVerdict> Judge::ofInput() {
  return inputVerdict ? *inputVerdict : inputVerdict.emplace(runInput());
}

Later<StageVerdict> Judge::runInput() {
  Later<RunResult> first = runOnce(input, options, this);
  Later<RunResult> second = runOnce(input, options, this);
  reference = (co_await first).value;
  Result<RunResult> again = co_await second;
  if (!reference->outcome.ok())
    co_return StageVerdict{Judgement::Skipped,
                           "it does not run: " + reference->outcome.errorMessage()};
  Result<Comparison> compared = co_await compareWith(*again.value, 1);
  if (!compared.value || compared.value->verdict == Verdict::Different)
    co_return StageVerdict{Judgement::Skipped, "two runs of it differ"};
  if (compared.value->verdict == Verdict::Inconclusive)
    co_return StageVerdict{Judgement::Skipped, compared.value->explanation};
  co_return StageVerdict{Judgement::Same};
}

Later<StageVerdict> Judge::of(Stage *stage) {
  constexpr double roundingSlack = 10;
  Result<StageVerdict> ofTheInput = co_await ofInput();
  if (!ofTheInput.value->isRight())
    co_return StageVerdict{Judgement::Skipped, "there is nothing to compare it with"};
  Result<RunResult> ran = co_await runOnce(stage, options, this);
  const Outcome &outcome = ran.value->outcome;
  if (!outcome.ok()) {
    bool hasDied = ran.value->hasStarted && outcome.status != Status::Error;
    co_return StageVerdict{hasDied ? Judgement::Wrong : Judgement::Skipped, outcome.errorMessage()};
  }
  Result<Comparison> strict = co_await compareWith(*ran.value, 1);
  if (!strict.value || strict.value->verdict == Verdict::Inconclusive)
    co_return StageVerdict{Judgement::Skipped, strict.value ? strict.value->explanation
                                                            : strict.outcome.errorMessage()};
  if (strict.value->verdict == Verdict::Same)
    co_return StageVerdict{Judgement::Same};
  const QByteArray &text = input->source().bytes;
  bool hasFloats = input->source().isBytecode() || text.contains("f16") || text.contains("f32") ||
                   text.contains("f64");
  Result<Comparison> loose = co_await compareWith(*ran.value, hasFloats ? roundingSlack : 1);
  if (loose.value && loose.value->verdict == Verdict::Different)
    co_return StageVerdict{Judgement::Wrong, loose.value->explanation};
  co_return StageVerdict{Judgement::Close,
                         strict.value->explanation + ", which is taken for rounding"};
}

} // namespace passlight
