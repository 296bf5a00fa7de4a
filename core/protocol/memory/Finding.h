#pragma once

#include "core/support/Diagnostic.h"
#include "core/target/TargetInfo.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace passlight::protocol {

struct OpPlace {
  /// The op's line in the stage's listing.
  int line = 0;
  /// The op's line in the user's file, or zero if that is not known.
  int sourceLine = 0;

  bool operator==(const OpPlace &) const = default;
};

enum class FindingKind : uint8_t {
  RedundantCopy,
  StaleRead,
  MissingBarrier,
  HostMemoryOnDevice,
  DeviceMemoryOnHost,
  UninitializedRead,
  OutOfBounds,
  UseAfterFree,
  DoubleFree,
  Leak,
  OverBudget,
  DataRace,
  DivergentBarrier,
  DivergentSubgroupOp,
  InvalidBlockAccess,
  MissingWait,
};
PASSLIGHT_ENUM_NAMES(FindingKind, "redundant-copy", "stale-read", "missing-barrier",
                     "host-memory-on-device", "device-memory-on-host", "uninitialized-read",
                     "out-of-bounds", "use-after-free", "double-free", "leak", "over-budget",
                     "data-race", "divergent-barrier", "divergent-subgroup-op",
                     "invalid-block-access", "missing-wait")

inline bool isRace(FindingKind kind) {
  return kind == FindingKind::MissingBarrier || kind == FindingKind::DataRace;
}

/// Returns whether the fault makes results depend on the order in which parallel work happens.
inline bool dependsOnSchedule(FindingKind kind) {
  return isRace(kind) || kind == FindingKind::MissingWait;
}

/// Identifies a finding across stages, by its kind and its line in the user's file.
using FindingKey = std::pair<FindingKind, int>;

/// A memory fault, or a waste of memory or of bandwidth.
struct Finding {
  FindingKind kind = FindingKind::Leak;
  bool isCertain = false;
  /// The description, as one sentence without its full stop.
  std::string message;
  /// The op at fault, followed by the other ops that are involved.
  std::vector<OpPlace> places;
  /// Whether the op at fault runs in a kernel.
  bool isInKernel = false;
  /// The names of the buffers that the message is about.
  std::vector<std::string> buffers;

  bool operator==(const Finding &) const = default;
  bool isWaste() const { return kind == FindingKind::RedundantCopy || kind == FindingKind::Leak; }
  bool isSureFault() const { return isCertain && !isWaste(); }
  OpPlace place() const { return places.empty() ? OpPlace() : places.front(); }
  bool isSureRace() const { return isCertain && dependsOnSchedule(kind); }
  /// Returns a key that is the same in all stages. A race keeps its key when a pass turns
  /// iterations into threads, or swaps its two accesses.
  FindingKey key() const {
    if (!isRace(kind))
      return {kind, place().sourceLine};
    return {FindingKind::DataRace,
            std::max(place().sourceLine, places.size() > 1 ? places[1].sourceLine : 0)};
  }
  Severity severity() const { return isSureFault() ? Severity::Error : Severity::Warning; }
  const char *certainty() const { return isCertain ? "certain" : "possible"; }
  /// Returns how the op at `places[position]` is involved, for any position but the first.
  const char *roleOf(size_t position) const {
    switch (kind) {
    case FindingKind::RedundantCopy:
      return "the earlier copy";
    case FindingKind::StaleRead:
      return position == 1 ? "the write on the other side" : "the last copy";
    case FindingKind::MissingBarrier:
    case FindingKind::DataRace:
      return position == 1 ? "the other access" : "the parallel loop";
    case FindingKind::UseAfterFree:
    case FindingKind::DoubleFree:
      return position == 1 ? "freed here" : "made here";
    case FindingKind::MissingWait:
      return "the asynchronous access";
    case FindingKind::OverBudget:
      return "in use at the same time";
    default:
      return "made here";
    }
  }
  /// Returns the kind and the message, as in "possible leak: ...".
  std::string describe() const {
    return (isCertain ? "" : "possible ") + std::string(nameOf(kind)) + ": " + message;
  }
};

/// HostShared is unified shared memory (USM), which both the host and the device reach. What CUDA
/// calls shared memory is Workgroup.
enum class MemorySpace : uint8_t { Host, Device, HostShared, Workgroup, Fast, Private, Unknown };
PASSLIGHT_ENUM_NAMES(MemorySpace, "host", "device", "shared", "workgroup", "fast", "private",
                     "unknown")
constexpr size_t memorySpaceCount = namesOf(MemorySpace()).size();

} // namespace passlight::protocol
