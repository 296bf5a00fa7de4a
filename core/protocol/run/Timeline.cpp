#include "core/protocol/run/Timeline.h"

#include "core/protocol/Json.h"

#include <set>

namespace passlight::protocol {

std::vector<TimelineLane> timelineLanesOf(const RunReport &report) {
  std::set<TimelineLane> lanes;
  if (report.overlap.samples == 0)
    lanes = {{Track::Host}, {Track::Copy}, {Track::Kernel}};
  for (const TimelineSpan &span : report.timeline)
    lanes.insert(span.lane);
  return {lanes.begin(), lanes.end()};
}

static std::string toCsv(const RunReport &report) {
  std::string text = formatCsvRow(
      {"kind", "name", "start_ns", "duration_ns", "line", "source_line", "measured_on", "lane"});
  for (const TimelineSpan &span : report.timeline) {
    const TimedEvent &event = report.events[span.event];
    text +=
        formatCsvRow({nameOf(event.site.kind), event.site.name, std::to_string(span.startNs),
                      std::to_string(span.durationNs), std::to_string(event.site.line),
                      std::to_string(event.site.sourceLine), event.measuredOn, span.lane.name()});
  }
  return text;
}

static std::string toTraceEvents(const RunReport &report) {
  Json events = Json::array();
  std::vector<TimelineLane> lanes = timelineLanesOf(report);
  auto threadOf = [&](TimelineLane lane) {
    return std::ranges::lower_bound(lanes, lane) - lanes.begin() + 1;
  };
  auto name = [&](const char *what, TimelineLane lane, const std::string &text) {
    Json args{{"name", text}};
    events.push_back(
        {{"ph", "M"}, {"name", what}, {"pid", 1}, {"tid", threadOf(lane)}, {"args", args}});
  };
  name("process_name", {Track::Host}, report.device.name);
  for (TimelineLane lane : lanes)
    name("thread_name", lane, lane.name());
  for (const TimelineSpan &span : report.timeline) {
    const TimedEvent &event = report.events[span.event];
    events.push_back({{"ph", "X"},
                      {"name", event.site.name},
                      {"cat", nameOf(event.site.kind)},
                      {"pid", 1},
                      {"tid", threadOf(span.lane)},
                      {"ts", static_cast<double>(span.startNs) / 1000},
                      {"dur", static_cast<double>(span.durationNs) / 1000},
                      {"args",
                       {{"line", event.site.line},
                        {"source_line", event.site.sourceLine},
                        {"measured_on", event.measuredOn}}}});
  }
  return toText(Json{{"displayTimeUnit", "ns"}, {"traceEvents", events}}) + '\n';
}

std::string exportTimeline(const RunReport &report, std::string_view fileName) {
  return fileName.ends_with(".csv") || fileName.ends_with(".CSV") ? toCsv(report)
                                                                  : toTraceEvents(report);
}

} // namespace passlight::protocol
