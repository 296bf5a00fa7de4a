#include "core/runtime/profile/WorkgroupSampler.h"

#include "core/runtime/cpu/ThreadIds.h"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace passlight::runtime {

WorkgroupSampler::WorkgroupSampler(const std::array<int64_t, 3> &grid)
    : total(grid[0] * grid[1] * grid[2]) {
  for (int64_t number = 0; number < 27; ++number) {
    Stratum stratum{};
    std::array<int64_t, 3> parts = unflatten(number, {3, 3, 3});
    for (size_t axis = 0; axis < grid.size(); ++axis) {
      int64_t size = grid[axis];
      std::array<int64_t, 4> bounds{0, 1, std::max<int64_t>(size - 1, 1), size};
      stratum.first[axis] = bounds[parts[axis]];
      stratum.sizes[axis] = bounds[parts[axis] + 1] - stratum.first[axis];
    }
    stratum.count = stratum.sizes[0] * stratum.sizes[1] * stratum.sizes[2];
    if (stratum.count == 0)
      continue;
    // Multiples of the golden ratio are spread most evenly, however many of them are taken.
    stratum.step = static_cast<int64_t>(static_cast<double>(stratum.count) / std::numbers::phi);
    while (std::gcd(stratum.step, stratum.count) != 1)
      ++stratum.step;
    // A stratum begins near its middle, and opposite edges begin in different rows or columns.
    std::array<int64_t, 3> sizes = stratum.sizes;
    stratum.position = (sizes[2] / 2 * sizes[1] + sizes[1] / 2) * sizes[0] + sizes[0] / 2 +
                       std::ranges::count(parts, 2);
    strata.push_back(stratum);
  }
  std::ranges::sort(strata, std::greater(),
                    [](const Stratum &each) { return std::pair(each.count, each.first); });
}

std::optional<WorkgroupSampler::Sample> WorkgroupSampler::next() {
  auto neediest = std::ranges::min_element(strata, {}, [](const Stratum &each) {
    return static_cast<double>(each.samples) / static_cast<double>(each.count);
  });
  if (neediest->samples == neediest->count)
    return std::nullopt;
  std::array<int64_t, 3> workgroup =
      unflatten(neediest->position % neediest->count, neediest->sizes);
  for (size_t axis = 0; axis < workgroup.size(); ++axis)
    workgroup[axis] += neediest->first[axis];
  neediest->position = (neediest->position + neediest->step) % neediest->count;
  ++neediest->samples;
  return Sample{workgroup, static_cast<size_t>(neediest - strata.begin())};
}

double WorkgroupSampler::unsampledShare() const {
  int64_t count = 0;
  for (const Stratum &stratum : strata)
    count += stratum.samples == 0 ? stratum.count : 0;
  return static_cast<double>(count) / static_cast<double>(total);
}

double WorkgroupSampler::weightOf(size_t stratum) const {
  const Stratum &own = strata[stratum];
  double others = stratum == 0 ? unsampledShare() * static_cast<double>(total) : 0;
  return own.samples == 0
             ? 0
             : (static_cast<double>(own.count) + others) / static_cast<double>(own.samples);
}

} // namespace passlight::runtime
