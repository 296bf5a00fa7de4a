// Turns counts into an estimated time. Each part of a GPU takes some time for its share of the
// work, and the parts overlap, though not fully. docs/profiling.md says how well the result fits.

#include "core/runtime/profile/CostModel.h"

#include <cmath>

namespace passlight::runtime {
namespace {

// The constants are in cycles of a core. They come from an NVIDIA Hopper, and serve for all chips.
constexpr double l1Latency = 30;
constexpr double missLatency = 450;
constexpr double barrierLatency = 30;
constexpr double cyclesPerDependentInstruction = 2;
constexpr double unrollFactor = 4;
constexpr double issuedLanesPerCycle = 128;
/// A core moves this many bytes from L2 in a cycle, and fewer when all cores do so at once.
constexpr double l2BytesPerCycleAlone = 64;
constexpr double l2BytesPerCycleTogether = 24;
constexpr double storeCostInL2 = 2;
constexpr double cyclesPerContendedAtomic = 2;
constexpr double concurrentAtomicLines = 64;
constexpr double cyclesPerWorkgroupStart = 1.2;
constexpr double launchNanoseconds = 4000;
/// This share of the data sheet's memory bandwidth can be reached.
constexpr double memoryEfficiency = 0.9;
/// The bounds combine as a norm of this order. At 1 nothing would overlap, and at infinity all.
constexpr double overlapOrder = 3;
/// The registers that a thread needs beside its data, for addresses and counters.
constexpr int baseRegisters = 24;
constexpr int maxLoadedWordsInFlight = 32;

/// Unrolling a loop shares its counter and its address arithmetic among the iterations.
double instructionsOf(const TracedBlock &block) {
  return block.floatInstructions +
         block.otherInstructions / (block.isUnrollable ? unrollFactor : 1);
}

/// Returns the most 32-bit registers that a lane can have.
int registerLimitOf(const TargetInfo &chip, const TracedKernel &kernel, int64_t threads) {
  int64_t limit = chip.maxRegisters * chip.minSubgroupSize /
                  std::max(kernel.subgroupSize, chip.minSubgroupSize);
  limit = std::min(limit, chip.core.registerBytes / bankBytes / threads);
  return static_cast<int>(kernel.maxRegisters > 0 ? std::min<int64_t>(limit, kernel.maxRegisters)
                                                  : limit);
}

} // namespace

double latencyOf(const TracedBlock &block, const BlockRequests &requests) {
  double cycles = cyclesPerDependentInstruction * instructionsOf(block) +
                  static_cast<double>(requests.passes) + barrierLatency * block.barriers;
  if (!requests.loads)
    return cycles;
  double wait = (requests.missesL1 ? missLatency : l1Latency) -
                cyclesPerDependentInstruction * block.loadToUse;
  return cycles + std::max(wait, 0.0) / (block.isUnrollable ? unrollFactor : 1);
}

int estimateRegisters(const TargetInfo &chip, const TracedKernel &kernel, int64_t threads) {
  // Intel's compiler gives every subgroup the same registers.
  if (chip.vendor != Vendor::Nvidia)
    return chip.maxRegisters;
  return std::min(baseRegisters + kernel.carriedWords +
                      std::min(kernel.loadedWords, maxLoadedWordsInFlight),
                  registerLimitOf(chip, kernel, threads) / 8 * 8);
}

CostEstimate estimateCost(const TargetInfo &chip, const TracedKernel &kernel,
                          const TraceCounts &counts, const WorkgroupDemand &demand,
                          int64_t workgroups) {
  const GpuProduct &gpu = chip.product;
  double floatInstructions = 0;
  double instructions = 0;
  for (size_t at = 0; at < kernel.blocks.size(); ++at) {
    const TracedBlock &block = kernel.blocks[at];
    floatInstructions += counts.blocks[at].executions * block.floatInstructions;
    instructions += counts.blocks[at].executions * instructionsOf(block);
  }
  double bankPasses = 0;
  for (const auto &[global, workgroup] : counts.accesses) {
    instructions += global.requests + workgroup.requests;
    bankPasses += workgroup.transactions;
  }
  // The data that does not fit in registers is loaded and stored at each use.
  int spilledWords =
      kernel.carriedWords + baseRegisters - registerLimitOf(chip, kernel, demand.threads);
  double spillPasses =
      spilledWords > 0
          ? 2 * floatInstructions * ratioOf(spilledWords, kernel.carriedWords + baseRegisters)
          : 0;

  // The busiest core decides, and it does this share of the work.
  int64_t perCore = (workgroups + gpu.cores - 1) / gpu.cores;
  double share = ratioOf(perCore, workgroups);
  int64_t resident = std::max<int64_t>(computeOccupancy(chip, demand).workgroups, 1);
  double lanes = std::max(kernel.subgroupSize, chip.minSubgroupSize);
  double l2Bytes =
      (counts.loadsPastL1 + storeCostInL2 * counts.storesPastL1) * chip.transactionBytes;
  double nanosecondsPerCycle = 1e3 / gpu.megahertz;

  CostEstimate cost;
  cost[Bound::Arithmetic] =
      share * lanes *
      std::max(floatInstructions / gpu.fmaLanes, instructions / issuedLanesPerCycle);
  cost[Bound::L1] = share * (counts.l1Passes + spillPasses);
  cost[Bound::WorkgroupMemory] = share * bankPasses;
  cost[Bound::L2] =
      l2Bytes * std::max(share / l2BytesPerCycleAlone, 1 / (gpu.cores * l2BytesPerCycleTogether));
  cost[Bound::Atomics] = cyclesPerContendedAtomic * counts.atomics /
                         std::clamp(counts.atomicLines, 1.0, concurrentAtomicLines);
  cost[Bound::Latency] = counts.latencyCycles / static_cast<double>(workgroups) *
                         std::ceil(ratioOf(perCore, resident));
  cost[Bound::Launch] = cyclesPerWorkgroupStart * static_cast<double>(workgroups);
  for (double &bound : cost.bounds)
    bound *= nanosecondsPerCycle;
  cost[Bound::Memory] =
      counts.pastL2 * chip.transactionBytes / (memoryEfficiency * gpu.memoryGigabytesPerSecond);

  // Workgroup memory is a part of the L1 cache, so the two take turns.
  double sum = std::pow(cost[Bound::L1] + cost[Bound::WorkgroupMemory], overlapOrder);
  for (Bound bound :
       {Bound::Arithmetic, Bound::L2, Bound::Memory, Bound::Atomics, Bound::Latency, Bound::Launch})
    sum += std::pow(cost[bound], overlapOrder);
  cost.workNanoseconds = std::pow(sum, 1 / overlapOrder);
  cost.nanoseconds = launchNanoseconds + cost.workNanoseconds;
  cost[Bound::Launch] += launchNanoseconds;
  return cost;
}

} // namespace passlight::runtime
