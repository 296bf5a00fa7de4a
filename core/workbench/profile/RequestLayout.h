#pragma once

#include "core/protocol/profile/Profile.h"

namespace passlight::workbench {

/// One request of an access, arranged for a picture of which part of memory serves each lane.
struct RequestLayout {
  /// A lane of the subgroup, or a row of a block access.
  struct Lane {
    bool isActive = false;
    int bytes = 0;
    int64_t address = 0;
    /// The lane's first byte in units of `segments`, or its first bank.
    double position = 0;
    /// The lane's extent in the same units.
    double extent = 0;
  };

  /// A sector or a cache line of global memory that the request moves.
  struct Segment {
    int64_t address = 0;
    /// The ranges of bytes that some lane asks for, from the start of the segment.
    std::vector<std::pair<int, int>> used;
  };

  /// A word of workgroup memory, which its bank delivers in one pass.
  struct Word {
    int bank = 0;
    int pass = 0;
    /// Whether the word is served in a pass that the best layout would not need.
    bool isConflict = false;
    std::vector<int> lanes;
  };

  AccessSpace space = AccessSpace::Global;
  /// Whether `lanes` are the rows of a block, which the subgroup accesses as a whole.
  bool isBlock = false;
  std::vector<Lane> lanes;
  RequestCost cost;

  int segmentBytes = 0;
  /// The segments in the order of their addresses. There are none in workgroup memory.
  std::vector<Segment> segments;

  int banks = 0;
  /// The words of a request to workgroup memory.
  std::vector<Word> words;

  /// What the request asks for and what that costs, in two sentences.
  std::string explanation;
};

/// Arranges the worst request of an access.
RequestLayout layOutRequest(const AccessProfile &access, int subgroupSize, const TargetInfo &chip);

} // namespace passlight::workbench
