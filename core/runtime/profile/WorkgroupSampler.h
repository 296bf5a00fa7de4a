#pragma once

#include "core/Layers.h"

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace passlight::runtime {

/// Chooses the workgroups to execute by stratified sampling. Along each axis, the first workgroup,
/// the last, and those between are apart, since the edges of a grid mostly have other work. Within
/// a stratum the samples spread evenly, and in the end take in every workgroup.
class WorkgroupSampler {
public:
  explicit WorkgroupSampler(const std::array<int64_t, 3> &grid);

  struct Sample {
    std::array<int64_t, 3> workgroup;
    size_t stratum;
  };

  /// Returns a workgroup that has not been returned before, or nothing if none is left.
  std::optional<Sample> next();

  size_t stratumCount() const { return strata.size(); }
  /// Returns the share of the grid that is in strata without a sample.
  double unsampledShare() const;
  /// Returns the number of workgroups that each sample of the stratum stands for. Those of the
  /// largest stratum also stand for the strata without a sample.
  double weightOf(size_t stratum) const;

private:
  struct Stratum {
    std::array<int64_t, 3> first;
    std::array<int64_t, 3> sizes;
    int64_t count = 0;
    /// The position advances by a step that has no factor in common with `count`.
    int64_t step = 1;
    int64_t position = 0;
    int64_t samples = 0;
  };

  /// The strata are in order of size, from the largest.
  std::vector<Stratum> strata;
  int64_t total;
};

} // namespace passlight::runtime
