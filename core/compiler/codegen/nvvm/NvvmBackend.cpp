// Compiles kernels to PTX, which NVIDIA's driver compiles further. Mathematical functions come from
// libclc, so that no CUDA toolkit is needed.

#include "core/compiler/analysis/DebugLog.h"
#include "core/compiler/analysis/Target.h"
#include "core/compiler/codegen/KernelBackend.h"
#include "core/compiler/codegen/Rewriting.h"
#include "core/compiler/passes/lowering/KernelModules.h"
#include "core/compiler/passes/lowering/StandardLowering.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace passlight::compiler {

#define GEN_PASS_DEF_LIMITKERNELREGISTERS
#include "core/compiler/passes/Passes.h.inc"

namespace {

struct LimitKernelRegisters : impl::LimitKernelRegistersBase<LimitKernelRegisters> {
  using Base::Base;

  void runOnOperation() override {
    TargetInfo chip = targetOf(getOperation());
    if (chip.vendor != Vendor::Nvidia)
      chip = defaultChipOf(KernelFormat::Nvvm);
    constexpr int64_t bytesPerRegister = 4;
    int64_t limit = maxRegisters;
    for (LLVM::LLVMFuncOp kernel : llvmKernelsOf(getOperation())) {
      // The limit replaces the one that the block size implies, so it must not be higher.
      auto block = kernel->getAttrOfType<DenseI32ArrayAttr>("nvvm.maxntid");
      if (block && limit > 0 && limit <= chip.maxRegisters &&
          bytesPerRegister * limit * llvm::product_of(block.asArrayRef()) <=
              chip.core.registerBytes)
        kernel->setAttr("nvvm.maxnreg", Builder(kernel).getI32IntegerAttr(limit));
      else
        PASSLIGHT_DEBUG("limit-kernel-registers") << kernel.getName() << " gets no limit";
    }
  }
};

/// Computes exp from the GPU's own power of two, in a fifth of the instructions that libclc takes.
/// The factor makes up for the rounding of the exponent, which leaves an error of about 3 ulps.
llvm::Value *buildExpOfFloat(LlvmBuilder &b, llvm::Value *x) {
  auto constant = [&](double value) { return llvm::ConstantFP::get(b.getFloatTy(), value); };
  constexpr auto high = static_cast<double>(llvm::numbers::log2ef);
  llvm::Value *exponent = b.CreateFMul(x, constant(high));
  llvm::Value *error = b.CreateFMA(x, constant(high), b.CreateFNeg(exponent));
  error = b.CreateFMA(x, constant(llvm::numbers::log2e - high), error);
  llvm::Value *factor = b.CreateFMA(error, constant(llvm::numbers::ln2), constant(1));
  // Far from zero the power is zero or infinite, and the error means nothing.
  llvm::Value *isInRange =
      b.CreateFCmpOLT(b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x), constant(128));
  return b.CreateFMul(b.CreateUnaryIntrinsic(llvm::Intrinsic::nvvm_ex2_approx, exponent),
                      b.CreateSelect(isInRange, factor, constant(1)));
}

/// Replaces a call of libdevice, which convert-gpu-to-nvvm makes, by OpenCL's function in libclc.
llvm::Value *replaceLibdeviceCall(llvm::CallInst &call, LlvmBuilder &b) {
  StringRef name = calleeNameOf(call);
  if (!name.consume_front("__nv_"))
    return nullptr;
  name.consume_front("fast_");
  SmallVector<llvm::Value *> arguments(call.args());
  llvm::Type *type = arguments.front()->getType();
  if (type->isFloatTy() || name.starts_with("is"))
    name = name.drop_back();
  if (name == "exp" && type->isFloatTy())
    return buildExpOfFloat(b, arguments[0]);
  if (name == "sincos") {
    b.CreateStore(callOpenCL(b, "sin", type, arguments[0]), arguments[1]);
    return b.CreateStore(callOpenCL(b, "cos", type, arguments[0]), arguments[2]);
  }
  name = llvm::StringSwitch<StringRef>(name)
             .Case("powi", "pown")
             .Case("finite", "isfinite")
             .Default(name);
  return callOpenCL(b, name, call.getType(), arguments);
}

llvm::Error linkMathLibrary(llvm::Module &module) {
  rewriteEach<llvm::CallInst>(module, replaceLibdeviceCall);
  if (llvm::none_of(module, [](llvm::Function &function) {
        return function.isDeclaration() && function.getName().starts_with("_Z");
      }))
    return llvm::Error::success();
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> library =
      llvm::getLazyIRFileModule(PASSLIGHT_LIBCLC, problem, module.getContext());
  if (!library)
    return llvm::createStringError("cannot read " PASSLIGHT_LIBCLC ", of the package libclc-22: " +
                                   problem.getMessage());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded))
    return llvm::createStringError("the kernels cannot be linked with " PASSLIGHT_LIBCLC);
  return llvm::Error::success();
}

