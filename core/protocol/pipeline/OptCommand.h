#pragma once

#include "core/protocol/pipeline/PassCatalog.h"
#include "core/protocol/pipeline/PipelineText.h"
#include "core/protocol/pipeline/Toolchain.h"

namespace passlight::protocol {

/// The parts of an mlir-opt command line that Passlight can use.
struct OptCommand {
  Pipeline pipeline;
  bool allowUnregisteredDialects = false;
  /// The toolchain as the command line spells it. Its tool is empty for mlir-opt and passlight-opt.
  Toolchain toolchain;
  /// The flags that name no pass, such as --mlir-print-ir-after-all.
  std::vector<std::string> ignoredFlags;
};

/// Reads a command line as it is found in a shell history or a lit RUN line, or a bare pipeline.
/// Opt tools that are piped into one another make one pipeline. Throws InputError.
OptCommand parseOptCommand(std::string_view text, const PassCatalog &catalog);

/// Like parseOptCommand(), but takes only a command line, which may have no passes.
OptCommand readOptTools(std::string_view line, const PassCatalog &catalog);

/// Quotes a word for a POSIX shell, unless it needs no quotes.
std::string quoteForShell(std::string_view word);

/// Prints a command line for a POSIX shell. An empty file stands for standard input. `program` is
/// run unless the command has a tool of its own.
std::string printOptCommand(std::string_view program, std::string_view file,
                            const OptCommand &command);

} // namespace passlight::protocol
