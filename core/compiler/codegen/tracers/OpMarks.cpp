#include "core/compiler/codegen/tracers/OpMarks.h"

#include "core/compiler/passes/subgroups/VectorBuffers.h"

namespace passlight::compiler {

constexpr StringLiteral opMarkName = "passlight.op";

void markOps(gpu::GPUModuleOp module, OpIdFn opIdOf) {
  for (auto function : llvm::to_vector(module.getOps<LLVM::LLVMFuncOp>()))
    function.walk([&](Operation *op) {
      bool isAccess =
          isa<LLVM::LoadOp, LLVM::StoreOp, LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp,
              LLVM::MaskedLoadOp, LLVM::MaskedStoreOp, LLVM::masked_gather, LLVM::masked_scatter,
              LLVM::masked_expandload, LLVM::masked_compressstore>(op) &&
          !isRegisterAccess(op);
      if (!isAccess && !op->hasTrait<OpTrait::IsTerminator>())
        return;
      ImplicitLocOpBuilder b(op->getLoc(), op);
      Value id = LLVM::ConstantOp::create(b, b.getI32Type(),
                                          isRegisterAccess(op) ? registerCopyMark : opIdOf(op));
      createLlvmCall(b, b.getLoc(), module, opMarkName, id, Type());
    });
}

void attachOpMarks(llvm::Module &module) {
  llvm::Function *mark = module.getFunction(opMarkName);
  if (!mark)
    return;
  for (llvm::User *user : llvm::make_early_inc_range(mark->users())) {
    auto *call = cast<llvm::CallInst>(user);
    llvm::Metadata *id = llvm::ValueAsMetadata::get(call->getArgOperand(0));
    call->getNextNode()->setMetadata(opMarkName, llvm::MDNode::get(module.getContext(), id));
    call->eraseFromParent();
  }
  mark->eraseFromParent();
}

int32_t markedOpOf(const llvm::Instruction &instruction) {
  llvm::MDNode *mark = instruction.getMetadata(opMarkName);
  return mark ? static_cast<int32_t>(
                    llvm::mdconst::extract<llvm::ConstantInt>(mark->getOperand(0))->getSExtValue())
              : -1;
}

void removeOpMarks(llvm::Module &module) {
  unsigned kind = module.getMDKindID(opMarkName);
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      instruction.setMetadata(kind, nullptr);
}

} // namespace passlight::compiler
