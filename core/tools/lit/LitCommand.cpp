#include "core/tools/lit/LitCommand.h"

#include "core/protocol/pipeline/NamedFiles.h"
#include "core/protocol/pipeline/PassGuard.h"
#include "core/support/InputError.h"
#include "core/support/Text.h"

#include <QRegularExpression>

#include <filesystem>
#include <span>

namespace passlight::tools {
namespace {

/// `Plain` and `Valued` flags are harmless, and the value of a `Valued` one may be the next word.
enum class FlagUse : uint8_t { Plain, Valued, Reads, Writes, Pipeline, Plugin };

struct KnownFlags {
  FlagUse use;
  /// The names, each between spaces.
  std::string_view names;
};

constexpr KnownFlags knownOptFlags[] = {
    {FlagUse::Plain,
     " allow-unregistered-dialect color dump-pass-pipeline elide-resource-data-from-bytecode"
     " emit-bytecode help list-passes mlir-disable-diagnostic-notes mlir-disable-threading"
     " mlir-pass-pipeline-local-reproducer mlir-pass-statistics mlir-pretty-debuginfo"
     " mlir-print-assume-verified mlir-print-debug-counter mlir-print-debuginfo"
     " mlir-print-ir-after-all mlir-print-ir-after-change mlir-print-ir-after-failure"
     " mlir-print-ir-before-all mlir-print-ir-module-scope mlir-print-local-scope"
     " mlir-print-op-generic mlir-print-op-on-diagnostic mlir-print-skip-regions"
     " mlir-print-stacktrace-on-diagnostic mlir-print-unique-ssa-ids mlir-print-value-users"
     " mlir-timing mlir-use-nameloc-as-prefix mlir-very-unsafe-disable-verifier-on-parsing"
     " no-implicit-module show-dialects split-input-file verify-diagnostics verify-each"
     " verify-roundtrip version "},
    {FlagUse::Valued,
     " emit-bytecode-version log-mlir-actions-filter mlir-debug-counter"
     " mlir-diagnostic-verbosity-level mlir-elide-elementsattrs-if-larger"
     " mlir-elide-resource-strings-if-larger mlir-output-format mlir-pass-statistics-display"
     " mlir-print-elementsattrs-with-hex-if-larger mlir-print-ir-after mlir-print-ir-before"
     " mlir-timing-display output-split-marker remark-format remark-policy remarks-filter"
     " remarks-filter-analyse remarks-filter-failed remarks-filter-missed remarks-filter-passed "},
    {FlagUse::Reads, " irdl-file "},
    {FlagUse::Writes, " o log-actions-to mlir-generate-reproducer profile-actions-to"
                      " mlir-pass-pipeline-crash-reproducer remarks-output-file "},
    {FlagUse::Pipeline, " p pass-pipeline "},
    {FlagUse::Plugin, " load-dialect-plugin load-pass-plugin "}};

constexpr KnownFlags knownFileCheckFlags[] = {
    {FlagUse::Plain, " allow-deprecated-dag-overlap allow-empty allow-unused-prefixes color"
                     " enable-var-scope ignore-case match-full-lines strict-whitespace v vv "},
    {FlagUse::Valued, " check-prefix check-prefixes comment-prefixes dump-input dump-input-context"
                      " dump-input-filter implicit-check-not "},
    {FlagUse::Reads, " input-file "}};

std::optional<FlagUse> findFlagUse(std::span<const KnownFlags> known, const std::string &name) {
  for (const KnownFlags &flags : known)
    if (flags.names.find(' ' + name + ' ') != npos)
      return flags.use;
  return std::nullopt;
}

bool matchesForm(const QRegularExpression &form, std::string_view text) {
  return form.match(QString::fromLatin1(QByteArrayView(text))).hasMatch();
}

std::string_view baseNameOfProgram(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

size_t indexOfProgram(const std::vector<std::string> &words) {
  size_t at = 0;
  while (at + 1 < words.size() &&
         (words[at] == "not" || (at > 0 && words[at - 1] == "not" && words[at] == "--crash")))
    ++at;
  return at;
}

LitProgram chooseLitProgram(const std::string &name, const LitEnvironment &environment) {
  static const QRegularExpression fileCheck(R"(^FileCheck(-\d+)?$)");
  static const QRegularExpression optTool(R"(^[\w.+-]+-opt(-\d+)?$)");
  const Toolchain &toolchain = environment.toolchain;
  bool hasTool = !toolchain.optTool.empty();
  if (matchesForm(fileCheck, name))
    return LitProgram::FileCheck;
  if (hasTool && baseNameOfProgram(name) == baseNameOfProgram(toolchain.optTool))
    return LitProgram::UsersOpt;
  bool isOptTool = matchesForm(optTool, name);
  if (isOptTool && hasTool && !environment.namesUsersTool)
    return LitProgram::UsersOpt;
  if (name == "mlir-opt" || name == "mlir-opt-22" || name == "passlight-opt" ||
      (isOptTool && !hasTool && toolchain.hasPlugins()))
    return LitProgram::OwnOpt;
  if (matchesForm(optTool, baseNameOfProgram(name)))
    throw InputError("it runs " + name +
                     ", which a file cannot start; choose that as your opt tool to run it");
  throw InputError("it runs " + name + ", and only an opt tool and FileCheck are run");
}

class LitCommandPlanner {
public:
  LitCommandPlanner(const ShellCommand &written, const LitEnvironment &environment)
      : written(written), environment(environment) {}

  LitCommand plan() {
    const std::vector<std::string> &words = written.words;
    size_t at = indexOfProgram(words);
    command.link = written.link;
    command.name = words[at];
    command.negations = static_cast<int>(std::count(words.begin(), words.begin() + at, "not"));
    command.expectsCrash = std::cmp_less(command.negations, at);
    if (command.expectsCrash && command.negations > 1)
      throw InputError("it has 'not --crash' beside another 'not'");
    command.program = chooseLitProgram(command.name, environment);
    while (++at < words.size()) {
      if (words[at].size() > 1 && words[at].front() == '-')
        addFlag(at);
      else
        setOperand(expand(words[at]));
    }
    for (const ShellRedirect &redirect : written.redirects)
      addRedirect(redirect);
    if (isFileCheck() && command.operand.empty())
      throw InputError("its FileCheck has no file of checks");
    return command;
  }

private:
  bool isFileCheck() const { return command.program == LitProgram::FileCheck; }

  /// A pattern for FileCheck may have the name of a value, such as %arg0.
  std::string expand(std::string_view word, bool isPattern = false) const {
    std::string unknown;
    std::string expanded = expandLitPaths(word, environment.paths, &unknown);
    if (!unknown.empty() && (!isPattern || unknown.starts_with("%{")))
      throw InputError("it uses " + unknown + ", which the test does not define");
    return expanded;
  }

  std::string resolve(const std::string &path) const {
    return (std::filesystem::path(environment.workFolder) / path).lexically_normal();
  }

  std::string readable(const std::string &path) {
    if (path.find_first_of("*?") != npos && !std::filesystem::exists(resolve(path)))
      throw InputError("it has the wildcard " + path + ", which is not expanded");
    return command.filesRead.emplace_back(resolve(path));
  }

  std::string writable(const std::string &path) {
    if (path == "/dev/null")
      return path;
    if (!resolve(path).starts_with(environment.workFolder + '/'))
      throw InputError("it writes " + path + ", and a test may write only files such as %t");
    return command.filesWritten.emplace_back(resolve(path));
  }

  void setOperand(const std::string &word) {
    if (word.starts_with('@'))
      throw InputError("it takes more arguments from the response file " + word);
    if (std::exchange(hasOperand, true))
      throw InputError("it gives " + command.name + " a second file, " + word +
                       "; a flag's value needs an '='");
    command.operand = word == "-" ? "" : readable(word);
  }

  void addFlag(size_t &at) {
    static const QRegularExpression plainName(R"(^\w[\w.-]*\z)");
    const std::string &word = written.words[at];
    if (isFileCheck() && word.starts_with("-D") && word.size() > 2)
      return command.flags.push_back(expand(word, /*isPattern=*/true));
    size_t dashes = word.starts_with("--") ? 2 : 1;
    size_t equals = word.find('=');
    std::string name = expand(word.substr(0, equals)).substr(dashes);
    std::optional<FlagUse> use =
        isFileCheck() ? findFlagUse(knownFileCheckFlags, name) : findFlagUse(knownOptFlags, name);
    if (!matchesForm(plainName, name) || (isFileCheck() && !use))
      throw InputError("it gives " + command.name + " the unknown flag " + word);
    std::optional<std::string> value;
    if (equals != npos)
      value = word.substr(equals + 1);
    else if (use && use != FlagUse::Plain && at + 1 < written.words.size())
      value = written.words[++at];
    if (value)
      value = expand(*value, isFileCheck() && use == FlagUse::Valued);
    if (use == FlagUse::Plugin)
      return requireChosenPlugin(value.value_or(""));
    if (!use)
      command.otherFlags.push_back({name, value.value_or("")});
    else if (value)
      value = takeValue(*use, *value);
    command.splitsInput |= name == "split-input-file";
    command.verifiesDiagnostics |= name == "verify-diagnostics";
    command.flags.push_back(word.substr(0, dashes) + name + (value ? '=' + *value : ""));
  }

  std::string takeValue(FlagUse use, const std::string &value) {
    if (use == FlagUse::Pipeline)
      addPipeline(value);
    if (value == "-" || (use != FlagUse::Reads && use != FlagUse::Writes))
      return value;
    if (use == FlagUse::Writes)
      return writable(value);
    return isFileCheck() ? command.checkedFile = readable(value) : readable(value);
  }

  void addPipeline(const std::string &text) {
    try {
      std::ranges::copy(parsePipeline(text).steps(), std::back_inserter(command.steps));
    } catch (const InputError &) {
      // The tool reports the error, or else can read more than Passlight. The guards need no
      // syntax.
      command.steps.push_back({"pass-pipeline", text});
    }
  }

  /// The chosen plugins are always loaded, so the flag of one of them is dropped.
  void requireChosenPlugin(const std::string &path) const {
    std::error_code error;
    for (const std::string &chosen : environment.toolchain.files())
      if (std::filesystem::equivalent(chosen, path, error))
        return;
    throw InputError("it loads the plugin " + path +
                     ", which a file cannot do; choose that plugin yourself to run it");
  }

  void addRedirect(const ShellRedirect &redirect) {
    const std::string &op = redirect.op;
    std::string target = expand(redirect.target);
    auto file = [&] {
      return LitStream{LitStream::Kind::File, writable(target), op.ends_with(">>")};
    };
    if (op == "<")
      command.standardInput = readable(target);
    else if (op == ">" || op == ">>")
      command.output = file();
    else if (op == "2>" || op == "2>>")
      command.errors = file();
    else if (op == "2>&" && target == "1")
      command.errors = command.output;
    else if (op == "&>" || (op == ">&" && target != "2"))
      command.errors = command.output = file();
    else
      throw InputError("it has the redirect " + op + target + ", which lit's own shell lacks");
  }

  const ShellCommand &written;
  const LitEnvironment &environment;
  LitCommand command;
  bool hasOperand = false;
};

std::vector<PassStep> stepsAndFlagsOf(const LitCommand &command) {
  std::vector<PassStep> all = command.steps;
  all.insert(all.end(), command.otherFlags.begin(), command.otherFlags.end());
  return all;
}

/// Passlight does not know which options of the user's passes name a file that gets written.
void guardPathsIn(const PassStep &step, const LitEnvironment &environment) {
  static const QRegularExpression outside(R"((^|[=,:{\s"'])[/~]|\.\.(/|$|[,}\s"']))");
  QString options = QString::fromStdString(step.options);
  for (const std::string &script : scriptsOf(step)) {
    if (!script.starts_with('/'))
      throw InputError("it names the script " + script + " by a relative path; start it with %S/");
    options.replace(options.indexOf(QString::fromStdString(script)),
                    QString::fromStdString(script).size(), "script");
  }
  options.replace(QString::fromStdString(environment.workFolder + '/'), "scratch/");
  if (options.contains(outside))
    throw InputError("it gives " + step.pass +
                     " a path, and a test may write only files such as %t");
}

} // namespace

