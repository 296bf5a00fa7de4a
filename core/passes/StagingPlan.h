#pragma once

#include "core/analysis/BufferAnalysis.h"

namespace passlight {

/// A buffer from outside a launch that is used inside it.
struct Capture {
  gpu::LaunchOp launch;
  Value buffer;
  /// What `buffer` is a view of. This is staged, and the views are made again from its mirror.
  Value source;
  Effects effects;
};

SmallVector<Capture> findCaptures(Operation *function, const BufferAnalysis &analysis);

/// A source that has a mirror on the device from before `first` until after `last`.
struct StagedBuffer {
  Value source;
  Operation *first = nullptr;
  Operation *last = nullptr;
  bool copyIn = false;
  bool copyBack = false;
  SmallVector<Capture> captures;
};

/// Staged buffers that may overlap, and so must be mirrored together. Most groups have one.
using StagingGroup = SmallVector<StagedBuffer, 1>;

/// Chooses where the mirrors begin and end: as far apart as the host's own accesses allow.
SmallVector<StagingGroup> planStaging(func::FuncOp function, ArrayRef<Capture> captures,
                                      const BufferAnalysis &analysis);

} // namespace passlight
