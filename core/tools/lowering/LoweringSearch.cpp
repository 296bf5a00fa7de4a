#include "core/tools/lowering/LoweringSearch.h"

#include "core/client/Session.h"
#include "core/protocol/pipeline/PassGuard.h"
#include "core/support/qt/Coroutine.h"
#include "core/tools/debug/PassFailure.h"
#include "core/tools/lowering/Dialects.h"
#include "core/tools/lowering/Leftovers.h"
#include "core/tools/lowering/LoweringPasses.h"
#include "core/tools/lowering/PipelinePlan.h"

namespace passlight::tools {
namespace {

/// The ops of one kind that stand in the way.
struct Obstacle {
  OpKind kind;
  int rank = 0;
  int64_t count = 0;
  /// For casts, the ops that can be translated and yet hold them.
  std::set<OpKind> holders;
};

using Obstacles = std::vector<Obstacle>;

/// Returns the obstacles, with those that a lowering takes first at the front.
Obstacles findObstacles(const Listing &listing, const LoweringGoal &goal) {
  Leftovers leftovers = findLeftovers(listing, goal);
  std::map<OpKind, Obstacle> byKind;
  std::set<OpIndex> illegalOps;
  for (const Leftover &leftover : leftovers.ops) {
    ++byKind[kindOf(listing, leftover.op, leftover.isInKernel)].count;
    illegalOps.insert(leftover.op);
  }
  for (const Leftover &cast : leftovers.casts) {
    Obstacle &casts = byKind[{std::string(unrealizedCast), false, cast.isInKernel}];
    ++casts.count;
    if (cast.holder != noOp && !illegalOps.contains(cast.holder))
      casts.holders.insert(kindOf(listing, cast.holder, cast.isInKernel));
  }
  Obstacles obstacles;
  for (auto &[kind, obstacle] : byKind)
    obstacles.push_back({kind, rankOfOp(kind, goal.target()), obstacle.count, obstacle.holders});
  std::ranges::sort(obstacles, {},
                    [](const Obstacle &each) { return std::tie(each.rank, each.kind); });
  return obstacles;
}

/// A plan that has been run.
struct Attempt {
  PipelinePlan plan;
  /// The stages that have succeeded.
  std::vector<Stage *> stages;
  bool hasFailed = false;
  /// Whether a conversion failed, so that later ones did not run. Its error may name `illegalOp`.
  bool isBlocked = false;
  std::string illegalOp;
  /// The number of the user's passes from the one that blocks on.
  int blockedPasses = 0;
  Obstacles obstacles;

  bool isComplete() const { return !hasFailed && obstacles.empty(); }
  /// Returns the position of the pass that blocks, or the end. Edits go before it.
  int limit() const {
    return isBlocked ? plan.positionOfStage(static_cast<int>(stages.size())) : plan.size();
  }

  int64_t countOf(const OpKind &kind) const {
    auto found = std::ranges::find(obstacles, kind, &Obstacle::kind);
    return found == obstacles.end() ? 0 : found->count;
  }

  /// Returns the obstacle to work on. For a pass that blocks, that is the op which its error names,
  /// and then any op that the usual order lowers before the pass.
  std::optional<Obstacle> nextObstacle(const std::set<OpKind> &hopeless) const {
    if (isBlocked && isReconcilePass(plan[limit()].pass))
      return std::nullopt;
    std::optional<Obstacle> next;
    for (const Obstacle &obstacle : obstacles) {
      if (hopeless.contains(obstacle.kind))
        continue;
      if (!isBlocked || obstacle.kind.name == illegalOp)
        return obstacle;
      if (!next && obstacle.rank < rankOfPass(plan[limit()].pass))
        next = obstacle;
    }
    return next;
  }

  /// Returns what is left, the most important first. So it is progress to turn one op into many of
  /// later ranks.
  std::vector<int64_t> score() const {
    std::vector<int64_t> counts(rankOfPass("reconcile-unrealized-casts") + 3);
    counts.front() = blockedPasses;
    for (const Obstacle &obstacle : obstacles)
      counts[obstacle.rank + 1] += obstacle.count;
    counts.back() = hasFailed;
    return counts;
  }

  /// Returns whether this attempt has got further than `before` with the ops of that kind.
  bool improvesOn(const Attempt &before, const OpKind &kind) const {
    if (before.isBlocked)
      return blockedPasses < before.blockedPasses ||
             ((illegalOp != before.illegalOp || illegalOp.empty()) && score() < before.score());
    int64_t left = countOf(kind);
    return !isBlocked && (left == 0 || (left < before.countOf(kind) && score() < before.score()));
  }

