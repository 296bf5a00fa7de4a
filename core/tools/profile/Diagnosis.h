#pragma once

#include "core/protocol/profile/Profile.h"

namespace passlight::tools {

/// What holds a kernel back. With `None`, it runs near one of the chip's limits and wastes little.
enum class Problem : uint8_t {
  None,
  Uncoalesced,
  BankConflicts,
  IdleLanes,
  Occupancy,
  FewWorkgroups,
  SmallWorkgroups,
  LittleReuse,
  Contention,
  Spills,
  OverLimit,
};
PASSLIGHT_ENUM_NAMES(Problem, "none", "uncoalesced", "bank-conflicts", "idle-lanes", "occupancy",
                     "few-workgroups", "small-workgroups", "little-reuse", "contention", "spills",
                     "over-limit")

struct KernelDiagnosis {
  Problem problem = Problem::None;
  /// The op that is most to blame, or else the launch.
  OpPlace place;
  /// A sentence that names the bottleneck and its op.
  std::string bottleneck;
  /// A sentence that says what to do about it, which is empty if there is no problem.
  std::string remedy;
};

KernelDiagnosis diagnose(const KernelProfile &kernel, const TargetInfo &chip);

} // namespace passlight::tools
