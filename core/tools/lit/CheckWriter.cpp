#include "core/tools/lit/CheckWriter.h"

#include "core/protocol/pipeline/TestFiles.h"
#include "core/support/Text.h"
#include "core/tools/lit/ExpectedDiagnostics.h"

#include <QRegularExpression>

namespace passlight::tools {
namespace {

QString asLatin1(std::string_view bytes) { return QString::fromLatin1(QByteArrayView(bytes)); }

/// Matches a line that defines a function or a module, up to the character after its name.
QRegularExpressionMatch matchDefinition(std::string_view line) {
  static const QRegularExpression definition(
      R"(^\s*(?:\w+\.)*(?:func|module|named_sequence) +(?:\w+ +)*@("[^"]*"|[\w$.-]+).?)");
  return line.find('@') == npos ? QRegularExpressionMatch() : definition.match(asLatin1(line));
}

/// The lines of a test, counted from 0, as they are being edited.
class EditedTest {
public:
  EditedTest(std::string_view text, const CheckRewrite &rewrite)
      : original(splitLines(text)), comment(rewrite.comment),
        annotations(findDiagnosticAnnotations(text)), lines(original.begin(), original.end()) {
    for (const DiagnosticAnnotation &annotation : annotations)
      annotated.insert(annotation.line - 1);
    for (const CheckDirective &directive : findCheckDirectives(text, rewrite.output.flags))
      if (std::ranges::count(rewrite.prefixes, directive.prefix) > 0)
        remove(directive);
    for (int at = 0; at < size(); ++at) {
      if (isSectionBreak(original[at]))
        sectionStarts.push_back(at + 1);
      else if (QRegularExpressionMatch match = matchDefinition(original[at]); match.hasMatch())
        definitions[match.captured(1)].insert(at);
    }
  }

  int size() const { return static_cast<int>(lines.size()); }
  int sectionCount() const { return static_cast<int>(sectionStarts.size()); }
  int startOfSection(int section) const {
    return section < sectionCount() ? sectionStarts[section] : size() + 1;
  }

  /// Returns the section's first line of IR, or else its end.
  int firstCodeLine(int section) const {
    int at = startOfSection(section);
    while (at < startOfSection(section + 1) - 1 && !isCode(at))
      ++at;
    return at;
  }

  std::optional<int> findDefinition(const QString &name, int from, int end) const {
    auto named = definitions.find(name);
    if (named == definitions.end())
      return std::nullopt;
    auto found = named->second.lower_bound(from);
    return found != named->second.end() && *found < end ? std::optional(*found) : std::nullopt;
  }

  /// Returns the place for checks among the comments above a line: where the old ones began, or
  /// else just above the line and its expected diagnostics.
  int placeAbove(int line) const {
    int place = line;
    while (place > 0 && annotated.contains(place - 1) && !isCode(place - 1))
      --place;
    for (int at = place - 1; at >= 0 && !isCode(at) && !isSectionBreak(original[at]); --at)
      place = lines[at] ? place : at;
    return place;
  }

  void insertBefore(int line, const std::string &check) {
    std::string_view next = line < size() ? original[line] : "";
    size_t indent = trim(next).empty() ? 0 : next.find_first_not_of(" \t");
    inserted[line].push_back(std::string(next.substr(0, indent)) + comment + ' ' + check);
  }

