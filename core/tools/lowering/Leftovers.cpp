#include "core/tools/lowering/Leftovers.h"

#include "core/tools/lowering/Dialects.h"

#include <set>

namespace passlight::tools {
namespace {

/// Returns whether the target's translation takes the op.
bool isTranslatable(LoweringTarget target, std::string_view dialect, std::string_view name) {
  static const std::set<std::string_view> forLlvm{
      "acc",  "amx",        "arm_neon",        "arm_sme",       "arm_sve", "nvvm",
      "omp",  "ptr",        "rocdl",           "vcix",          "x86",     "x86vector",
      "xevm", "gpu.binary", "gpu.launch_func", "gpu.module_end"};
  static const std::set<std::string_view> forEmitC{"func.func", "func.call", "func.return", "cf.br",
                                                   "cf.cond_br"};
  if (dialect == nameOf(target))
    return true;
  if (target == LoweringTarget::Llvm)
    return forLlvm.contains(dialect) || forLlvm.contains(name);
  // The SPIR-V dialect had another prefix before LLVM 16.
  return target == LoweringTarget::EmitC ? forEmitC.contains(name) : dialect == "spv";
}

class LeftoverFinder {
public:
  LeftoverFinder(const Listing &listing, const LoweringGoal &goal)
      : listing(listing), goal(goal), moduleOf(listing.ops.size()), isInKernel(listing.ops.size()) {
    for (OpIndex op = 1; op < listing.opCount(); ++op) {
      OpIndex parent = listing.ops[op].parent;
      std::string_view name = listing.nameOf(op);
      bool isSpirvModule = name == "spirv.module" || name == "spv.module";
      hasSpirvModule |= isSpirvModule;
      isInKernel[op] = isInKernel[parent] || isSpirvModule || name == "gpu.module";
      bool isScript = name.starts_with("transform.") || name.starts_with("pdl.");
      if (isScript || moduleOf[parent] == noOp)
        moduleOf[op] = noOp;
      else if (isSpirvModule || name == "gpu.module" || name == "builtin.module")
        moduleOf[op] = op;
      else
        moduleOf[op] = moduleOf[parent];
      if (goal.host && moduleOf[op] != noOp && dialectOf(listing, op) == nameOf(*goal.host))
        loweredModules.insert(moduleOf[op]);
    }
  }

  Leftovers find() {
    Leftovers found;
    std::vector<bool> canHold(listing.ops.size());
    for (OpIndex op = 1; op < listing.opCount(); ++op) {
      std::optional<LoweringTarget> target = targetAt(op);
      if (!target || !isPrintedOp(listing, op))
        continue;
      std::string_view dialect = dialectOf(listing, op);
      if (isCast(op)) {
        found.casts.push_back({op, isInKernel[op]});
        continue;
      }
      canHold[op] = dialect != nameOf(*target);
      if (!isTranslatable(*target, dialect, listing.nameOf(op)))
        found.ops.push_back({op, isInKernel[op]});
    }
    if (!found.casts.empty())
      findHolders(found.casts, canHold);
    return found;
  }

private:
  bool isCast(OpIndex op) const { return op != noOp && listing.nameOf(op) == unrealizedCast; }

  std::optional<LoweringTarget> targetAt(OpIndex op) const {
    OpIndex module = moduleOf[op];
    if (module == noOp || module == op)
      return std::nullopt;
    if (!isInKernel[op])
      return loweredModules.contains(module) || (module == 0 && goal.isHostCertain) ? goal.host
                                                                                    : std::nullopt;
    if (listing.nameOf(module).starts_with("sp"))
      return goal.kernels ? std::optional(LoweringTarget::Spirv) : std::nullopt;
    // The conversion to SPIR-V leaves each gpu.module beside its result, for the launches to name.
    return hasSpirvModule ? std::nullopt : goal.kernels;
  }

  /// Returns, for each cast, an op that can hold it and uses it, directly or through other casts.
  std::vector<OpIndex> findUsers(const std::vector<bool> &canHold) const {
    std::vector<OpIndex> users(listing.ops.size(), noOp);
    for (OpIndex op = listing.opCount(); op-- > 1;) {
      OpIndex user = canHold[op] ? op : users[op];
      for (ValueRef operand : listing.operandsOf(op))
        if (user != noOp && isCast(operand.op))
          users[operand.op] = user;
    }
    return users;
  }

  /// A cast is held by the op that uses it, or else by the one that made its operand, through any
  /// other casts. An argument of a block is made by the branches to it.
  void findHolders(std::vector<Leftover> &casts, const std::vector<bool> &canHold) const {
    std::vector<OpIndex> users = findUsers(canHold);
    std::vector<OpIndex> branches(listing.ops.size(), noOp);
    for (OpIndex op = listing.opCount(); op-- > 1;)
      if (canHold[op] && listing.nameOf(op).ends_with("br"))
        branches[listing.ops[op].parent] = op;
    std::vector<OpIndex> makers(listing.ops.size(), noOp);
    for (Leftover &cast : casts) {
      for (ValueRef operand : listing.operandsOf(cast.op)) {
        if (operand.op == noOp || makers[cast.op] != noOp)
          continue;
        makers[cast.op] = canHold[operand.op] ? operand.op
                          : operand.slot < 0  ? branches[operand.op]
                                              : makers[operand.op];
      }
      cast.holder = users[cast.op] != noOp ? users[cast.op] : makers[cast.op];
    }
  }

  const Listing &listing;
  const LoweringGoal &goal;
  /// The innermost module around each op, or the op if it is one. The ops of a script have noOp.
  std::vector<OpIndex> moduleOf;
  std::vector<bool> isInKernel;
  /// The modules that have an op of the host's target.
  std::set<OpIndex> loweredModules;
  bool hasSpirvModule = false;
};

} // namespace

Leftovers findLeftovers(const Listing &listing, const LoweringGoal &goal) {
  return LeftoverFinder(listing, goal).find();
}

} // namespace passlight::tools
