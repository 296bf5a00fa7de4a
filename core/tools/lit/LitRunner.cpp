#include "core/tools/lit/LitRunner.h"

#include "core/client/workers/OptTool.h"
#include "core/ir/text/PastedIr.h"
#include "core/protocol/pipeline/Workspace.h"
#include "core/support/InputError.h"
#include "core/support/qt/Coroutine.h"
#include "core/support/qt/ScratchFile.h"
#include "core/tools/lit/ExpectedDiagnostics.h"
#include "core/tools/lit/FileCheckOutput.h"
#include "core/tools/lit/LitCommand.h"

#include <QDir>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <filesystem>

namespace passlight::tools {
namespace {

/// What the RUN lines of one test share.
struct LitState {
  LitState() = default;
  LitState(const LitState &) = delete;
  ~LitState() {
    if (!folder.isEmpty() && QCoreApplication::instance())
      backgroundPool()->start([path = folder] { QDir(path).removeRecursively(); });
  }

  std::string newStreamFile() {
    return folder.toStdString() + "/stream-" + std::to_string(++streamCount);
  }

  LitRequest request;
  Limits limits;
  /// The test as the commands get it.
  std::string text;
  LitScript script;
  LitEnvironment environment;
  QString folder;
  int streamCount = 0;
  std::set<std::string> llvmFlags;
  /// The scratch files that hold what they would hold under lit.
  std::set<std::string> trustedFiles;
  /// The last unsupported RUN line, and the last that would have changed the shell's state, or 0.
  int skippedLine = 0;
  int skippedSetUpLine = 0;
};
using SharedLitState = std::shared_ptr<LitState>;

struct LitLaunch {
  LitProgram program = LitProgram::OwnOpt;
  std::vector<std::string> arguments;
  std::string input = "/dev/null";
  LitStream output, errors;
};

struct LitExit {
  Status exceededLimit = Status::Ok;
  bool hasCrashed = false;
  int code = 0;

