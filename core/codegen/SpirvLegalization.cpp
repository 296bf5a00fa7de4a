#include "core/codegen/SpirvLegalization.h"

#include "core/codegen/SpirvTypes.h"
#include "core/passes/lowering/KernelPatterns.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

namespace passlight {
namespace {

/// Memrefs without a memory space were all taken for global, but a stack buffer is private.
void makeAllocasPrivate(llvm::Module &module) {
  rewriteEach<llvm::AllocaInst>(
      module, [](llvm::AllocaInst &alloca, LlvmBuilder &b) -> llvm::Value * {
        auto *count = dyn_cast<llvm::ConstantInt>(alloca.getArraySize());
        if (!count)
          return nullptr;
        b.SetInsertPoint(alloca.getFunction()->getEntryBlock().begin());
        llvm::AllocaInst *array = b.CreateAlloca(
            llvm::ArrayType::get(alloca.getAllocatedType(), count->getZExtValue()), 0u);
        array->setAlignment(alloca.getAlign());
        return b.CreateAddrSpaceCast(array, alloca.getType());
      });
}

llvm::Value *callBuiltin(LlvmBuilder &b, StringRef name, ArrayRef<llvm::Value *> arguments) {
  llvm::Type *type = arguments.front()->getType();
  std::string mangled = "_Z" + std::to_string(name.size()) + name.str();
  for (size_t count = 0; count < arguments.size(); ++count)
    mangled += type->isDoubleTy() ? 'd' : 'f';
  SmallVector<llvm::Type *> types(arguments.size(), type);
  llvm::FunctionCallee callee = b.GetInsertBlock()->getModule()->getOrInsertFunction(
      mangled, llvm::FunctionType::get(type, types, false));
  cast<llvm::Function>(callee.getCallee())->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  llvm::CallInst *call = b.CreateCall(callee, arguments);
  call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return call;
}

/// OpenCL has the C library's mathematics, under mangled names.
void useOpenCLMath(llvm::Module &module) {
  rewriteEach<llvm::CallInst>(module, [](llvm::CallInst &call, LlvmBuilder &b) -> llvm::Value * {
    llvm::Function *callee = call.getCalledFunction();
    if (!callee || !callee->isDeclaration() || !call.getType()->isFloatingPointTy())
      return nullptr;
    StringRef name = callee->getName().drop_back(call.getType()->isFloatTy() ? 1 : 0);
    if (!llvm::is_contained({"acosh", "asinh", "atanh", "cbrt", "erf", "erfc"}, name))
      return nullptr;
    return callBuiltin(b, name, SmallVector<llvm::Value *>(call.args()));
  });
}

/// The back end would use fmax and fmin, which drop NaNs and may not order zeros.
llvm::Value *expandMaximum(llvm::IntrinsicInst &call, LlvmBuilder &b) {
  bool isMax = call.getIntrinsicID() == llvm::Intrinsic::maximum;
  llvm::Value *x = call.getArgOperand(0);
  llvm::Value *y = call.getArgOperand(1);
  llvm::Type *bitsType =
      x->getType()->getWithNewType(b.getIntNTy(x->getType()->getScalarSizeInBits()));
  llvm::Value *xBits = b.CreateBitCast(x, bitsType);
  llvm::Value *yBits = b.CreateBitCast(y, bitsType);
  llvm::Value *ofEquals =
      b.CreateBitCast(isMax ? b.CreateAnd(xBits, yBits) : b.CreateOr(xBits, yBits), x->getType());
  llvm::Value *result = b.CreateSelect(isMax ? b.CreateFCmpOGT(x, y) : b.CreateFCmpOLT(x, y), x, y);
  result = b.CreateSelect(b.CreateFCmpOEQ(x, y), ofEquals, result);
  return b.CreateSelect(b.CreateFCmpUNE(x, x), x, result);
}

/// LLVM's expand-reductions leaves these two to the back end, which would use fmax and fmin too.
void expandMaximumReductions(llvm::Module &module) {
  rewriteEach<llvm::IntrinsicInst>(
      module, [](llvm::IntrinsicInst &call, LlvmBuilder &b) -> llvm::Value * {
        bool isMax = call.getIntrinsicID() == llvm::Intrinsic::vector_reduce_fmaximum;
        if (!isMax && call.getIntrinsicID() != llvm::Intrinsic::vector_reduce_fminimum)
          return nullptr;
        llvm::Value *lanes = call.getArgOperand(0);
        llvm::Value *result = b.CreateExtractElement(lanes, uint64_t{0});
        for (unsigned lane = 1;
             lane < cast<llvm::FixedVectorType>(lanes->getType())->getNumElements(); ++lane) {
          llvm::Value *next = b.CreateExtractElement(lanes, lane);
          result = isMax ? b.CreateMaximum(result, next) : b.CreateMinimum(result, next);
        }
        return result;
      });
}

/// Not every driver has OpIAddCarry.
llvm::Value *expandAddWithCarry(llvm::IntrinsicInst &call, LlvmBuilder &b) {
  llvm::Value *sum = b.CreateAdd(call.getArgOperand(0), call.getArgOperand(1));
  llvm::Value *pair = b.CreateInsertValue(llvm::PoisonValue::get(call.getType()), sum, 0);
  return b.CreateInsertValue(pair, b.CreateICmpULT(sum, call.getArgOperand(0)), 1);
}

llvm::Value *expandSinCos(llvm::IntrinsicInst &call, LlvmBuilder &b) {
  llvm::Value *pair = llvm::PoisonValue::get(call.getType());
  pair = b.CreateInsertValue(
      pair, b.CreateUnaryIntrinsic(llvm::Intrinsic::sin, call.getArgOperand(0)), 0);
  return b.CreateInsertValue(
      pair, b.CreateUnaryIntrinsic(llvm::Intrinsic::cos, call.getArgOperand(0)), 1);
}

void expandIntrinsics(llvm::Module &module) {
  rewriteEach<llvm::IntrinsicInst>(module,
                                   [](llvm::IntrinsicInst &call, LlvmBuilder &b) -> llvm::Value * {
                                     switch (call.getIntrinsicID()) {
                                     case llvm::Intrinsic::maximum:
                                     case llvm::Intrinsic::minimum:
                                       return expandMaximum(call, b);
                                     case llvm::Intrinsic::sincos:
                                       return expandSinCos(call, b);
                                     case llvm::Intrinsic::uadd_with_overflow:
                                       return expandAddWithCarry(call, b);
                                     default:
                                       return nullptr;
                                     }
                                   });
  rewriteEach<llvm::FreezeInst>(
      module, [](llvm::FreezeInst &freeze, LlvmBuilder &) { return freeze.getOperand(0); });
}

/// LLVM's expansions test a mask by packing it into an integer, of a width that SPIR-V may lack.
void unpackMasks(llvm::Module &module) {
  using namespace llvm::PatternMatch;
  rewriteEach<llvm::ICmpInst>(module, [](llvm::ICmpInst &test, LlvmBuilder &b) -> llvm::Value * {
    llvm::Value *mask = nullptr;
    const APInt *tested = nullptr;
    const APInt *wanted = nullptr;
    auto packed = m_BitCast(m_Value(mask));
    if (!test.isEquality() || !match(test.getOperand(1), m_APInt(wanted)) ||
        !match(test.getOperand(0), m_CombineOr(m_And(packed, m_APInt(tested)), packed)) ||
        !mask->getType()->isIntOrIntVectorTy(1))
      return nullptr;
    llvm::Value *equal = b.getTrue();
    for (unsigned lane = 0; lane < wanted->getBitWidth(); ++lane) {
      if (tested && !(*tested)[lane])
        continue;
      llvm::Value *bit = b.CreateExtractElement(mask, lane);
      equal = b.CreateAnd(equal, (*wanted)[lane] ? bit : b.CreateNot(bit));
    }
    return test.getPredicate() == llvm::CmpInst::ICMP_EQ ? equal : b.CreateNot(equal);
  });
}

/// Atomics on floats are an extension that many devices lack, so they compare and swap integers.
void expandFloatAtomics(llvm::Module &module) {
  rewriteEach<llvm::AtomicRMWInst>(module, [](auto &atomic, LlvmBuilder &b) -> llvm::Value * {
    llvm::Type *type = atomic.getType();
    if (!type->isFloatingPointTy())
      return nullptr;
    llvm::Type *bitsType = b.getIntNTy(type->getScalarSizeInBits());
    llvm::Value *address = atomic.getPointerOperand();
    llvm::Value *first = b.CreateLoad(bitsType, address);
    llvm::BasicBlock *before = atomic.getParent();
    llvm::BasicBlock *loop = before->splitBasicBlock(&atomic);
    llvm::BasicBlock *after = loop->splitBasicBlock(&atomic);
    loop->getTerminator()->eraseFromParent();

    b.SetInsertPoint(loop);
    llvm::PHINode *expected = b.CreatePHI(bitsType, 2);
    llvm::Value *old = b.CreateBitCast(expected, type);
    llvm::Value *wanted =
        llvm::buildAtomicRMWValue(atomic.getOperation(), b, old, atomic.getValOperand());
    llvm::Value *swap = b.CreateAtomicCmpXchg(address, expected, b.CreateBitCast(wanted, bitsType),
                                              atomic.getAlign(), atomic.getOrdering(),
                                              llvm::AtomicOrdering::Monotonic);
    llvm::Value *seen = b.CreateExtractValue(swap, 0);
    expected->addIncoming(first, before);
    expected->addIncoming(seen, loop);
    b.CreateCondBr(b.CreateICmpEQ(seen, expected), after, loop);
    return old;
  });
}

} // namespace

void legalizeForSpirv(llvm::Module &module, const LlvmTarget &target) {
  // With O2 the back end dies, and with no clean-up it emits invalid SPIR-V. Vectors go because
  // SPIR-V allows few widths; Intel's compiler, whose threads are the vector lanes, splits them
  // too.
  target.runPasses(module, "function(sroa,instsimplify)");
  makeAllocasPrivate(module);
  target.runPasses(module, "function(sroa,scalarize-masked-mem-intrin,expand-reductions)");
  expandMaximumReductions(module);
  unpackMasks(module);
  target.runPasses(module, "function(adce,scalarizer<load-store>,early-cse,instsimplify)");
  expandIntrinsics(module);
  splitAggregates(module);
  target.runPasses(module, "function(instsimplify,adce,scalarizer<load-store>,instsimplify,adce)");
  inferAddressSpaces(module, llvm::to_underlying(AddressSpace::Global));
  useOpenCLMath(module);
  expandFloatAtomics(module);
  target.runPasses(module, "function(sroa,early-cse,instsimplify,simplifycfg,adce)");
  useStorageTypes(module);
  target.runPasses(module, "function(instsimplify,adce),globaldce");
  legalizeNarrowIntegers(module);
  // The mangled name tells the back end that the format is a pointer to a character.
  if (llvm::Function *printf = module.getFunction("printf"))
    printf->setName("_Z6printfPU3AS2Kcz");
}

} // namespace passlight
