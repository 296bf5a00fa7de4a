#include "core/tools/lit/ExpectedDiagnostics.h"

#include "core/ir/text/ToolOutput.h"
#include "core/protocol/pipeline/TestFiles.h"
#include "core/support/Text.h"

#include <QRegularExpression>

#include <map>

namespace passlight::tools {
namespace {

bool saysNotProduced(const Diagnostic &complaint) {
  return complaint.message.starts_with("expected ") &&
         complaint.message.ends_with(" was not produced");
}

/// Keeps track of which emitted diagnostics stand beside an annotation already.
class EmittedDiagnostics {
public:
  explicit EmittedDiagnostics(std::vector<Diagnostic> emitted) : all(std::move(emitted)) {
    // With -split-input-file, MLIR 22 reports unmet annotations even when it does not verify them.
    std::erase_if(all, [](const Diagnostic &each) {
      return saysNotProduced(each) || each.message.starts_with("see current operation:");
    });
    for (int at = 0; at < std::ssize(all); ++at) {
      unpaired.emplace(all[at].line, at);
      lines.push_back((all[at].line ? "line " + std::to_string(all[at].line) + ": " : "") +
                      nameOf(all[at].severity) + ": " + all[at].message);
    }
  }

  /// Pairs a diagnostic on the line that has this severity and text, if there is one.
  std::optional<OutputSpan> take(int line, Severity severity, std::string_view wanted) {
    for (auto [at, end] = unpaired.equal_range(line); at != end; ++at)
      if (all[at->second].severity == severity && all[at->second].message.find(wanted) != npos)
        return take(at, wanted);
    return std::nullopt;
  }

  /// Pairs the diagnostic that is nearest to the line, among those from `first` to `last`.
  std::optional<OutputSpan> takeNearest(int line, int first, int last) {
    auto best = unpaired.lower_bound(line);
    if (best != unpaired.end() && best->first > last)
      best = unpaired.end();
    if (auto after = unpaired.lower_bound(line); after != unpaired.begin()) {
      auto before = std::prev(after);
      if (before->first >= first &&
          (best == unpaired.end() || line - before->first < best->first - line))
        best = before;
    }
    return best == unpaired.end() ? std::nullopt : std::optional(take(best, ""));
  }

  std::vector<std::string> lines;

private:
  OutputSpan take(std::multimap<int, int>::iterator paired, std::string_view wanted) {
    int index = paired->second;
    unpaired.erase(paired);
    std::string_view message = all[index].message;
    size_t column = lines[index].size() - message.size() + message.find(wanted);
    return {index + 1, static_cast<int>(column),
            static_cast<int>(wanted.empty() ? message.size() : wanted.size())};
  }

