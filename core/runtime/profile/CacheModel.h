#pragma once

#include "core/Layers.h"
#include "core/target/Transactions.h"

#include <unordered_map>

namespace passlight::runtime {

/// A model of the caches during one launch, which begins with empty ones. A *line* here is the
/// piece of memory that one transaction moves.
///
/// A workgroup has a fully associative share of its core's L1 cache and of the L2 cache, and a line
/// stays in one until that many other lines have come in. Stores and atomics always go to L2. What
/// workgroups have in common stays in L2, so each line moves from memory once, and back once.
class CacheModel {
public:
  /// Takes the sizes of a workgroup's shares, in lines.
  CacheModel(int64_t l1Lines, int64_t l2Lines) : l1Lines(l1Lines), l2Lines(l2Lines) {}

  /// The level that serves an access. `Evicted` is for a line that has left the workgroup's share
  /// of L2, and so comes from memory again if the launch's data does not all fit.
  enum class Level : uint8_t { L1, L2, Evicted };

  void beginWorkgroup() { workgroupStart = ++clock; }
  Level access(int64_t number, AccessType kind);

  /// Returns the lines that the launch reads plus those that it writes. `scale` is the number of
  /// workgroups for each that was executed, and `buffers` has the first line of each buffer.
  double footprint(double scale, std::vector<int64_t> buffers) const;
  /// Returns the number of lines on which the executed workgroups have used atomics.
  int64_t atomicLines() const { return linesWithAtomics; }

private:
  struct Line {
    uint64_t lastUse : 59 = 0;
    bool isInL1 : 1 = false;
    bool isFetched : 1 = false;
    bool isWritten : 1 = false;
    bool isShared : 1 = false;
    bool hasAtomics : 1 = false;
  };
  static constexpr int64_t linesPerPage = 32;
  using Page = std::array<Line, linesPerPage>;

  int64_t l1Lines;
  int64_t l2Lines;
  /// The clock counts the lines that have come into a cache.
  uint64_t clock = 0;
  uint64_t workgroupStart = 0;
  int64_t linesWithAtomics = 0;
  std::unordered_map<int64_t, Page> pages;
  int64_t lastPageNumber = -1;
  Page *lastPage = nullptr;
};

} // namespace passlight::runtime