/// Adds an unmasked access for when all lanes are on, as they are away from the edges. PTX has no
/// masked accesses, and the back end would branch for each lane.
llvm::Value *addFastPath(llvm::IntrinsicInst &call, LlvmBuilder &b) {
  bool stores = call.getIntrinsicID() == llvm::Intrinsic::masked_store;
  if (!stores && call.getIntrinsicID() != llvm::Intrinsic::masked_load)
    return nullptr;
  llvm::Value *pointer = call.getArgOperand(stores);
  llvm::Value *mask = call.getArgOperand(stores + 1);
  llvm::Value *allLanesOn = b.getTrue();
  for (unsigned lane = 0; lane < lanesOf(mask->getType()); ++lane)
    allLanesOn = b.CreateAnd(allLanesOn, b.CreateExtractElement(mask, lane));
  llvm::Instruction *unmasked = nullptr;
  llvm::Instruction *masked = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(allLanesOn, call.getIterator(), &unmasked, &masked);
  llvm::Instruction *slow = call.clone();
  slow->insertBefore(masked->getIterator());
  b.SetInsertPoint(unmasked);
  if (stores)
    return b.CreateAlignedStore(call.getArgOperand(0), pointer, call.getParamAlign(1));
  llvm::Value *fast = b.CreateAlignedLoad(call.getType(), pointer, call.getParamAlign(0));
  b.SetInsertPoint(&call);
  llvm::PHINode *loaded = b.CreatePHI(call.getType(), 2);
  loaded->addIncoming(fast, unmasked->getParent());
  loaded->addIncoming(slow, masked->getParent());
  return loaded;
}

void prepareWorkgroupMemory(llvm::GlobalVariable &global) {
  if (global.getAddressSpace() != llvm::to_underlying(AddressSpace::Workgroup))
    return;
  // Without this alignment, vector accesses turn scalar.
  global.setAlignment(std::max(global.getAlign().valueOrOne(), llvm::Align(16)));
  // Dynamic workgroup memory must be external, but convert-gpu-to-nvvm leaves it internal.
  if (global.getValueType()->isEmptyTy()) {
    global.setInitializer(nullptr);
    global.setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
}

/// Converts a float to i1 by way of i32, since the back end inverts the direct conversion.
llvm::Value *widenCastToBoolean(llvm::CastInst &cast, LlvmBuilder &b) {
  llvm::Type *type = cast.getType();
  if (!isa<llvm::FPToUIInst, llvm::FPToSIInst>(cast) || !type->isIntOrIntVectorTy(1))
    return nullptr;
  return b.CreateIsNotNull(b.CreateFPToSI(cast.getOperand(0), type->getWithNewBitWidth(32)));
}

class NvvmBackend : public KernelBackend {
  StringRef defaultDevice() const override { return "cuda"; }

  std::string printPipeline(const KernelLoweringOptions &options) const override {
    // convert-math-to-llvm is for the functions that libdevice lacks.
    std::string pipeline = llvm::join_items(
        ",", preparation("distribute-xegpu,emulate-xegpu"), shortFloatEmulation, structureLowering,
        "convert-kernels-to-nvvm", "convert-math-to-llvm", "finalize-kernels{target=nvvm}");
    if (options.maxRegisters > 0)
      pipeline +=
          ",limit-kernel-registers{most-registers=" + std::to_string(options.maxRegisters) + "}";
    return pipeline;
  }

  bool accepts(LLVM::LLVMFuncOp kernel) const override { return kernel->hasAttr("nvvm.kernel"); }

  LlvmTarget createTarget(bool) const override {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // The architecture is the oldest and not the target's, so that a bundle runs on any GPU: the
    // driver compiles PTX for any later chip. PTX 7.3 is the first with a dynamic alloca.
    return {llvm::Triple("nvptx64-nvidia-cuda"), "sm_70", "+ptx73"};
  }

  llvm::Function *splitByAlignment(llvm::Function &kernel) const override {
    llvm::ValueToValueMapTy copies;
    llvm::Function *unaligned = llvm::CloneFunction(&kernel, copies);
    unaligned->setName(kernel.getName() + "_unaligned");
    for (llvm::Argument &parameter : kernel.args())
      if (parameter.getType()->isPointerTy() &&
          parameter.getParamAlign().valueOrOne() < bundle::vectorAlignment)
        parameter.addAttr(llvm::Attribute::getWithAlignment(kernel.getContext(),
                                                            llvm::Align(bundle::vectorAlignment)));
    return unaligned;
  }

  llvm::Error serialize(llvm::Module &module, MutableArrayRef<KernelInfo>, const LlvmTarget &target,
                        const Twine &directory) const override {
    if (llvm::Error error = linkMathLibrary(module))
      return error;
    internalizeAllBut(module, std::mem_fn(&llvm::Function::hasKernelCallingConv));
    markCalleesForInlining(module);
    llvm::for_each(module.globals(), prepareWorkgroupMemory);
    target.runPasses(module, "always-inline,globaldce");
    if (llvm::Error error = checkKernelCalls(
            module, [](StringRef name) { return name == "vprintf" || name == "__assertfail"; }))
      return error;
    rewriteEach<llvm::IntrinsicInst>(module, addFastPath);
    target.runPasses(module, "function(scalarize-masked-mem-intrin),default<O3>");
    rewriteEach<llvm::CastInst>(module, widenCastToBoolean);
    return target.emit(module, directory + "/" + bundle::ptxFile,
                       llvm::CodeGenFileType::AssemblyFile);
  }
};

} // namespace

const KernelBackend &nvvmBackend() {
  static const NvvmBackend backend;
  return backend;
}

} // namespace passlight::compiler
