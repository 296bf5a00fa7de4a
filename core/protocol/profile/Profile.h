#pragma once

// What executing a stage's kernels subgroup by subgroup has counted. Counts cover all launches and
// their whole grids.

#include "core/protocol/run/RunReport.h"
#include "core/target/Occupancy.h"
#include "core/target/Transactions.h"

namespace passlight::protocol {

enum class AccessSpace : uint8_t { Global, Workgroup };
PASSLIGHT_ENUM_NAMES(AccessSpace, "global", "workgroup")

/// Returns the quotient, or zero if the divisor is zero.
inline double ratioOf(int64_t dividend, int64_t divisor) {
  return divisor == 0 ? 0 : static_cast<double>(dividend) / static_cast<double>(divisor);
}

/// The loads, the stores or the atomics of one op in one memory space.
struct AccessProfile {
  std::string op;
  OpPlace place;
  AccessSpace space = AccessSpace::Global;
  AccessType kind = AccessType::Load;
  int64_t requests = 0;
  /// Sectors or cache lines in global memory, and passes over the banks in workgroup memory.
  int64_t transactions = 0;
  int64_t idealTransactions = 0;
  /// The first of the requests with the most transactions beyond the ideal. Its addresses count
  /// from a multiple of 256 bytes.
  std::vector<LaneAccess> worstRequest;

  double perRequest() const { return ratioOf(transactions, requests); }
  double idealPerRequest() const { return ratioOf(idealTransactions, requests); }
  int64_t excess() const { return transactions - idealTransactions; }
};

/// The tests of one conditional's or one loop's condition.
struct BranchProfile {
  std::string op;
  OpPlace place;
  int64_t executions = 0;
  /// The executions in which the lanes went different ways.
  int64_t divergent = 0;
  /// The times that a subgroup entered a body of the op, and the sum of its active lanes then.
  int64_t entries = 0;
  int64_t enteringLanes = 0;

  double activeShare(int subgroupSize) const {
    return ratioOf(enteringLanes, entries * subgroupSize);
  }
};

/// The bytes of global memory that pass each level, by a model of the caches.
struct CacheTraffic {
  /// The bytes of all transactions, which go to the L1 cache.
  int64_t requested = 0;
  int64_t pastL1 = 0;
  /// The bytes that go to and from the device's memory.
  int64_t pastL2 = 0;
};

/// The parts of a GPU that can bound a kernel's time.
enum class Bound : uint8_t {
  Arithmetic,
  L1,
  WorkgroupMemory,
  L2,
  Memory,
  Atomics,
  Latency,
  Launch
};
PASSLIGHT_ENUM_NAMES(Bound, "arithmetic", "l1", "workgroup-memory", "l2", "memory", "atomics",
                     "latency", "launch")

/// A time that is computed from counts. It must never be shown as if it had been measured.
struct CostEstimate {
  double nanoseconds = 0;
  /// The part of that time which is not the fixed cost of launching.
  double workNanoseconds = 0;
  /// The nanoseconds that each Bound would take alone.
  std::array<double, namesOf(Bound{}).size()> bounds{};

  double &operator[](Bound bound) { return bounds[static_cast<size_t>(bound)]; }
  double operator[](Bound bound) const { return bounds[static_cast<size_t>(bound)]; }
  Bound bottleneck() const {
    return static_cast<Bound>(std::ranges::max_element(bounds) - bounds.begin());
  }
};

struct KernelProfile {
  std::string name;
  /// The place of the kernel's first launch.
  OpPlace place;
  int subgroupSize = 0;
  int64_t launches = 0;
  /// The sizes and resources of the largest launch, to which `occupancy` also applies. Registers
  /// and spills are known only if the vendor's compiler is installed.
  LaunchFacts launch;
  Occupancy occupancy;
  int64_t workgroups = 0;
  /// The workgroups that were executed or known to repeat others. The counts are scaled up from
  /// them.
  int64_t sampledWorkgroups = 0;
  /// The number of times that a subgroup arrived at a barrier.
  int64_t barriers = 0;
  /// The instructions that subgroups issued, and the sum of their active lanes.
  int64_t instructions = 0;
  int64_t laneInstructions = 0;
  /// Accesses and branches are in the order of the stage's text. Those that never ran are left out.
  std::vector<AccessProfile> accesses;
  std::vector<BranchProfile> branches;
  CacheTraffic traffic;
  CostEstimate estimate;

  bool isSampled() const { return sampledWorkgroups < workgroups; }
  double activeShare() const { return ratioOf(laneInstructions, instructions * subgroupSize); }
  int64_t threadsPerWorkgroup() const {
    return launch.block[0] * launch.block[1] * launch.block[2];
  }
  int64_t workgroupsPerLaunch() const { return launch.grid[0] * launch.grid[1] * launch.grid[2]; }
  WorkgroupDemand demand() const {
    return {threadsPerWorkgroup(), subgroupSize, launch.resources.workgroupBytes,
            launch.resources.registers, barriers > 0};
  }
};

struct Profile {
  TargetInfo chip;
  /// The index of the stage whose ops and lines these are.
  int stage = 0;
  /// The kernels that were launched, in the order of their first launches.
  std::vector<KernelProfile> kernels;
  /// Whether some count depends on the values in buffers, and so on the entry's arguments.
  bool dependsOnData = false;

  /// Returns the sum of the kernels' estimates, which leaves out copies and the host's work.
  double estimatedNanoseconds() const {
    double total = 0;
    for (const KernelProfile &kernel : kernels)
      total += kernel.estimate.nanoseconds;
    return total;
  }
};

/// These convert a profile to and from the text in which passlight-run hands it to the client.
std::string printProfile(const Profile &profile);
Profile parseProfile(std::string_view text);

} // namespace passlight::protocol
