#include "core/tools/lit/LitResult.h"

#include "core/support/Text.h"

#include <map>

namespace passlight::tools {

std::string summarizeTest(const LitResult &result) {
  if (result.error)
    return "The test is unresolved: " +
           (result.error->line ? "line " + std::to_string(result.error->line) + ": " : "") +
           result.error->message + ".";
  std::vector<std::string> counts;
  auto add = [&](LitStatus status, const char *one, const char *many) {
    if (auto count = std::ranges::count(result.runs, status, &LitRun::status))
      counts.push_back((counts.empty() ? countOf(count, "RUN line") : std::to_string(count)) +
                       (count == 1 ? one : many));
  };
  add(LitStatus::Fail, " fails", " fail");
  add(LitStatus::Unsupported, " is unsupported", " are unsupported");
  add(LitStatus::Pass, " passes", " pass");
  constexpr const char *verdicts[] = {"passes", "fails", "has no verdict",
                                      "fails, as its XFAIL line expects",
                                      "passes, though its XFAIL line expects it to fail"};
  return std::string("The test ") + verdicts[static_cast<int>(result.status)] + ": " +
         join(counts, ", ") + ".";
}

const char *describeMiss(LitCheck::Miss miss) {
  constexpr const char *descriptions[] = {"", "searched from here", "nearest miss",
                                          "match on the wrong line", "unwanted match"};
  return descriptions[static_cast<int>(miss)];
}

std::vector<CheckRow> alignChecks(const CheckedOutput &output) {
  using Position = std::pair<int, int>;
  std::multimap<Position, CheckRow> placed;
  Position furthest;
  auto add = [&](const LitCheck &check, OutputSpan place, OutputSpan shown) {
    Position position = place.line > 0 ? Position(place.line, place.column) : furthest;
    furthest = std::max(furthest, position);
    placed.emplace(position, CheckRow{&check, shown});
  };
  for (const LitCheck &check : output.checks) {
    for (OutputSpan match : check.matches)
      add(check, match, match);
    if (check.state == LitCheck::State::Failed)
      add(check, check.place, check.place);
    else if (check.matches.empty())
      add(check, check.place, {});
  }
  std::vector<CheckRow> rows;
  int next = 1;
  auto addLinesBefore = [&](int64_t end) {
    for (; next < std::min(end, std::ssize(output.lines) + 1); ++next)
      rows.push_back({nullptr, {next}});
  };
  for (const auto &[position, row] : placed) {
    addLinesBefore(position.first);
    next = std::max(next, row.span.line + 1);
    rows.push_back(row);
  }
  addLinesBefore(INT32_MAX);
  return rows;
}

} // namespace passlight::tools
