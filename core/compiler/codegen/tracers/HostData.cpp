#include "core/compiler/codegen/tracers/HostData.h"

#include "core/compiler/analysis/Buffers.h"
#include "core/compiler/analysis/Copies.h"

namespace passlight::compiler {

static bool isPrintedOnly(Operation *op) {
  return op->getNumResults() > 0 && llvm::all_of(op->getUsers(), llvm::IsaPred<vector::PrintOp>);
}

/// A constant has its values even if no buffer is filled or copied.
static bool loadsConstant(Operation *op, SymbolTableCollection &symbols) {
  auto load = dyn_cast<memref::LoadOp>(op);
  auto handle = load ? load.getMemRef().getDefiningOp<memref::GetGlobalOp>() : nullptr;
  return handle &&
         symbols.lookupNearestSymbolFrom<memref::GlobalOp>(op, handle.getNameAttr()).getConstant();
}

static bool usesData(Operation *op, SymbolTableCollection &symbols) {
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    auto callee = dyn_cast_or_null<FunctionOpInterface>(call.resolveCallableInTable(&symbols));
    if (!callee || !callee.isExternal() || callee.getName().starts_with("print"))
      return false;
    return llvm::any_of(op->getOperandTypes(),
                        llvm::IsaPred<BaseMemRefType, LLVM::LLVMPointerType>);
  }
  return hasEffect<MemoryEffects::Read>(op) && !isa<gpu::LaunchFuncOp>(op) && !copyOperandsOf(op) &&
         !isPrintedOnly(op) && !loadsConstant(op, symbols);
}

bool hostDependsOnData(ModuleOp module) {
  SymbolTableCollection symbols;
  return module
      .walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (isa<gpu::GPUModuleOp>(op))
          return WalkResult::skip();
        return usesData(op, symbols) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

} // namespace passlight::compiler
