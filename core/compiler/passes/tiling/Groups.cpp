#include "core/compiler/passes/tiling/Groups.h"

#include "core/compiler/analysis/AliasIndex.h"
#include "core/compiler/analysis/Buffers.h"

namespace passlight::compiler {
namespace {

class GroupBuffers {
public:
  explicit GroupBuffers(const FunctionAliases &aliases)
      : aliases(aliases), inputs(aliases, &aliases.summary), outputs(aliases, &aliases.summary) {}

  void add(LinalgOp op) {
    for (OpOperand &operand : op->getOpOperands()) {
      if (!isBuffer(operand.get()))
        continue;
      Use use{operand.get(), isIndexedByParallelLoops(op, operand)};
      bool isOutput = op.isDpsInit(&operand);
      if (seen.insert({use.buffer, use.isTiled, isOutput}).second)
        (isOutput ? outputs : inputs).add(use.buffer, use);
    }
  }

  /// Returns whether the op can join the group: it shares a buffer with the group, and each
  /// workgroup then needs only the results that it computed itself.
  bool canJoin(LinalgOp op) const {
    bool sharesTiles = false;
    for (OpOperand &ours : op->getOpOperands()) {
      if (!isBuffer(ours.get()))
        continue;
      auto conflicts = [&](const Use &theirs) {
        bool isShared =
            ours.get() == theirs.buffer && theirs.isTiled && isIndexedByParallelLoops(op, ours);
        sharesTiles |= isShared;
        return !isShared && aliases.mayOverlap(ours.get(), theirs.buffer);
      };
      if (outputs.anyCandidate(ours.get(), conflicts) ||
          (op.isDpsInit(&ours) && inputs.anyCandidate(ours.get(), conflicts)))
        return false;
    }
    return sharesTiles;
  }

private:
  struct Use {
    Value buffer;
    /// Whether each workgroup uses only its own tile of the buffer.
    bool isTiled;
  };

  const FunctionAliases &aliases;
  DenseSet<std::tuple<Value, uint8_t, uint8_t>> seen;
  AliasIndex<Use> inputs;
  AliasIndex<Use> outputs;
};

} // namespace

SmallVector<Group> findGroups(func::FuncOp function, const FunctionAliases &aliases,
                              function_ref<bool(LinalgOp)> isMember) {
  SmallVector<Group> groups;
  std::optional<GroupBuffers> buffers;
  function.walk([&](LinalgOp op) {
    if (!isMember(op))
      return;
    if (!buffers || !buffers->canJoin(op) || !areNeighbours(groups.back().back(), op)) {
      groups.emplace_back();
      buffers.emplace(aliases);
    }
    buffers->add(op);
    groups.back().push_back(op);
  });
  return groups;
}

} // namespace passlight::compiler
