#pragma once

#include "core/workbench/StageDisplay.h"
#include "core/workbench/profile/ProfileChanges.h"
#include "core/workbench/runs/StageRunner.h"

namespace passlight::tools {
struct Remedy;
} // namespace passlight::tools

namespace passlight::workbench {

/// The profile of the displayed stage, with what has been derived from it so far.
struct DisplayedProfile {
  /// The profile, which is pending while it is taken, and skipped if the watch is not following.
  Result<Profile> profile{{Status::Skipped}};
  /// Whether the profile's lines are those of the displayed stage, and not of an earlier one.
  bool isOfDisplayedStage = false;
  /// The state of the exact profile that is to replace a sampled one, if that was asked for.
  Outcome exactCount{Status::Skipped};
  /// The accesses that the stage's pass changed. This is null until the stage before is profiled.
  std::shared_ptr<const ProfileChanges> changes;
  /// The edits that help, which are skipped if no kernel has a problem.
  Result<std::vector<Remedy>> remedies{{Status::Skipped}};
};

/// The profile that the window shows. Running a program is the user's choice, so nothing is
/// profiled until the watch is switched on. From then on it profiles each stage that is displayed,
/// then the stage before it, and last looks for remedies.
class ProfileWatch : public QObject {
  Q_OBJECT

public:
  enum class State : uint8_t {
    Off,
    /// Something is timed, or has been. A profile would disturb the times, and then hide them.
    Paused,
    /// The watch is on, but the target is not a GPU.
    NeedsChip,
    Following,
  };

  ProfileWatch(Session &session, const Selection &selection, const StageDisplay &display,
               const StageRunner &runner);

  State state() const;
  bool isOn() const { return isSwitchedOn; }
  /// Switches the watch on or off, and in either case ends a pause.
  void setOn(bool isOn);
  /// Sets whether to look for remedies, which takes many profiles and serves only a visible panel.
  void setRemediesWanted(bool isWanted);
  /// Begins or stops an exact profile of the displayed stage, which executes all workgroups.
  void setCountingExactly(bool isExact);
  /// Profiles the displayed stage again if that has failed.
  void retry();

  const DisplayedProfile &current() const { return displayed; }
  /// Returns whether the input has an error, so that the stages are from an earlier version of it.
  bool isStale() const { return session.inputOutcome().failed(); }

signals:
  void changed();

private:
  /// What is known of one stage for one call of the entry. It lasts as long as the stage.
  struct Entry {
    QPointer<Stage> stage;
    EntryCall call;
    std::shared_ptr<const Profile> profile;
    /// The pipeline that the remedies are edits of.
    Pipeline pipeline;
    std::shared_ptr<const std::vector<Remedy>> remedies;
  };

  Stage *stageToProfile() const;
  Entry &entryOf(Stage *profiled);
  Future<Profile> profileOf(QObject *context, Stage *profiled);
  void remember(Stage *profiled, const std::shared_ptr<const Profile> &profile);
  void follow();
  void restart();
  void show(const Result<Profile> &result);
  void compareWithStageBefore();
  void searchRemedies();

  Session &session;
  const Selection &selection;
  const StageDisplay &display;
  const StageRunner &runner;
  bool isSwitchedOn = false;
  bool isPaused = false;
  bool areRemediesWanted = false;
  /// The stage and the call that `displayed` is about.
  QPointer<Stage> stage;
  EntryCall call;
  DisplayedProfile displayed;
  std::vector<Entry> cache;
  LatestRequest profiling;
  LatestRequest comparing;
  LatestRequest countingExactly;
  LatestRequest searching;
};

} // namespace passlight::workbench
