// passlight-opt: mlir-opt, with Passlight's passes added.

#include "core/compiler/engine/ScheduleRunner.h"
#include "core/compiler/passes/Registration.h"
#include "core/protocol/pipeline/PipelineText.h"
#include "core/support/InputError.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"

using namespace passlight::compiler;

/// Returns the pipeline with hoistOutOfFunctionNest() applied to each step, and then
/// withStepsWrapped(). A pipeline that needs no change, or that has a syntax error for MLIR to
/// report, is returned as it is.
static std::string withModulePassesHoisted(const std::string &text) {
  llvm::StringRef rest = llvm::StringRef(text).trim();
  if (!rest.consume_front("builtin.module") && !rest.consume_front("any"))
    return text;
  try {
    Pipeline pipeline = parsePipeline("builtin.module" + rest.str());
    Pipeline hoisted = withStepsWrapped(pipeline.edited(hoistOutOfFunctionNest));
    return hoisted == pipeline ? text : printPipeline(hoisted);
  } catch (const InputError &) {
    return text;
  }
}

int main(int argc, char **argv) {
  registerPasses();
  registerStepsPass();
  mlir::DialectRegistry registry;
  registerDialects(registry);
  auto [input, output] = mlir::registerAndParseCLIOptions(
      argc, argv, "MLIR optimizer driver, with Passlight's passes\n", registry);
  auto &pipeline = static_cast<llvm::cl::opt<std::string> &>(
      *llvm::cl::getRegisteredOptions().lookup("pass-pipeline"));
  pipeline = withModulePassesHoisted(pipeline);
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, input, output, registry));
}
