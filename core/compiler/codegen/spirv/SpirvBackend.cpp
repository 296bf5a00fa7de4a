// Compiles kernels to SPIR-V for OpenCL and Level Zero, with LLVM's SPIR-V back end.

#include "core/compiler/analysis/Subgroups.h"
#include "core/compiler/codegen/KernelBackend.h"
#include "core/compiler/codegen/Rewriting.h"
#include "core/compiler/codegen/spirv/SpirvLegalization.h"
#include "core/compiler/passes/lowering/KernelModules.h"
#include "core/compiler/passes/lowering/StandardLowering.h"
#include "core/compiler/passes/subgroups/SubgroupPrimitives.h"
#include "core/protocol/run/Spirv.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"

namespace passlight::compiler {

#define GEN_PASS_DEF_SETSIMDWIDTH
#include "core/compiler/passes/Passes.h.inc"

namespace {

bool takesPointerTo(LLVM::LLVMFuncOp kernel, AddressSpace space) {
  return llvm::is_contained(
      kernel.getArgumentTypes(),
      LLVM::LLVMPointerType::get(kernel.getContext(), llvm::to_underlying(space)));
}

struct SetSimdWidth : FalliblePass<impl::SetSimdWidthBase<SetSimdWidth>> {
  using FalliblePass::FalliblePass;

  LogicalResult runOrFail() override {
    if (!llvm::is_contained({8u, 16u, 32u}, width.getValue()))
      throw InputError("width must be 8, 16 or 32");
    for (LLVM::LLVMFuncOp kernel : llvmKernelsOf(getOperation()))
      if (takesPointerTo(kernel, AddressSpace::Workgroup) &&
          !kernel->hasAttr(subgroupSizeAttribute))
        kernel.setIntelReqdSubGroupSize(width.getValue());
    return success();
  }
};

bool usesF64(llvm::Function &kernel) {
  auto isF64 = [](llvm::Value *value) { return value->getType()->getScalarType()->isDoubleTy(); };
  return llvm::any_of(llvm::instructions(kernel), [&](llvm::Instruction &instruction) {
    return isF64(&instruction) || llvm::any_of(instruction.operands(), isF64);
  });
}

llvm::Error checkIntegerWidths(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (llvm::Type *type = instruction.getType();
          type->isIntegerTy() && type->getIntegerBitWidth() > 64)
        return llvm::createStringError(
            "a kernel needs integers of more than 64 bits, which SPIR-V lacks");
  return llvm::Error::success();
}

/// Refuses what the back end or the driver would crash on, or silently drop the kernel for.
llvm::Error checkLegalized(llvm::Function &kernel, const KernelInfo &info) {
  for (llvm::AllocaInst *alloca : instructionsOf<llvm::AllocaInst>(kernel))
    if (!alloca->isStaticAlloca())
      return llvm::createStringError(
          "the kernel " + info.name +
          " has a memref.alloca whose size is not known to stay within 64 KiB, which SPIR-V needs; "
          "bound it with arith.minsi or affine.min");
  for (llvm::Argument &parameter : kernel.args())
    if (parameter.getType()->isAggregateType())
      return llvm::createStringError(
          "the kernel " + info.name +
          " takes a struct or a vector of several dimensions, which Intel's compiler cannot pass; "
          "put it in a memref");
  return llvm::Error::success();
}

class SpirvBackend : public KernelBackend {
  StringRef defaultDevice() const override { return "level-zero"; }

  std::string printPipeline(const KernelLoweringOptions &options) const override {
    std::string pipeline =
        llvm::join_items(",", preparation("distribute-xegpu,emulate-xegpu{native=true}"),
                         "lower-dynamic-workgroup-memory", shortFloatEmulation, structureLowering,
                         "convert-kernels-to-llvm-spv", "finalize-kernels{target=spirv}");
    if (options.simdWidth > 0)
      pipeline += ",set-simd-width{width=" + std::to_string(options.simdWidth) + "}";
    return pipeline;
  }

  bool accepts(LLVM::LLVMFuncOp kernel) const override {
    return kernel.getCConv() == LLVM::CConv::SPIR_KERNEL &&
           !takesPointerTo(kernel, AddressSpace::Private);
  }

  LlvmTarget createTarget(bool) const override {
    LLVMInitializeSPIRVTargetInfo();
    LLVMInitializeSPIRVTarget();
    LLVMInitializeSPIRVTargetMC();
    LLVMInitializeSPIRVAsmPrinter();
    // The back end takes its extensions only from this option. A module lists those that it uses.
    llvm::cl::getRegisteredOptions()["spirv-ext"]->addOccurrence(0, "spirv-ext",
                                                                 "+SPV_INTEL_subgroups");
    // Intel's compiler ends its process on SPIR-V 1.6. The optimizer's loop strength reduction
    // makes integers of 2 or 4 bits, which the back end takes for bytes.
    return {llvm::Triple("spirv64v1.2-unknown-unknown"), "", "", llvm::CodeGenOptLevel::None};
  }

  /// Works only once in a process, since LLVM's SPIR-V back end keeps state between modules.
  llvm::Error serialize(llvm::Module &module, MutableArrayRef<KernelInfo> kernels,
                        const LlvmTarget &target, const Twine &directory) const override {
    markCalleesForInlining(module);
    target.runPasses(module, "always-inline,globaldce");
    if (llvm::Error error = checkIntegerWidths(module))
      return error;
    legalizeForSpirv(module, target);
    if (llvm::Error error = checkKernelCalls(module, [](StringRef name) {
          return name.starts_with("_Z") || name.starts_with("__builtin_IB_");
        }))
      return error;

    for (KernelInfo &info : kernels) {
      llvm::Function &kernel = *module.getFunction(info.symbol);
      if (llvm::Error error = checkLegalized(kernel, info))
        return error;
      info.usesF64 = usesF64(kernel);
      info.usesXeInstructions =
          llvm::any_of(instructionsOf<llvm::CallInst>(kernel), [](auto *call) {
            return calleeNameOf(*call).starts_with(blockLoadPrefix) ||
                   calleeNameOf(*call).contains(matrixProductInfix);
          });
    }
    module.getOrInsertNamedMetadata("opencl.enable.FP_CONTRACT");
    std::string path = (directory + "/" + bundle::spirvFile).str();
    if (llvm::Error error = target.emit(module, path))
      return error;
    auto emitted = llvm::MemoryBuffer::getFile(path);
    if (!emitted)
      return llvm::createFileError(path, emitted.getError());
    return llvm::writeToOutput(path, [&](raw_ostream &file) {
      file << spellOutScalarNulls((*emitted)->getBuffer());
      return llvm::Error::success();
    });
  }
};

} // namespace

const KernelBackend &spirvBackend() {
  static const SpirvBackend backend;
  return backend;
}

} // namespace passlight::compiler
