#include "app/options/Job.h"

#include "core/tools/perf/ChipCode.h"

namespace passlight::app {
namespace {

struct KernelsOptions : CommonOptions {
  std::string entry;
  std::string shown;
};

OrderedJson toJson(const ChipCode &code, const TargetInfo &chip) {
  OrderedJson kernels = OrderedJson::array();
  for (const KernelCode &kernel : code.kernels)
    kernels.push_back({{"name", kernel.name},
                       {"symbol", kernel.symbol},
                       {"simd_width", orNull(kernel.simdWidth)},
                       {"registers", orNull(kernel.resources.registers, -1)},
                       {"spill_bytes", orNull(kernel.resources.spillBytes, -1)}});
  return {
      {"chip", chip.name}, {"kernels", kernels}, {"portable", code.portable}, {"isa", code.isa}};
}

ExitStatus describeKernels(const KernelsOptions &options) {
  TargetInfo chip = options.chosenChip().value_or(defaultChipOf(KernelFormat::Spirv));
  bool showsPortable = !options.shown.empty() && options.shown != "isa";
  if (showsPortable &&
      chip.format != (options.shown == "ptx" ? KernelFormat::Nvvm : KernelFormat::Spirv))
    throw InputError("the chip " + std::string(chip.name) + " takes no " + options.shown +
                     "; choose another with --chip");
  Job job(options, options.file, DeviceInfo{.target = chip});
  if (!job.chosenStage())
    return job.fail(toJson({}, chip));
  RunOptions settings = job.requireEntry({.call = {options.entry}, .limits = options.limits});
  Session &session = job.session();
  auto code = job.awaitAndReport(
      compileForChip(session, session.input(), session.pipeline(), settings, chip));
  if (!code)
    return job.fail(toJson({}, chip));
  const std::string &text = showsPortable ? code->portable : code->isa;
  if (code->kernels.empty())
    job.report({Status::Ok, {{Severity::Warning, "this stage has no kernel"}}});
  else if (!options.shown.empty() && text.empty())
    throw InputError(code->gap);
  else if (!code->gap.empty() && options.shown.empty())
    job.report({Status::Ok, {{Severity::Warning, code->gap}}});

  if (options.json)
    printJson(toJson(*code, chip));
  else if (!options.shown.empty())
    std::cout << text;
  else
    for (const KernelCode &kernel : code->kernels)
      std::cout << kernel.name << " (" << kernel.symbol << ") for " << chip.name
                << (kernel.resources.registers < 0 ? "" : ": ") << kernel.describeResources()
                << '\n';
  return Success;
}

} // namespace

Action declareKernels(CLI::App &command) {
  auto options = declareCommon<KernelsOptions>(command);
  options->declareStage(command, "The stage to compile; default: the last");
  command.add_option("--entry", options->entry,
                     "The function whose kernels these are; default: main, or the only public one");
  command.add_option("--show", options->shown, "Print the code, in place of registers and spills")
      ->check(CLI::IsMember({"spirv", "ptx", "isa"}));
  return [options] { return describeKernels(*options); };
}

} // namespace passlight::app
