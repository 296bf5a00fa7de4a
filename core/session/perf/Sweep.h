#pragma once

#include "core/session/Session.h"
#include "core/session/perf/SweepAxis.h"
#include "core/session/perf/Trials.h"

namespace passlight {

struct Variant {
  /// An index into the values of each axis.
  std::vector<size_t> choices;
  Trial trial;
};

/// Checks and times every combination of some options. It has a session of its own, so that edits
/// of the pipeline do not disturb it.
class Sweep : public QObject {
  Q_OBJECT

public:
  Sweep(Stage::Input input, Pipeline given, std::vector<SweepAxis> varied, RunOptions settings);
  Sweep(const Sweep &) = delete;
  Sweep &operator=(const Sweep &) = delete;
  ~Sweep() override { stop(); }

  /// Keeps the trials so far. The result then never comes.
  void stop();
  /// Fails if the input does not parse.
  const Later<bool> &result() const { return done; }

  const std::vector<SweepAxis> &axes() const { return theAxes; }
  /// The last axis varies fastest.
  const std::vector<Variant> &variants() const { return all; }
  /// Of the pipeline as it was given.
  const Trial &baseline() const { return asGiven; }
  Pipeline appliedTo(Pipeline steps, const Variant &variant) const;
  /// Whether that session has the same input, device and pipeline, but for what is varied.
  bool isAbout(const Session &other) const;
  /// "tile=64,64 prefetch-tiles=on", by the first axes or by all.
  std::string titleOf(const Variant &variant, size_t axisCount = SIZE_MAX) const;

  /// The fastest that is right and within budget, or null.
  const Variant *best(Measure measure) const;
  /// What that one is worth, in a sentence or two.
  std::string conclude(Measure measure) const;
  /// The name of the device that measured the times, once there are any.
  std::string deviceName() const;
  std::string toCsv(Measure measure) const;

signals:
  /// `count` variants are done.
  void progressed(int count);

private:
  Later<bool> tryAll();
  Later<Trial> tryPipeline(Pipeline steps, Trials *timer, int64_t budget);

  Session session;
  Pipeline pipeline;
  std::vector<SweepAxis> theAxes;
  RunOptions options;
  std::vector<Variant> all;
  Trial asGiven;
  std::string caveat;
  Later<bool> done;
};

} // namespace passlight
