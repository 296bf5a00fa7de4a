#pragma once

#include "core/runtime/Device.h"

#include <functional>
#include <map>

namespace passlight::runtime {

struct SiteTime {
  int64_t nanoseconds = 0;
  int64_t calls = 0;
  /// The bytes that a copy moved.
  int64_t bytes = 0;
  /// Whether the device's clock measured the time, and not the host's.
  bool onDevice = false;
};

/// The times of one run. The time between a thread's sites counts for the host code that it runs,
/// which is site 0 on the main thread. Any thread that runs host code may record.
class Recording {
public:
  explicit Recording(size_t siteCount) : sites(siteCount) {}

  void measureEntry(const std::function<void()> &work);
  /// Runs the host code of a site. `thread` is the number of the calling thread's lane, or nothing
  /// if the thread is in other host code already.
  void measureHostCode(int64_t site, std::optional<int> thread, const std::function<void()> &work);
  /// Runs the work of a site, and waits for it. Work that returns no time is timed by the host, and
  /// work of the host's track goes into the calling thread's lane.
  void measure(int64_t site, Track track, const std::function<DeviceTime()> &work);
  /// Runs a wait, whose time counts for no site.
  void leaveOut(const std::function<void()> &wait);

  /// Records a command that a queue has run. One that `continuesCall` belongs to the same call of
  /// its site as the lane's previous one.
  void addCommand(int64_t site, TimelineLane lane, TimeInterval interval, bool isTimedByDevice,
                  bool continuesCall);
  void addBytes(int64_t site, int64_t bytes);
  /// Notes that work is about to go to a queue or to another thread.
  void noteAsynchronousWork();

  std::vector<SiteTime> sites;
  /// The timeline, in which each span's `event` is still the index of a site.
  std::vector<TimelineSpan> spans;
  int64_t wholeNs = 0;
  /// Whether any work went to a queue or to another thread.
  bool isAsynchronous = false;
  /// The time that the sum of all sites counts more than once, and the same for the kernels alone.
  int64_t overlapNs = 0;
  int64_t kernelOverlapNs = 0;

private:
  int64_t sinceStart(HostClock::time_point time = HostClock::now()) const;
  void add(const TimelineSpan &span, bool extendsLast = false);
  void pauseHost(int64_t atNs);

  HostClock::time_point start;
  /// The work from the first asynchronous op on, of which `spans` may hold only a part.
  std::vector<TimelineSpan> concurrentWork;
  /// The index in `spans` of each lane's last span.
  std::map<TimelineLane, size_t> lastSpans;
};

/// The recordings of a program's repeats, from which a report's times are computed.
class Samples {
public:
  explicit Samples(const Manifest &manifest) : manifest(manifest) {}

  void add(Recording recording);
  void clear() { runs.clear(); }

  Timing whole() const { return timingOf(&Recording::wholeNs); }
  Timing kernels() const;

  /// Gives the report its times. `completeKernel` is called with each kernel's site and event.
  void fill(RunReport &report, const std::string &hostName,
            const std::function<void(int64_t, TimedEvent &)> &completeKernel) const;

private:
  Timing timingOf(const std::function<int64_t(const Recording &)> &measure) const;

  const Manifest &manifest;
  /// The recording of each repeat. Only the last keeps its spans.
  std::vector<Recording> runs;
};

} // namespace passlight::runtime
