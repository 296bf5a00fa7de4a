#include "core/codegen/SpirvKernels.h"

#include "core/codegen/SpirvLegalization.h"

#include "llvm/IR/InstIterator.h"

namespace passlight {

static bool isKernel(llvm::Function &function) {
  return function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL;
}

static bool usesF64(llvm::Function &kernel) {
  auto isF64 = [](llvm::Value *value) { return value->getType()->getScalarType()->isDoubleTy(); };
  return llvm::any_of(llvm::instructions(kernel), [&](llvm::Instruction &instruction) {
    return isF64(&instruction) || llvm::any_of(instruction.operands(), isF64);
  });
}

static llvm::Error checkIntegerWidths(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (llvm::Type *type = instruction.getType();
          type->isIntegerTy() && type->getIntegerBitWidth() > 64)
        return llvm::createStringError(
            "a kernel needs integers of more than 64 bits, which SPIR-V lacks");
  return llvm::Error::success();
}

llvm::Error emitSpirv(llvm::Module &module, MutableArrayRef<KernelInfo> kernels,
                      const LlvmTarget &target, const Twine &path) {
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && !isKernel(function))
      markForInlining(function);
  target.runPasses(module, "always-inline,globaldce");
  if (llvm::Error error = checkIntegerWidths(module))
    return error;
  legalizeForSpirv(module, target);
  if (llvm::Error error =
          checkKernelCalls(module, [](StringRef name) { return name.starts_with("_Z"); }))
    return error;

  for (KernelInfo &info : kernels)
    info.usesF64 = usesF64(*module.getFunction(info.symbol));
  module.getOrInsertNamedMetadata("opencl.enable.FP_CONTRACT");
  return target.emit(module, path);
}

} // namespace passlight
