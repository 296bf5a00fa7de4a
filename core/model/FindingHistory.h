#pragma once

// Findings from stage to stage.

#include "core/model/Listing.h"
#include "core/model/MemoryFlow.h"

#include <memory>

namespace passlight {

/// By stage. Null where there is none yet, or the analysis failed.
using MemoryReports = std::vector<std::shared_ptr<const MemoryReport>>;

/// A finding, through the stages that have it one after another.
struct TrackedFinding {
  int firstStage = 0;
  /// As each of them has it.
  std::vector<Finding> byStage;
  /// A later stage is known not to have it.
  bool isGone = false;

  int lastStage() const { return firstStage + static_cast<int>(byStage.size()) - 1; }
  bool isAt(int stage) const { return stage >= firstStage && stage <= lastStage(); }
  const Finding &nearestTo(int stage) const {
    return byStage[isAt(stage) ? stage - firstStage : 0];
  }
};

/// In order of their first stage. Two are the same if they are of one kind, and their ops come from
/// one line of the input.
std::vector<TrackedFinding> trackFindings(const MemoryReports &reports);

/// Lowering a kernel hides its faults from the analysis, and mends none. This gives a stage with
/// lowered kernels those of the stage before, at the lines that their ops have become.
void inheritKernelFindings(MemoryReport &report, const Listing &listing,
                           const MemoryReport &before);

} // namespace passlight
