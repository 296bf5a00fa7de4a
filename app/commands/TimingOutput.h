#pragma once

#include "app/commands/Job.h"

namespace passlight {

/// Null if there are no samples.
Output toJson(const Timing &timing);

/// `before` is what its "change" is from.
Output toJson(const Trial &trial, const Trial &before, Measure measure);

/// The heading of a table of trials.
std::string describeTrials(const std::string &deviceName, Measure measure);

} // namespace passlight
