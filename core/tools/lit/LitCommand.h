#pragma once

// Decides what a RUN line may do. A test is someone else's file, so it can name only an opt tool
// and FileCheck, which stand for programs of Passlight's or the user's choice. It can write only
// in the scratch folder, and the rules of PassGuard.h hold for its passes.

#include "core/protocol/pipeline/LitScript.h"
#include "core/protocol/pipeline/OptCommand.h"
#include "core/protocol/pipeline/ShellCommand.h"

#include <set>

namespace passlight::tools {

struct LitEnvironment {
  LitPaths paths;
  /// The commands' current folder, which holds %t, and is the only one that they may write in.
  std::string workFolder;
  Toolchain toolchain;
  /// Whether the test calls the user's opt tool by name, so that no other name stands for it.
  bool namesUsersTool = false;
};

enum class LitProgram : uint8_t { OwnOpt, UsersOpt, FileCheck };

/// Where standard output or standard error goes.
struct LitStream {
  enum class Kind : uint8_t { Pipe, Log, File };

  Kind kind = Kind::Pipe;
  std::string path;
  bool appends = false;

  bool operator==(const LitStream &) const = default;
};

struct LitCommand {
  ShellLink link = ShellLink::Sequence;
  LitProgram program = LitProgram::OwnOpt;
  /// The program as the test calls it.
  std::string name;
  /// The number of times that `not` comes before the program.
  int negations = 0;
  bool expectsCrash = false;

  /// The file that an opt tool reads, or that has FileCheck's checks. It is empty for "-".
  std::string operand;
  /// The other arguments, each with its value after an '='.
  std::vector<std::string> flags;
  /// The file of "<", and that of FileCheck's --input-file.
  std::string standardInput, checkedFile;
  LitStream output, errors{LitStream::Kind::Log};
  std::vector<std::string> filesRead, filesWritten;

  /// The passes of --pass-pipeline.
  std::vector<PassStep> steps;
  /// The flags that are not known to be harmless, each of which may be a pass.
  std::vector<PassStep> otherFlags;
  bool splitsInput = false;
  bool verifiesDiagnostics = false;
};

bool callsUsersTool(const std::vector<RunLine> &runs, const Toolchain &toolchain);

// Each function below throws InputError with the reason why the RUN line is unsupported.

std::vector<LitCommand> planLitCommands(const ShellLine &line, const LitEnvironment &environment);

/// Checks an opt tool's passes and other flags. `llvmFlags` has the flags of LLVM and MLIR, and is
/// needed only if a flag is not in the catalog.
void guardLitFlags(const LitCommand &command, const LitEnvironment &environment,
                   const PassCatalog &catalog, const std::set<std::string> &llvmFlags);

/// Checks the IR that an opt tool is about to read, and the scripts of its passes. It can block.
void guardLitInput(const LitCommand &command, const std::string &input);

} // namespace passlight::tools
