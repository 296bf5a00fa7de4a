#include "core/tools/lit/FileCheckOutput.h"

#include "core/support/Text.h"

#include <QRegularExpression>

#include <charconv>
#include <map>

namespace passlight::tools {
namespace {

int leadingNumberOf(std::string_view text) {
  int number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

/// FileCheck counts columns after it has made each run of blanks one space.
int columnInOriginal(std::string_view line, int column, const FileCheckFlags &flags) {
  size_t at = 0;
  for (; column > 0 && at < line.size(); --column)
    at = flags.hasStrictWhitespace ? at + 1 : std::max(line.find_first_not_of(" \t", at), at + 1);
  return static_cast<int>(std::min(at, line.size()));
}

/// One line under a line of FileCheck's dump, such as "next:9'0   X~~~ error: no match found".
struct CheckAnnotation {
  char marker = ' ';
  OutputSpan span;
  std::string_view note;
};

CheckAnnotation readAnnotation(std::string_view marks, int line, const CheckedOutput &output) {
  size_t start = std::min(marks.find_first_not_of(' '), marks.size());
  size_t end = std::min(marks.find(' ', start), marks.size());
  if (start == end || std::string_view("^X!?~").find(marks[start]) == npos)
    return {.note = trim(marks)};
  std::string_view text =
      line <= std::ssize(output.lines) ? output.lines[line - 1] : std::string_view();
  int first = columnInOriginal(text, static_cast<int>(start), output.flags);
  int last = columnInOriginal(text, static_cast<int>(end), output.flags);
  return {marks[start], {line, first, last - first}, trim(marks.substr(end))};
}

void annotate(LitCheck &check, const CheckAnnotation &annotation, bool isNegative) {
  using Miss = LitCheck::Miss;
  using State = LitCheck::State;
  auto [marker, span, note] = annotation;
  if (note.starts_with("error: ")) {
    check.state = State::Failed;
    check.message = note.substr(7);
    check.place = span;
    check.miss = marker != '!' ? Miss::SearchStart : isNegative ? Miss::Excluded : Miss::WrongLine;
  } else if (marker == '?') {
    check.place = span;
    check.miss = Miss::Similar;
  } else if (marker == '!' || marker == '~') {
    // This is a match that CHECK-DAG has discarded, or the rest of a range.
  } else if (!note.empty()) {
    check.notes.emplace_back(note);
  } else if (marker == '^') {
    // A label is matched twice: once to find its block, and once as the block's last check.
    if (check.matches.empty() || check.matches.back() != span)
      check.matches.push_back(span);
    check.state = check.state == State::Failed ? State::Failed : State::Matched;
  } else if (marker == 'X' && check.state == State::NotReached) {
    check.state = State::Absent;
    check.place = span;
  }
}

/// Shows the rest of the line for a miss, of which FileCheck marks only the start.
void widenMiss(LitCheck &check, const std::vector<std::string> &lines) {
  OutputSpan &place = check.place;
  if (check.miss != LitCheck::Miss::SearchStart && check.miss != LitCheck::Miss::Similar)
    return;
  // A search that starts at the end of a line has nothing to show there.
  if (place.line < std::ssize(lines) && place.column >= std::ssize(lines[place.line - 1]))
    place = {place.line + 1};
  if (place.line > std::ssize(lines))
    place = {};
  else
    place.length = static_cast<int>(lines[place.line - 1].size()) - place.column;
}

size_t startOfDump(std::string_view printed) { return printed.find("\n<<<<<<\n"); }

} // namespace

std::vector<CheckDirective> findCheckDirectives(std::string_view text,
                                                const FileCheckFlags &flags) {
  auto anyOf = [](const std::vector<std::string> &words) {
    QStringList escaped;
    for (const std::string &word : words)
      escaped += QRegularExpression::escape(QString::fromLatin1(word.c_str()));
    return "(" + escaped.join('|') + ")";
  };
  QRegularExpression directive(
      "(?<![\\w-])(?:" + anyOf(flags.commentPrefixes) + "|" + anyOf(flags.prefixes) +
      R"((-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?(?:\{[A-Z, ]+\})?):)");
  std::vector<CheckDirective> directives;
  int number = 0;
  for (std::string_view line : splitLines(text)) {
    ++number;
    // In Latin-1, each byte is one character, so offsets need no conversion.
    QRegularExpressionMatch match = directive.match(QString::fromLatin1(QByteArrayView(line)));
    if (match.capturedLength(2) > 0)
      directives.push_back({number, static_cast<size_t>(match.capturedStart()),
                            static_cast<size_t>(match.capturedEnd() - 1),
                            match.captured(2).toStdString(), match.captured(3).toStdString()});
  }
  return directives;
}

FileCheckFlags readFileCheckFlags(const std::vector<std::string> &arguments) {
  FileCheckFlags flags;
  for (size_t at = 0; at < arguments.size(); ++at) {
    QString argument = QString::fromStdString(arguments[at]);
    if (!argument.startsWith('-'))
      continue;
    QString name = argument.section('=', 0, 0).mid(argument.startsWith("--") ? 2 : 1);
    QString value = argument.section('=', 1);
    bool isOn = value != "0" && value.toLower() != "false";
    if (name == "strict-whitespace")
      flags.hasStrictWhitespace = isOn;
    if (name == "match-full-lines")
      flags.matchesFullLines = isOn;
    if (name != "check-prefix" && name != "check-prefixes" && name != "comment-prefixes")
      continue;
    if (!argument.contains('=') && at + 1 < arguments.size())
      value = QString::fromStdString(arguments[++at]);
    for (const QString &prefix : value.split(',', Qt::SkipEmptyParts))
      (name == "comment-prefixes" ? flags.commentPrefixes : flags.prefixes)
          .push_back(prefix.toStdString());
  }
  if (flags.prefixes.empty())
    flags.prefixes = {"CHECK"};
  if (flags.commentPrefixes.empty())
    flags.commentPrefixes = {"COM", "RUN"};
  return flags;
}

CheckedOutput readAnnotations(std::string_view checkText, const FileCheckFlags &flags,
                              std::string_view input, std::string_view printed) {
  CheckedOutput output{.flags = flags};
  for (std::string_view line : splitLines(input))
    output.lines.emplace_back(line.substr(0, line.size() - line.ends_with('\r')));
  std::map<int, LitCheck> checks;
  std::vector<std::string_view> checkLines = splitLines(checkText);
  for (const CheckDirective &directive : findCheckDirectives(checkText, flags))
    checks[directive.line] = {
        directive.line, std::string(trim(checkLines[directive.line - 1].substr(directive.start)))};
  std::vector<LitCheck> implicit;
  size_t margin = npos;
  int inputLine = 0;
  for (std::string_view line :
       splitLines(printed.substr(std::min(startOfDump(printed), printed.size())))) {
    size_t colon = line.find(':');
    if (int number = leadingNumberOf(trim(line)); number > 0 && colon != npos) {
      inputLine = number;
      margin = colon + 2;
      continue;
    }
    if (colon == npos || margin >= line.size() || line.starts_with("eof:"))
      continue;
    CheckAnnotation annotation = readAnnotation(line.substr(margin), inputLine, output);
    auto check = checks.find(leadingNumberOf(line.substr(colon + 1)));
    if (check != checks.end())
      annotate(check->second, annotation, line.starts_with("not:"));
    else if (line.starts_with("not:imp") && annotation.note.starts_with("error: "))
      annotate(implicit.emplace_back(LitCheck{.text = "--implicit-check-not"}), annotation, true);
  }
  for (auto &[line, check] : checks) {
    widenMiss(check, output.lines);
    output.checks.push_back(std::move(check));
  }
  output.checks.insert(output.checks.end(), implicit.begin(), implicit.end());
  return output;
}

std::string_view withoutAnnotations(std::string_view printed) {
  size_t dump = startOfDump(printed);
  return printed.substr(0, dump == npos ? npos : printed.rfind("\nInput file: ", dump));
}

} // namespace passlight::tools
