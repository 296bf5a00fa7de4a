// Names what holds a kernel back. Each kind of waste is weighed by the estimated time that it
// costs, so that a conflict in an access that hardly runs is not blamed.

#include "core/tools/profile/Diagnosis.h"

#include "core/support/Text.h"
#include "core/tools/profile/ProfileText.h"

#include <set>

namespace passlight::tools {
namespace {

/// Names an op with its line in the input. A lowered op goes by its role, since that line has
/// another.
std::string nameOp(const std::string &op, const char *role, OpPlace place) {
  return "the " + (op.starts_with("llvm.") ? role : op) +
         (place.sourceLine > 0 ? " at input line " + std::to_string(place.sourceLine) : "");
}

std::string nameOp(const AccessProfile &access) {
  return nameOp(access.op, nameOf(access.kind), access.place);
}

/// Returns the transactions of a global access once a compiler has merged it into a vector with
/// those that take the elements right beside its own.
int64_t mergedTransactionsOf(const AccessProfile &access, const KernelProfile &kernel) {
  if (access.space != AccessSpace::Global || access.excess() == 0 || access.worstRequest.empty())
    return access.transactions;
  std::set<int64_t> shifts{0};
  for (const AccessProfile &other : kernel.accesses) {
    if (other.space != access.space || other.kind != access.kind ||
        other.requests != access.requests || other.worstRequest.empty())
      continue;
    int64_t shift = other.worstRequest.front().address - access.worstRequest.front().address;
    auto isShifted = [&](const LaneAccess &own, const LaneAccess &beside) {
      return beside == LaneAccess{own.lane, own.bytes, own.address + shift};
    };
    if (std::abs(shift) < maxAccessBytes &&
        std::ranges::equal(access.worstRequest, other.worstRequest, isShifted))
      shifts.insert(shift);
  }
  int64_t merged = std::clamp<int64_t>(maxAccessBytes / access.worstRequest.front().bytes, 1,
                                       std::ssize(shifts));
  return std::max(access.transactions / merged, access.idealTransactions);
}

/// The accesses of one memory space, with the one that wastes most.
struct Waste {
  Waste(const KernelProfile &kernel, AccessSpace space) {
    for (const AccessProfile &access : kernel.accesses) {
      if (access.space != space)
        continue;
      int64_t needed = mergedTransactionsOf(access, kernel);
      transactions += needed;
      excess += needed - access.idealTransactions;
      if (needed - access.idealTransactions > worstExcess)
        std::tie(worst, worstExcess) = std::pair(&access, needed - access.idealTransactions);
      busiest = !busiest || access.transactions > busiest->transactions ? &access : busiest;
    }
  }

  double share() const { return ratioOf(excess, transactions); }

  int64_t transactions = 0;
  int64_t excess = 0;
  /// The worst access is null if none wastes anything.
  const AccessProfile *worst = nullptr;
  int64_t worstExcess = 0;
  const AccessProfile *busiest = nullptr;
};

class Diagnoser {
public:
  Diagnoser(const KernelProfile &kernel, const TargetInfo &chip) : kernel(kernel), chip(chip) {}

  KernelDiagnosis run() {
    if (kernel.occupancy.workgroups == 0)
      return {Problem::OverLimit, kernel.place,
              "The kernel cannot be launched: a workgroup of " +
                  countOf(kernel.threadsPerWorkgroup(), "thread") + ", with " +
                  formatBytes(kernel.launch.resources.workgroupBytes) +
                  " of workgroup memory, does not fit on a core.",
              "Use fewer threads or smaller tiles."};
    weighAccesses();
    weighLanes();
    weighParallelism();
    weighSpills();
    // Poor reuse is the general case, so it counts only if nothing more particular does.
    if (best.problem == Problem::None)
      weighReuse();
    if (best.problem != Problem::None)
      return best;
    return {Problem::None, kernel.place,
            cost.bottleneck() == Bound::Launch
                ? "The kernel is so short that launching it takes most of the time."
                : "The kernel is bound by " + describeBound(cost.bottleneck()) +
                      ", and no access or branch wastes much of its time."};
  }

private:
  /// Keeps the diagnosis if its problem loses the most nanoseconds so far.
  void consider(double lost, KernelDiagnosis diagnosis) {
    if (lost > mostLost)
      std::tie(mostLost, best) = std::tuple(lost, std::move(diagnosis));
  }

