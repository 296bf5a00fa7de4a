#pragma once

#include "core/Layers.h"

#include <functional>
#include <vector>

namespace passlight::ir {

/// A position in each of two sequences, or -1 across from an item that only the other one has.
struct AlignedPair {
  int first = -1;
  int second = -1;
};

/// Aligns two sequences so that the scores of their pairs have the greatest sum. Items with a score
/// of zero are not paired. Among equal alignments, the one with the earliest pairs wins.
std::vector<AlignedPair> alignSequences(int firstSize, int secondSize,
                                        const std::function<int(int, int)> &scoreOf);

} // namespace passlight::ir
