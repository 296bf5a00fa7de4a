#pragma once

// Runs the user's own opt tool, which may be of any LLVM version.

#include "core/client/workers/Engine.h"
#include "core/support/qt/ScratchFile.h"

namespace passlight::client {

/// Makes all paths absolute, and finds the tool on the PATH. Throws InputError for a missing file.
Toolchain locate(Toolchain toolchain);

/// Returns environmentWithSymbolizer(), with the variables that the user has added for the tool.
QProcessEnvironment environmentOfTool(const Toolchain &toolchain);

struct ToolRun {
  /// The IR that the tool wrote.
  std::shared_ptr<const ScratchFile> output;
  /// The tool's standard output and standard error.
  std::string printed;
  int64_t nanoseconds = 0;
};

/// Runs the tool, which reads `input` as "<stdin>". Deleting `owner` kills it, with any programs
/// that it has started. The result has a value even if the tool fails.
Future<ToolRun> runTool(QObject *owner, Engine &engine, const Toolchain &toolchain,
                        const QStringList &arguments,
                        const std::shared_ptr<const ScratchFile> &input, Limits limits);

Future<PassCatalog> catalogOfTool(Engine &engine, Toolchain toolchain);
/// Checks names and options, and expands registered pipelines where the tool can tell their passes.
Future<Pipeline> resolveInTool(Engine &engine, Toolchain toolchain, Pipeline pipeline);

/// Returns the command-line argument that makes the tool run the step.
QString argumentFor(const PassStep &step, const PassCatalog &catalog, const Toolchain &toolchain);

} // namespace passlight::client
