#include "core/runtime/profile/CacheModel.h"

#include <algorithm>
#include <utility>

namespace passlight::runtime {

CacheModel::Level CacheModel::access(int64_t number, AccessType kind) {
  if (std::exchange(lastPageNumber, number / linesPerPage) != number / linesPerPage)
    lastPage = &pages[lastPageNumber];
  Line &line = (*lastPage)[number % linesPerPage];
  bool isOwn = line.lastUse >= workgroupStart;
  auto age = static_cast<int64_t>(clock - line.lastUse);
  bool hitsL1 = isOwn && line.isInL1 && age < l1Lines;
  // The first store to a line costs no more than the write that the footprint has.
  bool isEvicted = isOwn && age >= l2Lines && (kind != AccessType::Store || line.isWritten);
  line.isShared |= !isOwn && line.lastUse > 0;
  line.isFetched |= kind != AccessType::Store && !line.isWritten;
  line.isWritten |= kind != AccessType::Load;
  linesWithAtomics += kind == AccessType::Atomic && !line.hasAtomics;
  line.hasAtomics |= kind == AccessType::Atomic;
  line.isInL1 = kind == AccessType::Load || (kind == AccessType::Store && hitsL1);
  clock += !hitsL1;
  line.lastUse = clock;
  if (hitsL1 && kind == AccessType::Load)
    return Level::L1;
  return isEvicted ? Level::Evicted : Level::L2;
}

/// Each further workgroup is taken to add as many lines as a sampled one had for itself, which is
/// Good and Turing's estimate, until the range of addresses that the samples reached is full.
double CacheModel::footprint(double scale, std::vector<int64_t> buffers) const {
  struct Extent {
    int64_t lines = 0;
    int64_t unshared = 0;
    int64_t first = INT64_MAX;
    int64_t last = 0;
  };
  std::ranges::sort(buffers);
  std::vector<std::array<Extent, 2>> extents(buffers.size() + 1);
  for (const auto &[pageNumber, page] : pages) {
    for (int64_t number = pageNumber * linesPerPage; const Line &line : page) {
      for (bool isWrite : {false, true}) {
        if (!(isWrite ? line.isWritten : line.isFetched))
          continue;
        Extent &extent =
            extents[std::ranges::upper_bound(buffers, number) - buffers.begin()][isWrite];
        extent = {extent.lines + 1, extent.unshared + !line.isShared,
                  std::min(extent.first, number), std::max(extent.last, number)};
      }
      ++number;
    }
  }
  double total = 0;
  for (const auto &buffer : extents)
    for (const Extent &extent : buffer)
      if (extent.lines > 0)
        total += std::min(static_cast<double>(extent.last - extent.first + 1),
                          static_cast<double>(extent.lines) +
                              (scale - 1) * static_cast<double>(extent.unshared));
  return total;
}

} // namespace passlight::runtime
