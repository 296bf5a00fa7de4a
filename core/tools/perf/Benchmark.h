#pragma once

#include "core/client/run/ResultChecker.h"

namespace passlight::tools {

/// The time by which stages are compared: that of the whole run, that of its kernels, or the
/// estimate of its kernels for the target chip.
enum class Measure : uint8_t { Whole, Kernels, Estimate };

enum class MeasurementStatus : uint8_t {
  Pending,
  Right,
  /// The stage ran, but there is no reference for its result.
  Unchecked,
  Wrong,
  /// A pass failed, or the stage does not run.
  Fails,
  /// The stage was profiled. It has an estimate and no time, and its result was not computed.
  Estimated,
};
PASSLIGHT_ENUM_NAMES(MeasurementStatus, "pending", "right", "unchecked", "wrong-result", "fails",
                     "estimated")

/// A timed run of a stage, checked against the input, or else an estimate for the stage.
struct Measurement {
  MeasurementStatus status = MeasurementStatus::Pending;
  /// The reason why the status is not Right, or else why the stage is over budget.
  std::string detail;
  /// Whether the stage needs more resources than the device has, even if it runs without them.
  bool isOverBudget = false;
  /// The report, which has times only if the status is Right or Unchecked.
  RunReport report;
  /// The estimate has one sample and no spread if the stage launches a kernel, and else none.
  Timing estimate;
  /// The part of the GPU that bounds the kernel with the largest estimate, in words.
  std::string bottleneck;

  const Timing &time(Measure measure) const {
    return measure == Measure::Estimate ? estimate
           : measure == Measure::Whole  ? report.whole
                                        : report.kernels;
  }
  /// Returns whether the time may be compared with others, and chosen as the best.
  bool isRanked(Measure measure) const {
    return time(measure).samples > 0 &&
           (status == MeasurementStatus::Right || status == MeasurementStatus::Estimated);
  }
  /// Returns the time with its spread, an estimate marked as one, or the status if there is
  /// neither.
  std::string describe(Measure measure) const;
  /// Returns the first line of `detail`, or else the bottleneck of an estimate.
  std::string remark() const {
    return detail.empty() && !bottleneck.empty() ? "bound by " + bottleneck
                                                 : detail.substr(0, detail.find('\n'));
  }
  /// Returns how the time has changed, which is Unknown unless both are ranked.
  TimeChange changeFrom(const Measurement &before, Measure measure) const;
  /// Returns changeFrom() in words, or an empty string if that is Unknown.
  std::string describeChangeFrom(const Measurement &before, Measure measure) const;
};

/// Times stages of one input, which is run only once to check them all. Ask for one at a time, so
/// that they do not take each other's cores. If the input runs past the time limit, as a large
/// matmul's loops do, the first stage that runs takes its place. With RunOptions::profile, it
/// estimates the stages instead, and neither runs nor checks them.
class Benchmark : public QObject {
public:
  Benchmark(Stage *input, RunOptions given);

  /// Measures a stage, which must outlive the answer. Never fails.
  Future<Measurement> of(Stage *stage);
  /// Returns a warning if a stage has taken the input's place, and otherwise an empty string.
  std::string caveat() const;

private:
  Future<Measurement> estimate(Stage *stage);

  RunOptions options;
  ResultChecker checker;
  /// This run takes the place of an input that is too slow, and is null otherwise.
  std::shared_ptr<const RunResult> firstThatRan;
};

} // namespace passlight::tools
