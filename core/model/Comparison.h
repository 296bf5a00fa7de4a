#pragma once

#include "core/model/NpyFile.h"

namespace passlight {

enum class Verdict : uint8_t { Same, Different, Inconclusive };

inline const char *nameOf(Verdict verdict) {
  constexpr const char *names[] = {"same", "different", "inconclusive"};
  return names[static_cast<int>(verdict)];
}

struct Comparison {
  Verdict verdict = Verdict::Same;
  /// The first difference, or what was compared and to what tolerance.
  std::string explanation;
};

/// What a run computed: its output, and the folder where it saved its results and arguments.
struct RunValues {
  std::string output;
  std::filesystem::path saved;
  /// What explanations call the run that is expected.
  std::string title = "stage 0";
};

/// Integers must be equal. Floats may differ by a share of the expected value, or of a thousandth
/// of their buffer's largest if that is more: 1e-2 for 16 bits, 1e-4 for 32 and for printed
/// numbers, 1e-9 for 64.
/// A `slack` above 1 widens both shares by that factor.
Comparison compareRuns(const RunValues &expected, const RunValues &actual, double slack = 1);

/// Both parts of each complex number.
std::vector<double> numbersOf(const DenseArray &array);

/// For each of numbersOf(), whether it differs by those rules. Types and shapes must be equal.
std::vector<bool> markDifferences(const DenseArray &expected, const DenseArray &actual,
                                  double slack = 1);

} // namespace passlight
