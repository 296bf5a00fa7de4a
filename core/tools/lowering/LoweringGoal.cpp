#include "core/tools/lowering/LoweringGoal.h"

#include "core/protocol/pipeline/PipelineText.h"
#include "core/support/Text.h"

#include <set>

namespace passlight::tools {
namespace {

constexpr std::array allTargets{LoweringTarget::Llvm, LoweringTarget::Spirv, LoweringTarget::EmitC};

/// Returns the name in a form in which a pass's flag and its class read alike.
std::string lettersOf(std::string_view pass) {
  std::string letters;
  for (unsigned char c : pass)
    if (std::isalnum(c))
      letters += static_cast<char>(std::tolower(c));
  return letters;
}

bool hasAnyOf(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != npos; });
}

bool convertsKernels(std::string_view pass) {
  return hasAnyOf(lettersOf(pass), {"convertgputonvvm", "convertgputorocdl", "gpuopsto",
                                    "gputollvmspv", "gputospirv", "convertkernelsto"});
}

bool convertsFunctions(const PassStep &step) {
  std::string letters = lettersOf(step.pass);
  if (!letters.starts_with("convertto"))
    return letters.starts_with("convertfuncto") || convertsKernels(step.pass);
  return std::ranges::none_of(parseOptions(step.options), [](const OptionValue &option) {
    return option.name == "filter-dialects" && !lettersOf(option.value).empty() &&
           option.value.find("func") == npos;
  });
}

/// The conversions of the host's code, or of the kernels.
struct Conversions {
  std::optional<LoweringTarget> last;
  std::set<std::string> passes;
  bool isWhole = false;

  void add(const PassStep &step) {
    isWhole |= last && isReconcilePass(step.pass);
    std::optional<LoweringTarget> target = targetOfPass(step.pass);
    if (!target)
      return;
    if (std::exchange(last, target) != target)
      passes.clear();
    passes.insert(step.pass);
    isWhole |= passes.size() > 1 || convertsFunctions(step);
  }

  std::optional<LoweringTarget> goal() const { return isWhole ? last : std::nullopt; }
};

/// The functions and ops of a listing, in the host's code or in the kernels.
struct LoweredCounts {
  std::array<int, allTargets.size()> functions{};
  std::array<int, allTargets.size()> ops{};
  int otherFunctions = 0;
  bool isPresent = false;
};

/// Returns the counts for the host, and then for the kernels.
std::array<LoweredCounts, 2> countLowered(const Listing &listing) {
  std::array<LoweredCounts, 2> counts;
  std::vector<bool> isInKernel(listing.ops.size());
  for (OpIndex op = 1; op < listing.opCount(); ++op) {
    const std::string &name = listing.nameOf(op);
    isInKernel[op] =
        isInKernel[listing.ops[op].parent] || name == "gpu.module" || name == "spirv.module";
    LoweredCounts &own = counts[isInKernel[op]];
    own.isPresent = true;
    bool isDefinition =
        name.ends_with("func") && op + 1 < listing.opCount() && listing.ops[op + 1].parent == op;
    if (auto target = parseEnum<LoweringTarget>(std::string_view(name).substr(0, name.find('.')))) {
      ++own.ops[static_cast<size_t>(*target)];
      own.functions[static_cast<size_t>(*target)] += isDefinition;
    } else {
      own.otherFunctions += isDefinition;
    }
  }
  return counts;
}

} // namespace

const char *titleOf(LoweringTarget target) {
  return std::array{"LLVM", "SPIR-V", "EmitC"}[static_cast<size_t>(target)];
}

std::optional<LoweringTarget> targetOfPass(std::string_view pass) {
  std::string letters = lettersOf(pass);
  for (LoweringTarget target : allTargets)
    if (letters.find(std::string("to") + nameOf(target)) != npos)
      return target;
  return convertsKernels(pass) ? std::optional(LoweringTarget::Llvm) : std::nullopt;
}

bool isReconcilePass(std::string_view pass) {
  return lettersOf(pass).starts_with("reconcileunrealizedcasts");
}

LoweringGoal goalOfPasses(const Pipeline &passes) {
  Conversions host;
  Conversions kernels;
  LoweringGoal goal;
  for (const PassStep &step : passes.steps()) {
    bool isForKernels = convertsKernels(step.pass) ||
                        std::ranges::count(step.anchor, "gpu.module") > 0 ||
                        std::ranges::count(step.anchor, "spirv.module") > 0;
    (isForKernels ? kernels : host).add(step);
    goal.isHostCertain |=
        !isForKernels && step.anchor.empty() && targetOfPass(step.pass) && convertsFunctions(step);
  }
  goal.host = host.goal();
  goal.kernels = kernels.goal() ? kernels.goal() : goal.host;
  return goal;
}

bool hasLoweredFunctions(const Listing &listing) {
  return std::ranges::any_of(countLowered(listing), [](const LoweredCounts &counts) {
    return std::ranges::max(counts.functions) > 0;
  });
}

LoweringGoal goalOfRun(const Pipeline &passes, const Listing &input, const Listing &result) {
  LoweringGoal goal = goalOfPasses(passes);
  auto [oldHost, oldKernels] = countLowered(input);
  auto [host, kernels] = countLowered(result);
  // A log does not show that a conversion was nested under gpu.module, but the host's ops do.
  if (auto index = static_cast<size_t>(goal.host.value_or(LoweringTarget::Llvm));
      kernels.isPresent && host.ops[index] <= oldHost.ops[index] && !goal.isHostCertain)
    goal.host.reset();
  for (LoweringTarget target : allTargets) {
    auto index = static_cast<size_t>(target);
    bool isNamed = std::ranges::any_of(
        passes.steps(), [&](const PassStep &step) { return targetOfPass(step.pass) == target; });
    if (!goal.host && host.functions[index] > oldHost.functions[index] &&
        (isNamed || host.otherFunctions < oldHost.otherFunctions))
      goal.host = target;
    if (!goal.kernels && kernels.functions[index] > oldKernels.functions[index])
      goal.kernels = target;
  }
  if (!goal.kernels)
    goal.kernels = goal.host;
  return goal;
}

} // namespace passlight::tools