  bool succeeded() const { return !hasCrashed && code == 0; }
};

/// How one command has ended, as a part of its RUN line's result.
struct LitStep {
  LitRun run;
  /// The file that the next command of a pipe reads.
  std::string pipe;
  bool hasExceededLimit = false;
};

/// The text has LF line ends, and is cleaned as any input is, so its lines keep their numbers.
std::string textOfTest(const Source &source) {
  std::string text = QByteArray(source.bytes).replace("\r\n", "\n").toStdString();
  return cleanPastedIr(text).value_or(text);
}

bool hasLitFeature(std::string_view name, std::vector<std::string> features) {
  QString cpu = QSysInfo::currentCpuArchitecture().replace("arm64", "aarch64");
  features.insert(features.end(),
                  {"system-linux", "target=" + cpu.toStdString() + "-unknown-linux-gnu"});
  QString pattern;
  for (size_t open = name.find("{{"); open != npos; open = name.find("{{")) {
    size_t close = name.find("}}", open + 3);
    pattern += QRegularExpression::escape(QString::fromUtf8(QByteArrayView(name.substr(0, open)))) +
               "(?:" + QString::fromUtf8(QByteArrayView(name.substr(open + 2, close - open - 2))) +
               ")";
    name.remove_prefix(close + 2);
  }
  QRegularExpression form(QRegularExpression::anchoredPattern(
      pattern + QRegularExpression::escape(QString::fromUtf8(QByteArrayView(name)))));
  if (!form.isValid())
    throw InputError("a feature has an invalid regular expression");
  return std::ranges::any_of(features, [&](const std::string &feature) {
    return form.match(QString::fromStdString(feature)).hasMatch();
  });
}

std::string readStream(const std::string &path, qint64 maxBytes = INT64_MAX) {
  return path == "/dev/null" ? "" : contentsOf(QString::fromStdString(path), maxBytes);
}

/// Reads the test and makes its folder. %s is a copy if the file does not hold the text as it is.
void prepareTest(LitState &state, const QString &scratchFolder) {
  const Source &source = state.request.source;
  state.script = readTestScript(state.request);
  state.text = textOfTest(source);
  QTemporaryDir folder(scratchFolder + "/test-XXXXXX");
  if (!folder.isValid() || !QDir(folder.path()).mkpath("work/Output"))
    throw InputError("cannot create a temporary folder: " + folder.errorString().toStdString());
  folder.setAutoRemove(false);
  state.folder = QDir::cleanPath(QDir(folder.path()).absolutePath());
  QFileInfo file(source.path.isEmpty() ? "test.mlir" : source.path);
  QString path = QDir::cleanPath(file.absoluteFilePath());
  QString name = file.fileName().isValidUtf16() ? file.fileName() : "test.mlir";
  if (source.path.isEmpty() || !file.isFile() || contentsOf(path) != state.text) {
    QDir(state.folder).mkdir("source");
    path = state.folder + "/source/" + name;
    writeFile(path, QByteArray::fromStdString(state.text));
  }
  LitEnvironment &environment = state.environment;
  environment.workFolder = state.folder.toStdString() + "/work";
  environment.paths = {path.toStdString(), file.absolutePath().toStdString(),
                       environment.workFolder + "/Output/" + name.toStdString() + ".tmp"};
  environment.namesUsersTool = callsUsersTool(state.script.runs, environment.toolchain);
}

Future<LitExit> launchLitProgram(QObject &owner, const LitState &state, const LitLaunch &launch) {
  const Toolchain &toolchain = state.environment.toolchain;
  bool isFileCheck = launch.program == LitProgram::FileCheck;
  bool isUsers = launch.program == LitProgram::UsersOpt;
  QString program = isFileCheck ? PASSLIGHT_LLVM_TOOLS "/FileCheck"
                    : isUsers   ? QString::fromStdString(toolchain.optTool)
                                : "passlight-opt";
  QStringList arguments;
  if (isUsers || (!isFileCheck && toolchain.optTool.empty()))
    for (const std::string &flag : toolchain.pluginFlags())
      arguments += QString::fromStdString(flag);
  if (isUsers)
    for (const std::string &argument : toolchain.toolArguments)
      arguments += QString::fromStdString(argument);
  for (const std::string &argument : launch.arguments)
    arguments += QString::fromStdString(argument);

  auto *child = new ChildProcess(&owner);
  child->includeItsChildren();
  QProcess &process = child->process();
  QProcessEnvironment variables = environmentOfTool(isUsers ? toolchain : Toolchain());
  variables.remove("FILECHECK_OPTS");
  process.setProcessEnvironment(variables);
  process.setWorkingDirectory(QString::fromStdString(state.environment.workFolder));
  auto modeOf = [](const LitStream &to) {
    return to.appends ? QIODevice::Append : QIODevice::Truncate;
  };
  process.setStandardInputFile(QString::fromStdString(launch.input));
  process.setStandardOutputFile(QString::fromStdString(launch.output.path), modeOf(launch.output));
  if (launch.errors == launch.output)
    process.setProcessChannelMode(QProcess::MergedChannels);
  else
    process.setStandardErrorFile(QString::fromStdString(launch.errors.path), modeOf(launch.errors));
  Future<LitExit> future;
  child->onEnd([=, &process] {
    child->deleteLater();
    if (process.error() == QProcess::FailedToStart)
      return future.resolve({Outcome::failure(
          Status::Error, ("cannot run " + program + ": " + process.errorString() +
                          (isFileCheck ? "; it is in the package llvm-22-tools" : ""))
                             .toStdString())});
    future.resolve(Result<LitExit>::of(
        {child->exceededLimit(), process.exitStatus() == QProcess::CrashExit, process.exitCode()}));
  });
  child->start(program, arguments, state.limits);
  return future;
}

/// Returns what the program prints to standard error, or with `takesOutput` to both streams.
Future<std::string> captureLitProgram(QObject &owner, SharedLitState state, LitLaunch launch,
                                      bool takesOutput) {
  launch.errors = {LitStream::Kind::File, state->newStreamFile()};
  launch.output = takesOutput ? launch.errors : LitStream{LitStream::Kind::File, "/dev/null"};
  Result<LitExit> exit = co_await launchLitProgram(owner, *state, launch);
  if (!exit.value)
    co_return exit.outcome;
  Future<std::string> printed =
      inBackground(&owner, [path = launch.errors.path] { return readStream(path, 16 << 20); });
  co_return co_await printed;
}

std::set<std::string> flagsInHelp(std::string_view help) {
  std::set<std::string> flags;
  for (std::string_view line : splitLines(help)) {
    if (!line.starts_with("  -"))
      continue;
    line.remove_prefix(line.starts_with("  --") ? 4 : 3);
    flags.emplace(line.substr(0, line.find_first_of(" =[")));
  }
  return flags;
}

/// Returns why the flags of an opt tool are refused, or an empty string.
Future<std::string> findRefusedFlag(QObject &owner, Engine &engine, SharedLitState state,
                                    LitCommand command) {
  Toolchain toolchain = state->environment.toolchain;
  if (command.program == LitProgram::OwnOpt && !toolchain.optTool.empty())
    toolchain = {};
  Result<PassCatalog> catalog = co_await engine.catalog(toolchain);
  if (!catalog.value)
    co_return catalog.outcome;
  auto isPass = [&](const PassStep &flag) { return catalog.value->find(flag.pass) != nullptr; };
  if (state->llvmFlags.empty() && !std::ranges::all_of(command.otherFlags, isPass)) {
    LitLaunch launch{.arguments = {"--help-list-hidden"}};
    Result<std::string> help = co_await captureLitProgram(owner, state, launch, true);
    if (help.value)
      state->llvmFlags = flagsInHelp(*help.value);
    if (state->llvmFlags.empty())
      throw InputError("passlight-opt does not list its flags: " + help.outcome.errorMessage());
  }
  try {
    guardLitFlags(command, state->environment, *catalog.value, state->llvmFlags);
  } catch (const InputError &error) {
    co_return std::string(error.what());
  }
  co_return std::string();
}

LitRun endedRun(LitStatus status, std::string reason) {
  return {
      .status = status, .reason = std::move(reason), .hasFailedTool = status == LitStatus::Fail};
}

/// Returns how the command ends if it cannot start, or else a passing result. It can block.
LitRun checkLitFiles(const LitState &state, const LitCommand &command, const std::string &input) {
  namespace fs = std::filesystem;
  constexpr uintmax_t maxBytes = uintmax_t{1} << 30;
  auto unsupported = [](const std::string &why) { return endedRun(LitStatus::Unsupported, why); };
  std::string skipped = "RUN line " + std::to_string(state.skippedLine) + ", which was not run";
  std::error_code error;
  for (const std::string &path : command.filesRead) {
    if (state.skippedLine && path.starts_with(state.environment.workFolder) &&
        !state.trustedFiles.contains(path))
      return unsupported("it reads a file that may come from " + skipped);
    if (path != "/dev/null" && fs::exists(path, error) && !fs::is_regular_file(path, error))
      return unsupported("it reads " + path + ", which is not a plain file");
  }
  for (const std::string &path : command.filesWritten) {
    if (state.skippedLine && !fs::is_directory(fs::path(path).parent_path(), error))
      return unsupported("it writes in a folder that may come from " + skipped);
  }
  for (const LitStream &stream : {command.output, command.errors}) {
    if (stream.kind == LitStream::Kind::File &&
        (fs::is_directory(stream.path, error) ||
         !fs::exists(fs::path(stream.path).parent_path(), error)))
      return endedRun(LitStatus::Fail, "cannot write " + stream.path);
  }
  if (!command.standardInput.empty() && !fs::exists(command.standardInput, error))
    return endedRun(LitStatus::Fail, "cannot read " + command.standardInput);
  if (uintmax_t size = fs::file_size(input, error); !error && size > maxBytes)
    return unsupported("the input of " + command.name + " is larger than the limit of 1 GiB");
  try {
    if (command.program != LitProgram::FileCheck)
      guardLitInput(command, readStream(input));
  } catch (const InputError &refusal) {
    return unsupported(refusal.what());
  }
  return {};
}

bool passesUnderNot(const LitCommand &command, const LitExit &exit) {
  if (command.expectsCrash)
    return exit.hasCrashed;
  if (command.negations == 1)
    return !exit.hasCrashed && exit.code != 0;
  return exit.succeeded() == (command.negations % 2 == 0);
}

/// Returns whether passlight-opt has failed for want of the dialect that only MLIR's tests have.
bool lacksTestDialect(std::string_view printed) {
  static const QRegularExpression lack(
      R"(error: .*(Dialect `test|(unregistered|unknown) dialect.*\n.*["#!]test[._]|['"]\w+\.test[._]\S* .*(unknown|unregistered)|unregistered operation '\w+\.test[._]))");
  return lack.match(QString::fromLatin1(QByteArrayView(printed))).hasMatch();
}

/// Everything that is known about a command once it has ended.
struct EndedLitCommand {
  LitCommand command;
  LitLaunch launch;
  /// The file that the opt tool has read, or that FileCheck has checked.
  std::string input;
  LitExit exit;
  /// What the opt tool printed when it ran again without -verify-diagnostics.
  std::optional<std::string> unverified;
};

void explainFailure(const EndedLitCommand &ended, const std::vector<Diagnostic> &diagnostics,
                    LitRun &run) {
  const auto &[command, launch, input, exit, unverified] = ended;
  const Diagnostic *error = firstError(diagnostics);
  bool isFileCheck = command.program == LitProgram::FileCheck;
  run.status = LitStatus::Fail;
  run.hasFailedTool = !isFileCheck || command.negations > 0 || exit.hasCrashed;
  if (exit.hasCrashed) {
    run.reason = command.name + " crashed";
  } else if (command.expectsCrash || exit.code == 0) {
    run.reason = command.name + (command.expectsCrash ? " did not crash" : " succeeded") +
                 ", though it is under 'not'";
  } else if (error) {
    run.reason = isFileCheck ? error->message : command.name + ": " + error->message;
    run.errorLine = error->line;
    run.checkLine = isFileCheck ? error->line : 0;
  } else {
    std::string_view log = trim(run.log);
    run.reason = log.empty() ? command.name + " ended with status " + std::to_string(exit.code)
                             : std::string(log.substr(0, log.find('\n')));
  }
}

/// Reads what a command has printed. It can block.
LitRun judgeLitCommand(const LitState &state, const EndedLitCommand &ended) {
  constexpr size_t maxLogBytes = 64 << 10;
  const auto &[command, launch, input, exit, unverified] = ended;
  const std::string &test = state.environment.paths.source;
  bool isFileCheck = command.program == LitProgram::FileCheck;
  bool isLogged = command.errors.kind == LitStream::Kind::Log;
  std::string printed = readStream(launch.errors.path, 1 << 30);
  std::string_view messages = isFileCheck ? withoutAnnotations(printed) : printed;
  if (!exit.succeeded() && command.program == LitProgram::OwnOpt &&
      command.name != "passlight-opt" && lacksTestDialect(messages))
    return endedRun(LitStatus::Unsupported,
                    "it has ops of MLIR's test dialect, which Passlight lacks; choose mlir-opt as "
                    "your opt tool");
  LitRun run{.log = std::string(messages.substr(0, isLogged ? maxLogBytes : 0))};
  // The user knows the test by its name, and not by that of a copy.
  run.log = QByteArray::fromStdString(run.log)
                .replace(QByteArray::fromStdString(test), state.request.source.name.toUtf8())
                .toStdString();
  bool readsTestFromPipe = !isFileCheck && command.operand.empty() && input == test;
  std::string_view place = readsTestFromPipe ? std::string_view("<stdin>") : test;
  std::vector<Diagnostic> diagnostics;
  if (!exit.succeeded())
    diagnostics = readDiagnosticsIn(messages, place);
  if (isFileCheck) {
    CheckedOutput &output = run.outputs.emplace_back(
        readAnnotations(readStream(command.operand), readFileCheckFlags(command.flags),
                        readStream(input), printed));
    output.otherFile = command.operand == test ? "" : command.operand;
    output.isNegated = command.negations > 0;
  } else if (unverified) {
    run.outputs.push_back(
        pairDiagnostics(state.text, diagnostics, readDiagnosticsIn(*unverified, place)));
    run.outputs.back().isNegated = command.negations > 0;
  }
  if (!passesUnderNot(command, exit))
    explainFailure(ended, diagnostics, run);
  return run;
}

LitLaunch launchOf(const LitCommand &command, LitState &state, const std::string &piped) {
  LitLaunch launch{command.program, command.flags,
                   command.standardInput.empty() ? piped : command.standardInput, command.output,
                   command.errors};
  // The file comes first, so that no flag of the user's tool can take it for its output.
  if (!command.operand.empty())
    launch.arguments.insert(launch.arguments.begin(), command.operand);
  if (command.program == LitProgram::FileCheck && command.errors.kind == LitStream::Kind::Log)
    launch.arguments.insert(launch.arguments.end(), std::begin(annotationFlags),
                            std::end(annotationFlags));
  if (command.program == LitProgram::FileCheck && state.request.allowsUnusedPrefixes)
    launch.arguments.emplace_back("--allow-unused-prefixes");
  std::string pipe = state.newStreamFile();
  for (LitStream *stream : {&launch.output, &launch.errors})
    if (stream->kind != LitStream::Kind::File)
      stream->path = stream->kind == LitStream::Kind::Pipe ? pipe : state.newStreamFile();
  return launch;
}

Future<LitStep> runLitCommand(QObject &owner, SharedLitState state, LitCommand command,
                              std::string piped) {
  EndedLitCommand ended{command, launchOf(command, *state, piped)};
  const LitLaunch &launch = ended.launch;
  ended.input = command.program == LitProgram::FileCheck ? command.checkedFile : command.operand;
  if (ended.input.empty())
    ended.input = launch.input;
  Future<LitRun> checking = inBackground(&owner, [state, command, input = ended.input] {
    return checkLitFiles(*state, command, input);
  });
  Result<LitRun> checked = co_await checking;
  if (!checked.value)
    co_return checked.outcome;
  if (checked.value->status != LitStatus::Pass)
    co_return LitStep{*checked.value, "/dev/null"};

  Result<LitExit> exit = co_await launchLitProgram(owner, *state, launch);
  if (!exit.value)
    co_return exit.outcome;
  ended.exit = *exit.value;
  if (ended.exit.exceededLimit != Status::Ok) {
    std::string why = state->limits.explain(ended.exit.exceededLimit).errorMessage();
    co_return LitStep{endedRun(LitStatus::Fail, command.name + " " + why), "/dev/null", true};
  }
  if (command.verifiesDiagnostics && !ended.exit.hasCrashed &&
      ended.input == state->environment.paths.source) {
    LitLaunch again = launch;
    std::erase_if(again.arguments, [](const std::string &flag) {
      return flag.starts_with("-o=") || flag.starts_with("--o=") ||
             flag.starts_with("-verify-diagnostics") || flag.starts_with("--verify-diagnostics");
    });
    Result<std::string> printed = co_await captureLitProgram(owner, state, again, false);
    if (printed.value)
      ended.unverified = *printed.value;
  }
  Future<LitRun> judging =
      inBackground(&owner, [state, ended] { return judgeLitCommand(*state, ended); });
  Result<LitRun> judged = co_await judging;
  if (!judged.value)
    co_return judged.outcome;
  state->trustedFiles.insert(command.filesWritten.begin(), command.filesWritten.end());
  LitStep step{*judged.value, "/dev/null"};
  for (const LitStream &stream : {launch.output, launch.errors})
    if (stream.kind == LitStream::Kind::Pipe)
      step.pipe = stream.path;
  co_return step;
}

/// As with lit's pipefail, a pipe fails if any of its commands does. The first failure is the
/// cause.
void addStepToRun(const LitRun &step, bool startsPipe, LitRun &run) {
  if (startsPipe)
    run = {.log = std::move(run.log), .outputs = std::move(run.outputs)};
  if (run.status == LitStatus::Pass) {
    run.status = step.status;
    run.reason = step.reason;
    run.errorLine = step.errorLine;
  }
  run.checkLine = run.checkLine ? run.checkLine : step.checkLine;
  run.hasFailedTool |= step.hasFailedTool;
  run.log += step.log;
  run.outputs.insert(run.outputs.end(), step.outputs.begin(), step.outputs.end());
}

Future<LitRun> runLitCommands(QObject &owner, SharedLitState state,
                              std::vector<LitCommand> commands) {
  LitRun run;
  std::string piped;
  bool isSkipped = false;
  for (const LitCommand &command : commands) {
    bool startsPipe = command.link != ShellLink::Pipe;
    if (startsPipe) {
      piped = "/dev/null";
      isSkipped = command.link == (run.status == LitStatus::Pass ? ShellLink::Or : ShellLink::And);
    }
    if (isSkipped)
      continue;
    Result<LitStep> step = co_await runLitCommand(owner, state, command, piped);
    if (!step.value)
      co_return step.outcome;
    if (step.value->run.status == LitStatus::Unsupported)
      co_return step.value->run;
    addStepToRun(step.value->run, startsPipe, run);
    if (step.value->hasExceededLimit)
      break;
    piped = step.value->pipe;
  }
  co_return run;
}

Future<LitRun> runLitLine(QObject &owner, Engine &engine, SharedLitState state, RunLine source) {
  if (!state->script.exclusion.empty())
    co_return endedRun(LitStatus::Unsupported, state->script.exclusion);
  ShellLine line = parseShellLine(source.command);
  std::vector<LitCommand> commands;
  try {
    commands = planLitCommands(line, state->environment);
  } catch (const InputError &refusal) {
    co_return endedRun(LitStatus::Unsupported, refusal.what());
  }
  if (!line.error.empty())
    co_return endedRun(LitStatus::Fail, line.error);
  if (state->skippedSetUpLine)
    co_return endedRun(LitStatus::Unsupported,
                       "RUN line " + std::to_string(state->skippedSetUpLine) +
                           " sets its folder or its environment, and was not run");
  for (const LitCommand &command : commands) {
    if (command.program == LitProgram::FileCheck)
      continue;
    Result<std::string> refusal = co_await findRefusedFlag(owner, engine, state, command);
    if (!refusal.value)
      co_return refusal.outcome;
    if (!refusal.value->empty())
      co_return endedRun(LitStatus::Unsupported, *refusal.value);
  }
  co_return co_await runLitCommands(owner, state, commands);
}

/// Notes what an unsupported line might have changed, so that no later line fails for want of it.
void noteSkippedLine(LitState &state, const RunLine &source) {
  state.skippedLine = source.line;
  for (const ShellCommand &command : parseShellLine(source.command).commands) {
    for (std::string_view builtIn : {"cd", "export", "popd", "pushd", "ulimit", "umask"})
      if (command.words.front() == builtIn)
        state.skippedSetUpLine = source.line;
    std::vector<std::string> words = command.words;
    for (const ShellRedirect &redirect : command.redirects)
      words.push_back(redirect.op == "<" ? "" : redirect.target);
    for (const std::string &word : words) {
      std::string path = expandLitPaths(word.substr(word.find('=') + 1), state.environment.paths);
      state.trustedFiles.erase(
          (std::filesystem::path(state.environment.workFolder) / path).lexically_normal());
    }
  }
}

/// Ops of the test dialect pass for unregistered ones in passlight-opt, and so lose their traits.
bool mayLackTestOps(const LitState &state, const RunLine &source) {
  return state.environment.toolchain.optTool.empty() && source.command.find("mlir-opt") != npos &&
         source.command.find("allow-unregistered-dialect") != npos &&
         findText(state.text, "\"test.") != npos;
}

LitStatus statusOfTest(const std::vector<LitRun> &runs, bool isExpectedToFail) {
  if (std::ranges::count(runs, LitStatus::Fail, &LitRun::status) > 0)
    return isExpectedToFail ? LitStatus::Xfail : LitStatus::Fail;
  if (std::ranges::count(runs, LitStatus::Unsupported, &LitRun::status) > 0)
    return LitStatus::Unsupported;
  return isExpectedToFail ? LitStatus::Xpass : LitStatus::Pass;
}

} // namespace

LitScript readTestScript(const LitRequest &request) {
  const Source &source = request.source;
  if (source.isBytecode() || isWorkspace(source.view()))
    throw InputError(source.name.toStdString() + " is " +
                     (source.isBytecode() ? "bytecode" : "a workspace") + ", and not a lit test");
  LitScript script;
  if (findText(source.view(), "RUN:") != npos)
    script = readLitScript(textOfTest(source), [&](std::string_view name) {
      return hasLitFeature(name, request.features);
    });
  if (script.runs.empty() && !script.error)
    script.error = {Severity::Error, "it has no RUN line"};
  return script;
}

Future<LitResult> runLitTest(QObject &owner, Session &session, LitRequest request) {
  auto state = std::make_shared<LitState>();
  state->request = std::move(request);
  state->limits = session.engine().limits;
  state->environment.toolchain = session.input().toolchain;
  Future<bool> preparing = inBackground(&owner, [state, folder = session.engine().scratchFolder()] {
    prepareTest(*state, folder);
    return true;
  });
  Result<bool> prepared = co_await preparing;
  if (!prepared.value)
    co_return prepared.outcome;
  const LitScript &script = state->script;
  LitResult result{.status = LitStatus::Unresolved,
                   .error = script.error,
                   .usesFeatures = script.usesFeatures,
                   .sourcePath = state->environment.paths.source,
                   .scratchFolder = state->environment.workFolder};
  size_t count = script.error ? 0 : std::min(script.runs.size(), state->request.runCount);
  for (size_t at = 0; at < count; ++at) {
    Result<LitRun> run = co_await runLitLine(owner, session.engine(), state, script.runs[at]);
    if (!run.value)
      co_return run.outcome;
    result.runs.push_back(*run.value);
    result.runs.back().source = script.runs[at];
    if (run.value->status == LitStatus::Fail && mayLackTestOps(*state, script.runs[at]))
      result.runs.back().reason +=
          " (if the test needs the ops of MLIR's test dialect, choose mlir-opt as your opt tool)";
    if (run.value->status == LitStatus::Unsupported)
      noteSkippedLine(*state, script.runs[at]);
  }
  if (!script.error)
    result.status = statusOfTest(result.runs, script.isExpectedToFail);
  // This is awaited, since the engine's own cleaning fails if files vanish under it.
  Future<bool> cleaning = inBackground(&owner, [folder = std::exchange(state->folder, {})] {
    return QDir(folder).removeRecursively();
  });
  co_await cleaning;
  co_return result;
}

} // namespace passlight::tools