  std::string print() {
    std::vector<std::string> printed;
    std::vector<int> newIndex;
    for (int at = 0; at <= size(); ++at) {
      if (auto checks = inserted.find(at); checks != inserted.end())
        printed.insert(printed.end(), checks->second.begin(), checks->second.end());
      newIndex.push_back(static_cast<int>(printed.size()));
      if (at == size() || !lines[at])
        continue;
      // A paragraph of checks goes with one of the blank lines around it.
      if (!lines[at]->empty() || at == 0 || lines[at - 1] || printed.empty() ||
          !printed.back().empty())
        printed.push_back(*lines[at]);
    }
    while (!lines.empty() && !lines.back() && !printed.empty() && printed.back().empty())
      printed.pop_back();
    for (const DiagnosticAnnotation &each : annotations) {
      if (each.offset.empty() || each.target < 1 || each.target > size() ||
          lines[each.line - 1] != original[each.line - 1])
        continue;
      int offset = newIndex[each.target - 1] - newIndex[each.line - 1];
      std::string &line = printed[newIndex[each.line - 1]];
      line.replace(line.find('@', each.start) + 1, each.offset.size(),
                   (offset < 0 ? "" : "+") + std::to_string(offset));
    }
    return join(printed, "\n") + '\n';
  }

private:
  bool isCode(int line) const {
    std::string_view text = trim(original[line]);
    return !text.empty() && !text.starts_with(comment);
  }

  /// Whatever stands before the directive stays, be it IR or the user's words.
  void remove(const CheckDirective &directive) {
    std::string_view before = original[directive.line - 1].substr(0, directive.start);
    before = before.substr(0, before.find_last_not_of(" \t" + comment) + 1);
    lines[directive.line - 1] = before.empty() ? std::nullopt : std::optional(std::string(before));
  }

  std::vector<std::string_view> original;
  std::string comment;
  std::vector<DiagnosticAnnotation> annotations;
  /// A line that has been removed is empty.
  std::vector<std::optional<std::string>> lines;
  std::set<int> annotated;
  std::vector<int> sectionStarts{0};
  std::map<QString, std::set<int>> definitions;
  std::map<int, std::vector<std::string>> inserted;
};

class CheckLineWriter {
public:
  CheckLineWriter(std::string_view text, const CheckRewrite &rewrite)
      : rewrite(rewrite), flags(rewrite.output.flags), test(text, rewrite),
        followsSections(std::ranges::count_if(rewrite.output.lines, isSectionBreak) + 1 ==
                        test.sectionCount()) {
    QStringList prefixes;
    for (const std::string &prefix : rewrite.allPrefixes)
      prefixes += QRegularExpression::escape(asLatin1(prefix));
    directive.setPattern("(?<![\\w-])((?:" + prefixes.join('|') + R"()(?:[-_][\w-]+)?):)");
    auto escaped = [](const std::string &path) {
      return QRegularExpression::escape(asLatin1(path));
    };
    sourceLine.setPattern(escaped(rewrite.result.sourcePath) + R"(("?):\d+)");
    paths.setPattern(escaped(rewrite.result.sourcePath) + '|' +
                     escaped(rewrite.result.scratchFolder) + R"([^\s:"]*)");
  }

  std::string write() {
    enterSection(0);
    bool isInResources = false;
    for (int number = 1; number <= std::ssize(rewrite.output.lines); ++number) {
      std::string_view line = rewrite.output.lines[number - 1];
      // Resources can be very long, and no pass is tested by them.
      isInResources = line == "{-#" || (isInResources && line != "#-}");
      if (isSectionBreak(line) && followsSections)
        enterSection(section + 1);
      QRegularExpressionMatch definition = matchDefinition(line);
      if (definition.hasMatch())
        enterDefinition(definition.captured(1));
      if (auto anchor = rewrite.anchors.find(number); anchor != rewrite.anchors.end())
        afterAnchor = std::max(afterAnchor, anchor->second.second);
      if (rewrite.anchors.contains(number) || trim(line).empty() || isSectionBreak(line) ||
          isInResources || line == "#-}")
        followsCheck = false;
      else
        describe(line, number, definition.hasMatch() ? definition.capturedEnd() : 0);
    }
    return test.print();
  }

private:
  void enterSection(int next) {
    section = next;
    searchFrom = test.startOfSection(section);
    place = std::max(place, test.placeAbove(test.firstCodeLine(section)));
    bound.clear();
  }

