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

private:
  uint32_t phase = 1;
  std::vector<Allocation *> touched;
};

} // namespace passlight
