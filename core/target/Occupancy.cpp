// The rules are those of NVIDIA's occupancy calculator and of Intel's GPU Occupancy Calculator.

#include "core/target/Occupancy.h"

#include <algorithm>

namespace passlight::target {

static int64_t roundUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }

int64_t allocatedWorkgroupBytes(const TargetInfo &chip, int64_t bytes) {
  if (chip.vendor == Vendor::Nvidia)
    return roundUp(bytes + chip.core.reservedBytes, chip.core.allocationBytes);
  if (bytes == 0)
    return 0;
  auto kiB = static_cast<int64_t>(std::bit_ceil<uint64_t>(roundUp(bytes, 1024) / 1024));
  // The chips that allow 128 KiB also have the sizes 48 and 96.
  bool hasHalfSteps = chip.maxDynamicWorkgroupBytes > 64 << 10 && kiB >= 64;
  return (hasHalfSteps && bytes <= kiB * 768 ? 768 : 1024) * kiB;
}

/// Returns the number of subgroups for which a core has registers.
static int64_t subgroupsWithinRegisters(const TargetInfo &chip, int registers) {
  int64_t bytesPerRegister = int64_t{4} * chip.minSubgroupSize;
  if (chip.vendor == Vendor::Intel)
    return chip.core.registerBytes / (roundUp(registers, chip.maxRegisters) * bytesPerRegister);
  // Each quarter of a multiprocessor has its own registers, and gives a thread eight at a time.
  return 4 * (chip.core.registerBytes / 4 / (roundUp(registers, 8) * bytesPerRegister));
}

Occupancy computeOccupancy(const TargetInfo &chip, const WorkgroupDemand &demand) {
  int64_t subgroups = roundUp(demand.threads, demand.subgroupSize) / demand.subgroupSize;
  Occupancy occupancy{.workgroups =
                          demand.threads > chip.maxThreads ? 0 : chip.core.subgroups / subgroups};
  auto limitTo = [&](int64_t workgroups, OccupancyLimit limit) {
    if (workgroups < occupancy.workgroups)
      occupancy = {.workgroups = workgroups, .limit = limit};
  };
  limitTo(chip.core.workgroups, OccupancyLimit::Workgroups);
  if (demand.hasBarriers)
    limitTo(chip.core.barriers, OccupancyLimit::Barriers);
  if (int64_t bytes = allocatedWorkgroupBytes(chip, demand.workgroupBytes); bytes > 0)
    limitTo(demand.workgroupBytes > chip.maxDynamicWorkgroupBytes
                ? 0
                : chip.core.workgroupBytes / bytes,
            OccupancyLimit::WorkgroupMemory);
  if (demand.registers > 0)
    limitTo(subgroupsWithinRegisters(chip, demand.registers) / subgroups,
            OccupancyLimit::Registers);
  occupancy.share = static_cast<double>(occupancy.workgroups * subgroups) / chip.core.subgroups;
  return occupancy;
}

} // namespace passlight::target
