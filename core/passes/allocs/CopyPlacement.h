#pragma once

// Which copies a mirror needs, and where.

#include "core/passes/allocs/StagingPlan.h"

namespace passlight {

/// What the host code in and under an op may do to a buffer's memory.
class HostEffects {
public:
  HostEffects(const BufferAnalysis &analysis, ModuleSummary &summary)
      : analysis(analysis), summary(summary) {}

  Effects ofOpItself(Operation *op, Value source) const;
  Effects of(Operation *root, Value source) const;

  bool changes(Operation *root, Value source) const {
    Effects effects = of(root, source);
    return effects.writes || effects.frees;
  }

  const BufferAnalysis &analysis;

private:
  ModuleSummary &summary;
};

/// Fills in the copies of a buffer whose time on the device and whose captures are known.
void placeCopies(StagedBuffer &staged, const HostEffects &host);

} // namespace passlight