  /// Returns whether the ops of that kind are gone, and nothing has come in their place.
  bool cleanlyRemoves(const Attempt &before, const OpKind &kind) const {
    return !isBlocked && countOf(kind) == 0 &&
           std::ranges::equal(score(), before.score(), std::less_equal());
  }
};

/// What the stages of an attempt have done to the ops of one name.
struct OpCourse {
  /// The position of the last step that made such ops, or -1.
  int maker = -1;
  /// The steps that removed some.
  std::vector<PassStep> removers;
};

/// Lists the edits with which one pass could remove an obstacle.
struct EditLister {
  const PipelinePlan &plan;
  /// The pass has to run after the step at `maker`, and before the one at `limit`.
  int maker;
  int limit;

  /// Returns the place that the usual order gives a pass, from `first` on.
  int placeFor(const std::string &pass, int first) const {
    int at = first;
    while (at < limit && (!plan[at].enabled || rankOfPass(plan[at].pass) <= rankOfPass(pass)))
      ++at;
    return at;
  }

  /// Returns the place after all that the usual order runs before the pass, from `first` on. It is
  /// another than placeFor() if the pipeline is not in that order.
  int placeAfterEarlierPasses(const std::string &pass, int first) const {
    for (int at = limit; at-- > first;)
      if (int rank = rankOfPass(plan[at].pass);
          plan[at].enabled && rank > 0 && rank < rankOfPass(pass))
        return at + 1;
    return first;
  }

  /// Returns the position of the pass's last enabled step, or -1.
  int lastRunOf(const std::string &pass) const {
    for (int at = plan.size(); at-- > 0;)
      if (plan[at].enabled && plan[at].pass == pass)
        return at;
    return -1;
  }

  /// Returns whether the pass has already had its chance.
  bool hasRun(const PassStep &step) const {
    for (int at = maker + 1; at < limit; ++at)
      if (plan[at].enabled && plan[at].pass == step.pass &&
          (plan[at].anchor.empty() || plan[at].anchor == step.anchor))
        return true;
    return false;
  }

  /// Returns the edits, with those that keep the pipeline shortest first.
  std::vector<PipelinePlan> list(PassStep step, bool isTentative) const {
    std::vector<PipelinePlan> plans;
    for (int at = 0; at < limit; ++at) {
      if (PassStep own = plan[at]; own.pass == step.pass && !own.enabled && !isUnsafeStep(own)) {
        own.enabled = true;
        plans.push_back(plan.changed(at, own));
      }
    }
    int place = placeFor(step.pass, maker + 1);
    // Single conversions can leave casts that converting all dialects at once does not make.
    if (step.pass.starts_with("convert-to-"))
      for (int at = place; at-- > maker + 1;)
        place = plan[at].enabled && targetOfPass(plan[at].pass) ? at : place;
    if (int present = lastRunOf(step.pass); present >= 0 && present != limit) {
      PassStep own = plan[present];
      for (const OptionValue &option : parseOptions(step.options))
        own.options = withOption(own.options, option);
      plans.push_back(plan.changed(present, own));
      int makerRank = maker < 0 ? 0 : rankOfPass(plan[maker].pass);
      if (present < maker && makerRank > 0 && makerRank < rankOfPass(step.pass))
        plans.push_back(plan.moved(maker, placeFor(plan[maker].pass, 0)));
      plans.push_back(plan.moved(present, place));
      step.options = own.options;
    }
    if (hasRun(step) || (limit < plan.size() && plan[limit].pass == step.pass))
      return plans;
    for (int at : {place, placeAfterEarlierPasses(step.pass, place)})
      plans.push_back(plan.added(at, step, isTentative));
    return plans;
  }
};

class LoweringSearch : public QObject {
public:
  LoweringSearch(QObject *parent, Stage *input, LoweringTask task)
      : QObject(parent), input(input), task(std::move(task)) {
    std::erase_if(this->task.effectivePasses,
                  [](const auto &pass) { return rankOfPass(pass) > 0; });
  }

