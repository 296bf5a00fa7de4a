// Compiles kernels into the host library. They are lowered to OpenCL's built-ins as for SPIR-V,
// which CpuKernels.cpp then replaces.

#include "core/compiler/codegen/KernelBackend.h"
#include "core/compiler/codegen/Rewriting.h"
#include "core/compiler/codegen/cpu/CpuKernels.h"
#include "core/compiler/passes/lowering/KernelModules.h"
#include "core/compiler/passes/lowering/StandardLowering.h"

namespace passlight::compiler {
namespace {

/// Replaces a call of OpenCL's printf, whose format is in constant memory and whose arguments are
/// not promoted, by a call of the C library's.
llvm::Value *useHostPrintf(llvm::CallInst &call, LlvmBuilder &b) {
  auto *callee = dyn_cast<llvm::Function>(call.getCalledOperand());
  if (!callee || callee->getName() != "printf" || call.arg_empty() ||
      call.getArgOperand(0)->getType() == b.getPtrTy())
    return nullptr;
  SmallVector<llvm::Value *> arguments(call.args());
  for (llvm::Value *&argument : arguments) {
    llvm::Type *type = argument->getType();
    if (type->isFloatingPointTy())
      argument = b.CreateFPCast(argument, b.getDoubleTy());
    else if (type->isIntegerTy() && type->getIntegerBitWidth() < 32)
      argument = b.CreateIntCast(argument, b.getInt32Ty(), /*isSigned=*/!type->isIntegerTy(1));
  }
  return b.CreateCall(call.getFunctionType(), callee, arguments);
}

class CpuBackend : public KernelBackend {
  StringRef defaultDevice() const override { return "cpu"; }
  bool runsOnHost() const override { return true; }

  std::string printPipeline(const KernelLoweringOptions &) const override {
    return llvm::join_items(",", preparation("emulate-xegpu{on-host=true}"),
                            "lower-dynamic-workgroup-memory", structureLowering,
                            "convert-kernels-to-llvm-spv{on-host=true}",
                            "finalize-kernels{target=cpu}");
  }

  /// Accepts any address spaces, since all of them are the same memory on the CPU.
  bool accepts(LLVM::LLVMFuncOp kernel) const override {
    return kernel.getCConv() == LLVM::CConv::SPIR_KERNEL;
  }

  LlvmTarget createTarget(bool portable) const override { return LlvmTarget::host(portable); }

  llvm::Error serialize(llvm::Module &module, MutableArrayRef<KernelInfo> kernels,
                        const LlvmTarget &target, const Twine &) const override {
    rewriteEach<llvm::CallInst>(module, useHostPrintf);
    // Upstream's passes can leave workgroup memory as a global, which each core needs a copy of.
    for (llvm::GlobalVariable &global : module.globals())
      if (global.getAddressSpace() == llvm::to_underlying(AddressSpace::Workgroup))
        global.setThreadLocal(true);
    return addCpuEntries(module, kernels, target);
  }
};

} // namespace

const KernelBackend &cpuBackend() {
  static const CpuBackend backend;
  return backend;
}

} // namespace passlight::compiler
