#pragma once

#include "core/analysis/Mlir.h"

namespace passlight {

/// Whether the launch is sure to store to every element of the buffer. It knows the usual kernel,
/// in which each subscript is made of thread and block ids, perhaps under a test for the edge.
bool overwritesAllOf(gpu::LaunchOp launch, Value buffer);

} // namespace passlight
