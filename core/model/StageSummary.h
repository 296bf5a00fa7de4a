#pragma once

#include <cstdint>

namespace passlight {

/// What is known of a stage without printing it.
struct StageSummary {
  bool changed = false;
  int64_t ops = 0;
  /// Wall time of the pass and of the verifier after it.
  int64_t nanoseconds = 0;
  int64_t launches = 0;
};

} // namespace passlight
