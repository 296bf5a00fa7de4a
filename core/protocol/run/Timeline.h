#pragma once

#include "core/protocol/run/RunReport.h"

namespace passlight::protocol {

/// Returns the lanes to show, from the top. A run in which nothing was asynchronous has those of
/// the host, the copies and the kernels, and any other run has the lanes that it used.
std::vector<TimelineLane> timelineLanesOf(const RunReport &report);

/// Returns the timeline as CSV if the name ends in ".csv", or else as a JSON trace for Perfetto.
std::string exportTimeline(const RunReport &report, std::string_view fileName);

} // namespace passlight::protocol
