#include "core/compiler/codegen/AsyncOps.h"

#include "core/compiler/codegen/Rewriting.h"
#include "core/compiler/passes/common/IndexBuilder.h"
#include "core/compiler/passes/lowering/StandardLowering.h"

#include "mlir/Dialect/Async/IR/Async.h"

namespace passlight::compiler {
namespace {

/// Builds the sanitizer's calls around one op. A token holds the checker's number for its task.
class TaskBuilder : public IndexBuilder {
public:
  TaskBuilder(Operation *op, bool isSanitized)
      : IndexBuilder(op->getLoc(), op), module(op->getParentOfType<ModuleOp>()),
        isSanitized(isSanitized) {}

  void call(StringRef suffix, ValueRange arguments = {}) {
    if (isSanitized)
      createLlvmCall(*this, getLoc(), module, ("passlight_check_" + suffix).str(), arguments,
                     Type());
  }

  /// Waits for a token, or for the region that makes a value. A group, or a value that comes from
  /// elsewhere, may stand for any task.
  void waitFor(Value awaited) {
    if (auto execute = awaited.getDefiningOp<async::ExecuteOp>())
      awaited = execute.getToken();
    if (isa<async::TokenType>(awaited.getType()))
      call("wait", retype(awaited, getI64Type()));
    else if (isa<gpu::AsyncTokenType>(awaited.getType()))
      call("wait",
           Value(LLVM::PtrToIntOp::create(*this, getI64Type(), retype(awaited, pointerType()))));
    else
      call("wait_for_all");
  }

  /// Ends the task, and gives the users of its token the task's number.
  void endTask(Value token) {
    Value number = isSanitized ? createLlvmCall(*this, getLoc(), module,
                                                "passlight_check_end_async", {}, getI64Type())
                               : zeroOf(getI64Type());
    if (!token)
      return;
    if (isa<gpu::AsyncTokenType>(token.getType()))
      number = LLVM::IntToPtrOp::create(*this, pointerType(), number);
    token.replaceAllUsesWith(retype(number, token.getType()));
  }

private:
  Type pointerType() { return LLVM::LLVMPointerType::get(getContext()); }

  ModuleOp module;
  bool isSanitized;
};

/// Returns the type that stands for one of the async dialect's in serial code, or null.
Type serialTypeOf(Type type) {
  if (auto value = dyn_cast<async::ValueType>(type)) {
    Type inner = serialTypeOf(value.getValueType());
    return inner ? inner : value.getValueType();
  }
  return isa<async::TokenType, async::GroupType>(type) ? IntegerType::get(type.getContext(), 64)
                                                       : Type();
}

void instrumentGpuOp(gpu::AsyncOpInterface op) {
  TaskBuilder b(op, /*isSanitized=*/true);
  if (op.getAsyncToken())
    b.call("begin_async");
  for (Value token : op.getAsyncDependencies())
    b.waitFor(token);
  b.setInsertionPointAfter(op);
  if (op.getAsyncToken())
    b.endTask(op.getAsyncToken());
}

/// Builds the waits of an op of the async dialect, while the regions that it awaits still exist.
void addWaits(Operation *op, bool isSanitized) {
  TaskBuilder b(op, isSanitized);
  if (isa<async::ExecuteOp>(op))
    b.call("begin_async");
  if (isa<async::ExecuteOp, async::AwaitOp, async::AwaitAllOp>(op))
    for (Value awaited : op->getOperands())
      b.waitFor(awaited);
}

void serialize(Operation *op, bool isSanitized) {
  TaskBuilder b(op, isSanitized);
  auto forward = [&](ValueRange from, ValueRange to) {
    for (auto [value, replaced] : llvm::zip(from, to))
      Value(replaced).replaceAllUsesWith(b.retype(value, replaced.getType()));
  };
  if (auto execute = dyn_cast<async::ExecuteOp>(op)) {
    Block &body = execute.getBodyRegion().front();
    forward(execute.getBodyOperands(), body.getArguments());
    op->getBlock()->getOperations().splice(op->getIterator(), body.getOperations(), body.begin(),
                                           body.getTerminator()->getIterator());
    forward(body.getTerminator()->getOperands(), execute.getBodyResults());
    b.endTask(execute.getToken());
  } else if (isa<async::CreateGroupOp>(op)) {
    forward(b.zeroOf(b.getI64Type()), op->getResults());
  } else {
    forward(op->getOperands(), op->getResults());
  }
  op->erase();
}

} // namespace

SmallVector<Operation *> findAsyncDialectOps(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isOfDialect(op, "async") && !isa<async::YieldOp>(op))
      ops.push_back(op);
  });
  auto isSupported = [](Operation *op) {
    return isa<async::ExecuteOp, async::AwaitOp, async::AwaitAllOp, async::CreateGroupOp>(op) ||
           (isa<async::AddToGroupOp>(op) && op->use_empty());
  };
  return llvm::all_of(ops, isSupported) ? ops : SmallVector<Operation *>();
}

void serializeAsyncOps(ModuleOp module, bool isSanitized) {
  module.getContext()->loadDialect<arith::ArithDialect, LLVM::LLVMDialect>();
  if (isSanitized)
    module.walk(instrumentGpuOp);
  SmallVector<Operation *> ops = findAsyncDialectOps(module);
  if (ops.empty())
    return;
  for (Operation *op : ops)
    addWaits(op, isSanitized);
  for (Operation *op : ops)
    serialize(op, isSanitized);
  replaceTypes(module, serialTypeOf);
}

void instrumentDmas(ModuleOp module) {
  module.walk([](Operation *op) {
    if (!isa<memref::DmaStartOp, memref::DmaWaitOp>(op))
      return;
    auto start = dyn_cast<memref::DmaStartOp>(op);
    auto wait = dyn_cast<memref::DmaWaitOp>(op);
    Value tags = start ? start.getTagMemRef() : wait.getTagMemRef();
    if (!cast<MemRefType>(tags.getType()).isStrided())
      return;
    IndexBuilder b(op->getLoc(), op);
    Value offset = b.offsetOf(memref::ExtractStridedMetadataOp::create(b, tags),
                              start ? start.getTagIndices() : wait.getTagIndices());
    Value address = memref::ExtractAlignedPointerAsIndexOp::create(b, tags);
    createFuncCall(b, start ? "passlight_check_begin_dma" : "passlight_check_wait_for_dma",
                   {address, offset});
    b.setInsertionPointAfter(op);
    if (start)
      createFuncCall(b, "passlight_check_end_dma", {});
  });
}

} // namespace passlight::compiler
