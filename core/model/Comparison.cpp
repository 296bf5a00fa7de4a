#include "core/model/Comparison.h"

#include "core/model/Text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <set>
#include <sstream>

namespace passlight {
namespace {

constexpr double printedTolerance = 1e-4;

double toleranceOf(const ElementType &type) {
  int bytes = type.kind == NumberKind::Complex ? type.bytes / 2 : type.bytes;
  if (type.kind == NumberKind::Integer || type.kind == NumberKind::Bool)
    return 0;
  return bytes == 2 ? 1e-2 : bytes == 4 ? 1e-4 : 1e-9;
}

bool areClose(double wanted, double got, double tolerance, double floor) {
  if (!std::isfinite(wanted) || !std::isfinite(got))
    return wanted == got || (std::isnan(wanted) && std::isnan(got));
  return std::abs(wanted - got) <= tolerance * std::max(std::abs(wanted), floor);
}

/// An address, a number, or one other character of a program's output.
struct Token {
  std::string_view text;
  std::optional<double> number;

  bool isAddress() const { return text.starts_with("0x"); }
  bool isWhole() const { return text.find_first_of(".eE") == std::string_view::npos; }
};

/// At the end, its text is empty.
Token takeToken(std::string_view &rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\n\r"), rest.size()));
  Token token{rest.substr(0, 1)};
  double number = 0;
  auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
  if (rest.starts_with("0x"))
    token = {rest.substr(0, rest.find_first_not_of("0123456789abcdef", 2))};
  else if (error == std::errc())
    token = {{rest.begin(), end}, number};
  rest.remove_prefix(token.text.size());
  return token;
}

class Comparer {
public:
  Comparer(std::string reference, double slack) : reference(std::move(reference)), slack(slack) {}

  void compareArrays(const std::string &name, const DenseArray &expected,
                     const DenseArray &actual) {
    if (expected.type != actual.type || expected.shape != actual.shape)
      return differ(name + " has another type or shape");
    std::vector<double> wanted = numbersOf(expected);
    std::vector<bool> marks = markDifferences(expected, actual, slack);
    if (size_t at = std::ranges::find(marks, true) - marks.begin(); at < marks.size())
      return differ(name + ", element " + std::to_string(at), wanted[at], numbersOf(actual)[at]);
    auto ownNans = std::ranges::count_if(wanted, [](double number) { return std::isnan(number); });
    compared += std::ssize(wanted);
    nans += ownNans;
    mostlyNan |= 2 * ownNans > std::ssize(wanted);
  }

  void compareOutputs(std::string_view expected, std::string_view actual) {
    Token want = takeToken(expected);
    Token have = takeToken(actual);
    for (; !want.text.empty() && !have.text.empty();
         want = takeToken(expected), have = takeToken(actual))
      if (!areSameToken(want, have))
        return differ("the output has " + std::string(have.text) + " where " + reference +
                      " prints " + std::string(want.text));
    if (!want.text.empty() || !have.text.empty())
      differ(std::string("the output is ") + (want.text.empty() ? "longer" : "shorter") + " than " +
             reference + "'s");
    mostlyNan |= 2 * nans > compared;
  }

  void differ(const std::string &explanation) {
    if (difference.empty())
      difference = explanation;
  }

  Comparison conclude() const {
    if (!difference.empty())
      return {Verdict::Different, difference};
    if (mostlyNan)
      return {Verdict::Inconclusive, "the results are mostly NaN on both sides"};
    if (compared == 0)
      return {Verdict::Inconclusive, "the program neither prints nor returns any number"};
    return {Verdict::Same,
            countOf(compared, "value") + " within a relative 1e-4 of " + reference +
                " on cpu (1e-2 for 16-bit floats, 1e-9 for f64, exact for integers)"};
  }

private:
  bool areSameToken(const Token &want, const Token &have) {
    if (!want.number || !have.number)
      return want.text == have.text || (want.isAddress() && have.isAddress());
    // A float of six digits before the point is printed as if it were an integer.
    bool mayBeFloat = slack > 1 && want.text.size() - want.text.starts_with('-') == 6;
    bool isExact = want.isWhole() && have.isWhole() && !mayBeFloat;
    constexpr double smallest = 1e-2;
    ++compared;
    nans += std::isnan(*want.number) && std::isnan(*have.number);
    return areClose(*want.number, *have.number, isExact ? 0 : printedTolerance * slack,
                    smallest * slack);
  }

  void differ(const std::string &place, double wanted, double got) {
    std::ostringstream text;
    text.precision(9);
    text << place << " is " << got << ", and " << wanted << " at " << reference;
    differ(text.str());
  }

  std::string reference;
  double slack;
  std::string difference;
  int64_t compared = 0;
  int64_t nans = 0;
  bool mostlyNan = false;
};

std::set<std::filesystem::path> filesIn(const std::filesystem::path &folder) {
  std::set<std::filesystem::path> names;
  for (const auto &entry : std::filesystem::directory_iterator(folder))
    if (entry.is_regular_file())
      names.insert(entry.path().filename());
  return names;
}

} // namespace

std::vector<double> numbersOf(const DenseArray &array) {
  size_t step = array.type->kind == NumberKind::Complex ? array.type->bytes / 2 : array.type->bytes;
  std::vector<double> numbers;
  for (size_t at = 0; at < array.bytes.size(); at += step)
    numbers.push_back(readNumber(*array.type, &array.bytes[at]));
  return numbers;
}

std::vector<bool> markDifferences(const DenseArray &expected, const DenseArray &actual,
                                  double slack) {
  std::vector<double> wanted = numbersOf(expected);
  std::vector<double> got = numbersOf(actual);
  double floor = 0;
  for (double number : wanted)
    floor = std::isfinite(number) ? std::max(floor, std::abs(number) / 1000) : floor;
  size_t width = expected.type->bytes;
  std::vector<bool> marks(wanted.size());
  // Doubles do not tell all 64-bit integers apart.
  for (size_t at = 0; at < marks.size(); ++at)
    marks[at] =
        expected.type->kind == NumberKind::Integer
            ? expected.bytes.compare(at * width, width, actual.bytes, at * width, width) != 0
            : !areClose(wanted[at], got[at], toleranceOf(*expected.type) * slack, floor * slack);
  return marks;
}

Comparison compareRuns(const RunValues &expected, const RunValues &actual, double slack) {
  Comparer comparer(expected.title, slack);
  comparer.compareOutputs(expected.output, actual.output);
  for (const std::filesystem::path &name : filesIn(expected.saved)) {
    if (!exists(actual.saved / name))
      return {Verdict::Inconclusive, "the entry no longer has " + name.stem().string()};
    comparer.compareArrays(name.stem(), readNpy(expected.saved / name),
                           readNpy(actual.saved / name));
  }
  return comparer.conclude();
}

} // namespace passlight
