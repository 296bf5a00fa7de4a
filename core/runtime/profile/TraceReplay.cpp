#include "core/runtime/profile/TraceReplay.h"

namespace passlight::runtime {

/// A thread pauses for a replay when it has this many words. The number is odd, so that the lanes'
/// records do not compete for the same few sets of the CPU's cache.
constexpr size_t initialTraceWords = 389;
/// Starting a thread, and following a line through the caches, take as long as this many words.
constexpr int64_t workOfThread = 30;
constexpr int64_t workOfLine = 4;

TraceReplay::TraceReplay(const TargetInfo &chip, const KernelInfo &info, const TracedKernel &kernel,
                         KernelEntry *tracer, const LaunchSizes &sizes, void *const *arguments,
                         CacheModel &caches)
    : chip(chip), info(info), kernel(kernel), tracer(tracer), sizes(sizes),
      arguments(info, sizes, arguments), caches(caches), bankPatterns(kernel.accesses.size()) {
  int64_t stride = threadStrideAt(info.level, info.subgroupSize, sizes.threadCount());
  threads.resize((sizes.threadCount() + stride - 1) / stride,
                 {std::vector<uint64_t>(initialTraceWords)});
  size_t lanes = info.level == KernelLevel::Lane ? kernel.subgroupSize : 1;
  for (size_t first = 0; first < threads.size(); first += lanes)
    subgroups.push_back({std::span(threads).subspan(first, std::min(lanes, threads.size() - first)),
                         std::vector<bool>(kernel.blocks.size())});
}

uint64_t *TraceReplay::beginRecord(uint32_t block, uint32_t accesses) {
  ThreadTrace &trace = current->threads[runningFiber];
  // One word is always left for the number of the next block, which completes a record.
  trace.words[trace.written++] = block;
  if (trace.written + accesses >= trace.words.size()) [[unlikely]] {
    pauseFiber();
    uint64_t *words = trace.words.data();
    std::copy(words + trace.read, words + trace.written, words);
    trace.written -= std::exchange(trace.read, 0);
    if (size_t needed = 2 * (trace.written + accesses); needed > trace.words.size())
      trace.words.resize(2 * needed + 1);
  }
  return &trace.words[std::exchange(trace.written, trace.written + accesses)];
}

bool TraceReplay::runWorkgroup(const std::array<int64_t, 3> &workgroup, TraceCounts &into,
                               int64_t maxWork) {
  current = this;
  counts = &into;
  caches.beginWorkgroup();
  for (ThreadTrace &trace : threads)
    trace.read = trace.written = 0;
  runBlockAsFibers(info, tracer, arguments.addresses.data(), {sizes.grid, sizes.block, workgroup},
                   [&] {
                     replay();
                     return spent <= maxWork;
                   });
  if (spent > maxWork)
    return false;
  replay();
  spent += workOfThread * std::ssize(threads);

  double slowest = 0;
  for (Subgroup &subgroup : subgroups) {
    BlockRequests unused;
    finishBlockAccess(subgroup, -1, unused);
    slowest = std::max(slowest, std::exchange(subgroup.latencyCycles, 0));
  }
  // A GPU shares the work of a kernel at workgroup level among the subgroups.
  into.latencyCycles +=
      info.level == KernelLevel::Workgroup
          ? slowest * std::min(1.0, ratioOf(kernel.subgroupSize, sizes.threadCount()))
          : slowest;
  return true;
}

/// The subgroups take turns, as on a GPU, so that they find each other's lines in the cache.
void TraceReplay::replay() {
  for (bool hasAdvanced = true; std::exchange(hasAdvanced, false);)
    for (Subgroup &subgroup : subgroups)
      hasAdvanced |= step(subgroup);
}

/// Replays one block. Returns false if the subgroup has ended, or a record is not yet complete.
bool TraceReplay::step(Subgroup &subgroup) {
  uint64_t number = kernel.blocks.size();
  for (const ThreadTrace &lane : subgroup.lanes)
    number = std::min(number, lane.words[lane.read]);
  if (number == kernel.blocks.size())
    return false;
  const TracedBlock &block = kernel.blocks[number];
  size_t length = 1 + block.accessCount;
  active.clear();
  for (int at = 0; const ThreadTrace &lane : subgroup.lanes) {
    if (lane.words[lane.read] == number) {
      if (lane.read + length >= lane.written)
        return false;
      active.emplace_back(at, &lane.words[lane.read + 1]);
    }
    ++at;
  }

  BlockRequests summary;
  for (int32_t at = 0; at < block.accessCount; ++at) {
    gathered.resize(active.size());
    size_t count = 0;
    for (auto [lane, record] : active) {
      auto bytes = static_cast<int>(record[at] >> tracedSizeShift);
      auto address = static_cast<int64_t>(record[at] & ((uint64_t{1} << tracedSizeShift) - 1));
      gathered[count] = {lane, bytes, address};
      count += bytes > 0;
    }
    int32_t access = block.firstAccess + at;
    std::span request(gathered.data(), count);
    finishBlockAccess(subgroup, kernel.accesses[access].op, summary);
    if (!kernel.accesses[access].isPartOfBlock) {
      countRequest(subgroup, access, request, summary);
      continue;
    }
    subgroup.blockAccess = subgroup.blockAccess < 0 ? access : subgroup.blockAccess;
    for (const LaneAccess &part : request) {
      LaneAccess *last = subgroup.blockParts.empty() ? nullptr : &subgroup.blockParts.back();
      if (last && last->lane == part.lane && last->address + last->bytes == part.address)
        last->bytes += part.bytes;
      else
        subgroup.blockParts.push_back(part);
    }
  }
  if (block.op >= 0)
    finishBlockAccess(subgroup, block.op, summary);

  TraceCounts::Block &counted = counts->blocks[number];
  ++counted.executions;
  counted.lanes += static_cast<double>(active.size());
  if (block.endsInBranch)
    countBranch(subgroup, number);
  subgroup.latencyCycles += latencyOf(block, summary);
  for (auto [lane, record] : active)
    subgroup.lanes[lane].read += length;
  // A step takes some time even if few lanes are active.
  spent += static_cast<int64_t>(length * (active.size() + 4));
  return true;
}

void TraceReplay::countBranch(Subgroup &subgroup, size_t number) {
  const TracedBlock &block = kernel.blocks[number];
  TraceCounts::Block &counted = counts->blocks[number];
  lines.clear();
  for (auto [lane, record] : active) {
    auto successor = static_cast<int64_t>(record[block.accessCount]);
    bool entersBody = successor != block.exit;
    counted.enteringLanes += entersBody;
    if (std::ranges::find(lines, successor) == lines.end()) {
      lines.push_back(successor);
      counted.entries += entersBody;
    }
  }
  bool hasDiverged = subgroup.hasDiverged[number] || lines.size() > 1;
  bool isOver = !block.testsLoop || (lines.size() == 1 && lines.front() == block.exit);
  counted.branches += isOver;
  counted.divergent += isOver && hasDiverged;
  subgroup.hasDiverged[number] = hasDiverged && !isOver;
}

/// Counts the request of an XeGPU op, once the subgroup has gone on to another op.
void TraceReplay::finishBlockAccess(Subgroup &subgroup, int32_t nextOp, BlockRequests &summary) {
  if (subgroup.blockAccess < 0 || kernel.accesses[subgroup.blockAccess].op == nextOp)
    return;
  std::ranges::sort(subgroup.blockParts, {}, &LaneAccess::lane);
  countRequest(subgroup, std::exchange(subgroup.blockAccess, -1), subgroup.blockParts, summary);
  subgroup.blockParts.clear();
}

void TraceReplay::countRequest(const Subgroup &subgroup, int32_t access,
                               std::span<const LaneAccess> request, BlockRequests &summary) {
  if (request.empty())
    return;
  const TracedAccess &traced = kernel.accesses[access];
  auto address = static_cast<uintptr_t>(request.front().address);
  bool isInWorkgroupMemory =
      traced.isInWorkgroupMemory ||
      std::ranges::any_of(arguments.workgroupMemory, [&](std::span<char> memory) {
        return address - reinterpret_cast<uintptr_t>(memory.data()) < memory.size();
      });
  if (!isInWorkgroupMemory &&
      isOnFiberStack(&subgroup.lanes[request.front().lane] - threads.data(), address))
    return;
  // The CPU has no banks, and only its traffic is wanted.
  if (isInWorkgroupMemory && chip.banks == 0)
    return;
  RequestCost cost = isInWorkgroupMemory ? countInWorkgroupMemory(access, request)
                                         : countInGlobalMemory(traced.kind, request, summary);
  summary.passes += isInWorkgroupMemory ? cost.transactions : 0;

  TraceCounts::Access &counted = counts->accesses[access][isInWorkgroupMemory];
  ++counted.requests;
  counted.transactions += static_cast<double>(cost.transactions);
  counted.ideal += static_cast<double>(cost.ideal);
  if (cost.transactions - cost.ideal <= counted.worstExcess)
    return;
  counted.worstExcess = cost.transactions - cost.ideal;
  counted.worstRequest.assign(request.begin(), request.end());
  constexpr auto alignment = static_cast<int64_t>(allocationAlignment);
  int64_t base =
      std::ranges::min(request, {}, &LaneAccess::address).address / alignment * alignment;
  for (LaneAccess &lane : counted.worstRequest)
    lane.address -= base;
}

RequestCost TraceReplay::countInGlobalMemory(AccessType kind, std::span<const LaneAccess> request,
                                             BlockRequests &summary) {
  constexpr int64_t bytesPerPass = 128;
  RequestCost cost = countGlobalTransactions(chip, request, lines);
  int shift = std::countr_zero<uint64_t>(bytesPerPass / chip.transactionBytes);
  int64_t passes = 0;
  for (int64_t last = -1; int64_t line : lines) {
    passes += std::exchange(last, line >> shift) != line >> shift;
    CacheModel::Level level = caches.access(line, kind);
    if (level == CacheModel::Level::L1)
      continue;
    ++(kind == AccessType::Load ? counts->loadsPastL1 : counts->storesPastL1);
    counts->evicted += level == CacheModel::Level::Evicted;
    summary.missesL1 |= kind != AccessType::Store;
  }
  summary.loads |= kind != AccessType::Store;
  summary.passes += passes;
  counts->l1Passes += static_cast<double>(passes);
  counts->atomics += kind == AccessType::Atomic ? static_cast<double>(request.size()) : 0;
  spent += workOfLine * cost.transactions;
  return cost;
}

RequestCost TraceReplay::countInWorkgroupMemory(int32_t access,
                                                std::span<const LaneAccess> request) {
  BankPattern &last = bankPatterns[access];
  int64_t shift = last.lanes.empty() ? 0 : request.front().address - last.lanes.front().address;
  auto isShifted = [&](const LaneAccess &now, const LaneAccess &then) {
    return now == LaneAccess{then.lane, then.bytes, then.address + shift};
  };
  if (shift % bankBytes != 0 || !std::ranges::equal(request, last.lanes, isShifted))
    last = {{request.begin(), request.end()},
            countBankPasses(chip, request, kernel.accesses[access].kind)};
  return last.cost;
}

// Tracers call this, so its name and signature are part of the bundle format.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" uint64_t *passlight_trace(uint32_t block, uint32_t accesses) {
  return TraceReplay::beginRecord(block, accesses);
}

} // namespace passlight::runtime