  Future<LoweringRepair> run();

private:
  /// Runs the plan. It fails if a pass other than a conversion fails, or if one has lost its
  /// effect.
  Future<Attempt> evaluate(PipelinePlan plan);
  /// Runs the plans that are new, and makes the best one current if it is progress.
  Future<bool> adoptBest(std::vector<PipelinePlan> plans, OpKind kind);
  Future<bool> remove(Obstacle obstacle);
  Future<bool> editFailingPass();
  Future<bool> dropUnneededPasses();
  LoweringRepair conclude() const;
  Future<OpCourse> traceCourse(std::string name);
  Future<std::vector<PassStep>> findPasses(Obstacle obstacle, std::vector<PassStep> removers);
  /// Returns the goal by which a blocked attempt's ops are ranked, even if the task has none.
  LoweringGoal goalForRanking(const std::string &failedPass) const;
  void deleteStagesBesides(const std::vector<Stage *> &others);
  bool hasLostEffects(const std::vector<Stage *> &stages) const;

  Stage *input;
  LoweringTask task;
  std::shared_ptr<const Attempt> current;
  std::set<std::string> triedPipelines;
  std::map<std::string, Future<Pipeline>> resolvedSteps;
};

// NOLINTBEGIN(performance-unnecessary-value-param): a coroutine must own its parameters.

bool LoweringSearch::hasLostEffects(const std::vector<Stage *> &stages) const {
  std::set<std::string> idle = task.effectivePasses;
  for (Stage *stage : stages)
    if (stage->knownSummary()->changed)
      idle.erase(stage->pass().pass);
  return !idle.empty();
}

LoweringGoal LoweringSearch::goalForRanking(const std::string &failedPass) const {
  LoweringTarget target =
      targetOfPass(failedPass).value_or(task.goal.target().value_or(LoweringTarget::Llvm));
  return {target, target, true};
}

Future<Attempt> LoweringSearch::evaluate(PipelinePlan plan) {
  Attempt attempt{plan, input->chainFor(Session::effectiveFormOf(plan.pipeline()))};
  co_await attempt.stages.back()->summary();
  LoweringGoal goal = task.goal;
  auto failed = std::ranges::find(attempt.stages, nullptr, &Stage::knownSummary);
  if (failed != attempt.stages.end()) {
    std::optional<IllegalOp> illegal = findIllegalOp((*failed)->outcome());
    bool isConversionError =
        (*failed)->outcome().status == Status::Error && targetOfPass((*failed)->pass().pass);
    if (failed == attempt.stages.begin() || (!illegal && !isConversionError))
      co_return (*failed)->outcome();
    attempt.hasFailed = true;
    attempt.illegalOp = illegal ? illegal->name : "";
    // Before LLVM 19, reconciling fails if a cast stays. At the end, that only reports leftovers.
    attempt.isBlocked = !isReconcilePass((*failed)->pass().pass) ||
                        std::any_of(failed + 1, attempt.stages.end(), [](Stage *later) {
                          return rankOfPass(later->pass().pass) > 0;
                        });
    if (attempt.isBlocked || goal.isEmpty())
      goal = goalForRanking((*failed)->pass().pass);
    attempt.stages.erase(failed, attempt.stages.end());
    if (attempt.isBlocked)
      attempt.blockedPasses =
          static_cast<int>(task.pipeline.size()) + 1 - plan.originOf(attempt.limit());
  }
  if (!attempt.isBlocked && hasLostEffects(attempt.stages))
    co_return Outcome::failure(Status::Error, "a pass has lost its effect");
  Result<Listing> listing = co_await attempt.stages.back()->listing();
  if (!listing.value)
    co_return listing.outcome;
  Future<Obstacles> finding =
      inBackground(this, [listing, goal] { return findObstacles(*listing.value, goal); });
  Result<Obstacles> obstacles = co_await finding;
  attempt.obstacles = *obstacles.value;
  co_return attempt;
}

/// Each stage may hold a process, so only those of the current attempt and one other are kept.
void LoweringSearch::deleteStagesBesides(const std::vector<Stage *> &others) {
  std::set<Stage *> kept(others.begin(), others.end());
  kept.insert(current->stages.begin(), current->stages.end());
  for (Stage *stage : kept)
    for (Stage *next : stage->findChildren<Stage *>(Qt::FindDirectChildrenOnly))
      if (!kept.contains(next))
        delete next;
}

Future<bool> LoweringSearch::adoptBest(std::vector<PipelinePlan> plans, OpKind kind) {
  constexpr size_t maxAttempts = 300;
  std::shared_ptr<const Attempt> best;
  for (const PipelinePlan &plan : plans) {
    if (triedPipelines.size() >= maxAttempts ||
        !triedPipelines.insert(printPipeline(plan.pipeline())).second)
      continue;
    Result<Attempt> tried = co_await evaluate(plan);
    if (tried.value && tried.value->improvesOn(*current, kind) &&
        (!best || tried.value->score() < best->score()))
      best = tried.value;
    deleteStagesBesides(best ? best->stages : std::vector<Stage *>());
    if (best && (best->isComplete() || best->cleanlyRemoves(*current, kind)))
      break;
  }
  if (best)
    current = best;
  co_return best != nullptr;
}

Future<OpCourse> LoweringSearch::traceCourse(std::string name) {
  OpCourse course;
  int64_t before = 0;
  for (Stage *stage : current->stages) {
    if (stage->isUnchanged())
      continue;
    Result<Listing> listing = co_await stage->listing();
    if (!listing.value)
      break;
    Future<int64_t> counting = inBackground(this, [listing, name] {
      std::string_view suffix = std::string_view(name).substr(name.find('.') + 1);
      int64_t count = 0;
      for (OpIndex op = 0; op < listing.value->opCount(); ++op)
        count +=
            listing.value->nameOf(op).ends_with(suffix) && fullNameOf(*listing.value, op) == name;
      return count;
    });
    Result<int64_t> count = co_await counting;
    if (*count.value > before)
      course.maker = current->plan.positionOfStage(stage->index());
    else if (*count.value == 0 && before > 0)
      course.removers.push_back(stage->pass());
    before = *count.value;
  }
  co_return course;
}

/// Returns the passes to try, nested as they have to be. Those that the user has chosen come first.
Future<std::vector<PassStep>> LoweringSearch::findPasses(Obstacle obstacle,
                                                         std::vector<PassStep> removers) {
  std::vector<PassStep> found;
  Result<PassCatalog> catalog = co_await input->engine.catalog(input->toolchain());
  if (!catalog.value)
    co_return found;
  std::optional<LoweringTarget> target =
      obstacle.kind.isInKernel ? task.goal.kernels : task.goal.host;
  if (current->isBlocked && targetOfPass(current->plan[current->limit()].pass))
    target = targetOfPass(current->plan[current->limit()].pass);
  std::vector<PassStep> wanted = passesFor(obstacle.kind, target, *catalog.value);
  // The casts of ops that no pass takes can only be reconciled.
  if (obstacle.kind.name == unrealizedCast &&
      current->obstacles.front().kind.name != unrealizedCast)
    std::erase_if(wanted, [](const PassStep &step) { return !isReconcilePass(step.pass); });
  for (const OpKind &holder : obstacle.holders) {
    std::vector<PassStep> own = passesFor(holder, target, *catalog.value);
    wanted.insert(wanted.begin(), own.begin(), own.end());
  }
  for (PassStep &step : wanted) {
    if (obstacle.kind.isInKernel && !task.goal.host)
      step.anchor = {"gpu.module"};
    std::string key = printStep(step);
    if (!resolvedSteps.contains(key))
      resolvedSteps[key] = input->engine.resolve({step}, input->toolchain());
  }
  for (const PassStep &step : wanted) {
    Future<Pipeline> resolving = resolvedSteps[printStep(step)];
    Result<Pipeline> resolved = co_await resolving;
    if (resolved.value && resolved.value->size() == 1 &&
        std::ranges::count(found, step.pass, &PassStep::pass) == 0)
      found.push_back((*resolved.value)[0]);
  }
  for (const PassStep &step : removers)
    if (!isUnsafeStep(step) && std::ranges::count(found, step.pass, &PassStep::pass) == 0)
      found.push_back(step);
  for (auto chosenEnd = found.begin(), step = found.begin(); step != found.end(); ++step)
    if (task.pipeline.find(step->pass))
      std::rotate(chosenEnd++, step, step + 1);
  co_return found;
}

Future<bool> LoweringSearch::remove(Obstacle obstacle) {
  Result<OpCourse> course = co_await traceCourse(obstacle.kind.name);
  Result<std::vector<PassStep>> passes = co_await findPasses(obstacle, course.value->removers);
  PipelinePlan plan = current->plan;
  EditLister edits{plan, course.value->maker, current->limit()};
  for (const PassStep &step : *passes.value) {
    EditLister own = edits;
    // A pass that lowers the op which holds a cast has no need to follow the maker of the cast.
    if (obstacle.kind.name == unrealizedCast && !isReconcilePass(step.pass))
      own.maker = -1;
    bool isTentative = current->isBlocked || (passes.value->size() > 1 && !targetOfPass(step.pass));
    Future<bool> adopting = adoptBest(own.list(step, isTentative), obstacle.kind);
    Result<bool> isAdopted = co_await adopting;
    if (*isAdopted.value)
      co_return true;
  }
  // Some ops take several passes, of which none alone makes them fewer.
  std::vector<PipelinePlan> combined{plan};
  for (const PassStep &step : *passes.value) {
    EditLister next{combined.front(), edits.maker,
                    edits.limit + combined.front().size() - plan.size()};
    if (!next.hasRun(step))
      combined.front() = next.plan.added(next.placeFor(step.pass, next.maker + 1), step, true);
  }
  co_return co_await adoptBest(combined, obstacle.kind);
}

/// Moves the pass that blocks behind a later lowering, or else switches it off.
Future<bool> LoweringSearch::editFailingPass() {
  PipelinePlan plan = current->plan;
  int failing = current->limit();
  std::vector<PipelinePlan> plans;
  for (int at = plan.size(); at-- > failing;)
    if (at > failing && rankOfPass(plan[at].pass) > 0)
      plans.push_back(plan.moved(failing, at + 1));
  constexpr size_t maxMoves = 6;
  if (plans.size() > maxMoves)
    plans.erase(plans.begin() + maxMoves, plans.end());
  // Without a goal, nothing would show that the pass's work is missing.
  if (PassStep off = plan[failing]; !task.goal.isEmpty() && targetOfPass(off.pass)) {
    off.enabled = false;
    plans.push_back(plan.changed(failing, off));
  }
  OpKind kind{current->illegalOp};
  co_return co_await adoptBest(plans, kind);
}

Future<bool> LoweringSearch::dropUnneededPasses() {
  for (int at = current->plan.size(); at-- > 0;) {
    size_t stage = current->plan.pipeline().slice(0, at + 1).withoutDisabled().size();
    bool isIdle = current->plan.isAdded(at) && stage < current->stages.size() &&
                  current->stages[stage]->isUnchanged();
    if (!isIdle && !current->plan.isTentative(at))
      continue;
    Result<Attempt> shorter = co_await evaluate(current->plan.without(at));
    if (shorter.value && shorter.value->score() <= current->score())
      current = shorter.value;
    deleteStagesBesides({});
  }
  co_return true;
}

Future<LoweringRepair> LoweringSearch::run() {
  PipelinePlan unedited(task.pipeline);
  triedPipelines.insert(printPipeline(task.pipeline));
  Result<Attempt> first = co_await evaluate(unedited);
  if (!first.value)
    co_return first.outcome;
  current = first.value;
  std::set<OpKind> hopeless;
  while (!current->isComplete()) {
    std::optional<Obstacle> next = current->nextObstacle(hopeless);
    bool wasBlocked = current->isBlocked;
    if (!next && !wasBlocked)
      break;
    Future<bool> editing = next ? remove(*next) : editFailingPass();
    Result<bool> isEdited = co_await editing;
    if (*isEdited.value && wasBlocked)
      hopeless.clear();
    else if (!*isEdited.value && !next)
      break;
    else if (!*isEdited.value)
      hopeless.insert(next->kind);
  }
  co_await dropUnneededPasses();
  co_return conclude();
}

LoweringRepair LoweringSearch::conclude() const {
  LoweringRepair repair{current->plan.describeEdits(), current->plan.pipeline(),
                        current->isComplete()};
  // Leaving a conversion out is advice only if the others make up for it.
  bool hasLostPass = false;
  for (int at = 0; at < current->plan.size(); ++at)
    hasLostPass |= !current->plan[at].enabled && task.pipeline[current->plan.originOf(at)].enabled;
  if (current->isBlocked || (hasLostPass && !repair.isComplete))
    repair.edits.clear();
  for (const Obstacle &obstacle : current->obstacles)
    if (std::ranges::count(repair.remaining, obstacle.kind.name) == 0 &&
        (obstacle.kind.name != unrealizedCast || repair.remaining.empty()))
      repair.remaining.push_back(obstacle.kind.name);
  return repair;
}

// NOLINTEND(performance-unnecessary-value-param)

} // namespace

Future<LoweringRepair> repairLowering(QObject &context, Stage *input, LoweringTask task) {
  return (new LoweringSearch(&context, input, std::move(task)))->run();
}

} // namespace passlight::tools
