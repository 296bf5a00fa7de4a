#include "core/tools/debug/PatternReport.h"

#include "core/support/Text.h"

#include <QString>

#include <algorithm>
#include <set>

namespace passlight::tools {

std::string ExplainedOp::title(const PatternLog &log) const {
  std::string line = op.sourceLine ? " from line " + std::to_string(op.sourceLine) : "";
  return log.texts[op.name] + (op.isNew ? ", made by the pass" : line.empty() ? "" : ",") + line;
}

std::string ExplainedOp::verdict() const {
  std::vector<std::string> parts;
  if (leftAs)
    parts.emplace_back(leftAs == TrialResult::Illegal ? "stays illegal, and fails the pass"
                                                      : "stays unconverted");
  if (lacksPattern && trials.empty())
    parts.emplace_back("no pattern matches this op");
  return join(parts, ": ");
}

std::string describeTrial(const PatternLog &log, size_t index) {
  const PatternTrial &trial = log.trials[index];
  std::string text = log.texts[trial.reason];
  if (trial.reasonLine)
    text += " (at line " + std::to_string(trial.reasonLine) + ")";
  if (trial.result == TrialResult::Applied)
    text = "applied";
  else if (trial.result == TrialResult::Unknown)
    text = "tried; the tool does not tell whether it applied";
  else if (trial.result == TrialResult::RolledBack)
    text = "applied, but rolled back: " + (text.empty() ? "its result is not legal" : text);
  else if (trial.result == TrialResult::RuledOut)
    text =
        "not tried: " + (text.empty() ? "the driver forbids it here, as to end a recursion" : text);
  else if (text.empty())
    text = log.source == PatternSource::ActionLog ? "failed" : "failed, and gave no reason";
  return log.counts[index] > 1 ? text + " [" + countOf(log.counts[index], "time") + "]" : text;
}

/// Returns a list such as "func.return (2), arith.addi", with the most frequent op first.
static std::string listOpsByName(const PatternLog &log, const std::vector<ExplainedOp> &ops,
                                 bool areLeft) {
  constexpr size_t maxNames = 12;
  std::map<std::string, int> counts;
  for (const ExplainedOp &each : ops)
    if (each.leftAs.has_value() == areLeft)
      ++counts[log.texts[each.op.name]];
  std::vector<std::pair<std::string, int>> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted, {},
                    [](const auto &each) { return std::pair(-each.second, each.first); });
  std::vector<std::string> names;
  for (const auto &[name, count] : std::span(sorted).first(std::min(sorted.size(), maxNames)))
    names.push_back(count > 1 ? name + " (" + std::to_string(count) + ")" : name);
  if (sorted.size() > maxNames)
    names.push_back("and " + std::to_string(sorted.size() - maxNames) + " more");
  return join(names, ", ");
}

static std::string explainUnvisitedOp(const PatternLog &log) {
  std::string causes = "it is folded or erased first, or the pass does not look at it";
  if (log.source == PatternSource::ActionLog)
    causes = "no pattern matches it, or " + causes;
  if (log.hasConversion)
    causes = "the conversion takes it for legal, or " + causes;
  if (log.hasFailed)
    causes = "the pass fails before it comes to it, or " + causes;
  if (log.source == PatternSource::DebugOutput)
    causes +=
        ". The tool may also have printed it without its location, as it does ops with regions";
  return "No pattern was tried on this op: " + causes + ".";
}

static void noteUntriedPatterns(const PatternLog &log, const PatternQuery &query,
                                PatternReport &report) {
  constexpr size_t maxListed = 20;
  size_t listed = std::min(report.untried.size(), maxListed);
  std::string where = query.op || query.sourceLine ? "was not tried on this op" : "was never tried";
  for (const GivenPattern &pattern : std::span(report.untried).first(listed))
    report.notes.push_back("The pass has " + log.texts[pattern.name] +
                           (pattern.root ? ", for " + log.texts[pattern.root] : "") + ", but it " +
                           where + ".");
  if (report.untried.size() > listed)
    report.notes.push_back(std::to_string(report.untried.size() - listed) +
                           " more were not tried.");
  if (report.ops.empty() && report.untried.empty())
    report.notes.push_back("No pattern with '" + query.pattern + "' in its name " +
                           (log.source == PatternSource::Engine
                                ? "is among those that the pass gave to a driver that ran."
                                : "was tried."));
}

