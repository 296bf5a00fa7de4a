#include "core/runtime/Recording.h"

#include "core/support/Assert.h"

#include <mutex>

namespace passlight::runtime {
namespace {

/// The host code that a thread is in.
struct HostCode {
  int site = 0;
  TimelineLane lane;
  int64_t resumedNs = 0;
};

thread_local HostCode hostCode;

/// One lock serves all recordings, since only one is being made at a time.
std::mutex recordingMutex;

/// Returns the sum of the spans minus their union. They are in the order of their starts.
int64_t overlapAmong(const std::vector<TimelineSpan> &spans) {
  int64_t overlapNs = 0;
  int64_t reachedNs = 0;
  for (const TimelineSpan &span : spans) {
    overlapNs += std::clamp<int64_t>(reachedNs - span.startNs, 0, span.durationNs);
    reachedNs = std::max(reachedNs, span.startNs + span.durationNs);
  }
  return overlapNs;
}

} // namespace

int64_t Recording::sinceStart(HostClock::time_point time) const {
  return std::max<int64_t>(std::chrono::nanoseconds(time - start).count(), 0);
}

void Recording::add(const TimelineSpan &span, bool extendsLast) {
  sites.at(span.event).nanoseconds += span.durationNs;
  if (isAsynchronous)
    concurrentWork.push_back(span);
  if (spans.size() >= RunReport::maxSpans)
    return;
  if (auto last = lastSpans.find(span.lane);
      extendsLast && last != lastSpans.end() && spans[last->second].event == span.event) {
    TimelineSpan &whole = spans[last->second];
    whole.durationNs = std::max(whole.durationNs, span.startNs + span.durationNs - whole.startNs);
    return;
  }
  lastSpans[span.lane] = spans.size();
  spans.push_back(span);
}

void Recording::pauseHost(int64_t atNs) {
  std::scoped_lock lock(recordingMutex);
  add({hostCode.site, hostCode.resumedNs, atNs - hostCode.resumedNs, hostCode.lane});
}

void Recording::measureEntry(const std::function<void()> &work) {
  start = HostClock::now();
  hostCode = {};
  work();
  wholeNs = sinceStart();
  pauseHost(wholeNs);
  sites[0].calls = 1;
  if (!isAsynchronous)
    return;
  std::vector<TimelineSpan> concurrent = std::move(concurrentWork);
  for (std::vector<TimelineSpan> *list : {&spans, &concurrent})
    std::ranges::sort(*list, {}, [](const TimelineSpan &span) {
      return std::pair(span.startNs, span.durationNs);
    });
  overlapNs = overlapAmong(concurrent);
  std::erase_if(concurrent, [](const auto &span) { return span.lane.track != Track::Kernel; });
  kernelOverlapNs = overlapAmong(concurrent);
}

void Recording::measureHostCode(int64_t site, std::optional<int> thread,
                                const std::function<void()> &work) {
  int64_t calledNs = sinceStart();
  if (!thread)
    pauseHost(calledNs);
  HostCode outer = hostCode;
  hostCode = {static_cast<int>(site), {Track::Host, thread.value_or(outer.lane.number)}, calledNs};
  work();
  outer.resumedNs = sinceStart();
  pauseHost(outer.resumedNs);
  hostCode = outer;
  std::scoped_lock lock(recordingMutex);
  ++sites[site].calls;
}

void Recording::measure(int64_t site, Track track, const std::function<DeviceTime()> &work) {
  int64_t calledNs = sinceStart();
  DeviceTime time = work();
  int64_t waitedNs = sinceStart() - calledNs;
  pauseHost(calledNs);
  hostCode.resumedNs = calledNs + waitedNs;
  // The clocks have no common origin. The device's work ends about when the host's wait does.
  int64_t durationNs = time.value_or(waitedNs);
  std::scoped_lock lock(recordingMutex);
  add({static_cast<int>(site), calledNs + std::max<int64_t>(waitedNs - durationNs, 0), durationNs,
       track == Track::Host ? hostCode.lane : TimelineLane{track}});
  ++sites[site].calls;
  sites[site].onDevice = time.has_value();
}

void Recording::leaveOut(const std::function<void()> &wait) {
  pauseHost(sinceStart());
  wait();
  hostCode.resumedNs = sinceStart();
}

void Recording::addCommand(int64_t site, TimelineLane lane, TimeInterval interval,
                           bool isTimedByDevice, bool continuesCall) {
  std::scoped_lock lock(recordingMutex);
  int64_t startNs = sinceStart(interval.start);
  add({static_cast<int>(site), startNs, std::max<int64_t>(sinceStart(interval.end) - startNs, 0),
       lane},
      continuesCall);
  SiteTime &time = sites[site];
  time.onDevice = isTimedByDevice && (time.onDevice || time.calls == 0);
  time.calls += !continuesCall;
}

void Recording::addBytes(int64_t site, int64_t bytes) {
  std::scoped_lock lock(recordingMutex);
  sites.at(site).bytes += bytes;
}

void Recording::noteAsynchronousWork() {
  std::scoped_lock lock(recordingMutex);
  isAsynchronous = true;
}

void Samples::add(Recording recording) {
  if (!runs.empty())
    runs.back().spans = std::vector<TimelineSpan>();
  runs.push_back(std::move(recording));
}

Timing Samples::timingOf(const std::function<int64_t(const Recording &)> &measure) const {
  std::vector<int64_t> nanoseconds(runs.size());
  std::ranges::transform(runs, nanoseconds.begin(), measure);
  return Timing::of(std::move(nanoseconds));
}

/// Returns no timing if the device gave no time for some kernel, since the sum is then meaningless.
Timing Samples::kernels() const {
  const std::vector<SiteTime> &last = runs.back().sites;
  std::vector<size_t> launched = launchesAmong(manifest.sites);
  std::erase_if(launched, [&](size_t site) { return last[site].calls == 0; });
  if (launched.empty() ||
      !std::ranges::all_of(launched, [&](size_t site) { return last[site].onDevice; }))
    return {};
  return timingOf([&](const Recording &run) {
    int64_t total = 0;
    for (size_t site : launched)
      total += run.sites[site].nanoseconds;
    return total - run.kernelOverlapNs;
  });
}

void Samples::fill(RunReport &report, const std::string &hostName,
                   const std::function<void(int64_t, TimedEvent &)> &completeKernel) const {
  PASSLIGHT_ASSERT(!runs.empty(), "a report is made after at least one run");
  const Recording &last = runs.back();
  std::vector<int> order;
  for (int site = 0; site < std::ssize(last.sites); ++site)
    if (last.sites[site].calls > 0)
      order.push_back(site);
  std::ranges::sort(order, {}, [&](int index) {
    const Site &site = manifest.sites[index];
    return std::tuple(site.line, site.kind, index);
  });

  std::vector<int> eventOfSite(last.sites.size());
  for (int site : order) {
    eventOfSite[site] = static_cast<int>(report.events.size());
    const SiteTime &time = last.sites[site];
    TimedEvent event{manifest.sites[site],
                     timingOf([&](const Recording &run) { return run.sites[site].nanoseconds; }),
                     time.calls, time.onDevice ? report.device.name : hostName};
    if (time.onDevice && report.device.isGpu)
      event.time.driftPercent = gpuDriftPercent;
    if (event.site.kind == EventKind::Copy)
      event.bytes = time.bytes;
    if (event.site.kind == EventKind::Kernel)
      completeKernel(site, event);
    report.events.push_back(std::move(event));
  }
  report.timeline = last.spans;
  for (TimelineSpan &span : report.timeline)
    span.event = eventOfSite[span.event];
  report.whole = whole();
  report.kernels = kernels();
  if (last.isAsynchronous)
    report.overlap = timingOf(&Recording::overlapNs);
  if (report.device.isGpu)
    report.kernels.driftPercent = gpuDriftPercent;
}

} // namespace passlight::runtime
