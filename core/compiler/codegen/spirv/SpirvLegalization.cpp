#include "core/compiler/codegen/spirv/SpirvLegalization.h"

#include "core/compiler/codegen/Rewriting.h"
#include "core/compiler/passes/lowering/KernelModules.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Scalar.h"

namespace passlight::compiler {
namespace {

/// Gives each dynamic alloca its largest possible size, since SPIR-V has no variable-length arrays.
void boundAllocas(llvm::Function &kernel) {
  constexpr int64_t maxBytes = 64 << 10;
  SmallVector<llvm::AllocaInst *> allocas = instructionsOf<llvm::AllocaInst>(kernel);
  llvm::erase_if(allocas,
                 [](auto *alloca) { return isa<llvm::ConstantInt>(alloca->getArraySize()); });
  if (allocas.empty())
    return;
  for (llvm::CallInst *call : instructionsOf<llvm::CallInst>(kernel))
    if (llvm::is_contained({"_Z12get_local_idj", "_Z14get_local_sizej"}, calleeNameOf(*call))) {
      unsigned bits = call->getType()->getIntegerBitWidth();
      call->addRangeRetAttr({APInt(bits, 0), APInt(bits, maxThreadsOfAnyChip() + 1)});
    }
  llvm::TargetLibraryInfoImpl libraryImpl(kernel.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(libraryImpl);
  llvm::AssumptionCache assumptions(kernel);
  llvm::DominatorTree dominators(kernel);
  llvm::LoopInfo loops(dominators);
  llvm::ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);
  for (llvm::AllocaInst *alloca : allocas) {
    llvm::Value *count = alloca->getArraySize();
    int64_t maxCount = evolution.getSignedRangeMax(evolution.getSCEV(count)).getSExtValue();
    int64_t bytes = kernel.getDataLayout().getTypeAllocSize(alloca->getAllocatedType());
    if (maxCount <= maxBytes / std::max<int64_t>(bytes, 1))
      alloca->setOperand(0,
                         llvm::ConstantInt::get(count->getType(), std::max<int64_t>(maxCount, 1)));
  }
}

/// Moves an alloca to private memory. Lowering took all memrefs without a memory space for global.
llvm::Value *makeAllocaPrivate(llvm::AllocaInst &alloca, LlvmBuilder &b) {
  auto *count = dyn_cast<llvm::ConstantInt>(alloca.getArraySize());
  if (!count)
    return nullptr;
  b.SetInsertPoint(alloca.getFunction()->getEntryBlock().begin());
  llvm::AllocaInst *array =
      b.CreateAlloca(llvm::ArrayType::get(alloca.getAllocatedType(), count->getZExtValue()), 0u);
  array->setAlignment(alloca.getAlign());
  return b.CreateAddrSpaceCast(array, alloca.getType());
}

/// Replaces a call of the C library's math functions by OpenCL's, which have mangled names.
llvm::Value *useOpenCLMath(llvm::CallInst &call, LlvmBuilder &b) {
  llvm::Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || !call.getType()->isFloatingPointTy())
    return nullptr;
  StringRef name = callee->getName().drop_back(call.getType()->isFloatTy() ? 1 : 0);
  if (!llvm::is_contained({"acosh", "asinh", "atanh", "cbrt", "erf", "erfc"}, name))
    return nullptr;
  llvm::CallInst *builtin =
      callOpenCL(b, name, call.getType(), SmallVector<llvm::Value *>(call.args()));
  builtin->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  builtin->getCalledFunction()->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return builtin;
}

/// Expands maximum and minimum, since the back end's fmax and fmin mishandle NaNs and signed zeros.
llvm::Value *expandMaximum(llvm::IntrinsicInst &call, LlvmBuilder &b) {
  bool isMax = call.getIntrinsicID() == llvm::Intrinsic::maximum;
  llvm::Value *x = call.getArgOperand(0);
  llvm::Value *y = call.getArgOperand(1);
  llvm::Type *bitsType =
      x->getType()->getWithNewType(b.getIntNTy(x->getType()->getScalarSizeInBits()));
  llvm::Value *xBits = b.CreateBitCast(x, bitsType);
  llvm::Value *yBits = b.CreateBitCast(y, bitsType);
  llvm::Value *resultIfEqual =
      b.CreateBitCast(isMax ? b.CreateAnd(xBits, yBits) : b.CreateOr(xBits, yBits), x->getType());
  llvm::Value *result = b.CreateSelect(isMax ? b.CreateFCmpOGT(x, y) : b.CreateFCmpOLT(x, y), x, y);
  result = b.CreateSelect(b.CreateFCmpOEQ(x, y), resultIfEqual, result);
  return b.CreateSelect(b.CreateFCmpUNE(x, x), x, result);
}

/// Expands a maximum or minimum reduction, which LLVM's expand-reductions leaves to the back end.
llvm::Value *expandMaximumReduction(llvm::IntrinsicInst &call, LlvmBuilder &b) {
  bool isMax = call.getIntrinsicID() == llvm::Intrinsic::vector_reduce_fmaximum;
  if (!isMax && call.getIntrinsicID() != llvm::Intrinsic::vector_reduce_fminimum)
    return nullptr;
  llvm::Value *lanes = call.getArgOperand(0);
  llvm::Value *result = b.CreateExtractElement(lanes, uint64_t{0});
  for (unsigned lane = 1; lane < lanesOf(lanes->getType()); ++lane) {
    llvm::Value *next = b.CreateExtractElement(lanes, lane);
    result = isMax ? b.CreateMaximum(result, next) : b.CreateMinimum(result, next);
  }
  return result;
}

/// Expands an addition with carry, since not every driver has OpIAddCarry.
llvm::Value *expandAddWithCarry(llvm::IntrinsicInst &call, LlvmBuilder &b) {
  llvm::Value *sum = b.CreateAdd(call.getArgOperand(0), call.getArgOperand(1));
  llvm::Value *pair = b.CreateInsertValue(llvm::PoisonValue::get(call.getType()), sum, 0);
  return b.CreateInsertValue(pair, b.CreateICmpULT(sum, call.getArgOperand(0)), 1);
}

llvm::Value *expandSinCos(llvm::IntrinsicInst &call, LlvmBuilder &b) {
  llvm::Value *x = call.getArgOperand(0);
  llvm::Value *pair = llvm::PoisonValue::get(call.getType());
  pair = b.CreateInsertValue(pair, b.CreateUnaryIntrinsic(llvm::Intrinsic::sin, x), 0);
  return b.CreateInsertValue(pair, b.CreateUnaryIntrinsic(llvm::Intrinsic::cos, x), 1);
}

/// Makes the tanh of a large number exactly 1. A driver's may stay an ulp short, and then
/// `1 - tanh(x)` is never zero.
llvm::Value *saturateTanh(llvm::IntrinsicInst &call, LlvmBuilder &b) {
  llvm::Value *x = call.getArgOperand(0);
  auto number = [&](double value) { return llvm::ConstantFP::get(x->getType(), value); };
  // Beyond this limit, the correctly rounded result is 1.
  double limit = x->getType()->isDoubleTy() ? 19.1 : 9.1;
  llvm::Value *result = b.CreateUnaryIntrinsic(llvm::Intrinsic::tanh, x);
  result = b.CreateSelect(b.CreateFCmpOGT(x, number(limit)), number(1), result);
  return b.CreateSelect(b.CreateFCmpOLT(x, number(-limit)), number(-1), result);
}

llvm::Value *expandIntrinsic(llvm::IntrinsicInst &call, LlvmBuilder &b) {
  switch (call.getIntrinsicID()) {
  case llvm::Intrinsic::maximum:
  case llvm::Intrinsic::minimum:
    return expandMaximum(call, b);
  case llvm::Intrinsic::tanh:
    return saturateTanh(call, b);
  case llvm::Intrinsic::sincos:
    return expandSinCos(call, b);
  case llvm::Intrinsic::uadd_with_overflow:
    return expandAddWithCarry(call, b);
  default:
    return nullptr;
  }
}

/// Tests a mask lane by lane. LLVM's expansions pack it into an integer type that SPIR-V may lack.
llvm::Value *unpackMask(llvm::ICmpInst &test, LlvmBuilder &b) {
  using namespace llvm::PatternMatch;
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
}

/// Folds a test of alignment whose outcome is known, which simplification leaves to instcombine.
/// The plain loads beside a block load then go, and so does their need for registers.
llvm::Value *foldKnownBits(llvm::BinaryOperator &op, LlvmBuilder &b) {
  if (op.getOpcode() != llvm::Instruction::And || !op.getType()->isIntegerTy())
    return nullptr;
  llvm::KnownBits bits = llvm::computeKnownBits(&op, op.getDataLayout());
  return bits.isConstant() ? b.getInt(bits.getConstant()) : nullptr;
}

} // namespace

