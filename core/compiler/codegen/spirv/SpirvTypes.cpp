// Rids kernels of the types that SPIR-V lacks, or that its back end crashes on.

#include "core/compiler/codegen/spirv/SpirvLegalization.h"

#include "core/compiler/codegen/Rewriting.h"

#include "llvm/Analysis/ValueTracking.h"

namespace passlight::compiler {
namespace {

/// Returns whether the type is an integer of a width that SPIR-V lacks, such as i1 or i24.
bool isNarrow(llvm::Type *type) {
  unsigned bits = type->isIntegerTy() ? type->getIntegerBitWidth() : 64;
  return bits < 64 && (bits < 8 || !llvm::isPowerOf2_32(bits));
}

llvm::Value *widen(LlvmBuilder &b, llvm::Value *value, bool isSigned) {
  if (isa<llvm::Constant>(value) || value->getType()->isIntegerTy(1))
    return b.CreateIntCast(value, b.getInt64Ty(), isSigned);
  unsigned unusedBits = 64 - value->getType()->getIntegerBitWidth();
  llvm::Value *atTop = b.CreateShl(b.CreateZExt(value, b.getInt64Ty()), unusedBits);
  return isSigned ? b.CreateAShr(atTop, unusedBits) : b.CreateLShr(atTop, unusedBits);
}

llvm::Value *narrow(LlvmBuilder &b, llvm::Value *wide, llvm::Type *type) {
  return type->isIntegerTy(1) ? b.CreateICmpNE(b.CreateAnd(wide, 1), b.getInt64(0))
                              : b.CreateTrunc(wide, type);
}

llvm::Value *promoteToI64(llvm::Instruction &op, LlvmBuilder &b) {
  using llvm::Instruction;
  bool takesNarrow = op.getNumOperands() > 0 && isNarrow(op.getOperand(0)->getType());
  auto *compare = dyn_cast<llvm::ICmpInst>(&op);
  bool isSigned = (compare && compare->isSigned()) ||
                  llvm::is_contained<int>({Instruction::SDiv, Instruction::SRem, Instruction::AShr,
                                           Instruction::SExt, Instruction::SIToFP},
                                          static_cast<int>(op.getOpcode()));
  auto operand = [&](unsigned index) { return widen(b, op.getOperand(index), isSigned); };
  if (isa<llvm::FPToSIInst, llvm::FPToUIInst>(op) && isNarrow(op.getType()))
    return narrow(b, b.CreateFPToSI(op.getOperand(0), b.getInt64Ty()), op.getType());
  if (!takesNarrow || op.isBitwiseLogicOp())
    return nullptr;
  if (compare)
    return b.CreateICmp(compare->getPredicate(), operand(0), operand(1));
  if (auto *binary = dyn_cast<llvm::BinaryOperator>(&op))
    return narrow(b, b.CreateBinOp(binary->getOpcode(), operand(0), operand(1)), op.getType());
  if (isa<llvm::SExtInst, llvm::ZExtInst>(op))
    return b.CreateTrunc(operand(0), op.getType());
  return isa<llvm::SIToFPInst, llvm::UIToFPInst>(op) ? b.CreateSIToFP(operand(0), op.getType())
                                                     : nullptr;
}

llvm::Type *storageTypeOf(llvm::Type *type) {
  if (auto *array = dyn_cast<llvm::ArrayType>(type); array && array->getElementType()->isBFloatTy())
    return llvm::ArrayType::get(storageTypeOf(array->getElementType()), array->getNumElements());
  if (isNarrow(type))
    return llvm::Type::getIntNTy(
        type->getContext(), std::max<unsigned>(8, llvm::PowerOf2Ceil(type->getIntegerBitWidth())));
  return type->isBFloatTy() ? llvm::Type::getInt16Ty(type->getContext()) : type;
}

/// Collects the indices of each scalar in a value of this type.
void findLeaves(llvm::Type *type, SmallVector<unsigned> path,
                SmallVector<SmallVector<unsigned>> &leaves) {
  if (!type->isAggregateType())
    return leaves.push_back(path);
  path.push_back(0);
  for (; llvm::Type *member = llvm::ExtractValueInst::getIndexedType(type, path.back());
       ++path.back())
    findLeaves(member, path, leaves);
}

/// One scalar of an aggregate, or a lone bf16, in a type that the back end takes.
struct Leaf {
  llvm::Type *aggregate;
  ArrayRef<unsigned> path;

  llvm::Type *original() const { return llvm::ExtractValueInst::getIndexedType(aggregate, path); }
  llvm::Type *type() const {
    return original()->isBFloatTy() ? storageTypeOf(original()) : original();
  }

  llvm::Value *extract(LlvmBuilder &b, llvm::Value *from) const {
    return b.CreateBitCast(path.empty() ? from : b.CreateExtractValue(from, path), type());
  }

