#pragma once

#include "core/compiler/passes/coalescing/AffineForms.h"
#include "core/compiler/passes/coalescing/Kernel.h"

namespace passlight::compiler {

/// An integer for each lane of a subgroup.
using LaneValues = SmallVector<int64_t, 0>;

/// Which of a kernel's thread ids counts up from one lane to the next.
enum class LaneAxis : uint8_t { X, Y };

/// The guess for a size that is known only at run time.
constexpr int64_t typicalSize = 1024;

/// Evaluates a kernel's integers for the first subgroup of the first workgroup, in the first
/// iteration of each loop, by folding the ops that compute them.
///
/// The results are a sample, good for a cost model and not for a proof. What the kernel loads
/// counts as zero, and what the host computes from its arguments is based on `typicalSize`.
class LaneEvaluator {
public:
  LaneEvaluator(const Kernel &kernel, int64_t subgroupSize, LaneAxis axis);

  /// Returns the subgroup's size, or the workgroup's if that is smaller.
  size_t laneCount() const { return lanes; }

  LaneValues evaluate(OpFoldResult value);
  LaneValues evaluate(const AffineValueMap &map, unsigned result = 0);

private:
  std::array<int64_t, 3> findBlockSize();
  LaneValues uniform(int64_t value) const { return LaneValues(lanes, value); }
  LaneValues evaluateArgument(BlockArgument argument);
  LaneValues evaluateResult(OpResult result);
  std::optional<int64_t> foldInLane(OpResult result, size_t lane);

  const Kernel &kernel;
  size_t lanes = 1;
  std::array<int64_t, 3> blockSize{1, 1, 1};
  std::array<LaneValues, 3> threadIds;
  DenseMap<Value, LaneValues> cache;
};

} // namespace passlight::compiler
