#pragma once

#include "core/client/Session.h"
#include "core/tools/perf/Benchmark.h"
#include "core/tools/perf/SweepAxis.h"

#include <list>

namespace passlight::tools {

struct Variant {
  /// An index into the values of each axis.
  std::vector<size_t> choices;
  Measurement measurement;
};

/// Checks and times every combination of some options. It has a session of its own, so that edits
/// of the pipeline do not disturb it.
class Sweep : public QObject {
  Q_OBJECT

public:
  Sweep(Stage::Input input, Pipeline given, std::vector<SweepAxis> varied, RunOptions settings);
  ~Sweep() override { stop(); }

  /// Stops the sweep, and keeps the measurements so far. result() then never resolves.
  void stop();
  /// Resolves when the sweep has ended, or fails if the input does not parse.
  const Future<bool> &result() const { return done; }

  const std::vector<SweepAxis> &axes() const { return variedAxes; }
  /// Returns all combinations, in which the last axis varies fastest.
  const std::vector<Variant> &variants() const { return combinations; }
  /// Returns the measurement of the pipeline as it was given.
  const Measurement &baseline() const { return asGiven; }
  Pipeline appliedTo(const Pipeline &steps, const Variant &variant) const;
  /// Returns whether the session has the same input, device and pipeline, but for what is varied.
  bool isAbout(const Session &other, const DeviceInfo &device) const;
  /// Returns a title such as "tile=64,64 prefetch-tiles=on", from the first `axisCount` axes.
  std::string titleOf(const Variant &variant, size_t axisCount = SIZE_MAX) const;

  /// Returns the fastest variant that is right and within budget, or null.
  const Variant *best(Measure measure) const;
  /// Describes the best variant and its gain, in a sentence or two.
  std::string conclude(Measure measure) const;
  /// Returns the name of the device that measured the times, once there are any.
  std::string deviceName() const;
  std::string toCsv(Measure measure) const;

signals:
  /// Emitted before each variant, with the number of those that are done.
  void progressed(int count);

private:
  Future<bool> tryAll();
  Future<bool> tryRemaining(Session *own, Benchmark *benchmark, int64_t budget);
  Future<Measurement> tryPipeline(Session *own, Pipeline steps, Benchmark *benchmark,
                                  int64_t budget);

  Session session;
  /// Each of these estimates variants beside the first session.
  std::list<Session> otherSessions;
  Pipeline pipeline;
  std::vector<SweepAxis> variedAxes;
  RunOptions options;
  std::vector<Variant> combinations;
  size_t started = 0;
  int finished = 0;
  Measurement asGiven;
  std::string caveat;
  Future<bool> done;
};

} // namespace passlight::tools
