#include "core/tools/lit/Regeneration.h"

#include "core/protocol/pipeline/ShellCommand.h"
#include "core/support/InputError.h"
#include "core/support/qt/Coroutine.h"
#include "core/tools/lit/CheckWriter.h"

#include <set>

namespace passlight::tools {
namespace {

using PrefixSet = std::set<std::string>;

bool isRegenerable(const CheckedOutput &output) {
  return output.kind == CheckedOutput::Kind::FileCheck && output.otherFile.empty() &&
         !output.isNegated;
}

/// Returns the prefixes of each FileCheck command, also where a script of the project runs that.
std::vector<PrefixSet> prefixSetsOf(const LitRun &run) {
  std::vector<PrefixSet> sets;
  for (const ShellCommand &command : parseShellLine(run.source.command).commands) {
    auto namesFileCheck = [](const std::string &word) {
      return QString::fromStdString(word).contains("filecheck", Qt::CaseInsensitive);
    };
    if (std::ranges::none_of(command.words, namesFileCheck))
      continue;
    std::vector<std::string> prefixes = readFileCheckFlags(command.words).prefixes;
    sets.emplace_back(prefixes.begin(), prefixes.end());
  }
  return sets;
}

bool usesAnyPrefix(const LitRun &run, const std::vector<std::string> &prefixes) {
  return std::ranges::any_of(prefixSetsOf(run), [&](const PrefixSet &used) {
    return std::ranges::find_first_of(used, prefixes) != used.end();
  });
}

std::string nameRunLine(const LitRun &run) { return "RUN line " + std::to_string(run.source.line); }

/// Returns the prefixes that only this FileCheck command has, or only others just like it. If there
/// are none, it returns all, and the other RUN lines have to pass with the new checks.
std::vector<std::string> choosePrefixes(const LitResult &result, const CheckedOutput &output) {
  const std::vector<std::string> &all = output.flags.prefixes;
  std::vector<std::string> own = all;
  for (const LitRun &run : result.runs)
    for (const PrefixSet &used : prefixSetsOf(run))
      if (run.status == LitStatus::Unsupported || used != PrefixSet(all.begin(), all.end()))
        std::erase_if(own, [&](const std::string &prefix) { return used.contains(prefix); });
  for (const LitRun &run : result.runs)
    if (own.empty() && run.status == LitStatus::Unsupported && usesAnyPrefix(run, all))
      throw InputError(nameRunLine(run) +
                       " uses the same checks, and cannot be run to try new ones");
  return own.empty() ? all : own;
}

std::map<int, std::pair<int, int>> anchorsIn(const CheckedOutput &output) {
  std::map<int, std::pair<int, int>> anchors;
  for (const LitCheck &check : output.checks) {
    if (check.state == LitCheck::State::Failed && check.line > 0)
      throw InputError("the check on line " + std::to_string(check.line) +
                       " fails, and another RUN line uses its prefix too");
    for (OutputSpan match : check.matches)
      anchors.try_emplace(match.line, check.line, check.line).first->second.second = check.line;
  }
  return anchors;
}

std::string commentMarkerOf(const RunLine &run) {
  std::string_view leader = trim(run.leader);
  return std::string(leader.starts_with('#') || leader.starts_with(';') ? leader.substr(0, 1)
                                                                        : "//");
}

/// Regenerates the checks of one FileCheck command, and runs the new text.
Future<RegeneratedTest> regenerateOutput(QObject &owner, Session &session, LitRequest request,
                                         RegeneratedTest test, size_t index, size_t part) {
  const LitResult &before = test.result;
  const CheckedOutput &output = before.runs[index].outputs[part];
  std::vector<std::string> prefixes = choosePrefixes(before, output);
  std::map<int, std::pair<int, int>> anchors;
  if (prefixes != output.flags.prefixes) {
    // FileCheck tells which lines the checks that stay have matched, when it runs them alone.
    LitRequest probe{request.source, request.features, index + 1, /*allowsUnusedPrefixes=*/true};
    probe.source.bytes =
        QByteArray::fromStdString(withoutChecksOf(test.text.toStdString(), output.flags, prefixes));
    Result<LitResult> probed = co_await runLitTest(owner, session, probe);
    if (!probed.value)
      co_return probed.outcome;
    anchors = anchorsIn(probed.value->runs.at(index).outputs.at(part));
  }
  Future<std::string> writing = inBackground(&owner, [=] {
    const LitRun &run = test.result.runs[index];
    CheckRewrite rewrite{test.result, run.outputs[part],           prefixes,
                         {},          commentMarkerOf(run.source), anchors};
    for (const LitRun &each : test.result.runs)
      for (const PrefixSet &used : prefixSetsOf(each))
        rewrite.allPrefixes.insert(rewrite.allPrefixes.end(), used.begin(), used.end());
    return rewriteChecks(test.text.toStdString(), rewrite);
  });
  Result<std::string> written = co_await writing;
  if (!written.value)
    co_return written.outcome;
  request.source.bytes = QByteArray::fromStdString(*written.value);
  Result<LitResult> after = co_await runLitTest(owner, session, request);
  if (!after.value)
    co_return after.outcome;
  if (after.value->runs.size() != before.runs.size())
    throw InputError("the new checks would change the test's RUN lines");
  for (const std::string &prefix : prefixes)
    if (std::ranges::count(test.prefixes, prefix) == 0)
      test.prefixes.push_back(prefix);
  co_return RegeneratedTest{request.source.bytes, test.prefixes, *after.value};
}

void requireNoneWorse(const LitResult &before, const RegeneratedTest &test) {
  for (size_t at = 0; at < before.runs.size(); ++at) {
    const LitRun &old = before.runs[at];
    const LitRun &run = test.result.runs[at];
    bool isAffected = usesAnyPrefix(old, test.prefixes) && !old.hasFailedTool;
    if (run.status != LitStatus::Pass && (isAffected || old.status == LitStatus::Pass))
      throw InputError(
          nameRunLine(old) + " would not pass with the new checks: " + run.reason +
          (isAffected ? "; RUN lines whose outputs differ each need a --check-prefix of their own"
                      : ""));
  }
}

/// The last command of a RUN line may also fail with no failed check, as for a prefix without any.
bool failsInPart(const LitRun &run, size_t part) {
  auto holds = [](const LitCheck &check) {
    return check.state == LitCheck::State::Matched || check.state == LitCheck::State::Absent;
  };
  return run.status == LitStatus::Fail && !run.hasFailedTool && part < run.outputs.size() &&
         (part + 1 == run.outputs.size() || !std::ranges::all_of(run.outputs[part].checks, holds));
}

/// Regenerates the FileCheck commands of one RUN line that fail, or all if none does.
Future<RegeneratedTest> regenerateRun(QObject &owner, Session &session, LitRequest request,
                                      RegeneratedTest test, size_t index) {
  bool takesAll = test.result.runs[index].status == LitStatus::Pass;
  // After "&&", a command runs only once the checks before it pass, so the outputs may grow.
  for (size_t part = 0; part < test.result.runs[index].outputs.size(); ++part) {
    if (!isRegenerable(test.result.runs[index].outputs[part]))
      continue;
    // New checks move the test's lines, whose numbers may be in the output. A second round puts
    // the new numbers in, and moves nothing.
    for (bool isFirst : {true, false}) {
      if (!(isFirst && takesAll) && !failsInPart(test.result.runs[index], part))
        break;
      Result<RegeneratedTest> next =
          co_await regenerateOutput(owner, session, request, test, index, part);
      if (!next.value)
        co_return next.outcome;
      test = *next.value;
    }
  }
  co_return test;
}

} // namespace

std::string findObstacleToRegenerating(const LitRun &run) {
  if (run.status == LitStatus::Unsupported)
    return nameRunLine(run) + " is unsupported: " + run.reason;
  if (run.hasFailedTool)
    return nameRunLine(run) + " does not fail in its CHECK lines: " + run.reason;
  auto found = std::ranges::find_if(run.outputs, isRegenerable);
  if (found == run.outputs.end())
    return nameRunLine(run) + " has no FileCheck command that checks with this file";
  if (found->lines.empty())
    return nameRunLine(run) + " gives FileCheck no text";
  return {};
}

Future<RegeneratedTest> regenerateChecks(QObject &owner, Session &session, LitRequest request,
                                         std::optional<size_t> index) {
  Result<LitResult> first = co_await runLitTest(owner, session, request);
  if (!first.value)
    co_return first.outcome;
  const LitResult &before = *first.value;
  if (before.error)
    throw InputError(before.error->message);
  RegeneratedTest test{request.source.bytes.replace("\r\n", "\n"), {}, before};
  for (size_t at = 0; at < before.runs.size(); ++at) {
    // A line that fails only with the new checks of another would in turn undo those.
    bool fails =
        before.runs[at].status == LitStatus::Fail && test.result.runs[at].status == LitStatus::Fail;
    if (index ? at != *index : !fails)
      continue;
    if (std::string obstacle = findObstacleToRegenerating(before.runs[at]); !obstacle.empty())
      throw InputError(obstacle);
    Result<RegeneratedTest> next = co_await regenerateRun(owner, session, request, test, at);
    if (!next.value)
      co_return next.outcome;
    test = *next.value;
    if (const LitRun &run = test.result.runs[at]; run.status != LitStatus::Pass)
      throw InputError(nameRunLine(before.runs[at]) +
                       " would fail with the new checks too: " + run.reason);
  }
  requireNoneWorse(before, test);
  co_return test;
}

} // namespace passlight::tools
