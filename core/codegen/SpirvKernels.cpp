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

/// All that a kernel may still call is what the driver provides.
static llvm::Error checkCalls(llvm::Module &module) {
  for (llvm::Function &function : module) {
    StringRef name = function.getName();
    bool isProvided = function.isIntrinsic() || name.starts_with("_Z");
    if (function.use_empty() || isProvided)
      continue;
    if (name == "malloc" || name == "free")
      return llvm::createStringError("a kernel cannot allocate memory on a GPU");
    return llvm::createStringError("a kernel calls @" + name + ", which is " +
                                   (function.isDeclaration() ? "not defined" : "recursive"));
  }
  return llvm::Error::success();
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
  if (llvm::Error error = checkCalls(module))
    return error;

  for (KernelInfo &info : kernels)
    info.usesF64 = usesF64(*module.getFunction(info.symbol));
  module.getOrInsertNamedMetadata("opencl.enable.FP_CONTRACT");
  return target.emitObject(module, path);
}

} // namespace passlight