static void addPatternNotes(const PatternLog &log, const PatternQuery &query,
                            PatternReport &report) {
  if (log.trials.empty())
    report.notes.emplace_back(
        log.source == PatternSource::Engine
            ? "No pattern driver came to an op: the pass uses none, or finds each op legal already."
            : "The tool tells of no pattern that it tried.");
  else if (!query.pattern.empty())
    noteUntriedPatterns(log, query, report);
  else if (report.ops.empty() && (query.op || query.sourceLine))
    report.notes.push_back(explainUnvisitedOp(log));
  if (std::string names = listOpsByName(log, report.opsWithoutPatterns, true); !names.empty())
    report.notes.push_back("These stay unconverted, as no pattern matches them: " + names + ".");
  if (std::string names = listOpsByName(log, report.opsWithoutPatterns, false); !names.empty())
    report.notes.push_back("No pattern matches these: " + names + ".");
  if (log.source == PatternSource::ActionLog)
    report.notes.emplace_back(
        "The tool tells only which patterns it tried. For their reasons, build it with "
        "LLVM_ENABLE_ASSERTIONS=ON, or load its passes as a plugin.");
  if (log.isCutOff)
    report.notes.emplace_back("The tool printed too much, so its first attempts are missing.");
}

/// Returns whether the text of each index is the name of a pattern that the query asks for.
static std::vector<bool> matchPatternNames(const PatternLog &log, const std::string &wanted) {
  std::vector<bool> matches(log.texts.size(), true);
  QString part = QString::fromStdString(wanted);
  for (size_t at = 0; at < matches.size() && !wanted.empty(); ++at)
    matches[at] = QString::fromStdString(log.texts[at]).contains(part, Qt::CaseInsensitive);
  return matches;
}

static std::string summarizeTrials(const PatternLog &log, const std::vector<ExplainedOp> &ops) {
  int64_t attempts = 0;
  int64_t failures = 0;
  for (const ExplainedOp &each : ops) {
    for (size_t index : each.trials) {
      TrialResult result = log.trials[index].result;
      attempts += result == TrialResult::RuledOut ? 0 : log.counts[index];
      if (result == TrialResult::Failed || result == TrialResult::RolledBack)
        failures += log.counts[index];
    }
  }
  if (log.source == PatternSource::ActionLog && failures == 0)
    return countOf(attempts, "attempt");
  return (log.source == PatternSource::ActionLog ? "at least " : "") + std::to_string(failures) +
         " of " + countOf(attempts, "attempt") + " failed";
}

PatternReport explainPatterns(const PatternLog &log, const PatternQuery &query) {
  std::vector<bool> isWanted = matchPatternNames(log, query.pattern);
  std::map<TriedOp, ExplainedOp> byOp;
  std::set<TextIndex> tried;
  for (size_t index = 0; index < log.trials.size(); ++index) {
    const PatternTrial &trial = log.trials[index];
    if (trial.op.origin != query.op.value_or(trial.op.origin) ||
        trial.op.sourceLine != query.sourceLine.value_or(trial.op.sourceLine))
      continue;
    ExplainedOp &explained = byOp.try_emplace(trial.op, ExplainedOp{trial.op}).first->second;
    if (trial.result == TrialResult::NoPattern) {
      explained.lacksPattern = true;
    } else if (trial.result > TrialResult::NoPattern) {
      explained.leftAs = std::max(trial.result, explained.leftAs.value_or(trial.result));
    } else if (isWanted[trial.pattern]) {
      explained.trials.push_back(index);
      tried.insert(trial.pattern);
    }
  }

  PatternReport report;
  for (auto &[op, explained] : byOp) {
    if (!query.pattern.empty() && explained.trials.empty())
      continue;
    bool isListed = !explained.trials.empty() || explained.leftAs == TrialResult::Illegal ||
                    query.op || query.sourceLine;
    (isListed ? report.ops : report.opsWithoutPatterns).push_back(std::move(explained));
  }
  std::ranges::sort(report.ops, {}, [](const ExplainedOp &each) {
    return std::tuple(each.leftAs != TrialResult::Illegal, each.op.origin == noOp, each.op.origin,
                      each.op.isNew, each.op.sourceLine, each.op.name);
  });
  for (const GivenPattern &pattern : log.given)
    if (!query.pattern.empty() && isWanted[pattern.name] && !tried.contains(pattern.name))
      report.untried.push_back(pattern);
  report.summary = summarizeTrials(log, report.ops);
  addPatternNotes(log, query, report);
  return report;
}

} // namespace passlight::tools
