#pragma once

// The rules by which a chip serves a request, which is one execution of an access by a subgroup.

#include "core/target/TargetInfo.h"

#include <vector>

namespace passlight::target {

/// No lane moves more bytes than this in one request. A wider vector takes several requests.
constexpr int maxAccessBytes = 16;
constexpr int bankBytes = 4;

enum class AccessType : uint8_t { Load, Store, Atomic };
PASSLIGHT_ENUM_NAMES(AccessType, "load", "store", "atomic")

/// The bytes that one active lane asks for. A block access has one of these for each of its rows.
struct LaneAccess {
  int lane = 0;
  int bytes = 0;
  int64_t address = 0;

  bool operator==(const LaneAccess &) const = default;
};

struct RequestCost {
  int64_t transactions = 0;
  /// The transactions that the same bytes would take in the best layout.
  int64_t ideal = 0;
};

/// Counts the sectors or cache lines of global memory that a request touches, and lists their
/// numbers in ascending order in `touched`.
RequestCost countGlobalTransactions(const TargetInfo &chip, std::span<const LaneAccess> lanes,
                                    std::vector<int64_t> &touched);

/// Counts the passes over the banks of workgroup memory. The lanes must be in ascending order.
RequestCost countBankPasses(const TargetInfo &chip, std::span<const LaneAccess> lanes,
                            AccessType kind);

/// Returns the vendor's word for a transaction in global memory: "sector" or "cache line".
inline const char *transactionNameOf(const TargetInfo &chip) {
  return chip.vendor == Vendor::Nvidia ? "sector" : "cache line";
}

} // namespace passlight::target
