#include "core/runtime/profile/Profiler.h"

#include "core/runtime/profile/TraceReplay.h"
#include "core/runtime/profile/WorkgroupSampler.h"
#include "core/support/Assert.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"

#include <cmath>
#include <dlfcn.h>

namespace passlight::runtime {
namespace {

KernelEntry *findEntry(void *hostLibrary, const std::string &symbol) {
  void *entry = dlsym(hostLibrary, symbol.c_str());
  if (!entry)
    throw RunError("the bundle has no code for " + symbol);
  return reinterpret_cast<KernelEntry *>(entry);
}

/// Calls `visit` with each parameter that the host passes, and the address of its value.
void forEachArgument(const KernelInfo &kernel, void *const *arguments, const auto &visit) {
  for (const KernelParameter &parameter : kernel.parameters)
    if (parameter.kind != ParameterKind::Workgroup)
      visit(parameter, static_cast<const char *>(*arguments++));
}

std::vector<int64_t> addressesAmong(const KernelInfo &kernel, void *const *arguments) {
  std::vector<int64_t> addresses;
  forEachArgument(kernel, arguments, [&](const KernelParameter &parameter, const char *value) {
    if (parameter.kind == ParameterKind::Pointer)
      addresses.push_back(*reinterpret_cast<const int64_t *>(value));
  });
  return addresses;
}

/// Returns all that the counts can depend on without data: the values, the alignment of each
/// pointer, and which pointers are equal.
std::string identifyArguments(const KernelInfo &kernel, void *const *arguments) {
  std::string key;
  forEachArgument(kernel, arguments, [&](const KernelParameter &parameter, const char *value) {
    if (parameter.kind == ParameterKind::Value)
      key.append(value, parameter.bytes);
  });
  std::vector<int64_t> addresses = addressesAmong(kernel, arguments);
  for (int64_t address : addresses)
    key += ' ' + std::to_string(address % allocationAlignment) + ' ' +
           std::to_string(std::ranges::find(addresses, address) - addresses.begin());
  return key;
}

CacheModel makeCaches(const TargetInfo &chip, const WorkgroupDemand &demand, int64_t workgroups) {
  const GpuProduct &gpu = chip.product;
  if (gpu.cores == 0)
    return {0, INT64_MAX};
  int64_t resident = std::clamp<int64_t>(computeOccupancy(chip, demand).workgroups, 1,
                                         (workgroups + gpu.cores - 1) / gpu.cores);
  int64_t l1Bytes =
      (gpu.l1KiB << 10) / resident - allocatedWorkgroupBytes(chip, demand.workgroupBytes);
  int64_t l2Bytes = (gpu.l2MiB << 20) / std::min(workgroups, resident * gpu.cores);
  return {l1Bytes / chip.transactionBytes, l2Bytes / chip.transactionBytes};
}

/// Returns the entry for that op, which is added if it is new.
template <typename Entry, typename Key>
Entry &entryFor(std::map<Key, Entry> &entries, const Key &key, const TracedOp &op) {
  return entries.try_emplace(key, Entry{op.name, op.place}).first->second;
}

} // namespace

Profiler::Profiler(TracePlan given, const Manifest &manifest, Effort effort)
    : plan(std::move(given)), manifest(manifest), effort(effort),
      tracedLaunches(manifest.kernels.size()) {
  if (plan.kernels.size() != manifest.kernels.size())
    throw InputError(std::string(bundle::tracePlanFile) + " is not about the bundle's kernels");
}

WorkgroupDemand Profiler::demandOf(size_t kernel, const LaunchSizes &sizes) const {
  const TracedKernel &traced = plan.kernels[kernel];
  int64_t bytes = traced.globalWorkgroupBytes + sizes.dynamicWorkgroupBytes;
  for (const KernelParameter &parameter : manifest.kernels[kernel].parameters)
    bytes += parameter.kind == ParameterKind::Workgroup ? parameter.bytes : 0;
  return {sizes.threadCount(), traced.subgroupSize, bytes,
          estimateRegisters(plan.chip, traced, sizes.threadCount()),
          std::ranges::any_of(traced.blocks, &TracedBlock::barriers)};
}

std::optional<Profiler::LaunchCounts> Profiler::trace(size_t kernel, const LaunchSizes &sizes,
                                                      void *const *arguments, void *hostLibrary) {
  const KernelInfo &info = manifest.kernels[kernel];
  const TracedKernel &traced = plan.kernels[kernel];
  const TargetInfo &chip = plan.chip;
  WorkgroupDemand demand = demandOf(kernel, sizes);
  CacheModel caches = makeCaches(chip, demand, sizes.blockCount());
  TraceReplay replay(chip, info, traced, findEntry(hostLibrary, info.symbol + bundle::tracerSuffix),
                     sizes, arguments, caches);

  // The budget is about a tenth of a second, and shrinks for a kernel that is launched again and
  // again. It stretches so that the edges of the grid get a sample.
  int64_t budget = (effort == Effort::Traffic ? 2'000'000 : 16'000'000) / ++tracedLaunches[kernel];
  constexpr int64_t edgeBudget = 64'000'000;
  // A timed run must not wait for long, even if one workgroup does all the work.
  int64_t maxWork = effort == Effort::Traffic ? 3 * edgeBudget : INT64_MAX;
  constexpr double negligibleShare = 0.005;
  WorkgroupSampler sampler(sizes.grid);
  std::vector strata(sampler.stratumCount(), TraceCounts(traced));
  LaunchCounts launch{TraceCounts(traced)};
  while (effort == Effort::Exact || replay.work() <= budget ||
         (replay.work() < edgeBudget && sampler.unsampledShare() > negligibleShare)) {
    std::optional<WorkgroupSampler::Sample> sample = sampler.next();
    if (!sample)
      break;
    if (!replay.runWorkgroup(sample->workgroup, strata[sample->stratum], maxWork))
      return std::nullopt;
    ++launch.sampledWorkgroups;
  }
  for (size_t at = 0; at < strata.size(); ++at)
    launch.counts.add(strata[at], sampler.weightOf(at));

  std::vector<int64_t> buffers = addressesAmong(info, arguments);
  for (int64_t &address : buffers)
    address /= chip.transactionBytes;
  TraceCounts &counts = launch.counts;
  counts.pastL2 = caches.footprint(ratioOf(sizes.blockCount(), launch.sampledWorkgroups), buffers);
  if (counts.pastL2 * chip.transactionBytes > static_cast<double>(chip.product.l2MiB << 20))
    counts.pastL2 += counts.evicted;
  counts.pastL2 =
      std::min(counts.pastL2, counts.loadsPastL1 + counts.storesPastL1 + counts.atomics);
  counts.atomicLines = static_cast<double>(caches.atomicLines());
  if (effort != Effort::Traffic)
    launch.estimate = estimateCost(chip, traced, counts, demand, sizes.blockCount());

  // The tracer has computed the results of its workgroups, and the kernel does those of the rest.
  if (traced.dependsOnData) {
    KernelEntry *entry = findEntry(hostLibrary, info.symbol);
    BlockArguments own(info, sizes, arguments);
    while (std::optional<WorkgroupSampler::Sample> rest = sampler.next()) {
      ThreadIds ids{sizes.grid, sizes.block, rest->workgroup};
      info.hasBarriers ? runBlockAsFibers(info, entry, own.addresses.data(), ids)
                       : entry(own.addresses.data(), &ids);
    }
  }
  return launch;
}

std::optional<int64_t> Profiler::countTraffic(size_t kernel, const LaunchSizes &sizes,
                                              void *const *arguments, void *hostLibrary) {
  const TracedKernel &traced = plan.kernels[kernel];
  if (traced.blocks.empty() || traced.dependsOnData || sizes.threadCount() > cpuChip().maxThreads)
    return std::nullopt;
  std::optional<LaunchCounts> launch = trace(kernel, sizes, arguments, hostLibrary);
  if (!launch)
    return std::nullopt;
  return std::llround(launch->counts.pastL2) * plan.chip.transactionBytes;
}

void Profiler::launch(int64_t site, size_t kernel, const LaunchSizes &sizes, void *const *arguments,
                      Device &device, void *hostLibrary) {
  const KernelInfo &info = manifest.kernels[kernel];
  const TracedKernel &traced = plan.kernels[kernel];
  if (sizes.threadCount() > cpuChip().maxThreads)
    throw LimitError("no GPU allows a workgroup of " + countOf(sizes.threadCount(), "thread"));
  std::tuple key(kernel, sizes, traced.dependsOnData ? "" : identifyArguments(info, arguments));
  // The map is bounded, since a loop may pass a new value to each of a million launches.
  constexpr size_t maxKnownLaunches = 4096;
  if (known.size() >= maxKnownLaunches)
    known.clear();
  auto found = known.find(key);
  if (found == known.end() || traced.dependsOnData) {
    std::optional<LaunchCounts> counted = trace(kernel, sizes, arguments, hostLibrary);
    PASSLIGHT_ASSERT(counted, "only the counting of traffic gives up");
    found = known.insert_or_assign(key, std::move(*counted)).first;
  }
  const LaunchCounts &launch = found->second;
  if (!plan.needsNoData && !traced.dependsOnData)
    device.launch(kernel, sizes, arguments);

  auto own = std::ranges::find(totals, kernel, &KernelTotals::kernel);
  if (own == totals.end()) {
    const Site &first = manifest.sites.at(site);
    own = totals.insert(own, {kernel,
                              TraceCounts(traced),
                              {info.name, {first.line, first.sourceLine}, traced.subgroupSize}});
  }
  own->counts.add(launch.counts, 1);
  KernelProfile &profile = own->profile;
  ++profile.launches;
  profile.workgroups += sizes.blockCount();
  profile.sampledWorkgroups += launch.sampledWorkgroups;
  profile.estimate.nanoseconds += launch.estimate.nanoseconds;
  profile.estimate.workNanoseconds += launch.estimate.workNanoseconds;
  for (size_t at = 0; at < profile.estimate.bounds.size(); ++at)
    profile.estimate.bounds[at] += launch.estimate.bounds[at];
  if (sizes.blockCount() * sizes.threadCount() >
      profile.workgroupsPerLaunch() * profile.threadsPerWorkgroup())
    profile.launch = {
        sizes.grid, sizes.block, {.workgroupBytes = demandOf(kernel, sizes).workgroupBytes}};
}

KernelProfile Profiler::summarize(const KernelTotals &kernel) const {
  const TracedKernel &traced = plan.kernels[kernel.kernel];
  const TraceCounts &counts = kernel.counts;
  KernelProfile profile = kernel.profile;
  // Above the level of a lane, the one thread that is traced stands for all lanes.
  double lanesPerThread =
      manifest.kernels[kernel.kernel].level == KernelLevel::Lane ? 1 : traced.subgroupSize;
  auto toBytes = [&](double lines) { return std::llround(lines) * plan.chip.transactionBytes; };

  std::map<std::tuple<int, int32_t, AccessType, AccessSpace>, AccessProfile> accesses;
  std::map<const AccessProfile *, int64_t> worstExcesses;
  for (size_t at = 0; at < traced.accesses.size(); ++at) {
    for (AccessSpace space : {AccessSpace::Global, AccessSpace::Workgroup}) {
      const TraceCounts::Access &counted = counts.accesses[at][static_cast<size_t>(space)];
      if (counted.requests == 0)
        continue;
      auto [index, kind] = std::pair(traced.accesses[at].op, traced.accesses[at].kind);
      const TracedOp &op = plan.ops[index];
      AccessProfile &access = entryFor(accesses, {op.place.line, index, kind, space}, op);
      access.space = space;
      access.kind = kind;
      access.requests += std::llround(counted.requests);
      access.transactions += std::llround(counted.transactions);
      access.idealTransactions += std::llround(counted.ideal);
      if (int64_t &worst = worstExcesses[&access]; counted.worstExcess >= worst) {
        worst = counted.worstExcess + 1;
        access.worstRequest = counted.worstRequest;
      }
      profile.traffic.requested += space == AccessSpace::Global ? toBytes(counted.transactions) : 0;
    }
  }

  std::map<std::pair<int, int32_t>, BranchProfile> branches;
  for (size_t at = 0; at < traced.blocks.size(); ++at) {
    const TracedBlock &block = traced.blocks[at];
    const TraceCounts::Block &counted = counts.blocks[at];
    int64_t instructions =
        std::llround(block.floatInstructions + block.otherInstructions) + block.accessCount;
    int64_t executions = std::llround(counted.executions);
    // The lanes follow the rounded count, so that a kernel without idle lanes has exactly none.
    profile.instructions += instructions * executions;
    if (executions > 0)
      profile.laneInstructions +=
          instructions * std::llround(lanesPerThread * counted.lanes / counted.executions *
                                      static_cast<double>(executions));
    profile.barriers += std::llround(block.barriers * counted.executions);
    if (!block.endsInBranch || counted.executions == 0)
      continue;
    const TracedOp &op = plan.ops[block.op];
    BranchProfile &branch = entryFor(branches, {op.place.line, block.op}, op);
    branch.executions += std::llround(counted.branches);
    branch.divergent += std::llround(counted.divergent);
    branch.entries += std::llround(counted.entries);
    branch.enteringLanes += std::llround(counted.enteringLanes * lanesPerThread);
  }
  for (auto &[key, access] : accesses)
    profile.accesses.push_back(std::move(access));
  for (auto &[key, branch] : branches)
    profile.branches.push_back(std::move(branch));
  profile.traffic.pastL1 = toBytes(counts.loadsPastL1 + counts.storesPastL1);
  profile.traffic.pastL2 = toBytes(counts.pastL2);
  profile.occupancy = computeOccupancy(plan.chip, profile.demand());
  return profile;
}

Profile Profiler::profile() const {
  Profile result{.chip = plan.chip};
  for (const KernelTotals &kernel : totals) {
    result.kernels.push_back(summarize(kernel));
    result.dependsOnData |= plan.kernels[kernel.kernel].dependsOnData;
  }
  return result;
}

} // namespace passlight::runtime
