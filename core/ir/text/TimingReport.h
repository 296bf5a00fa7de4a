#pragma once

// Reads the report that --mlir-timing adds to a log, as a tree, a list or JSON.

#include "core/protocol/pipeline/Pipeline.h"

namespace passlight::ir {

/// Returns the wall time in nanoseconds of each of the log's passes. A pass has none if the log has
/// no report, or if the report does not tell which run of a repeated pass it was.
std::vector<std::optional<int64_t>> readPassTimes(std::string_view log, const Pipeline &passes);

} // namespace passlight::ir
