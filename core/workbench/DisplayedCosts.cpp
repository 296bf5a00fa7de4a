#include "core/workbench/DisplayedCosts.h"

#include "core/protocol/run/RunTables.h"
#include "core/tools/profile/ProfileText.h"
#include "core/workbench/profile/CountOverlay.h"

namespace passlight::workbench {

DisplayedCosts::DisplayedCosts(const Session &session, Selection &selection, StageDisplay &display,
                               const RunHistory &runs, const ProfileWatch &profiles)
    : display(display), runs(runs), profiles(profiles) {
  connect(&profiles, &ProfileWatch::changed, this, &DisplayedCosts::refreshCounts);
  connect(&session, &Session::stagesReplaced, this, &DisplayedCosts::refresh);
  connect(&session, &Session::inputChecked, this, &DisplayedCosts::refresh);
  connect(&display, &StageDisplay::loaded, this, &DisplayedCosts::refresh);
  connect(&runs, &RunHistory::changed, this, &DisplayedCosts::refresh);
  connect(&runs, &RunHistory::timedRunAdded, this, [this, &selection](const PastRun &run) {
    // The displayed stage may be too early to have the launches that were timed.
    if (costs.byLine.empty() && !costs.isStale &&
        !placeCosts(run.result.report, *run.listing, *run.listing).empty())
      selection.selectStage(run.stageIndex);
  });
}

bool DisplayedCosts::revealLine(int line) const {
  if (line == 0 || !runs.timedRun() || costs.isStale)
    return false;
  display.reveal(runs.timedRun()->stageIndex, line);
  return true;
}

void DisplayedCosts::refresh() {
  costs = {};
  if (const std::optional<PastRun> &run = runs.timedRun()) {
    const RunReport &report = run->result.report;
    costs.isStale = !runs.isCurrent(*run);
    costs.kind = report.isSanitized ? CostKind::Traffic : CostKind::Times;
    costs.hasCpuTimes = isTimedOnCpu(report);
    costs.caption =
        "Stage " + std::to_string(run->stageIndex) +
        (report.isSanitized ? ", counted in a sanitized run"
                            : " on " + report.device.name + ", " + describeMethod(report));
    if (run->hasWrongResult())
      costs.caption += ", with a WRONG RESULT";
    if (const Listing *listing = display.current().listing())
      costs.byLine = placeCosts(report, *run->listing, *listing);
  }
  emit changed();
  emit gutterChanged();
}

static CostOverlay overlayOf(const DisplayedProfile &shown, bool isStale) {
  CostOverlay overlay{.kind = CostKind::Counts, .isStale = isStale};
  const Profile *profile = shown.profile.value.get();
  overlay.isPending = shown.profile.outcome.status == Status::Pending;
  if (!profile || profile->kernels.empty())
    return overlay;
  if (!shown.isOfDisplayedStage) {
    overlay.caption = "at stage " + std::to_string(profile->stage) +
                      ", since the lowered kernels' paths depend on data.";
    return overlay;
  }
  std::string change = shown.changes ? shown.changes->summarize() : "";
  overlay.byLine = placeCounts(*profile, shown.changes.get());
  overlay.caption = "per request, on the " + describeProduct(profile->chip) + ". " +
                    (change.empty() ? "Click one to see its worst request." : change);
  return overlay;
}

void DisplayedCosts::refreshCounts() {
  std::optional<CostOverlay> next;
  if (profiles.state() == ProfileWatch::State::Following)
    next = overlayOf(profiles.current(), profiles.isStale());
  if (std::exchange(counts, std::move(next)) != counts)
    emit gutterChanged();
}

} // namespace passlight::workbench
