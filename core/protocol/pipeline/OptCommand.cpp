#include "core/protocol/pipeline/OptCommand.h"

#include "core/protocol/pipeline/ShellCommand.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"

#include <algorithm>
#include <cctype>

namespace passlight::protocol {

using Words = std::vector<std::string>;

/// Drops prompts, lit's "// RUN:" prefixes and line continuations.
static std::string joinLines(std::string_view text) {
  std::string joined;
  for (std::string_view line : splitLines(text)) {
    line = trim(line);
    for (std::string_view prefix : {"//", "RUN:", "$ "})
      if (line.starts_with(prefix))
        line = trim(line.substr(prefix.size()));
    if (line.ends_with('\\'))
      line.remove_suffix(1);
    joined.append(line) += ' ';
  }
  return joined;
}

static void readFlags(const Words &words, const PassCatalog &catalog, OptCommand &command) {
  for (size_t at = 0; at < words.size(); ++at) {
    std::string_view flag = words[at];
    size_t dashes = flag.find_first_not_of('-');
    if (dashes == 0 || dashes == npos)
      continue;
    flag.remove_prefix(dashes);
    size_t equals = flag.find('=');
    std::string name(flag.substr(0, equals));
    std::string value(equals == npos ? "" : flag.substr(equals + 1));

    bool isPipeline = name == "pass-pipeline" || name == "p";
    bool isPlugin = name == "load-pass-plugin" || name == "load-dialect-plugin";
    if ((isPipeline || isPlugin) && value.empty() && at + 1 < words.size())
      value = words[++at];
    if (isPlugin) {
      Toolchain &named = command.toolchain;
      (name == "load-pass-plugin" ? named.passPlugins : named.dialectPlugins).push_back(value);
    } else if (isPipeline) {
      command.pipeline.append(parsePipeline(value));
    } else if (name == "allow-unregistered-dialect") {
      command.allowUnregisteredDialects = true;
    } else if (catalog.find(name)) {
      command.pipeline.append(PassStep{.pass = name, .options = value});
    } else if (name != "o") {
      command.ignoredFlags.push_back(words[at]);
    }
  }
}

OptCommand readOptTools(std::string_view line, const PassCatalog &catalog) {
  ShellLine parsed = parseShellLine(line);
  if (parsed.openQuote)
    throw InputError(std::string("the command line has a ") + parsed.openQuote +
                     " that is not closed");
  OptCommand command;
  std::vector<ShellCommand> writers;
  for (const ShellCommand &each : parsed.commands) {
    // A command that does not go on with the IR of those before it begins another pipeline.
    if (each.link != ShellLink::Pipe && !command.pipeline.empty() && !readsOutputOf(each, writers))
      break;
    writers = {each};
    Words words(
        std::ranges::find_if(
            each.words, [](const std::string &word) { return word != "not" && word != "--crash"; }),
        each.words.end());
    std::string program = words.empty() ? "" : words.front();
    if (!program.starts_with('-') && program.find("opt") == npos)
      continue;
    readFlags(words, catalog, command);
    std::string name = program.substr(program.rfind('/') + 1);
    if (command.toolchain.optTool.empty() && !program.starts_with('-') && name != "mlir-opt" &&
        name != "mlir-opt-22" && name != "passlight-opt")
      command.toolchain.optTool = program;
  }
  return command;
}

OptCommand parseOptCommand(std::string_view text, const PassCatalog &catalog) {
  std::string line = joinLines(text);
  std::string_view start = trim(line);
  std::string_view firstName = start.substr(0, start.find_first_of(" ({,"));
  if (catalog.find(firstName) || trim(start.substr(firstName.size())).starts_with('('))
    return {.pipeline = parsePipeline(line)};

  OptCommand command = readOptTools(line, catalog);
  if (command.pipeline.empty() && command.toolchain.files().empty())
    throw InputError("found no passes: expected an mlir-opt command line, or a pipeline such as "
                     "builtin.module(canonicalize,cse)");
  return command;
}

std::string quoteForShell(std::string_view word) {
  auto isPlain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("_-./=").find(static_cast<char>(c)) != npos;
  };
  if (std::ranges::all_of(word, isPlain))
    return std::string(word);
  std::string quoted = "'";
  for (char c : word)
    quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string printOptCommand(std::string_view program, std::string_view file,
                            const OptCommand &command) {
  const std::string &tool = command.toolchain.optTool;
  Words words{quoteForShell(tool.empty() ? program : tool)};
  if (!file.empty())
    words.push_back(quoteForShell((file.starts_with('-') ? "./" : "") + std::string(file)));
  if (command.allowUnregisteredDialects)
    words.emplace_back("--allow-unregistered-dialect");
  for (const std::string &flag : command.toolchain.pluginFlags())
    words.push_back(quoteForShell(flag));
  words.push_back("--pass-pipeline=" + quoteForShell(printPipeline(command.pipeline)));
  for (const std::string &argument : command.toolchain.toolArguments)
    words.push_back(quoteForShell(argument));
  return join(words, " ");
}

} // namespace passlight::protocol
