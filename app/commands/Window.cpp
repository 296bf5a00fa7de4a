#include "app/commands/Command.h"
#include "app/commands/Options.h"
#include "core/model/InputError.h"
#include "views/window/MainWindow.h"

#include <QApplication>
#include <QFile>

namespace passlight {
namespace {

struct WindowOptions : CommonOptions {
  std::string example;
};

ExitStatus openWindow(const WindowOptions &options) {
  StartUp startUp{.file = QString::fromStdString(options.file),
                  .example = QString::fromStdString(options.example),
                  .limits = options.limits,
                  .allowUnregisteredDialects = options.allowUnregisteredDialects};
  if (options.hasPipeline())
    startUp.pipeline = options.pipeline();
  if (!options.file.empty() && options.file != "-" && !QFile::exists(startUp.file))
    throw InputError("'" + options.file + "' is neither a file nor a subcommand; try --help");
  // Qt would abort.
  if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                          qEnvironmentVariableIsEmpty))
    throw InputError(
        "there is no display to open the window on; --help lists the subcommands, which need none");

  std::string name = "passlight";
  std::array<char *, 2> arguments{name.data(), nullptr};
  int count = 1;
  QApplication application(count, arguments.data());
  {
    MainWindow window(startUp);
    window.show();
    QApplication::exec();
  }
  // The application would wait for background work that nobody wants now, such as reading a pipe.
  std::_Exit(Success);
}

} // namespace

Action declareWindow(CLI::App &command) {
  auto options = std::make_shared<WindowOptions>();
  CLI::Option *file =
      command.add_option("FILE", options->file, "MLIR text or bytecode, or - for standard input");
  command.add_option("--example", options->example, "Open a built-in example, such as matmul")
      ->excludes(file);
  options->declareShared(command);
  return [options] { return openWindow(*options); };
}

} // namespace passlight
