#pragma once

#include "core/checker/Allocation.h"

#include <optional>

namespace passlight {

enum class Touch : uint8_t {
  Read,
  Write,
  Atomic,
  /// The halves of an element's copy by a load and a store, which pass on what is uninitialized.
  CopyRead,
  CopyWrite,
};

inline bool writes(Touch touch) { return touch != Touch::Read && touch != Touch::CopyRead; }

/// Finds two threads of a workgroup that touch one element between two barriers, one of them
/// writing.
class RaceDetector {
public:
  struct Race {
    int64_t offset;
    RecentAccesses::Entry other;
    bool otherWrites;
  };

  /// At each barrier, and between workgroups.
  void beginPhase() { ++phase; }
  void endKernel();

  std::optional<Race> record(Allocation &memory, int64_t offset, int64_t bytes, Touch touch,
                             int32_t thread, OpId op);

  /// Quicker, for a read that is in order otherwise. Gives false if the phase has written any of
  /// it.
  bool recordQuietRead(Allocation &memory, int64_t first, int64_t last, int32_t thread,
                       OpId op) const;

  /// Whether further reads of these bytes can tell nothing new in this phase.
  bool isSettled(const Allocation &memory, int64_t offset, int64_t bytes) const {
    uint64_t last = memory.indexOf(offset + bytes - 1);
    if (offset < 0 || last >= memory.settledIn.size())
      return false;
    for (uint64_t index = memory.indexOf(offset); index <= last; ++index)
      if (memory.settledIn[index] != phase)
        return false;
    return true;
  }

private:
  uint32_t phase = 1;
  std::vector<Allocation *> touched;
};

} // namespace passlight
