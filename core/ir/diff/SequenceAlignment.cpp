#include "core/ir/diff/SequenceAlignment.h"

#include <algorithm>
#include <cstdint>

namespace passlight::ir {

std::vector<AlignedPair> alignSequences(int firstSize, int secondSize,
                                        const std::function<int(int, int)> &scoreOf) {
  enum class Take : uint8_t { Both, First, Second };
  // The choice at two positions starts the best alignment of the items from there on.
  std::vector<Take> choices(static_cast<size_t>(firstSize) * secondSize);
  auto choiceAt = [&](int first, int second) -> Take & {
    return choices[static_cast<size_t>(first) * secondSize + second];
  };
  std::vector<int> best(secondSize + 1);
  std::vector<int> below(secondSize + 1);
  for (int first = firstSize; first-- > 0; std::swap(best, below)) {
    for (int second = secondSize; second-- > 0;) {
      int score = scoreOf(first, second);
      int paired = score > 0 ? score + below[second + 1] : -1;
      best[second] = std::max({paired, below[second], best[second + 1]});
      choiceAt(first, second) = best[second] == paired          ? Take::Both
                                : best[second] == below[second] ? Take::First
                                                                : Take::Second;
    }
  }

  std::vector<AlignedPair> pairs;
  for (int first = 0, second = 0; first < firstSize || second < secondSize;) {
    Take take = first == firstSize     ? Take::Second
                : second == secondSize ? Take::First
                                       : choiceAt(first, second);
    pairs.push_back({take == Take::Second ? -1 : first++, take == Take::First ? -1 : second++});
  }
  return pairs;
}

} // namespace passlight::ir
