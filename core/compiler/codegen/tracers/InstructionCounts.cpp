#include "core/compiler/codegen/tracers/InstructionCounts.h"

#include "core/compiler/codegen/cpu/CpuKernels.h"
#include "core/compiler/codegen/tracers/OpMarks.h"
#include "core/compiler/passes/lowering/KernelModules.h"
#include "core/compiler/passes/subgroups/SubgroupPrimitives.h"

#include "llvm/IR/IntrinsicInst.h"

namespace passlight::compiler {
namespace {

using llvm::Instruction;

/// Returns whether the instruction only names registers, and so costs nothing.
bool isRenaming(const Instruction &instruction) {
  return isa<llvm::PHINode, llvm::BitCastInst, llvm::AddrSpaceCastInst, llvm::PtrToIntInst,
             llvm::IntToPtrInst, llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst,
             llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ShuffleVectorInst,
             llvm::ExtractValueInst, llvm::InsertValueInst, llvm::AllocaInst>(instruction);
}

/// Returns whether the instruction is likely to become a constant offset of an access, or a part of
/// a multiply-add.
bool isFolded(Instruction &instruction) {
  if (isa<llvm::GetElementPtrInst>(instruction))
    return true;
  if (instruction.getOpcode() == Instruction::Add)
    return isa<llvm::Constant>(instruction.getOperand(1));
  auto *user = instruction.hasOneUse() ? cast<Instruction>(instruction.user_back()) : nullptr;
  return instruction.getOpcode() == Instruction::Mul && user &&
         user->getOpcode() == Instruction::Add;
}

bool isAccess(Instruction &instruction) {
  return markedOpOf(instruction) >= 0 && !instruction.isTerminator();
}

bool isGlobalAccess(Instruction &instruction) {
  return isAccess(instruction) &&
         llvm::none_of(instruction.operand_values(), [](llvm::Value *each) {
           return each->getType()->isPtrOrPtrVectorTy() &&
                  each->getType()->getPointerAddressSpace() ==
                      llvm::to_underlying(AddressSpace::Workgroup);
         });
}

/// Returns the instructions that a GPU takes for each element of the result.
double instructionsPerElement(Instruction &instruction) {
  // A GPU has no divider, and computes a function such as exp with a short polynomial.
  constexpr double division = 12;
  constexpr double mathFunction = 16;
  if (isRenaming(instruction) || isFolded(instruction) || isAccess(instruction) ||
      isa<llvm::LoadInst>(instruction))
    return 0;
  if (instruction.isIntDivRem())
    return isa<llvm::Constant>(instruction.getOperand(1)) ? 2 : 2 * division;
  if (instruction.getOpcode() == Instruction::FDiv || instruction.getOpcode() == Instruction::FRem)
    return division;
  auto *call = dyn_cast<llvm::CallInst>(&instruction);
  if (!call || !call->getType()->isFPOrFPVectorTy())
    return instruction.getType()->isVoidTy() && !instruction.isTerminator() ? 0 : 1;
  StringRef name = calleeNameOf(*call);
  if (name.starts_with("llvm.vector.reduce."))
    return static_cast<double>(lanesOf(call->getArgOperand(call->arg_size() - 1)->getType()));
  constexpr std::array<StringLiteral, 6> simple{"fma", "fmuladd", "max",
                                                "min", "fabs",    matrixProductInfix};
  return llvm::any_of(simple, [&](StringRef part) { return name.contains(part); }) ? 1
                                                                                   : mathFunction;
}

/// Returns the 32-bit words of a value that holds data, and zero for an index or a descriptor.
int dataWordsOf(llvm::Type *type) {
  if (type->isArrayTy())
    return static_cast<int>(type->getArrayNumElements()) * dataWordsOf(type->getArrayElementType());
  if (type->isIntOrIntVectorTy(64) || !(type->isFPOrFPVectorTy() || type->isIntOrIntVectorTy()))
    return 0;
  return static_cast<int>(llvm::divideCeil(type->getPrimitiveSizeInBits().getFixedValue(), 32));
}

int carriedWordsOf(const llvm::Loop &loop) {
  int words = 0;
  for (llvm::PHINode &carried : loop.getHeader()->phis())
    words += dataWordsOf(carried.getType());
  return words;
}

/// Returns whether a compiler can start the loads of later iterations early, which a store, a
/// barrier or a branch in the loop prevents.
bool isUnrollable(const llvm::Loop &loop) {
  auto isObstacle = [](Instruction &instruction) {
    auto *call = dyn_cast<llvm::CallInst>(&instruction);
    return (isAccess(instruction) && instruction.mayWriteToMemory()) ||
           (call && waitsForThreads(calleeNameOf(*call)));
  };
  return loop.getNumBlocks() <= 2 && llvm::none_of(loop.blocks(), [&](llvm::BasicBlock *block) {
           return llvm::any_of(*block, isObstacle);
         });
}

using Positions = DenseMap<Instruction *, double>;

/// Returns the number of instructions from a load to the first that needs its value.
double distanceToUse(Instruction &load, const Positions &positions) {
  constexpr double farEnough = 1000;
  double distance = farEnough;
  SetVector<Instruction *> copies;
  copies.insert(&load);
  for (size_t next = 0; next < copies.size(); ++next)
    for (llvm::User *each : copies[next]->users()) {
      auto *user = cast<Instruction>(each);
      if (isRenaming(*user))
        copies.insert(user);
      else if (double ahead = positions.lookup(user) - positions.lookup(&load); ahead >= 0)
        distance = std::min(distance, ahead);
    }
  return distance;
}

} // namespace

void countInstructions(ArrayRef<llvm::BasicBlock *> blocks, const llvm::LoopInfo &loops,
                       TracedKernel &traced) {
  Positions positions;
  double position = 0;
  for (auto [block, counts] : llvm::zip(blocks, traced.blocks)) {
    int loadedWords = 0;
    for (Instruction &instruction : *block) {
      llvm::Type *type = instruction.getType();
      double count = instructionsPerElement(instruction) * static_cast<double>(lanesOf(type)) *
                     (type->getScalarType()->isDoubleTy() ? 2 : 1);
      (type->isFPOrFPVectorTy() ? counts.floatInstructions : counts.otherInstructions) += count;
      positions[&instruction] = std::exchange(position, position + count);
      loadedWords += isAccess(instruction) ? dataWordsOf(type) : 0;
    }
    traced.loadedWords = std::max(traced.loadedWords, loadedWords);
    if (const llvm::Loop *loop = loops.getLoopFor(block)) {
      counts.isUnrollable = isUnrollable(*loop);
      traced.carriedWords = std::max(traced.carriedWords, carriedWordsOf(*loop));
    }
  }
  for (auto [block, counts] : llvm::zip(blocks, traced.blocks)) {
    counts.loadToUse = position;
    for (Instruction &instruction : *block)
      if (isGlobalAccess(instruction) && !instruction.getType()->isVoidTy())
        counts.loadToUse = std::min(counts.loadToUse, distanceToUse(instruction, positions));
  }
}

} // namespace passlight::compiler
