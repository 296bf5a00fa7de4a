#include "core/compiler/codegen/KernelSlices.h"

#include "core/compiler/codegen/cpu/CpuKernels.h"

namespace passlight::compiler {

static bool dependsOnMemory(llvm::Instruction &instruction) {
  auto *call = dyn_cast<llvm::CallInst>(&instruction);
  if (!call)
    return instruction.mayReadFromMemory();
  llvm::Function *callee = call->getCalledFunction();
  bool isPure = callee && callee->isIntrinsic() && !callee->isTargetIntrinsic() &&
                callee->doesNotAccessMemory();
  return !isPure && !readsThreadIds(calleeNameOf(*call));
}

std::optional<Slice> sliceWithControlFlow(llvm::Function &kernel, ArrayRef<llvm::Value *> roots) {
  Slice slice;
  auto add = [&](llvm::Value *value) {
    if (auto *instruction = dyn_cast_or_null<llvm::Instruction>(value))
      slice.insert(instruction);
  };
  llvm::for_each(roots, add);
  for (llvm::BasicBlock &block : kernel)
    add(block.getTerminator());
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows during the loop.
  for (size_t next = 0; next < slice.size(); ++next) {
    if (dependsOnMemory(*slice[next]))
      return std::nullopt;
    llvm::for_each(slice[next]->operand_values(), add);
  }
  return slice;
}

void eraseOutsideSlice(llvm::Function &kernel, ArrayRef<llvm::Instruction *> candidates,
                       const Slice &slice) {
  for (llvm::Instruction *instruction : candidates) {
    if (slice.contains(instruction))
      continue;
    instruction->replaceAllUsesWith(llvm::PoisonValue::get(instruction->getType()));
    instruction->eraseFromParent();
  }
  kernel.setAttributes({});
}

void expandSubgroupIds(llvm::Function &kernel, int64_t subgroupSize) {
  for (llvm::CallInst *call : instructionsOf<llvm::CallInst>(kernel)) {
    bool isLane = calleeNameOf(*call) == "_Z22get_sub_group_local_id";
    if (subgroupSize == 0 || (!isLane && calleeNameOf(*call) != "_Z16get_sub_group_id"))
      continue;
    LlvmBuilder b(call);
    llvm::Value *thread = b.getInt64(0);
    for (unsigned axis : {2, 1, 0}) {
      auto read = [&](StringRef name) {
        return callByName(b, name, b.getInt64Ty(), b.getInt32(axis));
      };
      thread = b.CreateMul(thread, read("_Z14get_local_sizej"));
      thread = b.CreateAdd(thread, read("_Z12get_local_idj"));
    }
    llvm::Value *size = b.getInt64(subgroupSize);
    llvm::Value *id = isLane ? b.CreateURem(thread, size) : b.CreateUDiv(thread, size);
    call->replaceAllUsesWith(b.CreateTrunc(id, call->getType()));
    call->eraseFromParent();
  }
}

} // namespace passlight::compiler