  std::string describe(const AccessProfile &access) const {
    return nameOp(access) + " takes " + describeAccess(access, chip) + '.';
  }

  void weighAccesses() {
    // A row that only begins inside a transaction takes one more, which no mapping changes.
    if (global.worst && global.worstExcess >= global.worst->idealTransactions &&
        global.worstExcess > global.worst->requests)
      consider(global.share() * std::max({cost[Bound::L1], cost[Bound::L2], cost[Bound::Memory]}),
               {Problem::Uncoalesced, global.worst->place,
                "An access is not coalesced: " + describe(*global.worst),
                "Swap the thread mapping, so that thread x runs along the last index. If another "
                "access needs the present mapping, go through a tile in workgroup memory."});
    if (workgroup.excess > 0) {
      bool isAtomic = workgroup.worst->kind == AccessType::Atomic;
      consider(workgroup.share() * cost[Bound::WorkgroupMemory],
               {isAtomic ? Problem::Contention : Problem::BankConflicts, workgroup.worst->place,
                "Workgroup memory has bank conflicts: " + describe(*workgroup.worst),
                isAtomic ? "Reduce within the subgroup first, and let one lane do the atomic."
                         : "Pad the rows of the tile, or give neighbouring lanes neighbouring "
                           "elements."});
    }
    auto atomic = std::ranges::max_element(kernel.accesses, {}, [](const AccessProfile &each) {
      return each.kind == AccessType::Atomic && each.space == AccessSpace::Global ? each.requests
                                                                                  : 0;
    });
    if (cost.bottleneck() == Bound::Atomics)
      consider(cost[Bound::Atomics],
               {Problem::Contention, atomic->place,
                "Atomics wait for each other: " + nameOp(*atomic) +
                    " sends many lanes to few addresses.",
                "Reduce within the workgroup first, and let one thread do the atomic."});
  }

  void weighLanes() {
    double active = kernel.activeShare();
    // A tiny kernel has no work for more lanes.
    bool isTiny = kernel.workgroupsPerLaunch() * kernel.threadsPerWorkgroup() < kernel.subgroupSize;
    if (active > 0.75 || (isTiny && cost.bottleneck() == Bound::Launch))
      return;
    double lost = (1 - active) * std::max({cost[Bound::Arithmetic], cost[Bound::L1],
                                           cost[Bound::WorkgroupMemory], cost[Bound::Latency]});
    std::string idle = "Only " + formatShare(active) + " of the lanes are active";
    const char *distribute = "Distribute the work to all the threads of the workgroup.";
    auto idleLanesIn = [&](const BranchProfile &branch) {
      return branch.divergent == 0 ? 0
                                   : branch.entries * kernel.subgroupSize - branch.enteringLanes;
    };
    auto branch = std::ranges::max_element(kernel.branches, {}, idleLanesIn);
    if (kernel.threadsPerWorkgroup() < kernel.subgroupSize)
      consider(lost,
               {Problem::IdleLanes, kernel.place,
                idle + ": a workgroup has " + countOf(kernel.threadsPerWorkgroup(), "thread") +
                    ", and a subgroup " + countOf(kernel.subgroupSize, "lane") + '.',
                "Give each workgroup a multiple of the subgroup size, such as 256 threads."});
    else if (branch != kernel.branches.end() && branch->divergent > 0)
      consider(lost,
               {Problem::IdleLanes, branch->place,
                idle + ": " + nameOp(branch->op, "branch", branch->place) + ' ' +
                    describeBranch(*branch, kernel.subgroupSize) + '.',
                branch->enteringLanes == branch->entries
                    ? distribute
                    : "Arrange the work so that the lanes of a subgroup take the same path."});
    else
      consider(lost, {Problem::IdleLanes, kernel.place, idle + ": a few threads do all the work.",
                      distribute});
  }