  void enterDefinition(const QString &name) {
    bound.clear();
    int end = followsSections ? test.startOfSection(section + 1) : test.size();
    if (std::optional<int> line = test.findDefinition(name, searchFrom, end)) {
      searchFrom = *line + 1;
      place = std::max(place, test.placeAbove(*line));
    }
  }

  /// Hides what would be a directive or a section break in the test, and what varies between runs.
  std::string patternOf(std::string_view text) {
    QString pattern = asLatin1(checkPatternFor(text, bound));
    pattern.replace(sourceLine, "{{.*}}\\1:{{[0-9]+}}").replace(paths, "{{.*}}");
    pattern.replace(directive, "\\1{{:}}").replace("expected-", "expected{{-}}");
    return pattern.replace("// ---", "// {{-}}--").toLatin1().toStdString();
  }

  /// `nameEnd` is where the name of a function ends in the line, or 0.
  void describe(std::string_view line, int number, size_t nameEnd) {
    auto nextAnchor = rewrite.anchors.upper_bound(number);
    int at = std::max(place, afterAnchor);
    if (nextAnchor != rewrite.anchors.end())
      at = std::min(at, nextAnchor->second.first - 1);
    // A label has no variables, and would cut the remaining checks off from their lines.
    size_t value = line.find('%');
    bool isLabel = nameEnd > 0 && rewrite.anchors.empty() &&
                   (value == npos || (!flags.matchesFullLines && value >= nameEnd));
    if (!isLabel) {
      add(at, followsCheck ? "-NEXT" : "", patternOf(line));
    } else if (value == npos) {
      add(at, "-LABEL", patternOf(line));
    } else {
      add(at, "-LABEL", patternOf(line.substr(0, nameEnd)));
      add(at, "-SAME", "    " + patternOf(line.substr(nameEnd)));
    }
    followsCheck = true;
  }

  void add(int at, const std::string &suffix, const std::string &pattern) {
    // FileCheck refuses a prefix that has no checks.
    const std::string &prefix = rewrite.prefixes[count < rewrite.prefixes.size() ? count : 0];
    ++count;
    bool isExact = flags.hasStrictWhitespace && flags.matchesFullLines;
    std::string padding(std::string_view("-LABEL ").size() - suffix.size(), ' ');
    test.insertBefore(at, prefix + suffix + ':' + (isExact ? "" : padding) + pattern);
  }

  const CheckRewrite &rewrite;
  const FileCheckFlags &flags;
  EditedTest test;
  /// Whether the output has a part for each section of the test.
  bool followsSections;
  QRegularExpression directive, sourceLine, paths;
  int section = 0;
  /// The lines of the test at which the next function is looked for, the next check goes, and the
  /// remaining checks of the output so far have ended.
  int searchFrom = 0;
  int place = 0;
  int afterAnchor = 0;
  std::set<std::string> bound;
  bool followsCheck = false;
  size_t count = 0;
};

} // namespace

std::string rewriteChecks(std::string_view text, const CheckRewrite &rewrite) {
  return CheckLineWriter(text, rewrite).write();
}

std::string withoutChecksOf(std::string_view text, const FileCheckFlags &flags,
                            const std::vector<std::string> &prefixes) {
  std::vector<std::string_view> original = splitLines(text);
  std::vector<std::string> lines(original.begin(), original.end());
  for (const CheckDirective &directive : findCheckDirectives(text, flags)) {
    std::string &line = lines[directive.line - 1];
    if (std::ranges::count(prefixes, directive.prefix) > 0 || directive.suffix == "-EMPTY" ||
        directive.suffix == "-NOT")
      line.erase(directive.start);
    else if (directive.suffix == "-NEXT" || directive.suffix == "-SAME")
      line.erase(directive.start + directive.prefix.size(), directive.suffix.size());
  }
  return join(lines, "\n") + '\n';
}

} // namespace passlight::tools
