#include "core/tools/debug/Debugger.h"

#include "core/support/InputError.h"
#include "core/support/Text.h"
#include "core/support/qt/Process.h"

#include <QFile>

namespace passlight::tools {

std::string debuggerCommand(Debugger debugger, const TestCase &test, const std::string &file) {
  const Toolchain &toolchain = test.command.toolchain;
  if (QFile tool(QString::fromStdString(toolchain.optTool));
      tool.exists() && tool.open(QIODevice::ReadOnly) && tool.read(2) == "#!")
    throw InputError(toolchain.optTool +
                     " is a script; a debugger needs the program that it starts as the opt tool");
  // MLIR starts every pass from this function, which a release build has too. It first runs the
  // adaptor of each nest around the pass.
  std::string passStart = "mlir::detail::OpToOpPassAdaptor::run";
  std::string nests = std::to_string(test.command.pipeline[0].anchor.size());
  std::string onError = "mlir::emitError";
  bool isGdb = debugger == Debugger::Gdb;
  std::vector<std::string> commands;
  for (const std::string &variable : toolchain.toolEnvironment)
    commands.push_back(isGdb ? "set environment " + variable
                             : "settings append target.env-vars " + quoteForShell(variable));
  if (isGdb)
    commands.insert(commands.end(), {"set breakpoint pending on", "tbreak " + passStart,
                                     "ignore $bpnum " + nests, "run", "break " + onError});
  else
    commands.insert(commands.end(), {"breakpoint set --one-shot true --name " + passStart +
                                         " --ignore-count " + nests,
                                     "run", "breakpoint set --name " + onError});

  std::vector<std::string> words{nameOf(debugger)};
  for (const std::string &command : commands)
    words.push_back((isGdb ? "-ex " : "-o ") + quoteForShell(command));
  words.emplace_back(isGdb ? "--args" : "--");
  words.push_back(printOptCommand(siblingPath("passlight-opt").toStdString(), file, test.command));
  if (std::ranges::none_of(toolchain.toolArguments, [](const std::string &argument) {
        return argument.ends_with("-mlir-disable-threading");
      }))
    words.emplace_back("--mlir-disable-threading");
  words.emplace_back("-o /dev/null");
  return join(words, " ");
}

} // namespace passlight::tools
