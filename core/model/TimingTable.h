#pragma once

#include "core/model/RunReport.h"

namespace passlight {

/// "median of 10 runs after a warm-up"
std::string describeMethod(const RunReport &report);

/// The events of a run as a table for a terminal, with the device and what the entry returned.
std::string formatTimingTable(const RunReport &report);

} // namespace passlight