  llvm::Value *address(LlvmBuilder &b, llvm::Value *base) const {
    SmallVector<llvm::Value *> indices{b.getInt32(0)};
    for (unsigned index : path)
      indices.push_back(b.getInt32(index));
    return path.empty() ? base : b.CreateInBoundsGEP(aggregate, base, indices);
  }
};

/// Builds a value from `make`'s result for each leaf, or returns null if the type needs no split.
llvm::Value *buildFromLeaves(LlvmBuilder &b, llvm::Type *type,
                             function_ref<llvm::Value *(Leaf)> make) {
  if (!type->isAggregateType() && !type->isBFloatTy())
    return nullptr;
  SmallVector<SmallVector<unsigned>> paths;
  findLeaves(type, {}, paths);
  llvm::Value *result = llvm::PoisonValue::get(type);
  for (ArrayRef<unsigned> path : paths) {
    Leaf leaf{type, path};
    llvm::Value *scalar = b.CreateBitCast(make(leaf), leaf.original());
    result = path.empty() ? scalar : b.CreateInsertValue(result, scalar, path);
  }
  return result;
}

/// Returns the type in which a kernel takes a parameter. Intel's compiler drops a kernel that takes
/// a struct, so a complex number becomes a vector with the same bytes.
llvm::Type *parameterTypeFor(llvm::Type *type) {
  auto *pair = dyn_cast<llvm::StructType>(type);
  if (pair && pair->getNumElements() == 2 && pair->containsHomogeneousTypes() &&
      pair->getElementType(0)->isFloatingPointTy())
    return llvm::FixedVectorType::get(storageTypeOf(pair->getElementType(0)), 2);
  return storageTypeOf(type);
}

llvm::Value *fromParameter(LlvmBuilder &b, llvm::Value *parameter, llvm::Type *type) {
  if (!type->isAggregateType() || parameter->getType() == type)
    return b.CreateTruncOrBitCast(parameter, type);
  return buildFromLeaves(
      b, type, [&](Leaf leaf) { return b.CreateExtractElement(parameter, leaf.path.front()); });
}

/// Returns the bits of a bf16, or of a vector of them. Any other value stays as it is.
llvm::Value *bitsOfBfloats(LlvmBuilder &b, llvm::Value *value) {
  llvm::Type *type = value->getType();
  return b.CreateBitCast(value, type->getWithNewType(storageTypeOf(type->getScalarType())));
}

/// Rounds an f64 to the bits of a bf16. It goes through an f32, as the CPU's conversion does.
llvm::Value *roundToBfloat(LlvmBuilder &b, llvm::Value *wide) {
  llvm::Value *bits = b.CreateBitCast(b.CreateFPTrunc(wide, b.getFloatTy()), b.getInt32Ty());
  llvm::Value *half = b.CreateAdd(b.CreateAnd(b.CreateLShr(bits, 16), 1), b.getInt32(0x7fff));
  bits = b.CreateTrunc(b.CreateLShr(b.CreateAdd(bits, half), 16), b.getInt16Ty());
  return b.CreateSelect(b.CreateFCmpUNO(wide, wide), b.getInt16(0x7fc0), bits);
}

/// Makes an instruction that only moves or converts bf16 work on its bits.
llvm::Value *useBitsOfBfloats(llvm::Instruction &op, LlvmBuilder &b) {
  if (op.getNumOperands() == 0 || (!op.getType()->getScalarType()->isBFloatTy() &&
                                   !op.getOperand(0)->getType()->getScalarType()->isBFloatTy()))
    return nullptr;
  auto bits = [&](unsigned operand) { return bitsOfBfloats(b, op.getOperand(operand)); };
  llvm::Value *result = nullptr;
  if (isa<llvm::ExtractElementInst>(op))
    result = b.CreateExtractElement(bits(0), op.getOperand(1));
  else if (isa<llvm::InsertElementInst>(op))
    result = b.CreateInsertElement(bits(0), bits(1), op.getOperand(2));
  else if (isa<llvm::FPTruncInst>(op))
    result = roundToBfloat(b, op.getOperand(0));
  else if (isa<llvm::FPExtInst>(op))
    result = b.CreateFPExt(
        b.CreateBitCast(b.CreateShl(b.CreateZExt(bits(0), b.getInt32Ty()), 16), b.getFloatTy()),
        op.getType());
  return result ? b.CreateBitCast(result, op.getType()) : nullptr;
}

llvm::Value *mergeBitCasts(llvm::BitCastInst &outer, LlvmBuilder &b) {
  llvm::Value *source = &outer;
  while (auto *inner = dyn_cast<llvm::BitCastInst>(source))
    source = inner->getOperand(0);
  return source == outer.getOperand(0) ? nullptr : b.CreateBitCast(source, outer.getType());
}

void useStorageTypesInSignature(llvm::Function &kernel) {
  auto types = llvm::map_to_vector(kernel.getFunctionType()->params(), parameterTypeFor);
  if (ArrayRef(types) == kernel.getFunctionType()->params())
    return;
  auto *replacement =
      llvm::Function::Create(llvm::FunctionType::get(kernel.getReturnType(), types, false),
                             kernel.getLinkage(), "", kernel.getParent());
  replacement->copyAttributesFrom(&kernel);
  replacement->takeName(&kernel);
  replacement->splice(replacement->begin(), &kernel);
  LlvmBuilder b(&replacement->getEntryBlock().front());
  for (auto [from, to] : llvm::zip(kernel.args(), replacement->args()))
    from.replaceAllUsesWith(fromParameter(b, &to, from.getType()));
  kernel.eraseFromParent();
}

} // namespace

void splitAggregates(llvm::Module &module) {
  rewriteEach<llvm::SelectInst>(module, [](llvm::SelectInst &select, LlvmBuilder &b) {
    return buildFromLeaves(b, select.getType(), [&](Leaf leaf) {
      return b.CreateSelect(select.getCondition(), leaf.extract(b, select.getTrueValue()),
                            leaf.extract(b, select.getFalseValue()));
    });
  });
  rewriteEach<llvm::PHINode>(module, [](llvm::PHINode &phi, LlvmBuilder &b) {
    b.SetInsertPoint(phi.getParent()->getFirstNonPHIIt());
    return buildFromLeaves(b, phi.getType(), [&](Leaf leaf) {
      llvm::PHINode *part = LlvmBuilder(&phi).CreatePHI(leaf.type(), phi.getNumIncomingValues());
      for (auto [value, block] : llvm::zip(phi.incoming_values(), phi.blocks())) {
        LlvmBuilder before(block->getTerminator());
        int seen = part->getBasicBlockIndex(block);
        part->addIncoming(seen < 0 ? leaf.extract(before, value) : part->getIncomingValue(seen),
                          block);
      }
      return part;
    });
  });
  rewriteEach<llvm::LoadInst>(module, [](llvm::LoadInst &load, LlvmBuilder &b) {
    return buildFromLeaves(b, load.getType(), [&](Leaf leaf) {
      return b.CreateLoad(leaf.type(), leaf.address(b, load.getPointerOperand()));
    });
  });
  rewriteEach<llvm::StoreInst>(module, [](llvm::StoreInst &store, LlvmBuilder &b) {
    llvm::Value *last = nullptr;
    buildFromLeaves(b, store.getValueOperand()->getType(), [&](Leaf leaf) {
      llvm::Value *scalar = leaf.extract(b, store.getValueOperand());
      last = b.CreateStore(scalar, leaf.address(b, store.getPointerOperand()));
      return scalar;
    });
    return last;
  });
  // Simplification does not look through an insertion to a constant behind it.
  rewriteEach<llvm::ExtractValueInst>(module, [](llvm::ExtractValueInst &part, LlvmBuilder &) {
    return llvm::FindInsertedValue(part.getAggregateOperand(), part.getIndices());
  });
}

void legalizeNarrowIntegers(llvm::Module &module) {
  rewriteEach<llvm::Instruction>(module, promoteToI64);
}

void useStorageTypes(llvm::Module &module) {
  rewriteEach<llvm::LoadInst>(module, [](llvm::LoadInst &load, LlvmBuilder &b) -> llvm::Value * {
    llvm::Type *stored = storageTypeOf(load.getType());
    if (stored == load.getType())
      return nullptr;
    llvm::Value *bits = b.CreateLoad(stored, load.getPointerOperand());
    return b.CreateTruncOrBitCast(bits, load.getType());
  });
  rewriteEach<llvm::StoreInst>(module, [](llvm::StoreInst &store, LlvmBuilder &b) -> llvm::Value * {
    llvm::Value *value = store.getValueOperand();
    store.setOperand(0, b.CreateZExtOrBitCast(value, storageTypeOf(value->getType())));
    return nullptr;
  });
  rewriteEach<llvm::GetElementPtrInst>(module, [](auto &gep, LlvmBuilder &) -> llvm::Value * {
    if (gep.getNumIndices() == 1) {
      gep.setSourceElementType(storageTypeOf(gep.getSourceElementType()));
      gep.setResultElementType(gep.getSourceElementType());
    }
    return nullptr;
  });
  rewriteEach<llvm::AllocaInst>(module, [](auto &alloca, LlvmBuilder &) -> llvm::Value * {
    alloca.setAllocatedType(storageTypeOf(alloca.getAllocatedType()));
    return nullptr;
  });
  for (llvm::Function &function : llvm::make_early_inc_range(module))
    if (function.hasKernelCallingConv())
      useStorageTypesInSignature(function);
  rewriteEach<llvm::Instruction>(module, useBitsOfBfloats);
  rewriteEach<llvm::BitCastInst>(module, mergeBitCasts);
}

} // namespace passlight::compiler