  std::vector<Diagnostic> all;
  std::multimap<int, int> unpaired;
};

/// Adds a failed check for each unexpected diagnostic that is no other check's nearest miss.
void addUnexpected(const std::vector<Diagnostic> &complaints, EmittedDiagnostics &emitted,
                   std::vector<LitCheck> &checks) {
  for (const Diagnostic &complaint : complaints) {
    for (const char *severity : namesOf(Severity{})) {
      std::string start = std::string("unexpected ") + severity + ": ";
      if (!complaint.message.starts_with(start))
        continue;
      if (auto place = emitted.take(complaint.line, *parseEnum<Severity>(severity),
                                    complaint.message.substr(start.size())))
        checks.push_back({.line = complaint.line,
                          .text = std::string("(no expected-") + severity + ")",
                          .state = LitCheck::State::Failed,
                          .place = *place,
                          .miss = LitCheck::Miss::Excluded,
                          .message = std::string("unexpected ") + severity});
    }
  }
}

} // namespace

std::vector<Diagnostic> readDiagnosticsIn(std::string_view printed, std::string_view file) {
  // Before MLIR 22, a place is counted from the start of its section.
  static const QRegularExpression inSection(R"(^within split at .*?:(\d+) offset :(\d+))");
  std::string renamed;
  for (std::string_view line : splitLines(printed)) {
    QRegularExpressionMatch match;
    if (line.starts_with("within split at "))
      match = inSection.match(QString::fromLatin1(QByteArrayView(line)));
    if (match.hasMatch())
      renamed.append("<stdin>:")
          .append(std::to_string(match.captured(1).toInt() + match.captured(2).toInt() - 1))
          .append(line.substr(match.capturedEnd()));
    else if (line.starts_with(file) && line.substr(file.size()).starts_with(':'))
      renamed.append("<stdin>").append(line.substr(file.size()));
    else
      renamed.append(line.starts_with("<stdin>:") ? "standard input" : "")
          .append(line.substr(line.starts_with("<stdin>:") ? 7 : 0));
    renamed += '\n';
  }
  return readToolMessages(renamed).diagnostics;
}

std::vector<DiagnosticAnnotation> findDiagnosticAnnotations(std::string_view text) {
  static const QRegularExpression form(
      R"(expected-(error|note|remark|warning)(-re)? *(?:@([+-]\d{1,9})|@(above|below|unknown))? *\{\{(.*)\}\}\s*$)");
  std::vector<DiagnosticAnnotation> annotations;
  // "@above" and "@below" pass over the lines that have annotations.
  std::vector<size_t> waiting;
  int lastPlainLine = 0;
  int number = 0;
  for (std::string_view line : splitLines(text)) {
    ++number;
    QRegularExpressionMatch match;
    if (line.find("expected-") != npos)
      match = form.match(QString::fromLatin1(QByteArrayView(line)));
    if (!match.hasMatch()) {
      lastPlainLine = number;
      for (size_t index : std::exchange(waiting, {}))
        annotations[index].target = number;
      continue;
    }
    QString word = match.captured(4);
    if (word == "below")
      waiting.push_back(annotations.size());
    int target = word == "above" ? lastPlainLine : number + match.captured(3).toInt();
    annotations.push_back({number, static_cast<size_t>(match.capturedStart()),
                           *parseEnum<Severity>(match.captured(1).toStdString()),
                           word == "unknown" ? 0 : target, match.captured(3).toStdString(),
                           match.hasCaptured(2) ? "" : match.captured(5).toLatin1().toStdString()});
  }
  return annotations;
}

CheckedOutput pairDiagnostics(std::string_view text, const std::vector<Diagnostic> &complaints,
                              std::vector<Diagnostic> emitted) {
  std::vector<std::string_view> lines = splitLines(text);
  std::set<int> breaks{0, INT32_MAX};
  for (int at = 0; at < std::ssize(lines); ++at)
    if (isSectionBreak(lines[at]))
      breaks.insert(at + 1);
  std::set<int> unmet;
  for (const Diagnostic &complaint : complaints)
    if (saysNotProduced(complaint))
      unmet.insert(complaint.line);

  CheckedOutput output{.kind = CheckedOutput::Kind::Diagnostics};
  EmittedDiagnostics actual(std::move(emitted));
  std::vector<DiagnosticAnnotation> annotations = findDiagnosticAnnotations(text);
  for (const DiagnosticAnnotation &annotation : annotations) {
    LitCheck &check = output.checks.emplace_back(LitCheck{
        annotation.line, std::string(trim(lines[annotation.line - 1].substr(annotation.start)))});
    if (unmet.contains(annotation.line))
      continue;
    auto match = actual.take(annotation.target, annotation.severity, annotation.wanted);
    if (match)
      check.matches = {*match};
    // A tool that complains may have stopped early, and only a tool that does not has met them all.
    if (match || complaints.empty())
      check.state = LitCheck::State::Matched;
  }
  for (size_t at = 0; at < annotations.size(); ++at) {
    LitCheck &check = output.checks[at];
    if (!unmet.contains(check.line))
      continue;
    auto sectionEnd = breaks.upper_bound(check.line);
    auto miss = actual.takeNearest(annotations[at].target, *std::prev(sectionEnd), *sectionEnd);
    check.state = LitCheck::State::Failed;
    check.message = "it was not produced on line " + std::to_string(annotations[at].target);
    check.place = miss.value_or(OutputSpan());
    check.miss = miss ? LitCheck::Miss::Similar : LitCheck::Miss::None;
  }
  addUnexpected(complaints, actual, output.checks);
  std::ranges::sort(output.checks, {}, &LitCheck::line);
  output.lines = std::move(actual.lines);
  return output;
}

} // namespace passlight::tools
