#include "core/workbench/profile/RequestLayout.h"

#include "core/support/Text.h"
#include "core/tools/profile/ProfileText.h"

#include <map>
#include <set>

namespace passlight::workbench {
namespace {

using Lane = RequestLayout::Lane;

void placeLanes(RequestLayout &layout, const std::vector<LaneAccess> &request, int subgroupSize) {
  layout.isBlock = std::ranges::adjacent_find(request, {}, &LaneAccess::lane) != request.end() ||
                   (request.size() == 1 && request.front().bytes > maxAccessBytes);
  layout.lanes.resize(layout.isBlock ? request.size() : subgroupSize);
  for (size_t at = 0; at < request.size(); ++at) {
    size_t index = layout.isBlock ? at : request[at].lane;
    layout.lanes.resize(std::max(layout.lanes.size(), index + 1));
    layout.lanes[index] = {/*isActive=*/true, request[at].bytes, request[at].address};
  }
  if (layout.isBlock)
    std::ranges::sort(layout.lanes, {}, &Lane::address);
}

/// Fills in the segments, and returns the number of distinct bytes that the lanes ask for.
int64_t placeSegments(RequestLayout &layout, const std::vector<int64_t> &touched) {
  int size = layout.segmentBytes;
  std::vector<bool> isUsed(touched.size() * size);
  for (Lane &lane : layout.lanes) {
    if (!lane.isActive)
      continue;
    int64_t index = std::ranges::lower_bound(touched, lane.address / size) - touched.begin();
    int64_t first = index * size + lane.address % size;
    std::fill_n(isUsed.begin() + first, lane.bytes, true);
    lane.position = ratioOf(first, size);
    lane.extent = ratioOf(lane.bytes, size);
  }
  for (size_t index = 0; index < touched.size(); ++index) {
    auto &used = layout.segments.emplace_back(RequestLayout::Segment{touched[index] * size}).used;
    for (int byte = 0; byte < size; ++byte) {
      if (!isUsed[index * size + byte])
        continue;
      if (used.empty() || used.back().second != byte)
        used.emplace_back(byte, byte);
      ++used.back().second;
    }
  }
  return std::ranges::count(isUsed, true);
}

/// Appends the words of the lanes from `first` to `end`, which are served together, in passes after
/// those that `cost` has counted.
void stackWords(RequestLayout &layout, int first, int end, bool sharesWords, RequestCost &cost) {
  size_t firstWord = layout.words.size();
  std::map<int64_t, size_t> indexOfWord;
  std::vector<int> depths(layout.banks);
  for (int index = first; index < end; ++index) {
    const Lane &lane = layout.lanes[index];
    for (int64_t word = lane.address / bankBytes;
         lane.isActive && word * bankBytes < lane.address + lane.bytes; ++word) {
      if (!sharesWords || !indexOfWord.contains(word)) {
        indexOfWord[word] = layout.words.size();
        int bank = static_cast<int>(word % layout.banks);
        layout.words.push_back({bank, depths[bank]++});
      }
      layout.words[indexOfWord[word]].lanes.push_back(index);
    }
  }
  std::span added = std::span(layout.words).subspan(firstWord);
  int64_t ideal = (std::ssize(added) + layout.banks - 1) / layout.banks;
  for (RequestLayout::Word &word : added) {
    word.isConflict = word.pass >= ideal;
    word.pass += static_cast<int>(cost.transactions);
  }
  cost = {cost.transactions + std::ranges::max(depths), cost.ideal + ideal};
}

/// A chip may serve wide accesses by half or quarter subgroups. This takes the largest part that
/// gives the chip's own count, so that the rule stays in countBankPasses() alone.
void placeWords(RequestLayout &layout, bool sharesWords) {
  int count = static_cast<int>(layout.lanes.size());
  for (int parts : {1, 2, 4}) {
    layout.words.clear();
    RequestCost cost;
    for (int part = 0; part < parts; ++part)
      stackWords(layout, count * part / parts, count * (part + 1) / parts, sharesWords, cost);
    if (cost.transactions == layout.cost.transactions && cost.ideal == layout.cost.ideal)
      break;
  }
  for (Lane &lane : layout.lanes) {
    lane.position = static_cast<double>(lane.address / bankBytes % layout.banks);
    lane.extent =
        std::clamp<double>(ratioOf(lane.bytes, bankBytes), 1, layout.banks - lane.position);
  }
}

std::string describeDemand(const RequestLayout &layout, const AccessProfile &access) {
  const std::vector<LaneAccess> &request = access.worstRequest;
  auto count = std::ssize(request);
  std::string bytes = countOf(request.front().bytes, "byte");
  if (layout.isBlock)
    return "The subgroup " + std::string(nameOf(access.kind)) + "s a block of " +
           countOf(count, "row") + " of " + bytes + '.';
  std::set<int64_t> addresses;
  std::set<int64_t> strides;
  for (size_t at = 0; at < request.size(); ++at) {
    addresses.insert(request[at].address);
    if (at > 0)
      strides.insert(request[at].address - request[at - 1].address);
  }
  std::string who =
      count == std::ssize(layout.lanes)
          ? countOf(count, "lane")
          : std::to_string(count) + " of " + countOf(std::ssize(layout.lanes), "lane");
  std::string verb = access.kind == AccessType::Atomic ? "update" : nameOf(access.kind);
  if (count == 1)
    return who + ' ' + verb + "s " + bytes + '.';
  if (addresses.size() == 1)
    return who + ' ' + verb + " the same " + bytes + '.';
  std::string text = who + ' ' + verb + ' ' + bytes + " each";
  if (std::ssize(addresses) < count)
    return text + ", at " + std::to_string(addresses.size()) + " addresses.";
  if (strides.size() > 1)
    return text + '.';
  int64_t stride = std::abs(*strides.begin());
  return text + (stride == request.front().bytes ? ", side by side."
                                                 : ", " + countOf(stride, "byte") + " apart.");
}

std::string describeIdeal(const RequestCost &cost) {
  return cost.transactions > cost.ideal ? ", where " + std::to_string(cost.ideal) + " would do"
                                        : ", the ideal";
}

} // namespace

RequestLayout layOutRequest(const AccessProfile &access, int subgroupSize, const TargetInfo &chip) {
  RequestLayout layout{access.space};
  const std::vector<LaneAccess> &request = access.worstRequest;
  if (request.empty())
    return layout;
  placeLanes(layout, request, subgroupSize);
  layout.explanation = describeDemand(layout, access);
  if (access.space == AccessSpace::Global) {
    std::vector<int64_t> touched;
    layout.cost = countGlobalTransactions(chip, request, touched);
    layout.segmentBytes = chip.transactionBytes;
    int64_t used = placeSegments(layout, touched);
    int64_t moved = layout.cost.transactions * layout.segmentBytes;
    layout.explanation += " That moves " +
                          countOf(layout.cost.transactions, transactionNameOf(chip)) +
                          describeIdeal(layout.cost) + ", and uses " +
                          (used == moved ? "all" : std::to_string(used) + " of the") + ' ' +
                          countOf(moved, "byte") + '.';
    return layout;
  }
  layout.cost = countBankPasses(chip, request, access.kind);
  layout.banks = chip.banks;
  placeWords(layout, /*sharesWords=*/access.kind != AccessType::Atomic);
  int64_t passes = layout.cost.transactions;
  layout.explanation += " A bank serves one word in each pass, so that takes " +
                        std::to_string(passes) + (passes == 1 ? " pass" : " passes") +
                        describeIdeal(layout.cost) + '.';
  return layout;
}

} // namespace passlight::workbench
