#include "core/compiler/engine/Catalog.h"

#include "core/compiler/analysis/Target.h"
#include "core/compiler/passes/Registration.h"
#include "core/compiler/passes/lowering/LowerKernels.h"
#include "core/protocol/pipeline/Schedule.h"
#include "core/support/InputError.h"

#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/MemoryBuffer.h"

#include <sys/mman.h>
#include <unistd.h>

namespace passlight::compiler {

/// Returns what `print` writes to a file descriptor, as LLVM does with help and option errors.
static std::string capture(int descriptor, function_ref<void()> print) {
  int saved = dup(descriptor);
  int file = memfd_create("captured", 0);
  dup2(file, descriptor);
  print();
  llvm::outs().flush();
  dup2(saved, descriptor);
  auto buffer = llvm::MemoryBuffer::getOpenFile(file, "captured", -1, false);
  close(saved);
  close(file);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

static PassCatalog readHelp() {
  static PassPipelineCLParser flags("", "Compiler passes to run");
  // Help cannot be printed until some command line has been parsed.
  const char *program = "passlight-opt";
  llvm::cl::ParseCommandLineOptions(1, &program);
  return parseHelpText(capture(STDOUT_FILENO, [] { llvm::cl::PrintHelpMessage(); }));
}

static Pipeline stepsOf(const OpPassManager &passes) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  passes.printAsTextualPipeline(stream);
  return parsePipeline(text);
}

static std::vector<OptionValue> defaultsOf(StringRef pass) {
  OpPassManager passes;
  const PassInfo *info = PassInfo::lookup(pass);
  if (!info || failed(info->addToPipeline(passes, "", [](const Twine &) { return failure(); })))
    return {};
  // MLIR crashes on printing an enum option whose default is not among its named values.
  Pipeline steps;
  llvm::CrashRecoveryContext::Enable();
  llvm::CrashRecoveryContext().RunSafely([&] { steps = stepsOf(passes); });
  llvm::CrashRecoveryContext::Disable();
  return steps.empty() ? std::vector<OptionValue>() : parseOptions(steps[0].options);
}

PassCatalog listRegisteredPasses() {
  PassCatalog catalog = readHelp();
  for (PassEntry &entry : catalog.entries)
    for (const OptionValue &value : defaultsOf(entry.name))
      for (PassOption &option : entry.options)
        if (option.name == value.name && value.value != "{}")
          option.defaultValue = value.value;
  return catalog;
}

/// Adds a pass or a registered pipeline. Throws InputError if the step's options are wrong.
static void addChecked(const PassRegistryEntry &entry, const PassStep &step,
                       OpPassManager &passes) {
  std::string cause;
  bool added = false;
  cause += capture(STDERR_FILENO, [&] {
    added = succeeded(entry.addToPipeline(passes, step.options, [&](const Twine &message) {
      cause = message.str();
      return failure();
    }));
  });
  if (added)
    return;
  StringRef reason = StringRef(cause).trim();
  reason.consume_front("<Pass-Options-Parser>");
  throw InputError("the options {" + step.options + "} of '" + step.pass +
                   "' are wrong: " + reason.ltrim(": ").str());
}

static bool canRunOn(Pass &pass, StringRef opName, MLIRContext &context) {
  struct Unprotected : Pass {
    using Pass::canScheduleOn;
  };
  bool (Pass::*canScheduleOn)(RegisteredOperationName) const = &Unprotected::canScheduleOn;
  context.getOrLoadDialect(opName.split('.').first);
  std::optional<RegisteredOperationName> op = RegisteredOperationName::lookup(opName, &context);
  if (!op)
    throw InputError("a pass cannot be nested under '" + opName.str() + "': there is no such op");
  return (pass.*canScheduleOn)(*op);
}

/// Returns the ops to nest the pass under: the given ones if it can run there, or else its own.
static std::vector<std::string> anchorFor(Pass &pass, std::vector<std::string> anchor,
                                          MLIRContext &context) {
  std::string given = anchor.empty() ? "builtin.module" : anchor.back();
  if (given == "any" || canRunOn(pass, given, context))
    return anchor;
  std::string needed = pass.getOpName()                       ? pass.getOpName()->str()
                       : canRunOn(pass, "func.func", context) ? "func.func"
                                                              : "any";
  if (needed == "builtin.module")
    return {};
  if (!anchor.empty() && !StringRef(given).ends_with(".module"))
    anchor.pop_back();
  if (needed == "gpu.func" && anchor.empty())
    anchor.emplace_back("gpu.module");
  anchor.push_back(needed);
  return anchor;
}

static Pipeline expandPipeline(const PassPipelineInfo &info, const PassStep &step) {
  OpPassManager passes(OpPassManager::Nesting::Implicit);
  addChecked(info, step, passes);
  return stepsOf(passes).edited([&](PassStep &inner) {
    inner.anchor.insert(inner.anchor.begin(), step.anchor.begin(), step.anchor.end());
    inner.enabled = step.enabled;
    std::vector<OptionValue> defaults = defaultsOf(inner.pass);
    for (const OptionValue &value : parseOptions(inner.options))
      if (llvm::is_contained(defaults, value))
        inner.options = withOption(inner.options, {value.name, ""});
  });
}

Pipeline resolvePipeline(const Pipeline &pipeline, MLIRContext &context) {
  Pipeline resolved;
  for (PassStep step : pipeline.steps()) {
    if (const PassPipelineInfo *info = PassPipelineInfo::lookup(step.pass)) {
      resolved.append(resolvePipeline(expandPipeline(*info, step), context));
      continue;
    }
    if (isScheduleStep(step))
      numberOfStep(step);
    PassStep registered = registeredPassOf(step);
    const PassInfo *info = PassInfo::lookup(registered.pass);
    if (!info)
      throw InputError(readHelp().describeUnknown(step.pass));
    OpPassManager passes;
    addChecked(*info, registered, passes);
    hoistOutOfFunctionNest(step);
    step.anchor = anchorFor(*passes.begin(), step.anchor, context);
    resolved.append(step);
  }
  return resolved;
}

Pipeline expandPass(const PassStep &step, ModuleOp module) {
  if (!isComposite(step))
    throw InputError("cannot expand '" + step.pass +
                     "': only lower-kernels is made of other passes, and only "
                     "transform-interpreter and transform-script of steps");
  return parseInnerPipeline(printKernelPipeline(step.options, targetOf(module)))
      .edited([&](PassStep &inner) {
        inner.anchor.insert(inner.anchor.begin(), step.anchor.begin(), step.anchor.end());
      });
}

} // namespace passlight::compiler
