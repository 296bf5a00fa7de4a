#pragma once

// Which of upstream's passes lower which ops, and the order in which they usually run. This only
// tells the search what to try: whether a pass helps is found by running it.

#include "core/protocol/pipeline/PassCatalog.h"
#include "core/tools/lowering/LoweringGoal.h"

namespace passlight::tools {

/// Returns the pass's place in the usual order, from 1, or zero if it is no known lowering.
int rankOfPass(std::string_view pass);

/// The kind of op that passes are looked up for.
struct OpKind {
  std::string name;
  /// Whether the op has tensors, and so must be bufferized first.
  bool hasTensors = false;
  bool isInKernel = false;

  auto operator<=>(const OpKind &) const = default;
};

OpKind kindOf(const Listing &listing, OpIndex op, bool isInKernel);

/// Returns the usual passes for the op, likeliest first. It has none if its dialect is not known.
std::vector<PassStep> usualPassesFor(const OpKind &op, std::optional<LoweringTarget> target);

/// Returns the usual passes that the catalog has, or else those whose names say that they lower the
/// op's dialect. None of them is unsafe.
std::vector<PassStep> passesFor(const OpKind &op, std::optional<LoweringTarget> target,
                                const PassCatalog &catalog);

/// Returns the rank of the op's likeliest pass. A pass makes only ops of higher ranks than its own.
int rankOfOp(const OpKind &op, std::optional<LoweringTarget> target);

} // namespace passlight::tools
