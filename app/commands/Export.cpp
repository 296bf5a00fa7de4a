#include "app/commands/Job.h"

#include "core/model/InputError.h"
#include "core/session/debug/Export.h"

namespace passlight {
namespace {

struct ExportOptions : CommonOptions {
  bool asReproducer = false;
  std::string output;
};

ExitStatus exportPass(const ExportOptions &options) {
  Job job(options, options.file);
  job.requireNoLog();
  if (job.chosenIndex() == 0)
    throw InputError("export takes a pipeline, and a stage from 1 on");
  if (!job.requireParse())
    return job.fail();
  int index = job.chosenIndex();
  job.waitFor(index);
  if (options.asReproducer && !options.stage)
    index = std::min(index, job.session().lastGoodStage() + 1);
  QObject context;
  Result<std::string> text =
      await(exportStage(context, job.session().stages()[index],
                        options.asReproducer ? ExportKind::Reproducer : ExportKind::LitTest));
  job.report(text.outcome);
  if (!text.value)
    return job.fail();
  if (!options.output.empty())
    writeFile(QString::fromStdString(options.output), QByteArray::fromStdString(*text.value));
  if (options.json)
    printJson({{"stage", index}, {"text", *text.value}});
  else if (options.output.empty())
    std::cout << *text.value;
  return Success;
}

} // namespace

Action declareExport(CLI::App &command) {
  auto options = std::make_shared<ExportOptions>();
  options->declare(command);
  options->declareStage(
      command,
      "The stage whose pass to export; default: the last, or for a reproducer the one that fails");
  command.add_flag("--reproducer", options->asReproducer,
                   "Write a file for mlir-opt --run-reproducer, and not a lit test");
  command.add_option("-o,--output", options->output, "The file to write; default: standard output");
  return [options] { return exportPass(*options); };
}

} // namespace passlight
