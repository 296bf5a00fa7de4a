#include "core/codegen/SpirvLegalization.h"

#include "core/passes/KernelPatterns.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

namespace passlight {
namespace {

using Builder = llvm::IRBuilder<>;

/// `rewrite` returns what replaces the instruction, or null to keep it.
template <typename Inst>
void rewriteEach(llvm::Module &module, function_ref<llvm::Value *(Inst &, Builder &)> rewrite) {
  SmallVector<Inst *> found;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *match = dyn_cast<Inst>(&instruction))
        found.push_back(match);
  for (Inst *instruction : found) {
    Builder b(instruction);
    if (llvm::Value *replacement = rewrite(*instruction, b)) {
      instruction->replaceAllUsesWith(replacement);
      instruction->eraseFromParent();
    }
  }
}

/// Memrefs without a memory space were all taken for global, but a stack buffer is private.
void makeAllocasPrivate(llvm::Module &module) {
  rewriteEach<llvm::AllocaInst>(module, [](llvm::AllocaInst &alloca, Builder &b) -> llvm::Value * {
    auto *count = dyn_cast<llvm::ConstantInt>(alloca.getArraySize());
    if (!count)
      return nullptr;
    b.SetInsertPoint(alloca.getFunction()->getEntryBlock().begin());
    llvm::AllocaInst *array =
        b.CreateAlloca(llvm::ArrayType::get(alloca.getAllocatedType(), count->getZExtValue()), 0u);
    array->setAlignment(alloca.getAlign());
    return b.CreateAddrSpaceCast(array, alloca.getType());
  });
}

/// SPIR-V's booleans have no size, and it has no bf16 at all.
llvm::Type *storageTypeOf(llvm::Type *type) {
  if (type->isIntegerTy(1))
    return llvm::Type::getInt8Ty(type->getContext());
  return type->isBFloatTy() ? llvm::Type::getInt16Ty(type->getContext()) : type;
}

void useStorageTypes(llvm::Module &module) {
  rewriteEach<llvm::LoadInst>(module, [](llvm::LoadInst &load, Builder &b) -> llvm::Value * {
    llvm::Type *stored = storageTypeOf(load.getType());
    if (stored == load.getType())
      return nullptr;
    llvm::Value *bits = b.CreateLoad(stored, load.getPointerOperand());
    return b.CreateTruncOrBitCast(bits, load.getType());
  });
  rewriteEach<llvm::StoreInst>(module, [](llvm::StoreInst &store, Builder &b) -> llvm::Value * {
    llvm::Value *value = store.getValueOperand();
    store.setOperand(0, b.CreateZExtOrBitCast(value, storageTypeOf(value->getType())));
    return nullptr;
  });
  rewriteEach<llvm::GetElementPtrInst>(module, [](auto &gep, Builder &) -> llvm::Value * {
    if (gep.getNumIndices() == 1) {
      gep.setSourceElementType(storageTypeOf(gep.getSourceElementType()));
      gep.setResultElementType(gep.getSourceElementType());
    }
    return nullptr;
  });
}

/// The same goes for a kernel's own arguments.
void useStorageTypesInSignature(llvm::Function &kernel) {
  auto types = llvm::map_to_vector(kernel.getFunctionType()->params(), storageTypeOf);
  if (ArrayRef(types) == kernel.getFunctionType()->params())
    return;
  auto *replacement =
      llvm::Function::Create(llvm::FunctionType::get(kernel.getReturnType(), types, false),
                             kernel.getLinkage(), "", kernel.getParent());
  replacement->copyAttributesFrom(&kernel);
  replacement->takeName(&kernel);
  replacement->splice(replacement->begin(), &kernel);
  Builder b(&replacement->getEntryBlock().front());
  for (auto [from, to] : llvm::zip(kernel.args(), replacement->args()))
    from.replaceAllUsesWith(b.CreateTruncOrBitCast(&to, from.getType()));
  kernel.eraseFromParent();
}

llvm::Value *callBuiltin(Builder &b, StringRef name, ArrayRef<llvm::Value *> arguments) {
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
  rewriteEach<llvm::CallInst>(module, [](llvm::CallInst &call, Builder &b) -> llvm::Value * {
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
llvm::Value *expandMaximum(llvm::IntrinsicInst &call, Builder &b) {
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

void expandIntrinsics(llvm::Module &module) {
  rewriteEach<llvm::IntrinsicInst>(module, [](llvm::IntrinsicInst &call, Builder &b) {
    llvm::Intrinsic::ID id = call.getIntrinsicID();
    bool isMaximum = id == llvm::Intrinsic::maximum || id == llvm::Intrinsic::minimum;
    return isMaximum ? expandMaximum(call, b) : nullptr;
  });
  rewriteEach<llvm::FreezeInst>(
      module, [](llvm::FreezeInst &freeze, Builder &) { return freeze.getOperand(0); });
}

/// Atomics on floats are an extension that many devices lack, so they compare and swap integers.
void expandFloatAtomics(llvm::Module &module) {
  rewriteEach<llvm::AtomicRMWInst>(module, [](auto &atomic, Builder &b) -> llvm::Value * {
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
  target.runPasses(module, "function(sroa,scalarize-masked-mem-intrin,expand-reductions,"
                           "scalarizer<load-store>,early-cse,instsimplify)");
  inferAddressSpaces(module, llvm::to_underlying(AddressSpace::Global));
  useOpenCLMath(module);
  expandFloatAtomics(module);
  target.runPasses(module, "function(sroa,early-cse,instsimplify,simplifycfg,adce)");
  useStorageTypes(module);
  for (llvm::Function &function : llvm::make_early_inc_range(module))
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL)
      useStorageTypesInSignature(function);
  expandIntrinsics(module);
  target.runPasses(module, "function(instsimplify,adce),globaldce");
}

} // namespace passlight
