#include "core/protocol/pipeline/TestFiles.h"

#include "core/protocol/pipeline/LitScript.h"
#include "core/protocol/pipeline/ShellCommand.h"
#include "core/support/Bytes.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"

#include <algorithm>
#include <filesystem>
#include <span>

namespace passlight::protocol {

constexpr std::string_view reproducerKey = "mlir_reproducer:";

/// Returns the string after "pipeline:", with MLIR's backslash escapes decoded.
static std::optional<std::string> reproducerPipelineIn(std::string_view text) {
  size_t metadata =
      findText(text, reproducerKey) == npos ? npos : text.rfind("{-#", text.rfind(reproducerKey));
  size_t key = metadata == npos ? npos : text.find("pipeline:", text.find(reproducerKey, metadata));
  if (key == npos)
    return std::nullopt;
  std::string pipeline;
  size_t quote = text.find('"', key);
  for (size_t at = quote + 1; quote != npos && at + 2 < text.size() && text[at] != '"'; ++at) {
    bool isHex = text[at] == '\\' && std::isxdigit(static_cast<unsigned char>(text[at + 1]));
    at += text[at] == '\\';
    pipeline += isHex ? static_cast<char>(std::stoi(std::string(text.substr(at++, 2)), nullptr, 16))
                      : text[at];
  }
  return pipeline;
}

/// Returns the last command, after the earlier ones that write its input, as in a round trip by %t.
static std::string commandWithItsSources(std::span<const RunLine> runs) {
  std::string text = runs.back().command;
  std::vector<ShellCommand> reader = parseShellLine(text).commands;
  for (size_t at = runs.size() - 1; at-- > 0 && !reader.empty();) {
    std::vector<ShellCommand> earlier = parseShellLine(runs[at].command).commands;
    if (!readsOutputOf(reader.front(), earlier))
      continue;
    text.insert(0, runs[at].command + " && ");
    reader = std::move(earlier);
  }
  return text;
}

static OptCommand readRunCommand(std::string_view text, const PassCatalog &catalog,
                                 const std::string &file) {
  std::error_code error;
  std::filesystem::path path = std::filesystem::absolute(file, error);
  LitPaths paths{path, path.parent_path()};
  OptCommand command = readOptTools(text, catalog);
  command.pipeline = command.pipeline.edited(
      [&](PassStep &step) { step.options = expandLitPaths(step.options, paths); });
  for (auto *plugins : {&command.toolchain.dialectPlugins, &command.toolchain.passPlugins})
    for (std::string &plugin : *plugins)
      plugin = expandLitPaths(plugin, paths);
  command.toolchain.optTool = expandLitPaths(command.toolchain.optTool, paths);
  return command;
}

OptCommand commandOfRunLine(const std::vector<RunLine> &runs, size_t index,
                            const PassCatalog &catalog, const std::string &file) {
  return readRunCommand(commandWithItsSources(std::span(runs).first(index + 1)), catalog, file);
}

std::optional<OptCommand> findOwnCommand(std::string_view text, const PassCatalog &catalog,
                                         const std::string &file) {
  if (std::optional<std::string> pipeline = reproducerPipelineIn(text))
    return OptCommand{parsePipeline(*pipeline)};
  std::optional<OptCommand> foreign;
  LitScript script = readLitScript(text, [](std::string_view) { return false; });
  for (const RunLine &run : script.runs) {
    // lit finds "RUN:" in a string too, but a file with only such a one is not meant as a test.
    if (!trim(run.leader).starts_with("//"))
      continue;
    OptCommand read = readRunCommand(run.command, catalog, file);
    if (!read.pipeline.empty())
      return read;
    if (!foreign && !read.toolchain.files().empty())
      foreign = read;
  }
  return foreign;
}

bool isSectionBreak(std::string_view line) { return trim(line) == "// -----"; }

int countSections(std::string_view text) {
  if (text.find("// -----") == npos)
    return 1;
  return 1 + static_cast<int>(std::ranges::count_if(splitLines(text), isSectionBreak));
}

std::string keepSection(std::string_view text, int section) {
  if (int count = countSections(text); section < 1 || section > count)
    throw InputError("there is no section " + std::to_string(section) + ": they go from 1 to " +
                     std::to_string(count));
  std::string kept;
  int current = 1;
  for (std::string_view line : splitLines(text)) {
    current += isSectionBreak(line);
    kept.append(current == section ? line : "") += '\n';
  }
  return kept;
}

static std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string withoutReproducer(std::string_view text) {
  std::string kept;
  bool isInside = false;
  for (std::string_view line : splitLines(text)) {
    isInside |= trim(line).starts_with(reproducerKey);
    if (!isInside)
      kept.append(line) += '\n';
    else if (trim(line) == "}" && kept.ends_with(",\n"))
      kept.erase(kept.size() - 2, 1);
    isInside &= !trim(line).starts_with('}');
  }
  kept = replaced(kept, "{-#\n  external_resources: {\n  }\n#-}\n", "");
  return kept.erase(kept.find_last_not_of(" \t\r\n") + 1) + '\n';
}

/// Returns whether the character at `at` completes a keyword, which lit finds anywhere in a line.
static bool endsLitKeyword(std::string_view text, size_t at) {
  constexpr std::array<std::string_view, 7> keywords{
      "RUN:", "XFAIL:", "REQUIRES:", "UNSUPPORTED:", "ALLOW_RETRIES:", "DEFINE:", "END."};
  return (text[at] == ':' || text[at] == '.') &&
         std::ranges::any_of(keywords, [before = text.substr(0, at + 1)](std::string_view keyword) {
           return before.ends_with(keyword);
         });
}

/// Returns printed IR in which lit finds no directive. In a string, an escape means the same to
/// MLIR. A keyword elsewhere, as in the symbol `@END.0`, is put out of lit's reach by an END line.
static std::string hideFromLit(std::string_view printed) {
  std::string ir = withoutReproducer(printed);
  std::string hidden;
  bool isInString = false;
  bool needsEnd = false;
  for (size_t at = 0; at < ir.size(); ++at) {
    bool isKeyword = endsLitKeyword(ir, at);
    needsEnd |= isKeyword && !isInString;
    isInString = ir[at] != '\n' && isInString != (ir[at] == '"');
    if (isKeyword && isInString)
      hidden += escapeByte(ir[at]);
    else
      hidden += ir[at];
    // An escaped quote does not end its string.
    if (isInString && ir[at] == '\\' && (ir[at + 1] == '"' || ir[at + 1] == '\\'))
      hidden += ir[++at];
  }
  return (needsEnd ? "// END.\n\n" : "\n") + hidden;
}

/// Prints the command for use in a comment, which a line end in an option would otherwise end.
static std::string printCommandOnOneLine(const TestCase &test) {
  std::string line = printOptCommand(test.program, "", test.command);
  std::ranges::replace_if(line, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
  return line;
}

std::string printWithRunLine(const TestCase &test, std::string_view checker) {
  std::string line = replaced(printCommandOnOneLine(test), "%", "%%");
  return "// RUN: " + line.insert(line.find(" --"), " %s") + std::string(checker) + '\n' +
         hideFromLit(test.input);
}

std::string checkPatternFor(std::string_view line, std::set<std::string> &bound) {
  auto isInName = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  std::string pattern;
  std::set<std::string> boundHere;
  bool isInString = false;
  for (size_t at = 0; at < line.size(); ++at) {
    char letter = line[at];
    char next = at + 1 < line.size() ? line[at + 1] : '\0';
    isInString ^= letter == '"';
    if (letter == '%' && !isInString && isInName(next)) {
      size_t end = std::find_if_not(line.begin() + at + 1, line.end(), isInName) - line.begin();
      std::string name = "V_" + std::string(line.substr(at + 1, end - at - 1));
      // FileCheck can refer back to only the first nine variables of the line that binds them.
      if (boundHere.contains(name))
        pattern += "%{{[A-Za-z0-9_]+}}";
      else if (bound.insert(name).second)
        pattern += "%[[" + *boundHere.insert(name).first + ":[A-Za-z0-9_]+]]";
      else
        pattern += "%[[" + name + "]]";
      at = end - 1;
    } else if ((letter == '[' && next == '[') || (letter == '{' && (next == '{' || next == '['))) {
      pattern += std::string("{{\\") + letter + "}}";
    } else if (endsLitKeyword(line, at)) {
      // An attribute of an unregistered dialect is printed as the test has it, with its escape.
      pattern += std::string("{{([") + letter + "]|\\" + escapeByte(letter) + ")}}";
    } else {
      pattern += letter;
    }
  }
  return pattern;
}

std::string printLitTest(const TestCase &test, std::string_view output) {
  std::string prefix = "CHECK";
  while (test.input.find(prefix) != npos || output.find(prefix) != npos)
    prefix += 'X';
  std::string checks;
  std::set<std::string> bound;
  bool followsCheck = false;
  std::string expected = withoutReproducer(output);
  for (std::string_view line : splitLines(expected)) {
    // Resources can be very long, and no pass is tested by them.
    if (line == "{-#")
      break;
    if (line.find(".func ") != npos)
      bound.clear();
    if (!trim(line).empty())
      checks += "// " + prefix + (followsCheck ? "-NEXT: " : ":      ") +
                checkPatternFor(line, bound) + '\n';
    followsCheck = !trim(line).empty();
  }
  std::string flags = prefix == "CHECK" ? "" : " --check-prefix=" + prefix;
  return printWithRunLine(test, " | FileCheck %s" + flags) + '\n' + checks;
}

std::string printReproducer(const TestCase &test) {
  std::string pipeline;
  std::string printed = printPipeline(test.command.pipeline);
  for (size_t at = 0; at < printed.size(); ++at) {
    char byte = printed[at];
    bool isSpecial = byte == '\\' || byte == '"' || std::iscntrl(static_cast<unsigned char>(byte));
    pipeline += isSpecial || endsLitKeyword(printed, at) ? escapeByte(byte) : std::string(1, byte);
  }
  std::string line = printCommandOnOneLine(test);
  line.erase(line.find(" --pass-pipeline="));
  return "// " + line.insert(std::min(line.find(" --"), line.size()), " --run-reproducer") +
         " FILE\n" + hideFromLit(test.input) +
         "\n{-#\n  external_resources: {\n    mlir_reproducer: {\n      pipeline: \"" + pipeline +
         "\",\n      disable_threading: true,\n      verify_each: true\n    }\n  }\n#-}\n";
}

} // namespace passlight::protocol
