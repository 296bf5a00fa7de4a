#include "core/tools/lowering/LoweringPasses.h"

#include "core/protocol/pipeline/PassGuard.h"
#include "core/tools/lowering/Dialects.h"

namespace passlight::tools {
namespace {

/// In these tables, a star at the end of a pass stands for the target.
constexpr std::string_view usualOrder[] = {"lower-tosa",
                                           "tosa-to-linalg-named",
                                           "tosa-to-linalg",
                                           "tosa-to-scf",
                                           "tosa-to-arith",
                                           "tosa-to-tensor",
                                           "convert-shape-to-std",
                                           "convert-elementwise-to-linalg",
                                           "convert-tensor-to-linalg",
                                           "empty-tensor-to-alloc-tensor",
                                           "one-shot-bufferize",
                                           "bufferization-lower-deallocations",
                                           "convert-bufferization-to-memref",
                                           "convert-linalg-to-loops",
                                           "convert-linalg-to-affine-loops",
                                           "convert-linalg-to-parallel-loops",
                                           "gpu-kernel-outlining",
                                           "gpu-async-region",
                                           "async-to-async-runtime",
                                           "convert-async-to-*",
                                           "lower-vector-mask",
                                           "lower-vector-multi-reduction",
                                           "convert-vector-to-scf",
                                           "expand-realloc",
                                           "memref-expand",
                                           "fold-memref-alias-ops",
                                           "expand-strided-metadata",
                                           "affine-expand-index-ops",
                                           "lower-affine",
                                           "scf-forall-to-for",
                                           "map-memref-spirv-storage-class",
                                           "convert-scf-to-cf",
                                           "convert-scf-to-*",
                                           "convert-complex-to-standard",
                                           "math-expand-ops",
                                           "convert-math-to-funcs",
                                           "convert-math-to-*",
                                           "convert-math-to-libm",
                                           "convert-vector-to-*",
                                           "convert-complex-to-*",
                                           "convert-complex-to-libm",
                                           "arith-expand",
                                           "convert-nvgpu-to-nvvm",
                                           "convert-amdgpu-to-rocdl",
                                           "convert-gpu-to-nvvm",
                                           "convert-gpu-to-rocdl",
                                           "convert-gpu-to-llvm-spv",
                                           "convert-gpu-to-*",
                                           "gpu-to-*",
                                           "finalize-memref-to-*",
                                           "convert-memref-to-*",
                                           "convert-func-to-*",
                                           "convert-arith-to-*",
                                           "convert-index-to-*",
                                           "convert-cf-to-*",
                                           "convert-ub-to-*",
                                           "convert-openmp-to-*",
                                           "convert-to-*",
                                           "reconcile-unrealized-casts"};

struct LoweringRule {
  /// The beginnings of the names of the ops.
  std::vector<std::string_view> ops;
  std::vector<std::string_view> passes;
  /// The one target that the rule is for, if it is not for all.
  std::optional<LoweringTarget> target;
};

/// Returns the rules, of which the first that fits an op counts.
const std::vector<LoweringRule> &loweringRules() {
  using enum LoweringTarget;
  static const std::vector<LoweringRule> rules{
      {{"tosa."},
       {"tosa-to-linalg-named", "tosa-to-linalg", "tosa-to-arith", "tosa-to-tensor", "tosa-to-scf",
        "lower-tosa"}},
      {{"shape."}, {"convert-shape-to-std"}},
      {{"tensor."},
       {"one-shot-bufferize", "convert-elementwise-to-linalg", "convert-tensor-to-linalg",
        "empty-tensor-to-alloc-tensor"}},
      {{"bufferization."},
       {"convert-bufferization-to-memref", "bufferization-lower-deallocations"}},
      {{"linalg."},
       {"convert-linalg-to-loops", "convert-linalg-to-affine-loops",
        "convert-linalg-to-parallel-loops"}},
      {{"async."}, {"async-to-async-runtime", "convert-async-to-*"}},
      {{"vector.mask"}, {"lower-vector-mask", "convert-vector-to-*"}},
      {{"vector.multi_reduction"}, {"lower-vector-multi-reduction", "convert-vector-to-*"}},
      {{"vector.transfer_", "vector.print"}, {"convert-vector-to-scf", "convert-vector-to-*"}},
      {{"vector."}, {"convert-vector-to-*"}},
      {{"memref.realloc"}, {"expand-realloc"}},
      {{"memref.subview", "memref.expand_shape", "memref.collapse_shape"},
       {"expand-strided-metadata"},
       Llvm},
      {{"memref.subview", "memref.expand_shape", "memref.collapse_shape"},
       {"fold-memref-alias-ops", "expand-strided-metadata"}},
      {{"memref."}, {"convert-memref-to-*", "map-memref-spirv-storage-class"}, Spirv},
      {{"memref."},
       {"finalize-memref-to-*", "convert-memref-to-*", "memref-expand", "expand-strided-metadata"}},
      {{"affine."}, {"lower-affine", "affine-expand-index-ops"}},
      {{"scf."}, {"convert-scf-to-cf", "scf-forall-to-for"}, Llvm},
      {{"scf."}, {"convert-scf-to-*", "convert-scf-to-cf", "scf-forall-to-for"}},
      {{"complex.create", "complex.re", "complex.im", "complex.constant"},
       {"convert-complex-to-*"}},
      {{"complex."},
       {"convert-complex-to-standard", "convert-complex-to-*", "convert-complex-to-libm"}},
      {{"math."},
       {"convert-math-to-*", "convert-math-to-libm", "convert-math-to-funcs", "math-expand-ops"}},
      {{"arith.ceildiv", "arith.floordiv"}, {"arith-expand", "convert-arith-to-*"}},
      {{"arith."}, {"convert-arith-to-*", "arith-expand"}},
      {{"nvgpu."}, {"convert-nvgpu-to-nvvm"}},
      {{"amdgpu."}, {"convert-amdgpu-to-rocdl"}},
      {{"gpu.launch_func"}, {"gpu-to-*"}},
      {{"gpu.launch"}, {"gpu-kernel-outlining"}},
      {{"gpu.alloc", "gpu.dealloc", "gpu.memcpy", "gpu.memset"}, {"gpu-async-region", "gpu-to-*"}},
      {{"gpu."}, {"gpu-to-*"}},
      {{"func."}, {"convert-func-to-*", "map-memref-spirv-storage-class"}, Spirv},
      {{"func."}, {"convert-func-to-*", "convert-to-*"}},
      {{"index."}, {"convert-index-to-*"}},
      {{"cf."}, {"convert-cf-to-*"}},
      {{"ub."}, {"convert-ub-to-*"}},
      {{"omp."}, {"convert-openmp-to-*"}},
      {{unrealizedCast}, {"reconcile-unrealized-casts", "convert-to-*"}}};
  return rules;
}

const LoweringRule *findRule(std::string_view op, std::optional<LoweringTarget> target) {
  auto found = std::ranges::find_if(loweringRules(), [&](const LoweringRule &rule) {
    return (!rule.target || rule.target == target) &&
           std::ranges::any_of(rule.ops, [&](auto start) { return op.starts_with(start); });
  });
  return found == loweringRules().end() ? nullptr : &*found;
}

/// Returns whether the name is like convert-foo-to-bar or lower-foo, for the dialect foo.
bool isNamedForLowering(const std::string &pass, std::string dialect) {
  std::ranges::replace(dialect, '_', '-');
  std::string words = '-' + pass + '-';
  return words.find('-' + dialect + "-to-") != npos ||
         words.find('-' + dialect + "-lower") != npos ||
         words.find("-lower-" + dialect + '-') != npos;
}

} // namespace

int rankOfPass(std::string_view pass) {
  auto found = std::ranges::find_if(usualOrder, [&](std::string_view known) {
    return known.ends_with('*') ? pass.starts_with(known.substr(0, known.size() - 1)) &&
                                      parseEnum<LoweringTarget>(pass.substr(known.size() - 1))
                                : pass == known;
  });
  if (found != std::end(usualOrder))
    return static_cast<int>(found - usualOrder) + 1;
  return targetOfPass(pass) ? rankOfPass("convert-to-llvm") : 0;
}

OpKind kindOf(const Listing &listing, OpIndex op, bool isInKernel) {
  int line = listing.ops[op].line;
  return {fullNameOf(listing, op), line > 0 && listing.lineText(line).find("tensor<") != npos,
          isInKernel};
}

std::vector<PassStep> usualPassesFor(const OpKind &op, std::optional<LoweringTarget> target) {
  const LoweringRule *rule = findRule(op.name, target);
  if (!rule)
    return {};
  bool needsBuffers = op.hasTensors && op.name != unrealizedCast && !op.name.starts_with("tosa.") &&
                      !op.name.starts_with("shape.");
  std::vector<std::string_view> names = (needsBuffers ? findRule("tensor.", target) : rule)->passes;
  if (op.isInKernel && op.name.starts_with("gpu.") && target == LoweringTarget::Llvm)
    names = {"convert-gpu-to-nvvm", "convert-gpu-to-rocdl", "convert-gpu-to-llvm-spv"};
  else if (op.isInKernel && op.name.starts_with("gpu."))
    names = {"convert-gpu-to-*"};
  std::vector<PassStep> steps;
  for (std::string_view name : names) {
    if (!name.ends_with('*'))
      steps.push_back(
          {std::string(name), name == "one-shot-bufferize" ? "bufferize-function-boundaries" : ""});
    else if (target)
      steps.push_back({std::string(name.substr(0, name.size() - 1)) + nameOf(*target)});
  }
  return steps;
}

std::vector<PassStep> passesFor(const OpKind &op, std::optional<LoweringTarget> target,
                                const PassCatalog &catalog) {
  std::vector<PassStep> steps = usualPassesFor(op, target);
  std::erase_if(steps, [&](const PassStep &step) { return !catalog.find(step.pass); });
  if (findRule(op.name, target))
    return steps;
  constexpr size_t maxNamedPasses = 6;
  std::string dialect = op.name.substr(0, op.name.find('.'));
  for (const PassEntry &entry : catalog.entries) {
    std::optional<LoweringTarget> own = targetOfPass(entry.name);
    if (!entry.isPipeline && isNamedForLowering(entry.name, dialect) && (!own || own == target) &&
        !isUnsafeStep({entry.name}))
      steps.insert(own ? steps.begin() : steps.end(), {entry.name});
  }
  steps.resize(std::min(steps.size(), maxNamedPasses));
  return steps;
}

int rankOfOp(const OpKind &op, std::optional<LoweringTarget> target) {
  std::vector<PassStep> steps = usualPassesFor(op, target ? target : LoweringTarget::Llvm);
  return steps.empty() ? 0 : rankOfPass(steps.front().pass);
}

} // namespace passlight::tools
