#include "core/tools/lowering/Dialects.h"

#include "core/support/qt/Coroutine.h"

namespace passlight::tools {

bool isPrintedOp(const Listing &listing, OpIndex op) {
  // In text, the regions of a switch look like ops.
  const std::string &name = listing.nameOf(op);
  return listing.ops[op].line > 0 && name != "case" && name != "default";
}

std::string_view dialectOf(const Listing &listing, OpIndex op) {
  std::string_view name = listing.nameOf(op);
  const ListedOp &listed = listing.ops[op];
  size_t dot = name.find('.');
  if (dot != npos && !name.starts_with("func."))
    return name.substr(0, dot);
  std::string_view around = listed.parent == noOp ? "builtin" : dialectOf(listing, listed.parent);
  // A listing takes a plain `return` or `call` for func's, but EmitC prints its own that way.
  if (dot != npos)
    return around == "emitc" && listed.line > 0 && listing.lineText(listed.line).find(name) == npos
               ? "emitc"
               : "func";
  // Before LLVM 15, the standard dialect's ops had no prefix anywhere.
  constexpr std::array<std::string_view, 5> withoutDefault{"affine", "builtin", "func", "linalg",
                                                           "scf"};
  return std::ranges::count(withoutDefault, around) > 0 ? "std" : around;
}

std::string fullNameOf(const Listing &listing, OpIndex op) {
  const std::string &name = listing.nameOf(op);
  return std::string(dialectOf(listing, op)) + '.' + name.substr(name.find('.') + 1);
}

std::string DialectCounts::labelOf(size_t dialect) const {
  return dialects[dialect] == "builtin" ? "builtin (casts)" : dialects[dialect];
}

double DialectCounts::levelAt(int stage, size_t dialect) const {
  return static_cast<double>(ops[stage][dialect]) / static_cast<double>(peaks[dialect]);
}

std::string DialectCounts::describeChangeAt(int stage) const {
  std::vector<std::string> changes;
  for (bool appears : {true, false})
    for (size_t at = 0; at < dialects.size(); ++at)
      if ((ops[stage][at] > 0) == appears && (stage > 0 && ops[stage - 1][at] > 0) != appears)
        changes.push_back((appears ? '+' : '-') + dialects[at]);
  return join(changes, " ");
}

using OpsByDialect = std::map<std::string, int64_t, std::less<>>;

static OpsByDialect countOpsByDialect(const Listing &listing) {
  std::unordered_map<std::string_view, int64_t> counts;
  for (OpIndex op = 0; op < listing.opCount(); ++op)
    if (isPrintedOp(listing, op) && listing.nameOf(op) != "builtin.module")
      ++counts[dialectOf(listing, op)];
  return {counts.begin(), counts.end()};
}

static DialectCounts tabulateDialects(const std::vector<OpsByDialect> &stages) {
  std::map<std::string, std::pair<size_t, size_t>> spans;
  for (size_t stage = 0; stage < stages.size(); ++stage)
    for (const auto &[dialect, count] : stages[stage])
      spans.try_emplace(dialect, stage, stage).first->second.second = stage;
  DialectCounts counts;
  for (const auto &[dialect, span] : spans)
    counts.dialects.push_back(dialect);
  std::ranges::sort(counts.dialects, {},
                    [&](const auto &name) { return std::pair(spans[name], name); });
  counts.peaks.resize(spans.size());
  for (const OpsByDialect &stage : stages) {
    std::vector<int64_t> &row = counts.ops.emplace_back();
    for (const std::string &dialect : counts.dialects) {
      auto found = stage.find(dialect);
      int64_t count = found == stage.end() ? 0 : found->second;
      counts.peaks[row.size()] = std::max(counts.peaks[row.size()], count);
      row.push_back(count);
    }
  }
  return counts;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own its parameters.
Future<DialectCounts> countDialects(QObject &context, std::vector<Stage *> stages) {
  std::vector<OpsByDialect> counted;
  for (Stage *stage : stages) {
    Result<StageSummary> summary = co_await stage->summary();
    if (!summary.value)
      break;
    if (stage->isUnchanged()) {
      counted.push_back(counted.back());
      continue;
    }
    Result<Listing> listing = co_await stage->listing();
    if (!listing.value)
      co_return listing.outcome;
    Future<OpsByDialect> counting =
        inBackground(&context, [listing] { return countOpsByDialect(*listing.value); });
    Result<OpsByDialect> counts = co_await counting;
    counted.push_back(*counts.value);
  }
  co_return tabulateDialects(counted);
}

/// Returns the stages that have the dialect, as in "0-4, 7".
static std::string describeStagesWith(const DialectCounts &counts, size_t dialect) {
  std::vector<std::string> ranges;
  for (int stage = 0; stage < counts.stageCount(); ++stage) {
    int first = stage;
    while (stage < counts.stageCount() && counts.ops[stage][dialect] > 0)
      ++stage;
    if (stage > first)
      ranges.push_back(std::to_string(first) +
                       (stage - first > 1 ? '-' + std::to_string(stage - 1) : ""));
  }
  constexpr size_t maxRanges = 4;
  if (ranges.size() > maxRanges) {
    ranges.erase(ranges.begin() + maxRanges - 1, ranges.end() - 1);
    ranges[maxRanges - 2] = "...";
  }
  return join(ranges, ", ");
}

std::string formatDialectChart(const DialectCounts &counts, const Pipeline &passes) {
  constexpr int maxColumns = 60;
  constexpr std::array bars{"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  int stageCount = counts.stageCount();
  int stride = std::max((stageCount + maxColumns - 1) / maxColumns, 1);
  std::string axis;
  for (int column = 0; column * stride < stageCount; column += 10)
    (axis += std::string(column - axis.size(), ' ')) += std::to_string(column * stride);
  std::vector<std::vector<std::string>> rows{{"dialect", axis, "at the end", "in stages"}};
  for (size_t dialect = 0; dialect < counts.dialects.size(); ++dialect) {
    std::string line;
    for (int first = 0; first < stageCount; first += stride) {
      double level = 0;
      for (int stage = first; stage < std::min(first + stride, stageCount); ++stage)
        level = std::max(level, counts.levelAt(stage, dialect));
      line += bars[static_cast<size_t>(std::ceil(level * (bars.size() - 1)))];
    }
    rows.push_back({counts.labelOf(dialect), line, std::to_string(counts.ops.back()[dialect]),
                    describeStagesWith(counts, dialect)});
  }
  std::vector<std::vector<std::string>> changes;
  for (int stage = 0; stage < stageCount; ++stage)
    if (std::string change = counts.describeChangeAt(stage); !change.empty())
      changes.push_back({std::to_string(stage), stage ? passes[stage - 1].pass : "input", change});
  return formatColumns(rows, "llrl") + '\n' + formatColumns(changes, "rll");
}

} // namespace passlight::tools
