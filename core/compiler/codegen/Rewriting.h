#pragma once

// Helpers for calling the runtime from MLIR, and for reading and rewriting LLVM IR.

#include "core/compiler/passes/common/RuntimeFunctions.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace passlight::compiler {

/// Builds an llvm.call as createFuncCall() does, in the module or gpu.module `scope`. A null
/// `result` means void.
inline Value createLlvmCall(OpBuilder &b, Location loc, Operation *scope, StringRef name,
                            ValueRange arguments, Type result) {
  auto function = dyn_cast_or_null<LLVM::LLVMFuncOp>(SymbolTable::lookupSymbolIn(scope, name));
  if (!function) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(&scope->getRegion(0).front());
    result = result ? result : LLVM::LLVMVoidType::get(b.getContext());
    auto type = LLVM::LLVMFunctionType::get(result, llvm::to_vector(arguments.getTypes()));
    function = LLVM::LLVMFuncOp::create(b, b.getUnknownLoc(), name, type);
  }
  return LLVM::CallOp::create(b, loc, function, arguments).getResult();
}

using LlvmBuilder = llvm::IRBuilder<>;

/// Returns the function's instructions of one kind, in a list that allows rewriting them.
template <typename Inst = llvm::Instruction>
SmallVector<Inst *> instructionsOf(llvm::Function &function) {
  SmallVector<Inst *> found;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *match = dyn_cast<Inst>(&instruction))
      found.push_back(match);
  return found;
}

/// Returns the number of elements of a vector, or 1 for a scalar.
inline int64_t lanesOf(llvm::Type *type) {
  auto *vector = dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

/// Returns the name of the called function, which is empty for an indirect call.
inline StringRef calleeNameOf(llvm::CallInst &call) {
  return call.getCalledFunction() ? call.getCalledFunction()->getName() : "";
}

/// Returns the size of the alloca as an i64, which is a constant if the size is.
inline llvm::Value *createAllocaBytes(LlvmBuilder &b, llvm::AllocaInst &alloca) {
  return b.CreateMul(
      b.CreateZExtOrTrunc(alloca.getArraySize(), b.getInt64Ty()),
      b.getInt64(alloca.getDataLayout().getTypeAllocSize(alloca.getAllocatedType())));
}

/// Calls a function by name. If the module lacks it, it is declared with the arguments' types.
inline llvm::CallInst *callByName(LlvmBuilder &b, StringRef name, llvm::Type *result,
                                  ArrayRef<llvm::Value *> arguments) {
  auto parameters = llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType));
  auto *type = llvm::FunctionType::get(result, parameters, /*isVarArg=*/false);
  return b.CreateCall(b.GetInsertBlock()->getModule()->getOrInsertFunction(name, type), arguments);
}

/// Calls one of OpenCL's functions of scalars, by its mangled name.
inline llvm::CallInst *callOpenCL(LlvmBuilder &b, StringRef name, llvm::Type *result,
                                  ArrayRef<llvm::Value *> arguments) {
  std::string mangled = "_Z" + std::to_string(name.size()) + name.str();
  for (llvm::Type *type : llvm::map_range(arguments, std::mem_fn(&llvm::Value::getType)))
    mangled += type->isDoubleTy() ? 'd' : type->isFloatTy() ? 'f' : 'i';
  return callByName(b, mangled, result, arguments);
}

/// Calls `rewrite` on each instruction of a kind. It returns the replacement, or null for none.
template <typename Inst>
void rewriteEach(llvm::Module &module, function_ref<llvm::Value *(Inst &, LlvmBuilder &)> rewrite) {
  for (llvm::Function &function : module) {
    for (Inst *instruction : instructionsOf<Inst>(function)) {
      LlvmBuilder b(instruction);
      if (llvm::Value *replacement = rewrite(*instruction, b)) {
        instruction->replaceAllUsesWith(replacement);
        instruction->eraseFromParent();
      }
    }
  }
}

} // namespace passlight::compiler
