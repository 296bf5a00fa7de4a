#pragma once

#include "core/runtime/cpu/BlockArguments.h"
#include "core/runtime/cpu/Fibers.h"
#include "core/runtime/profile/CacheModel.h"
#include "core/runtime/profile/CostModel.h"

namespace passlight::runtime {

/// Executes workgroups of one launch as a GPU would. Each thread runs the tracer by itself, and the
/// records of a subgroup's lanes are then replayed together, a block at a time. Of lanes that have
/// diverged, those at the earliest block go first, so they meet again as soon as they can.
class TraceReplay : boost::noncopyable {
public:
  TraceReplay(const TargetInfo &chip, const KernelInfo &info, const TracedKernel &kernel,
              KernelEntry *tracer, const LaunchSizes &sizes, void *const *arguments,
              CacheModel &caches);

  /// Returns false, and leaves the counts useless, if work() passes `maxWork` on the way.
  bool runWorkgroup(const std::array<int64_t, 3> &workgroup, TraceCounts &into, int64_t maxWork);

  /// Returns a measure of the time spent so far, which is the same on every machine.
  int64_t work() const { return spent; }

  /// Returns room for a record of the running thread. Tracers call this, as passlight_trace.
  static uint64_t *beginRecord(uint32_t block, uint32_t accesses);

private:
  /// The records of one thread that have not been replayed. Each is a block's number and its
  /// accesses.
  struct ThreadTrace {
    std::vector<uint64_t> words;
    size_t read = 0;
    size_t written = 0;
  };

  struct Subgroup {
    std::span<ThreadTrace> lanes;
    /// Whether the lanes have diverged at each block, in the present execution of its op.
    std::vector<bool> hasDiverged;
    double latencyCycles = 0;
    /// The parts so far of an XeGPU op's request, and the index of the first of its accesses.
    std::vector<LaneAccess> blockParts;
    int32_t blockAccess = -1;
  };

  /// The last request of an access to workgroup memory, whose cost holds for the same pattern at
  /// any other word.
  struct BankPattern {
    std::vector<LaneAccess> lanes;
    RequestCost cost;
  };

  void replay();
  bool step(Subgroup &subgroup);
  void countBranch(Subgroup &subgroup, size_t number);
  void finishBlockAccess(Subgroup &subgroup, int32_t nextOp, BlockRequests &summary);
  void countRequest(const Subgroup &subgroup, int32_t access, std::span<const LaneAccess> request,
                    BlockRequests &summary);
  RequestCost countInGlobalMemory(AccessType kind, std::span<const LaneAccess> request,
                                  BlockRequests &summary);
  RequestCost countInWorkgroupMemory(int32_t access, std::span<const LaneAccess> request);

  static inline thread_local TraceReplay *current = nullptr;

  const TargetInfo &chip;
  const KernelInfo &info;
  const TracedKernel &kernel;
  KernelEntry *tracer;
  LaunchSizes sizes;
  BlockArguments arguments;
  CacheModel &caches;
  TraceCounts *counts = nullptr;
  int64_t spent = 0;

  std::vector<ThreadTrace> threads;
  std::vector<Subgroup> subgroups;
  std::vector<BankPattern> bankPatterns;
  /// These three are scratch space: the active lanes with their records, a request, and its lines.
  std::vector<std::pair<int, const uint64_t *>> active;
  std::vector<LaneAccess> gathered;
  std::vector<int64_t> lines;
};

} // namespace passlight::runtime
