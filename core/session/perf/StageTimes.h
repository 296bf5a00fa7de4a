#pragma once

#include "core/session/perf/Trials.h"

namespace passlight {

/// The last trial before this one that is right and has a time, or -1.
int predecessorOf(const std::vector<Trial> &trials, int index, Measure measure);

/// Times each stage in turn, to show which pass won or lost the time. Deleting it stops it, and
/// must come before any of the stages is deleted.
class StageTimes : public QObject {
  Q_OBJECT

public:
  StageTimes(std::vector<Stage *> given, RunOptions options);

  const Later<bool> &result() const { return done; }
  /// By stage, as far as it has got. One whose pass changed nothing has the trial of the one
  /// before.
  const std::vector<Trial> &trials() const { return found; }
  /// The largest gain and the largest loss, in a sentence each.
  std::string conclude(Measure measure) const;

signals:
  void progressed(const QString &activity);

private:
  Later<bool> timeAll();
  std::string describeStep(int index, Measure measure) const;

  std::vector<Stage *> stages;
  Trials timer;
  std::vector<Trial> found;
  Later<bool> done;
};

} // namespace passlight
