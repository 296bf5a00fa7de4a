#pragma once

#include "core/model/RunReport.h"

namespace passlight {

/// "median of 10 runs after a warm-up"
std::string describeMethod(const RunReport &report);

/// The events of a run as a table for a terminal, with the device and what the entry returned.
std::string formatTimingTable(const RunReport &report);

/// What a sanitized run moved in each kind of memory. These have no op.
std::vector<Traffic> totalTrafficOf(const RunReport &report);

/// What a sanitized run has instead of a timing table.
std::string formatTrafficTable(const RunReport &report);

/// A line for each, without the name of a file.
std::string formatFindings(const RunReport &report);

} // namespace passlight