  void weighParallelism() {
    double idleCores = 1 - ratioOf(kernel.workgroupsPerLaunch(), chip.product.cores);
    // Idle cores do not matter to a kernel that is over as soon as it is launched.
    if (idleCores >= 0.5 && cost.bottleneck() != Bound::Launch)
      consider(idleCores * workTime / 2,
               {Problem::FewWorkgroups, kernel.place,
                "The grid is too small: " + describeGrid(kernel, chip) + '.',
                "Cut the work into more workgroups, with smaller tiles."});
    // Beside its fixed cost, a launch takes some time to start each workgroup.
    double fixedTime = cost.nanoseconds - cost.workNanoseconds;
    consider(cost[Bound::Launch] - fixedTime - std::max(workTime, fixedTime),
             {Problem::SmallWorkgroups, kernel.place,
              "Starting the workgroups takes longer than their work: " +
                  describeGrid(kernel, chip) + '.',
              "Give each workgroup more threads, or each thread more work."});
    const Occupancy &occupancy = kernel.occupancy;
    double filled = std::min(
        1.0, ratioOf(kernel.workgroupsPerLaunch(), occupancy.workgroups * chip.product.cores));
    if (cost[Bound::Latency] < workTime || filled * occupancy.share > 0.5)
      return;
    if (filled < 1 && cost.bottleneck() == Bound::Launch)
      return;
    if (filled < 1)
      return consider(
          (1 - filled) * workTime / 2,
          {Problem::FewWorkgroups, kernel.place,
           "The grid has too few threads to hide latency: " + describeGrid(kernel, chip) + '.',
           "Cut the work into more threads."});
    consider((1 - occupancy.share) * cost[Bound::Latency],
             {Problem::Occupancy, kernel.place,
              "Too few subgroups are resident to hide latency. The occupancy is " +
                  describeOccupancy(kernel) + '.',
              occupancy.limit == OccupancyLimit::WorkgroupMemory ? "Shrink the workgroup memory."
              : occupancy.limit == OccupancyLimit::Registers
                  ? "Limit the registers, or give each thread a smaller tile."
                  : "Give each workgroup more threads."});
  }

  void weighSpills() {
    // A few spilled values are mostly outside the inner loop.
    constexpr int64_t harmlessBytesPerLane = 64;
    int64_t bytes = kernel.launch.resources.spillBytes;
    if (bytes > harmlessBytesPerLane * (chip.vendor == Vendor::Intel ? kernel.subgroupSize : 1))
      consider(workTime / 2,
               {Problem::Spills, kernel.place,
                "The registers run out, and the compiler spills " + formatBytes(bytes) + '.',
                "Give each thread a smaller tile, or allow it more registers."});
  }

  void weighReuse() {
    constexpr int64_t manyRereads = 8;
    double useful = std::max(cost[Bound::Arithmetic], cost[Bound::Memory]);
    double inCaches = std::max(cost[Bound::L1], cost[Bound::L2]);
    if (global.busiest && inCaches > cost[Bound::WorkgroupMemory] &&
        kernel.traffic.requested > manyRereads * kernel.traffic.pastL2)
      consider(inCaches - useful,
               {Problem::LittleReuse, global.busiest->place,
                "The same data goes through the caches " +
                    std::to_string(kernel.traffic.requested / kernel.traffic.pastL2) +
                    " times, most of it in " + nameOp(*global.busiest) + '.',
                "Keep tiles in workgroup memory, and accumulators in registers."});
    else if (workgroup.busiest && workgroup.transactions > manyRereads * global.transactions / 4)
      consider(
          cost[Bound::WorkgroupMemory] - useful,
          {Problem::LittleReuse, workgroup.busiest->place,
           "Workgroup memory is the bottleneck, most of all in " + nameOp(*workgroup.busiest) + '.',
           "Let each thread compute several results, and keep them in registers."});
  }

  const KernelProfile &kernel;
  const TargetInfo &chip;
  const CostEstimate &cost = kernel.estimate;
  Waste global{kernel, AccessSpace::Global};
  Waste workgroup{kernel, AccessSpace::Workgroup};
  /// The launch is left out, so that a small input shows the same problems as a large one.
  double workTime = *std::max_element(cost.bounds.begin(), cost.bounds.end() - 1);
  /// A problem is worth naming if it loses this much.
  double mostLost = workTime / 5;
  KernelDiagnosis best;
};

static_assert(static_cast<size_t>(Bound::Launch) + 1 == namesOf(Bound{}).size());

} // namespace

KernelDiagnosis diagnose(const KernelProfile &kernel, const TargetInfo &chip) {
  return Diagnoser(kernel, chip).run();
}

} // namespace passlight::tools
