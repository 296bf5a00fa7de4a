#pragma once

#include "core/tools/perf/Benchmark.h"

namespace passlight::tools {

/// Returns the index of the last measurement before `index` that is ranked, or -1.
int predecessorOf(const std::vector<Measurement> &measurements, int index, Measure measure);

/// Times each stage in turn, to show which pass won or lost the time. Deleting this object stops
/// the work, and must come before any of the stages is deleted.
class StageTimes : public QObject {
  Q_OBJECT

public:
  StageTimes(std::vector<Stage *> given, RunOptions options);

  const Future<bool> &result() const { return done; }
  /// Returns the measurement of each stage, which is pending for those not yet reached. A stage
  /// whose pass changed nothing repeats the one before.
  const std::vector<Measurement> &measurements() const { return measured; }
  /// Describes the largest gain and the largest loss, in a sentence each.
  std::string conclude(Measure measure) const;

signals:
  void progressed(const QString &activity);

private:
  Future<bool> timeAll();
  std::string describeStep(int index, Measure measure) const;

  std::vector<Stage *> stages;
  Benchmark benchmark;
  std::vector<Measurement> measured;
  Future<bool> done;
};

} // namespace passlight::tools
