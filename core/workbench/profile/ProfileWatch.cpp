#include "core/workbench/profile/ProfileWatch.h"

#include "core/tools/profile/RemedySearch.h"
#include "core/workbench/Logging.h"

namespace passlight::workbench {

/// Returns the first stage that has the same IR as `stage`, with which it shares its profile.
static Stage *firstWithSameIr(Stage *stage) {
  while (stage->isUnchanged())
    stage = stage->previous();
  return stage;
}

static bool hasLinesOf(Stage *stage, const Profile &profile) {
  return profile.stage >= firstWithSameIr(stage)->index();
}

static bool hasProblem(const Profile &profile) {
  return std::ranges::any_of(profile.kernels, [&](const KernelProfile &kernel) {
    return diagnose(kernel, profile.chip).problem != Problem::None;
  });
}

ProfileWatch::ProfileWatch(Session &session, const Selection &selection,
                           const StageDisplay &display, const StageRunner &runner)
    : session(session), selection(selection), display(display), runner(runner) {
  connect(&display, &StageDisplay::changed, this, &ProfileWatch::follow);
  connect(&runner, &StageRunner::settingsChanged, this, &ProfileWatch::follow);
  // The work must end now, because the stages that it holds may have been deleted.
  connect(&session, &Session::stagesReplaced, this, &ProfileWatch::restart);
  connect(&session, &Session::inputChecked, this, &ProfileWatch::searchRemedies);
  connect(&runner, &StageRunner::aboutToTime, this, [this] {
    isPaused = true;
    restart();
  });
}

ProfileWatch::State ProfileWatch::state() const {
  return !isSwitchedOn                                       ? State::Off
         : isPaused                                          ? State::Paused
         : session.target().resolve().vendor == Vendor::None ? State::NeedsChip
                                                             : State::Following;
}

void ProfileWatch::setOn(bool isOn) {
  State before = state();
  isSwitchedOn = isOn;
  isPaused = false;
  if (state() != before)
    restart();
}

void ProfileWatch::setRemediesWanted(bool isWanted) {
  if (std::exchange(areRemediesWanted, isWanted) != isWanted)
    searchRemedies();
}

void ProfileWatch::retry() {
  if (displayed.profile.outcome.failed())
    restart();
}

/// Returns the displayed stage, or null while another one is about to take its place.
Stage *ProfileWatch::stageToProfile() const {
  const std::vector<Stage *> &stages = session.stages();
  if (state() != State::Following || stages.empty() || stages.front()->target() != session.target())
    return nullptr;
  const DisplayedStage &shown = display.current();
  if (!shown.isLoading)
    return shown.stage < 0 || !stages[shown.stage]->knownSummary() ? nullptr : stages[shown.stage];
  int index = std::min<int>(selection.stageIndex(), static_cast<int>(stages.size()) - 1);
  return stages[index] == stage ? stages[index] : nullptr;
}

ProfileWatch::Entry &ProfileWatch::entryOf(Stage *profiled) {
  std::erase_if(cache, [](const Entry &entry) { return entry.stage.isNull(); });
  auto found = std::ranges::find_if(
      cache, [&](const Entry &entry) { return entry.stage == profiled && entry.call == call; });
  return found == cache.end() ? cache.emplace_back(Entry{profiled, call}) : *found;
}

/// A profile that stands in for a later stage's also serves the stage that it was taken of.
void ProfileWatch::remember(Stage *profiled, const std::shared_ptr<const Profile> &profile) {
  for (Stage *each = profiled; each; each = each->previous())
    if (each == profiled || each->index() == profile->stage)
      entryOf(firstWithSameIr(each)).profile = profile;
}

Future<Profile> ProfileWatch::profileOf(QObject *context, Stage *profiled) {
  profiled = firstWithSameIr(profiled);
  if (std::shared_ptr<const Profile> known = entryOf(profiled).profile)
    return ready<Profile>({{Status::Ok}, known});
  // Executing a stage without kernels would count nothing, and its host loops can take minutes.
  if (profiled->knownSummary()->launches == 0)
    return ready(Result<Profile>::of({session.target().resolve(), profiled->index()}));
  qCDebug(workbenchLog) << "profiling stage" << profiled->index();
  Future<Profile> taken = profileStage(*context, profiled, {call, session.engine().limits});
  taken.then(context, [this, profiled](const Result<Profile> &result) {
    if (result.value)
      remember(profiled, result.value);
  });
  return taken;
}

void ProfileWatch::follow() {
  if (stageToProfile() != stage || runner.settings().call != call)
    restart();
}

void ProfileWatch::restart() {
  QObject *context = profiling.renew();
  comparing.renew();
  countingExactly.renew();
  searching.renew();
  stage = stageToProfile();
  call = runner.settings().call;
  displayed = {};
  if (stage || (state() == State::Following && !session.stages().empty() && !isStale()))
    displayed.profile = {};
  if (stage)
    profileOf(context, stage).then(context, [this](const Result<Profile> &result) {
      show(result);
    });
  if (!stage || displayed.profile.outcome.status == Status::Pending)
    emit changed();
}

void ProfileWatch::show(const Result<Profile> &result) {
  displayed = {result, result.value && hasLinesOf(stage, *result.value)};
  if (!result.value || result.value->kernels.empty())
    return emit changed();
  searchRemedies();
  compareWithStageBefore();
}

void ProfileWatch::compareWithStageBefore() {
  QObject *context = comparing.renew();
  if (!displayed.isOfDisplayedStage || !stage->previous() || stage->isUnchanged())
    return;
  profileOf(context, stage->previous())
      .andThen(context,
               [this, context, after = displayed.profile.value](const auto &before) {
                 // The counts of a still earlier stage would blame this pass for those of others.
                 bool isComparable = hasLinesOf(stage->previous(), *before);
                 return inBackground(context, [=] {
                   return isComparable ? compareProfiles(*before, *after) : ProfileChanges();
                 });
               })
      .then(context, [this](const Result<ProfileChanges> &changes) {
        displayed.changes = changes.value;
        emit changed();
      });
}

void ProfileWatch::setCountingExactly(bool isExact) {
  QObject *context = countingExactly.renew();
  if (!stage || !displayed.profile.value)
    return;
  displayed.exactCount = {isExact ? Status::Pending : Status::Skipped};
  emit changed();
  if (!isExact)
    return;
  profileStage(*context, stage, {call, session.engine().limits, ProfileMode::Exact})
      .then(context, [this](const Result<Profile> &result) {
        displayed.exactCount = result.outcome;
        if (!result.value)
          return emit changed();
        remember(stage, result.value);
        show(result);
      });
}

void ProfileWatch::searchRemedies() {
  QObject *context = searching.renew();
  displayed.remedies = {{Status::Skipped}};
  const std::shared_ptr<const Profile> &profile = displayed.profile.value;
  if (!stage || !profile || !areRemediesWanted || session.isLog() || !session.inputOutcome().ok() ||
      !hasProblem(*profile))
    return emit changed();
  if (const Entry &entry = entryOf(stage); entry.remedies && entry.pipeline == session.pipeline()) {
    displayed.remedies = {{Status::Ok}, entry.remedies};
    return emit changed();
  }
  displayed.remedies = {};
  // The delay spares a user who is walking through the stages, or is in the middle of some edits.
  QTimer::singleShot(std::chrono::milliseconds(400), context, [this, context] {
    Pipeline pipeline = session.pipeline();
    auto *search = new RemedySearch(session.input(), pipeline, stage->index(),
                                    *displayed.profile.value, {call, session.engine().limits});
    search->setParent(context);
    search->result().then(context, [=, this](const Result<std::vector<Remedy>> &found) {
      search->deleteLater();
      Entry &entry = entryOf(stage);
      entry.pipeline = pipeline;
      entry.remedies = found.value;
      displayed.remedies = found;
      emit changed();
    });
  });
  emit changed();
}

} // namespace passlight::workbench
