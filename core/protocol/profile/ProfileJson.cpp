#include "core/protocol/Json.h"
#include "core/protocol/profile/TracePlan.h"

namespace passlight::target {
PASSLIGHT_JSON(LaneAccess, lane, bytes, address)
PASSLIGHT_JSON(Occupancy, share, workgroups, limit)
} // namespace passlight::target

namespace passlight::protocol {

PASSLIGHT_JSON(AccessProfile, op, place, space, kind, requests, transactions, idealTransactions,
               worstRequest)
PASSLIGHT_JSON(BranchProfile, op, place, executions, divergent, entries, enteringLanes)
PASSLIGHT_JSON(CacheTraffic, requested, pastL1, pastL2)
PASSLIGHT_JSON(CostEstimate, nanoseconds, workNanoseconds, bounds)
PASSLIGHT_JSON(KernelProfile, name, place, subgroupSize, launches, launch, occupancy, workgroups,
               sampledWorkgroups, barriers, instructions, laneInstructions, accesses, branches,
               traffic, estimate)
PASSLIGHT_JSON(Profile, chip, kernels, dependsOnData)

PASSLIGHT_JSON(TracedOp, name, place)
PASSLIGHT_JSON(TracedAccess, op, kind, isInWorkgroupMemory, isPartOfBlock)
PASSLIGHT_JSON(TracedBlock, firstAccess, accessCount, op, endsInBranch, testsLoop, exit, barriers,
               floatInstructions, otherInstructions, loadToUse, isUnrollable)
PASSLIGHT_JSON(TracedKernel, blocks, accesses, subgroupSize, globalWorkgroupBytes, carriedWords,
               loadedWords, maxRegisters, dependsOnData)
PASSLIGHT_JSON(TracePlan, chip, ops, kernels, needsNoData)

std::string printProfile(const Profile &profile) { return toText(Json(profile)); }

Profile parseProfile(std::string_view text) {
  return readStoredJson("the profile", text, std::nullopt,
                        [](const Json &json) -> Profile { return json; });
}

std::string printTracePlan(const TracePlan &plan) { return toText(Json(plan)); }

/// Checks the numbers that the profiler uses as indices or divisors.
static bool hasValidIndices(const TracedKernel &kernel, int64_t opCount) {
  auto isValidBlock = [&](const TracedBlock &block) {
    return block.firstAccess >= 0 && block.accessCount >= 0 &&
           int64_t{block.firstAccess} + block.accessCount <= std::ssize(kernel.accesses) &&
           block.op >= (block.endsInBranch ? 0 : -1) && block.op < opCount;
  };
  auto isValidAccess = [&](const TracedAccess &access) {
    return access.op >= 0 && access.op < opCount;
  };
  return (kernel.blocks.empty() || cpuChip().hasSubgroupSize(kernel.subgroupSize)) &&
         std::ranges::all_of(kernel.blocks, isValidBlock) &&
         std::ranges::all_of(kernel.accesses, isValidAccess);
}

TracePlan parseTracePlan(const std::string &name, std::string_view text) {
  return readStoredJson(name, text, std::nullopt, [](const Json &json) {
    TracePlan plan = json;
    for (const TracedKernel &kernel : plan.kernels)
      if (!hasValidIndices(kernel, std::ssize(plan.ops)))
        throw InputError("it refers to what it does not have");
    return plan;
  });
}

} // namespace passlight::protocol
