// Restores the vectors that pass between block loads and dpas, after scalarization has taken them
// apart. Intel's compiler would copy each element to a register of its own and back, and spill.

#include "core/compiler/codegen/spirv/SpirvLegalization.h"

#include "core/compiler/codegen/Rewriting.h"
#include "core/compiler/passes/subgroups/SubgroupPrimitives.h"

#include "llvm/Analysis/VectorUtils.h"

namespace passlight::compiler {
namespace {

bool isBlockLoad(llvm::CallInst &call) { return calleeNameOf(call).starts_with(blockLoadPrefix); }
bool isDpas(llvm::CallInst &call) { return calleeNameOf(call).contains(matrixProductInfix); }

uint64_t bytesOfType(llvm::Type *type) { return type->getPrimitiveSizeInBits() / 8; }

/// A byte of a value.
struct BytePlace {
  llvm::Value *value;
  uint64_t offset;

  bool operator==(const BytePlace &) const = default;
};

/// Follows a byte back through the instructions that only move it.
BytePlace originOfByte(BytePlace place) {
  for (;;) {
    auto *op = dyn_cast<llvm::Instruction>(place.value);
    if (!isa_and_present<llvm::BitCastInst, llvm::ExtractElementInst, llvm::InsertElementInst>(op))
      return place;
    uint64_t width = bytesOfType(op->getType()->getScalarType());
    auto *index = dyn_cast<llvm::ConstantInt>(op->getOperand(op->getNumOperands() - 1));
    if (!isa<llvm::BitCastInst>(op) && (!index || width == 0))
      return place;
    if (isa<llvm::ExtractElementInst>(op))
      place = {op->getOperand(0), index->getZExtValue() * width + place.offset};
    else if (isa<llvm::InsertElementInst>(op) && place.offset / width == index->getZExtValue())
      place = {op->getOperand(1), place.offset % width};
    else
      place.value = op->getOperand(0);
  }
}

/// Returns the vector as a part of the one from which all its bytes come in order, or null.
llvm::Value *takeFromOrigin(llvm::Value *vector, LlvmBuilder &b) {
  uint64_t bytes = bytesOfType(vector->getType());
  auto [origin, first] = originOfByte({vector, 0});
  uint64_t width = bytesOfType(origin->getType()->getScalarType());
  for (uint64_t at = 0; at < bytes; ++at)
    if (originOfByte({vector, at}) != BytePlace{origin, first + at})
      return nullptr;
  if (first % width != 0 || bytes % width != 0)
    return nullptr;
  if (bytes < bytesOfType(origin->getType()))
    origin =
        b.CreateShuffleVector(origin, llvm::createSequentialMask(first / width, bytes / width, 0));
  return b.CreateBitCast(origin, vector->getType());
}

/// Returns one phi in place of those of the vector's elements, or null if they are not all phis.
llvm::Value *mergePhis(llvm::Value *vector) {
  SmallVector<llvm::PHINode *> phis;
  for (int64_t at : llvm::seq(lanesOf(vector->getType()))) {
    auto *phi = dyn_cast_or_null<llvm::PHINode>(llvm::findScalarElement(vector, at));
    if (!phi || llvm::is_contained(phis, phi) ||
        (at > 0 && phi->getParent() != phis[0]->getParent()))
      return nullptr;
    phis.push_back(phi);
  }
  llvm::PHINode *merged =
      LlvmBuilder(phis[0]).CreatePHI(vector->getType(), phis[0]->getNumIncomingValues());
  for (llvm::BasicBlock *block : phis[0]->blocks()) {
    if (int seen = merged->getBasicBlockIndex(block); seen >= 0) {
      merged->addIncoming(merged->getIncomingValue(seen), block);
      continue;
    }
    LlvmBuilder before(block->getTerminator());
    llvm::Value *incoming = llvm::PoisonValue::get(vector->getType());
    for (auto [at, phi] : llvm::enumerate(phis))
      incoming = before.CreateInsertElement(incoming, phi->getIncomingValueForBlock(block), at);
    llvm::Value *whole = takeFromOrigin(incoming, before);
    merged->addIncoming(whole ? whole : incoming, block);
  }
  LlvmBuilder after(merged->getParent(), merged->getParent()->getFirstNonPHIIt());
  for (auto [at, phi] : llvm::enumerate(phis)) {
    phi->replaceAllUsesWith(after.CreateExtractElement(merged, at));
    phi->eraseFromParent();
  }
  return merged;
}

/// Moves a block load down to its first user, as long as that passes no write. A tile is loaded in
/// several parts, and the registers cannot hold all of them beside the sums.
void sinkToFirstUser(llvm::CallInst &load) {
  llvm::Instruction *next = load.getNextNode();
  auto mayPass = [&](llvm::Instruction &other) {
    auto *call = dyn_cast<llvm::CallInst>(&other);
    return !other.isTerminator() && !llvm::is_contained(other.operands(), &load) &&
           (!other.mayWriteToMemory() || (call && (isBlockLoad(*call) || isDpas(*call))));
  };
  while (mayPass(*next))
    next = next->getNextNode();
  load.moveBefore(next->getIterator());
}

} // namespace

void restoreMatrixOperands(llvm::Module &module, const LlvmTarget &target) {
  bool hasDpas = false;
  rewriteEach<llvm::CallInst>(module, [&](llvm::CallInst &call, LlvmBuilder &b) -> llvm::Value * {
    if (!isDpas(call))
      return nullptr;
    hasDpas = true;
    for (llvm::Use &operand : call.args()) {
      llvm::Value *whole = takeFromOrigin(operand, b);
      whole = whole ? whole : mergePhis(operand);
      if (whole)
        operand.set(whole);
    }
    return nullptr;
  });
  if (!hasDpas)
    return;
  // An epilogue then finishes each element before it begins the next, and needs few registers.
  target.runPasses(module, "function(adce,sink)");
  for (llvm::Function &function : module)
    for (llvm::CallInst *call : instructionsOf<llvm::CallInst>(function))
      if (isBlockLoad(*call))
        sinkToFirstUser(*call);
}

} // namespace passlight::compiler