bool callsUsersTool(const std::vector<RunLine> &runs, const Toolchain &toolchain) {
  for (const RunLine &run : runs)
    for (const ShellCommand &command : parseShellLine(run.command).commands)
      if (baseNameOfProgram(command.words[indexOfProgram(command.words)]) ==
          baseNameOfProgram(toolchain.optTool))
        return true;
  return false;
}

std::vector<LitCommand> planLitCommands(const ShellLine &line, const LitEnvironment &environment) {
  // A program that is not run is the best reason, so it is looked for first.
  for (const ShellCommand &command : line.commands) {
    chooseLitProgram(command.words[indexOfProgram(command.words)], environment);
    if (command.link == ShellLink::Background)
      throw InputError("it has '&', which lit's own shell lacks");
  }
  std::vector<LitCommand> commands;
  for (const ShellCommand &command : line.commands)
    commands.push_back(LitCommandPlanner(command, environment).plan());
  return commands;
}

void guardLitFlags(const LitCommand &command, const LitEnvironment &environment,
                   const PassCatalog &catalog, const std::set<std::string> &llvmFlags) {
  static const QRegularExpression namesCode(
      R"((^|-)(cmd|command|exec|executable|libs?|library|linker|load|path|plugins?|program|script|tool)(-|$))");
  static const QRegularExpression isSwitch(R"(^(true|false|\d*)$)");
  for (const PassStep &step : stepsAndFlagsOf(command)) {
    if (isUnsafeStep(step))
      throw InputError("it has the pass " + printStep(step) +
                       ", which can start programs or write files");
    if (command.program == LitProgram::OwnOpt && step.pass.starts_with("test-") &&
        !catalog.find(step.pass))
      throw InputError(
          "it has " + step.pass +
          ", and Passlight lacks MLIR's test passes; choose mlir-opt as your opt tool");
    guardPathsIn(step, environment);
  }
  for (const PassStep &flag : command.otherFlags) {
    if (catalog.find(flag.pass))
      continue;
    if (llvmFlags.contains(flag.pass) ||
        (matchesForm(namesCode, flag.pass) && !matchesForm(isSwitch, flag.options)))
      throw InputError("it has the flag --" + flag.pass +
                       ", which may load code, start programs or write files");
  }
}

void guardLitInput(const LitCommand &command, const std::string &input) {
  if (command.program == LitProgram::UsersOpt && guardToolInput(input) != input)
    throw InputError("its input has a reproducer's pipeline, which an opt tool may run unasked");
  // The guard skips the leading comments, but a section may start in the middle of a comment.
  guardToolStep({}, command.splitsInput && !isBytecode(input) ? "sections\n" + input : input);
  for (const PassStep &step : stepsAndFlagsOf(command))
    guardToolStep(step, {});
}

} // namespace passlight::tools
