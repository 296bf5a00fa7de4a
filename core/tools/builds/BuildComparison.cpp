#include "core/tools/builds/BuildComparison.h"

#include "core/client/stages/TextStage.h"
#include "core/ir/diff/Fingerprint.h"
#include "core/ir/diff/SequenceAlignment.h"
#include "core/ir/text/TimingReport.h"
#include "core/support/qt/Coroutine.h"
#include "core/tools/debug/PassFailure.h"

namespace passlight::tools {
namespace {

using ComparedSide = std::vector<ComparedStage>;

constexpr PrintStyle wholeStyle{.hasAllConstants = true};

int scoreAsOnePass(const ComparedStage &a, const ComparedStage &b) {
  bool hasSameResult = a.fingerprint && a.fingerprint == b.fingerprint;
  // Passes with different names that make the same change are one pass that was renamed.
  if (a.step.pass != b.step.pass)
    return hasSameResult && a.changed && b.changed ? 4 : 0;
  return 5 + 4 * hasSameResult + (a.changed == b.changed) + (a.step.options == b.step.options) +
         (a.step.anchor == b.step.anchor);
}

Agreement agreementAt(const BuildComparison &comparison, const ComparedRow &row) {
  const ComparedStage &a = comparison.sides[0][row.stages[0]];
  const ComparedStage &b = comparison.sides[1][row.stages[1]];
  auto hasEnded = [](const ComparedStage &stage, bool hasPass) {
    return stage.status == Status::Skipped || (stage.hasFailed() && !hasPass);
  };
  if (hasEnded(a, row.hasPass[0]) || hasEnded(b, row.hasPass[1]))
    return Agreement::Unknown;
  if (a.hasFailed() || b.hasFailed())
    return a.status == b.status &&
                   withoutNamesAndNumbers(a.error) == withoutNamesAndNumbers(b.error)
               ? Agreement::Same
               : Agreement::Different;
  if (!a.fingerprint || !b.fingerprint)
    return Agreement::Unknown;
  return a.fingerprint == b.fingerprint ? Agreement::Same : Agreement::Different;
}

/// Returns whether only one side has the attribute with which the engine records the chip.
bool differInChipAttribute(const Stage &a, const Stage &b) {
  auto isText = [](const Stage &stage) { return dynamic_cast<const TextStage *>(&stage); };
  return !isText(a) != !isText(b) && !a.target().attachingPass().empty();
}

std::string withoutChipAttribute(std::string text) {
  size_t start = findText(text, "passlight.chip = {");
  size_t end = text.find('}', start);
  if (end == npos)
    return text;
  std::string_view before = std::string_view(text).substr(0, start);
  std::string_view after = std::string_view(text).substr(++end);
  constexpr std::string_view dictionary = " attributes {";
  if (after.starts_with(", ")) {
    end += 2;
  } else if (before.ends_with(", ")) {
    start -= 2;
  } else if (before.ends_with(dictionary)) {
    start -= dictionary.size();
    ++end;
  }
  return text.erase(start, end - start);
}

/// The fingerprint and the number of ops of a stage, as those of an opt tool's text would be.
struct CountedIr {
  uint64_t fingerprint = 0;
  int64_t ops = 0;
};

Future<CountedIr> countAsText(QObject &context, Stage *stage, bool dropsChip) {
  return stage->listing(wholeStyle).andThen(&context, [&context, dropsChip](const auto &printed) {
    return inBackground(&context, [printed, dropsChip] {
      std::string edited = dropsChip ? withoutChipAttribute(printed->text) : std::string();
      const std::string &text = dropsChip ? edited : printed->text;
      Listing listing = listOps(text).listing;
      return CountedIr{fingerprintOf(listing, text),
                       listing.opCount() - std::ranges::count(listing.ops, 0, &ListedOp::line)};
    });
  });
}

void setFailure(ComparedStage &compared, const Outcome &failure) {
  compared.status = failure.status;
  std::optional<IllegalOp> illegal = findIllegalOp(failure);
  compared.error = illegal ? illegal->message : failure.errorMessage();
}

Future<bool> addLoggedTimes(QObject &context, const Stage &root, ComparedSide &side) {
  auto reading = inBackground(&context, [source = root.source(), passes = *root.recordedPasses()] {
    return readPassTimes(source.view(), passes);
  });
  auto times = co_await reading;
  for (size_t at = 1; times.value && at < side.size(); ++at)
    side[at].nanoseconds = (*times.value)[at - 1];
  co_return true;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own its parameters.
Future<ComparedSide> readStages(QObject &context, std::vector<Stage *> stages, bool dropsChip) {
  ComparedSide side;
  for (Stage *stage : stages) {
    Result<StageSummary> summary = co_await stage->summary();
    ComparedStage compared{stage->index(), stage->pass(), summary.outcome.status};
    const auto *text = dynamic_cast<const TextStage *>(stage);
    if (summary.value && stage->isUnchanged()) {
      compared.fingerprint = side.back().fingerprint;
      compared.ops = side.back().ops;
    } else if (summary.value && text && !dropsChip) {
      compared.ops = summary.value->ops;
      if (compared.ops > 0)
        compared.fingerprint = text->knownFingerprint();
    } else if (summary.value) {
      Result<CountedIr> counted = co_await countAsText(context, stage, dropsChip);
      if (counted.value) {
        compared.fingerprint = counted.value->fingerprint;
        compared.ops = counted.value->ops;
      } else {
        setFailure(compared, counted.outcome);
      }
    }
    if (summary.value && stage->previous() && summary.value->nanoseconds > 0)
      compared.nanoseconds = summary.value->nanoseconds;
    if (std::optional<Outcome> failure = failureOf(*stage))
      setFailure(compared, *failure);
    compared.changed =
        !side.empty() && compared.fingerprint && compared.fingerprint != side.back().fingerprint;
    side.push_back(std::move(compared));
  }
  if (stages.front()->recordedPasses())
    co_await addLoggedTimes(context, *stages.front(), side);
  co_return side;
}

Future<ComparedSide> readSide(QObject &context, const Session &session, bool dropsChip) {
  if (session.inputOutcome().ok())
    return readStages(context, session.stages(), dropsChip);
  ComparedSide side(1);
  setFailure(side.front(), session.inputOutcome());
  for (const PassStep &step : session.effectivePipeline().steps())
    side.push_back({static_cast<int>(side.size()), step, Status::Skipped});
  return ready(Result<ComparedSide>::of(side));
}

/// Lists a stage's text anew, since the signatures of the engine and of text do not compare.
Listing listForComparison(const Listing &printed, bool dropsChip) {
  std::string edited = dropsChip ? withoutChipAttribute(printed.text) : std::string();
  const std::string &text = dropsChip ? edited : printed.text;
  Listing listing = listText(text, SourceLines::Unknown);
  for (ListedOp &op : listing.ops)
    op.sourceLine = printed.sourceLineAt(op.line);
  hashResourcesIntoOps(listing, text);
  return listing;
}

std::string describeFailures(const BuildComparison &comparison, size_t row) {
  std::string text;
  for (int side : {0, 1})
    if (const ComparedStage *stage = comparison.stageOf(row, side); stage && stage->hasFailed())
      text += std::string(" In ") + "AB"[side] + (row ? " it fails: " : " it does not parse: ") +
              std::string(trim(stage->error.substr(0, stage->error.find('\n')))) + '.';
  return text;
}

std::string nameStageAt(const BuildComparison &comparison, size_t row) {
  const ComparedRow &aligned = comparison.rows[row];
  std::string text = "stage " + std::to_string(comparison.namingStage(row).index);
  if (!aligned.hasPass[0] || !aligned.hasPass[1])
    return text + (aligned.hasPass[0] ? " of A, " : " of B, ") + comparison.titleOf(row) +
           (aligned.hasPass[0] ? ", which B does not run" : ", which A does not run");
  if (aligned.stages[0] != aligned.stages[1])
    text += " of B (" + std::to_string(aligned.stages[0]) + " of A)";
  return text + ", " + comparison.titleOf(row);
}

/// Says where the passes begin to differ, for builds that do not even print their input alike.
std::string describeDifferentInputs(const BuildComparison &comparison) {
  auto surplusAt = [&](size_t row) {
    return comparison.sides[1][comparison.rows[row].stages[1]].ops -
           comparison.sides[0][comparison.rows[row].stages[0]].ops;
  };
  std::string text = "The inputs differ, or are printed differently.";
  for (size_t row = 1; row < comparison.rows.size() && comparison.hasDiff(row); ++row)
    if (surplusAt(row) != surplusAt(0))
      return text + " The first pass that adds or removes another number of ops is at " +
             nameStageAt(comparison, row) + '.';
  return text;
}

} // namespace

bool BuildComparison::hasDiff(size_t row) const {
  return sides[0][rows[row].stages[0]].fingerprint && sides[1][rows[row].stages[1]].fingerprint;
}

bool BuildComparison::hasFailure() const {
  return std::ranges::any_of(sides[0], &ComparedStage::hasFailed) ||
         std::ranges::any_of(sides[1], &ComparedStage::hasFailed);
}

std::string BuildComparison::titleOf(size_t row) const {
  const ComparedStage *old = stageOf(row, 0);
  std::string title = namingStage(row).title();
  return old && old->title() != title ? old->title() + " -> " + title : title;
}

std::string BuildComparison::verdictOf(size_t row) const {
  std::string failing;
  for (int side : {0, 1})
    if (const ComparedStage *stage = stageOf(row, side); stage && stage->hasFailed())
      failing = failing.empty() ? std::string(1, "AB"[side]) : "both";
  constexpr std::array verdicts{"same", "differs", "not compared"};
  return failing.empty() ? verdicts[static_cast<size_t>(rows[row].agreement)]
                         : "fails in " + failing;
}

std::string BuildComparison::describeRow(size_t row) const {
  auto [isInA, isInB] = rows[row].hasPass;
  return (isInA == isInB ? "" : isInA ? "only in A, " : "only in B, ") + verdictOf(row);
}

std::string BuildComparison::timeOf(size_t row, int side) const {
  const ComparedStage *stage = stageOf(row, side);
  if (!stage || !stage->nanoseconds)
    return {};
  // A timing report rounds to four decimals of a second.
  return *stage->nanoseconds == 0 ? "< 50 µs" : formatDuration(*stage->nanoseconds);
}

std::string BuildComparison::summarize() const {
  size_t last = rows.size() - 1;
  if (!firstDifference) {
    for (size_t row = 0; row <= last; ++row)
      if (std::string failures = describeFailures(*this, row); !failures.empty())
        return "No stage differs up to " + nameStageAt(*this, row) + '.' + failures;
    return rows[last].agreement == Agreement::Same ? "No stage differs."
                                                   : "There is no IR that can be compared.";
  }
  size_t first = *firstDifference;
  std::string failures = describeFailures(*this, first);
  std::string text = first == 0 && failures.empty()
                         ? describeDifferentInputs(*this)
                         : "The first difference is at " + nameStageAt(*this, first) + '.';
  text += failures;
  if (!hasDiff(0) && std::ranges::count(rows, Agreement::Same, &ComparedRow::agreement) == 0 &&
      failures.empty())
    text += " A log lacks its input, so the inputs may differ too.";
  size_t agreed = rows.size();
  while (rows[agreed - 1].agreement == Agreement::Same)
    --agreed;
  if (agreed <= last)
    text += " The IR is the same again from " + nameStageAt(*this, agreed) + '.';
  return text;
}

BuildComparison alignBuilds(std::array<std::vector<ComparedStage>, 2> sides) {
  BuildComparison comparison{std::move(sides), {{.hasPass = {true, true}}}};
  const ComparedSide &a = comparison.sides[0];
  const ComparedSide &b = comparison.sides[1];
  auto score = [&](int first, int second) { return scoreAsOnePass(a[first + 1], b[second + 1]); };
  for (auto [first, second] :
       alignSequences(static_cast<int>(a.size()) - 1, static_cast<int>(b.size()) - 1, score)) {
    std::array<int, 2> before = comparison.rows.back().stages;
    comparison.rows.push_back({{std::max(before[0], first + 1), std::max(before[1], second + 1)},
                               {first >= 0, second >= 0}});
  }
  for (size_t row = comparison.rows.size(); row-- > 0;) {
    comparison.rows[row].agreement = agreementAt(comparison, comparison.rows[row]);
    if (comparison.rows[row].agreement == Agreement::Different)
      comparison.firstDifference = row;
  }
  return comparison;
}

Future<BuildComparison> compareBuilds(QObject &context, const Session &a, const Session &b) {
  bool dropsChip = a.inputOutcome().ok() && b.inputOutcome().ok() &&
                   differInChipAttribute(*a.stages().front(), *b.stages().front());
  Future<ComparedSide> readingA = readSide(context, a, dropsChip);
  Future<ComparedSide> readingB = readSide(context, b, dropsChip);
  Result<ComparedSide> ofA = co_await readingA;
  Result<ComparedSide> ofB = co_await readingB;
  Future<BuildComparison> aligning =
      inBackground(&context, [ofA, ofB] { return alignBuilds({*ofA.value, *ofB.value}); });
  co_return co_await aligning;
}

Future<Diff> diffBuilds(QObject &context, Stage *a, Stage *b) {
  bool dropsChip = differInChipAttribute(*a, *b);
  Future<Listing> printingB = b->listing(wholeStyle);
  Result<Listing> ofA = co_await a->listing(wholeStyle);
  Result<Listing> ofB = co_await printingB;
  if (!ofA.value || !ofB.value)
    co_return ofA.value ? ofB.outcome : ofA.outcome;
  Future<Diff> computing = inBackground(&context, [ofA, ofB, dropsChip] {
    auto before = std::make_shared<Listing>(listForComparison(*ofA.value, dropsChip));
    auto after = std::make_shared<Listing>(listForComparison(*ofB.value, dropsChip));
    if (Diff diff = computeDiff(before, after); !diff.changes.empty())
      return diff;
    hashSuccessorsIntoOps(*before);
    hashSuccessorsIntoOps(*after);
    return computeDiff(before, after);
  });
  co_return co_await computing;
}

std::string nameOfBuild(const Session &session) {
  const Stage::Input &input = session.input();
  if (session.isLog())
    return input.source.name.toStdString();
  return input.toolchain.optTool.empty() ? "Passlight's MLIR 22" : input.toolchain.optTool;
}

} // namespace passlight::tools
