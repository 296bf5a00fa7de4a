#include "core/tools/lowering/LoweringReport.h"

#include "core/support/qt/Coroutine.h"
#include "core/tools/lowering/Dialects.h"
#include "core/tools/lowering/Leftovers.h"
#include "core/tools/lowering/LoweringPasses.h"

namespace passlight::tools {
namespace {

struct OpMaker {
  int stage = 0;
  std::string pass;
  std::string from;
};

using OpMakers = std::map<OpIndex, OpMaker>;

/// Follows the ops of `last` back through the diffs, as far as any of them goes.
// NOLINTNEXTLINE(misc-unused-parameters): the context owns the coroutine.
Future<OpMakers> findMakers([[maybe_unused]] QObject &context, Stage *last,
                            const Leftovers &leftovers) {
  // Each op of `last` is paired with the op that it is at the stage in hand.
  std::map<OpIndex, OpIndex> followed;
  for (const Leftover &leftover : leftovers.ops)
    followed[leftover.op] = leftover.op;
  for (const Leftover &cast : leftovers.casts) {
    OpIndex op = cast.holder == noOp ? cast.op : cast.holder;
    followed[op] = op;
  }
  OpMakers makers;
  for (Stage *stage = last; stage->index() > last->reference()->index() && !followed.empty();
       stage = stage->previous()) {
    if (stage->isUnchanged())
      continue;
    Result<Diff> diff = co_await stage->diff();
    if (!diff.value)
      co_return diff.outcome;
    const Matching &matching = diff.value->matching;
    for (auto &[op, now] : followed) {
      OpIndex from = matching.standsFor[now];
      if (from == noOp && diff.value->origins.size() == matching.oldOf.size())
        from = diff.value->origins[now];
      now = matching.oldOf[now];
      if (now == noOp)
        makers[op] = {stage->index(), stage->pass().pass,
                      from > 0 ? fullNameOf(*diff.value->before, from) : ""};
    }
    std::erase_if(followed, [](const auto &entry) { return entry.second == noOp; });
  }
  co_return makers;
}

/// Returns "i64 to index", with the parameters of long types left out.
std::string typesOfCast(const Listing &listing, OpIndex cast) {
  std::string_view line = listing.lineText(listing.ops[cast].line);
  size_t colon = line.find(" : ");
  std::string_view types = colon == npos ? "" : trim(line.substr(colon + 3));
  constexpr size_t maxBytes = 44;
  if (types.size() <= maxBytes)
    return std::string(types);
  std::string shortened;
  int depth = 0;
  for (size_t at = 0; at < types.size(); ++at) {
    depth -= depth > 0 && types[at] == '>' && types[at - 1] != '-';
    if (depth == 0)
      shortened += types[at];
    if (types[at] == '<' && depth++ == 0)
      shortened += "...";
  }
  return shortened;
}

std::vector<LeftoverGroup> groupLeftovers(const Listing &listing, const Leftovers &leftovers,
                                          const OpMakers &makers,
                                          std::optional<LoweringTarget> target) {
  struct RankedGroup {
    int rank = 0;
    LeftoverGroup group;
  };
  std::map<std::pair<std::string, int>, RankedGroup> byNameAndStage;
  std::set<OpIndex> counted;
  auto add = [&](OpIndex op, bool isInKernel, bool isLegal) -> LeftoverGroup & {
    auto found = makers.find(op);
    OpMaker maker = found == makers.end() ? OpMaker() : found->second;
    auto [entry, isNew] = byNameAndStage.try_emplace({fullNameOf(listing, op), maker.stage});
    if (isNew) {
      OpKind kind = kindOf(listing, op, isInKernel);
      std::vector<PassStep> usual = usualPassesFor(kind, target);
      entry->second = {rankOfOp(kind, target),
                       {.op = kind.name,
                        .madeAt = maker.stage,
                        .madeBy = maker.pass,
                        .madeFrom = maker.from,
                        .line = listing.ops[op].line,
                        .sourceLine = listing.ops[op].sourceLine,
                        .isLegal = isLegal,
                        .usualPass = usual.empty() ? "" : usual.front().pass}};
    }
    entry->second.group.count += counted.insert(op).second;
    return entry->second.group;
  };
  for (const Leftover &leftover : leftovers.ops)
    add(leftover.op, leftover.isInKernel, /*isLegal=*/false);
  for (const Leftover &cast : leftovers.casts) {
    bool isHeld = cast.holder != noOp;
    LeftoverGroup &group = add(isHeld ? cast.holder : cast.op, cast.isInKernel, isHeld);
    ++group.casts;
    if (std::string types = typesOfCast(listing, cast.op);
        !types.empty() && std::ranges::count(group.castTypes, types) == 0)
      group.castTypes.push_back(types);
  }
  std::vector<RankedGroup> ranked;
  for (auto &[key, group] : byNameAndStage)
    ranked.push_back(std::move(group));
  std::ranges::sort(ranked, {}, [](const RankedGroup &each) {
    return std::tie(each.rank, each.group.op, each.group.madeAt);
  });
  std::vector<LeftoverGroup> groups;
  for (RankedGroup &each : ranked)
    groups.push_back(std::move(each.group));
  return groups;
}

/// Returns the ops that the failed conversion may mean: those at its line, or else all of the name.
Leftovers findNamedOps(const Listing &listing, const IllegalOp &illegal) {
  Leftovers named;
  for (OpIndex op = 0; op < listing.opCount(); ++op)
    if (isPrintedOp(listing, op) && fullNameOf(listing, op) == illegal.name)
      named.ops.push_back({op});
  auto isElsewhere = [&](const Leftover &leftover) {
    return listing.ops[leftover.op].sourceLine != illegal.sourceLine;
  };
  if (!std::ranges::all_of(named.ops, isElsewhere))
    std::erase_if(named.ops, isElsewhere);
  return named;
}

/// Returns "a, b and c", or "a, b and 5 more" if there are more than `limit` items.
std::string listSome(std::vector<std::string> items, size_t limit) {
  if (size_t count = items.size(); count > limit) {
    items.resize(limit);
    items.back() = std::to_string(count - limit + 1) + " more";
  }
  std::string last = items.back();
  items.pop_back();
  return items.empty() ? last : join(items, ", ") + " and " + last;
}

void noteFailure(LoweringReport &report, const std::vector<Stage *> &stages) {
  report.stage = static_cast<int>(stages.size()) - 1;
  for (Stage *stage : stages) {
    if (std::optional<Outcome> failure = failureOf(*stage)) {
      report.failedStage = stage->index();
      report.stage = std::max(stage->index() - 1, 0);
      report.illegal = findIllegalOp(*failure);
      return;
    }
  }
}

Pipeline passesOf(const std::vector<Stage *> &stages) {
  std::vector<PassStep> steps;
  for (size_t at = 1; at < stages.size(); ++at)
    steps.push_back(stages[at]->pass());
  return Pipeline(steps);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own its parameters.
Future<LoweringGoal> findGoal(QObject &context, Pipeline passes, Stage *last, bool hasFailed) {
  LoweringGoal goal = goalOfPasses(passes);
  if (!hasFailed || goal.isEmpty()) {
    Result<Listing> result = co_await last->listing();
    if (!result.value)
      co_return result.outcome;
    Future<bool> asking =
        inBackground(&context, [result] { return hasLoweredFunctions(*result.value); });
    Result<bool> hasFunctions = co_await asking;
    if (goal.isEmpty() && !*hasFunctions.value)
      co_return goal;
    Result<Listing> input = co_await last->reference()->listing();
    if (!input.value)
      co_return input.outcome;
    Future<LoweringGoal> finding = inBackground(&context, [passes, input, result] {
      return goalOfRun(passes, *input.value, *result.value);
    });
    Result<LoweringGoal> found = co_await finding;
    goal = *found.value;
  }
  // A log does not show which modules a pass ran on.
  goal.isHostCertain &= !last->root()->recordedPasses();
  co_return goal;
}

} // namespace

bool LeftoverGroup::isCasts() const { return op == unrealizedCast; }

std::string LeftoverGroup::describeOrigin() const {
  if (madeAt == 0)
    return "there from the start";
  return "made by " + madeBy + " (stage " + std::to_string(madeAt) + ')' +
         (madeFrom.empty() || isCasts() ? "" : " from " + madeFrom);
}

std::string LeftoverGroup::describeCasts() const {
  if (casts == 0)
    return {};
  std::string types = castTypes.empty() ? "" : " (" + listSome(castTypes, 3) + ')';
  return (isCasts() ? "no op holds them" : "holding " + countOf(casts, "cast")) + types;
}

std::string LoweringReport::describeLeftovers() const {
  std::vector<std::pair<std::string, std::vector<std::string>>> byMaker;
  int64_t held = 0;
  int64_t free = 0;
  for (const LeftoverGroup &group : groups) {
    (group.isCasts() ? free : held) += group.casts;
    if (group.isCasts())
      continue;
    std::string maker = group.madeAt ? "made by " + group.madeBy : "there from the start";
    auto found = std::ranges::find(byMaker, maker, &decltype(byMaker)::value_type::first);
    (found == byMaker.end() ? byMaker.emplace_back(maker, 0) : *found).second.push_back(group.op);
  }
  if (byMaker.empty())
    return free > 0 ? "Left: " + countOf(free, "unrealized cast") + " that no op holds." : "";
  constexpr size_t maxMakers = 3;
  std::vector<std::string> parts;
  for (const auto &[maker, ops] : byMaker)
    parts.push_back(listSome(ops, byMaker.size() > 1 ? 3 : 4) + " (" + maker + ')');
  if (parts.size() > maxMakers) {
    parts.resize(maxMakers);
    parts.emplace_back("and others");
  }
  std::string text = "Left: " + join(parts, "; ") + '.';
  if (held > 0)
    text += " These ops hold " + countOf(held, "unrealized cast") + '.';
  if (free > 0)
    text += " No op holds " + countOf(free, held > 0 ? "further cast" : "unrealized cast") + '.';
  return text;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own its parameters.
Future<LoweringReport> examineLowering(QObject &context, std::vector<Stage *> stages,
                                       LoweringQuery query) {
  co_await stages.back()->summary();
  LoweringReport report;
  noteFailure(report, stages);
  Stage *last = stages[report.stage];
  if (!last->knownSummary() || (report.failedStage > 0 && !report.illegal))
    co_return report;
  Pipeline passes = passesOf(stages);
  if (query.target) {
    report.goal = {query.target, query.target, true};
  } else {
    Result<LoweringGoal> goal = co_await findGoal(context, passes, last, report.failedStage > 0);
    if (!goal.value)
      co_return goal.outcome;
    report.goal = *goal.value;
  }
  if (report.goal.isEmpty() && !report.illegal) {
    for (const PassStep &step : passes.steps())
      if (std::optional<LoweringTarget> target = targetOfPass(step.pass))
        report.partialTarget = target;
    co_return report;
  }

  Result<Listing> listing = co_await last->listing();
  if (!listing.value)
    co_return listing.outcome;
  Future<Leftovers> finding = inBackground(&context, [listing, report] {
    // An illegal cast is only a sign of the ops that hold it.
    bool isAboutOneOp = report.illegal && report.illegal->name != unrealizedCast;
    return isAboutOneOp ? findNamedOps(*listing.value, *report.illegal)
                        : findLeftovers(*listing.value, report.goal);
  });
  Result<Leftovers> leftovers = co_await finding;
  Result<OpMakers> makers = Result<OpMakers>::of({});
  if (query.findsMakers)
    makers = co_await findMakers(context, last, *leftovers.value);
  if (!makers.value)
    co_return makers.outcome;
  Future<LoweringReport> grouping = inBackground(&context, [report, listing, leftovers, makers] {
    LoweringReport whole = report;
    whole.groups =
        groupLeftovers(*listing.value, *leftovers.value, *makers.value, report.goal.target());
    return whole;
  });
  co_return co_await grouping;
}

} // namespace passlight::tools
