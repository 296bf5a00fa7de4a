#pragma once

#include "core/model/Listing.h"
#include "core/model/RunReport.h"

#include <map>

namespace passlight {

struct LineTime {
  int64_t nanoseconds = 0;
  /// Of the whole run, from 0 to 1.
  double share = 0;
  int64_t calls = 0;
  std::string measuredOn;

  bool operator==(const LineTime &) const = default;
};

/// A run's kernel and copy times, placed on the lines of the stage on screen.
struct TimingOverlay {
  std::map<int, LineTime> byLine;
  /// The input, the pipeline or the device has changed since the run.
  bool isStale = false;
  /// The device, the stage that ran, and the method.
  std::string caption;

  bool operator==(const TimingOverlay &) const = default;
};

/// "1.84 ms · 62%"
std::string labelOf(const LineTime &time);

/// All there is to say about a time, in a few lines.
std::string describeTime(const LineTime &time, const TimingOverlay &overlay);

/// Where `shown` is not the listing that ran, a time goes to the launch or copy that comes from the
/// same line of the input, provided that both listings have as many of those.
std::map<int, LineTime> placeTimes(const RunReport &report, const Listing &measured,
                                   const Listing &shown);

} // namespace passlight
