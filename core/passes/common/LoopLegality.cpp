#include "core/passes/common/LoopLegality.h"

namespace passlight {
namespace {

class HostOpFinder {
public:
  HostOpFinder(SymbolTableCollection &symbols, function_ref<bool(Operation *)> isTakenCareOf)
      : symbols(symbols), isTakenCareOf(isTakenCareOf) {}

  Operation *findIn(Operation *root) {
    return findOpIn(root, [&](Operation *op) {
      return !(isTakenCareOf && isTakenCareOf(op)) && !runsOnDevice(op);
    });
  }

private:
  bool runsOnDevice(Operation *op) {
    if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType, UnrankedMemRefType>))
      return false;
    // A buffer that is loaded from another one would stay on the host.
    if (isa<memref::LoadOp, affine::AffineLoadOp>(op))
      return !isa<BaseMemRefType>(op->getResult(0).getType());
    // This is how programs give integers a sign and take it away.
    if (isa<UnrealizedConversionCastOp>(op))
      return llvm::all_of(op->getOperandTypes(), llvm::IsaPred<IntegerType>);
    if (auto call = dyn_cast<func::CallOp>(op))
      return calleeRunsOnDevice(call);
    if (auto alloca = dyn_cast<memref::AllocaOp>(op))
      return alloca.getType().hasStaticShape();
    // In a callee, a handle could not be hoisted, and a loop may become a launch itself.
    if (isa<memref::GetGlobalOp, scf::ParallelOp>(op))
      return callStack.empty();
    if (isa<memref::AllocOp, memref::DeallocOp, memref::ReallocOp, vector::PrintOp,
            memref::DmaStartOp, affine::AffineDmaStartOp, func::CallIndirectOp>(op))
      return false;
    return llvm::is_contained({"affine", "arith", "complex", "func", "index", "linalg", "math",
                               "memref", "scf", "ub", "vector"},
                              op->getName().getDialectNamespace());
  }

  bool calleeRunsOnDevice(func::CallOp call) {
    auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
    if (!callee || callee.isExternal() || !callStack.insert(callee))
      return false;
    bool runs = !findIn(callee);
    callStack.pop_back();
    return runs;
  }

  SymbolTableCollection &symbols;
  function_ref<bool(Operation *)> isTakenCareOf;
  SetVector<Operation *> callStack;
};

} // namespace

Operation *findHostOnlyOp(Operation *loop, SymbolTableCollection &symbols,
                          function_ref<bool(Operation *)> isTakenCareOf) {
  return HostOpFinder(symbols, isTakenCareOf).findIn(loop);
}

std::optional<StringRef> findBlindSpot(affine::AffineForOp loop, CallSiteAliases &aliases) {
  SetVector<Value> accessed;
  SetVector<Value> written;
  DenseMap<Value, bool> hasWideAccess;
  loop.walk([&](Operation *op) {
    for (const Access &access : accessesOf(op)) {
      accessed.insert(access.buffer);
      if (access.effects.writes)
        written.insert(access.buffer);
      hasWideAccess[access.buffer] |=
          isa<affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(op);
    }
  });
  for (Value target : written) {
    if (hasWideAccess[target])
      return "its vector accesses may overlap";
    for (Value other : accessed)
      if (other != target && aliases.mayOverlap(target, other))
        return "it writes a buffer that may overlap another one that it uses";
  }
  return std::nullopt;
}

bool racesAlong(scf::ParallelOp loop, Value index) {
  SetVector<Value> dependent;
  dependent.insert(index);
  for (size_t next = 0; next < dependent.size(); ++next) {
    for (Operation *user : dependent[next].getUsers()) {
      dependent.insert_range(user->getResults());
      if (user->hasTrait<OpTrait::IsTerminator>())
        dependent.insert_range(user->getParentOp()->getResults());
      for (Region &region : user->getRegions())
        dependent.insert_range(region.getArguments());
    }
  }
  auto races = [&](memref::StoreOp store) {
    bool isFixed =
        loop.isDefinedOutsideOfLoop(store.getMemRef()) &&
        llvm::none_of(store.getIndices(), [&](Value v) { return dependent.contains(v); });
    return isFixed ? WalkResult::interrupt() : WalkResult::advance();
  };
  return loop.walk(races).wasInterrupted();
}

} // namespace passlight
