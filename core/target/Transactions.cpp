#include "core/target/Transactions.h"

#include <algorithm>

namespace passlight::target {
namespace {

int64_t divideUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }

/// Counts the passes of lanes that are served together. A bank gives one word in each pass, to all
/// the lanes that want it. Atomics on one word take turns.
RequestCost countPassesTogether(int banks, std::span<const LaneAccess> lanes, AccessType kind) {
  thread_local std::vector<int64_t> words;
  words.clear();
  for (const LaneAccess &lane : lanes)
    for (int64_t word = lane.address / bankBytes; word * bankBytes < lane.address + lane.bytes;)
      words.push_back(word++);
  if (kind != AccessType::Atomic) {
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
  }
  std::array<int64_t, 32> wordsInBank{};
  for (int64_t word : words)
    ++wordsInBank[word % banks];
  return {std::ranges::max(wordsInBank), divideUp(std::ssize(words), banks)};
}

/// Returns whether each lane has the address of the lane whose number differs from its own in that
/// bit, wherever both are active.
bool isSharedInPairs(std::span<const LaneAccess> lanes, int bit) {
  for (size_t at = 0; at < lanes.size(); ++at)
    for (size_t other = at + 1; other < std::min(at + bit + 1, lanes.size()); ++other)
      if (lanes[other].lane == (lanes[at].lane ^ bit) && lanes[other].address != lanes[at].address)
        return false;
  return true;
}

} // namespace

RequestCost countGlobalTransactions(const TargetInfo &chip, std::span<const LaneAccess> lanes,
                                    std::vector<int64_t> &touched) {
  thread_local std::vector<LaneAccess> sorted;
  if (!std::ranges::is_sorted(lanes, {}, &LaneAccess::address)) {
    sorted.assign(lanes.begin(), lanes.end());
    std::ranges::sort(sorted, {}, &LaneAccess::address);
    lanes = sorted;
  }
  int shift = std::countr_zero<unsigned>(chip.transactionBytes);
  touched.clear();
  int64_t distinctBytes = 0;
  int64_t end = 0;
  for (const LaneAccess &lane : lanes) {
    int64_t begin = std::max(lane.address, end);
    if (begin >= lane.address + lane.bytes)
      continue;
    end = lane.address + lane.bytes;
    distinctBytes += end - begin;
    for (int64_t number = begin >> shift; number <= (end - 1) >> shift; ++number)
      if (touched.empty() || touched.back() != number)
        touched.push_back(number);
  }
  return {std::ssize(touched), divideUp(distinctBytes, chip.transactionBytes)};
}

RequestCost countBankPasses(const TargetInfo &chip, std::span<const LaneAccess> lanes,
                            AccessType kind) {
  int widest = 0;
  for (const LaneAccess &lane : lanes)
    widest = std::max(widest, lane.bytes);
  if (chip.vendor != Vendor::Nvidia || widest <= bankBytes)
    return countPassesTogether(chip.banks, lanes, kind);

  // NVIDIA serves accesses of 8 bytes by half warps, and those of 16 by quarter warps. Twice as
  // many lanes are served together if neighbours load the same address.
  int together = widest > 2 * bankBytes ? 8 : 16;
  if (kind == AccessType::Load && (isSharedInPairs(lanes, 1) || isSharedInPairs(lanes, 2)))
    together *= 2;
  RequestCost total;
  while (!lanes.empty()) {
    auto end = std::ranges::find_if(lanes, [&](const LaneAccess &lane) {
      return lane.lane / together != lanes.front().lane / together;
    });
    RequestCost part = countPassesTogether(chip.banks, {lanes.begin(), end}, kind);
    total = {total.transactions + part.transactions, total.ideal + part.ideal};
    lanes = {end, lanes.end()};
  }
  return total;
}

} // namespace passlight::target