void legalizeForSpirv(llvm::Module &module, const LlvmTarget &target) {
  // The back end crashes after O2, and emits invalid SPIR-V after no clean-up. Vectors are
  // scalarized since SPIR-V allows few widths, and Intel's compiler would scalarize them anyway.
  target.runPasses(module, "function(sroa,instsimplify)");
  llvm::for_each(module, boundAllocas);
  rewriteEach<llvm::AllocaInst>(module, makeAllocaPrivate);
  target.runPasses(module, "function(sroa,scalarize-masked-mem-intrin,expand-reductions)");
  rewriteEach<llvm::IntrinsicInst>(module, expandMaximumReduction);
  rewriteEach<llvm::ICmpInst>(module, unpackMask);
  target.runPasses(module, "function(adce,scalarizer<load-store>,early-cse,instsimplify)");
  expandAtomics(module);
  rewriteEach<llvm::IntrinsicInst>(module, expandIntrinsic);
  rewriteEach<llvm::FreezeInst>(module, [](auto &freeze, auto &) { return freeze.getOperand(0); });
  splitAggregates(module);
  target.runPasses(module, "function(instsimplify,adce,scalarizer<load-store>,instsimplify,adce)");
  // The vectors that were inside aggregates have only now become single bf16s.
  splitAggregates(module);
  target.runPasses(module, "function(instsimplify,adce)");
  // Pointers that were cast to global memory get their own address spaces back.
  llvm::legacy::PassManager inference;
  inference.add(llvm::createInferAddressSpacesPass(llvm::to_underlying(AddressSpace::Global)));
  inference.run(module);
  rewriteEach<llvm::CallInst>(module, useOpenCLMath);
  rewriteEach<llvm::BinaryOperator>(module, foldKnownBits);
  target.runPasses(module, "function(sroa,early-cse,instsimplify,simplifycfg,adce)");
  useStorageTypes(module);
  target.runPasses(module, "function(instsimplify,adce),globaldce");
  restoreMatrixOperands(module, target);
  legalizeNarrowIntegers(module);
  // The mangled name tells the back end that the format is a pointer to a character.
  if (llvm::Function *printf = module.getFunction("printf"))
    printf->setName(openCLPrintfName);
}

} // namespace passlight::compiler
