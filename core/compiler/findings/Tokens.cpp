// AbstractInterpreter's handling of asynchronous ops and their waits. A token's value is the
// checker's number for its task. A wait for an unknown token or tag may be for any task.

#include "core/compiler/analysis/QueueCalls.h"
#include "core/compiler/findings/AbstractInterpreter.h"
#include "core/compiler/passes/dma/DmaOps.h"

#include "mlir/Dialect/Async/IR/Async.h"

namespace passlight::compiler {

bool isAsyncOp(Operation *op) {
  if (isa<async::ExecuteOp, async::AwaitOp>(op) || isDma(op) || isQueueCall(op))
    return true;
  auto onGpu = isa_and_present<gpu::GPUDialect>(op->getDialect())
                   ? dyn_cast<gpu::AsyncOpInterface>(op)
                   : nullptr;
  return onGpu && (onGpu.getAsyncToken() || !onGpu.getAsyncDependencies().empty());
}

void AbstractInterpreter::waitFor(Value awaited) {
  Scalar token = scalarOf(awaited);
  token.isKnown() ? checker.waits.waitFor(token.value) : checker.waits.waitForAll();
}

std::optional<DmaTag> AbstractInterpreter::tagOf(Operation *dma) {
  Value tags;
  SmallVector<Scalar, 4> indices;
  TypeSwitch<Operation *>(dma)
      .Case<memref::DmaStartOp, memref::DmaWaitOp>([&](auto op) {
        tags = op.getTagMemRef();
        indices = scalarsOf(op.getTagIndices());
      })
      .Case<affine::AffineDmaStartOp, affine::AffineDmaWaitOp>([&](auto op) {
        tags = op.getTagMemRef();
        indices = evaluate(op.getTagMap(), scalarsOf(op.getTagIndices()));
      });
  std::shared_ptr<const View> view = valueOf(tags).view;
  if (!view || !view->hasKnownLayout || !allKnown(indices))
    return std::nullopt;
  int64_t offset = view->firstByte();
  for (auto [index, stride] : llvm::zip(indices, view->strides))
    offset += index.value * stride * view->elementBytes;
  return DmaTag(view->memory, offset);
}

/// A DMA whose tag is unknown counts as synchronous, since any wait may be for it.
void AbstractInterpreter::runDma(Operation *op) {
  std::optional<DmaTag> tag = tagOf(op);
  if (isa<memref::DmaWaitOp, affine::AffineDmaWaitOp>(op))
    return notify([=, this] { tag ? checker.waits.waitFor(*tag) : checker.waits.waitForDmas(); });
  if (tag)
    notify([=, this] { checker.waits.beginTask(tag); });
  dispatch(op);
  if (tag)
    notify([this] { checker.waits.endTask(); });
}

/// An op on a queue whose number is unknown counts as synchronous, since any wait may be for it.
void AbstractInterpreter::runQueueCall(func::CallOp call) {
  WaitTracker &waits = checker.waits;
  Scalar queue = call.getNumOperands() > 0 ? scalarOf(call.getOperand(0)) : unknown();
  if (call.getNumResults() > 0)
    at(call.getResult(0)) = {
        {queue.isKnown() ? waits.tailOf(queue.value) : waits.tailOfAllQueues()}};
  else if (Scalar token = scalarOf(call.getOperand(1)); queue.isKnown() && token.isKnown())
    waits.setTail(queue.value, token.value);
  else
    waitFor(call.getOperand(1));
}

/// An !async.value has its region's token as its scalar, and any buffer that it holds as its view.
void AbstractInterpreter::runAsyncRegion(Operation *op) {
  auto execute = cast<async::ExecuteOp>(op);
  checker.waits.beginTask();
  for (Value awaited : op->getOperands())
    waitFor(awaited);
  AbstractValues arguments;
  for (Value operand : execute.getBodyOperands())
    arguments.push_back({unknown(), valueOf(operand).view});
  AbstractValues results = *runRegion(execute.getBodyRegion(), arguments);
  results.insert(results.begin(), AbstractValue());
  Scalar token{checker.waits.endTask()};
  for (AbstractValue &result : results) {
    result.scalar = token;
    // Other ops do not see the buffer in the value, and may write or free it.
    markEscaped(result);
  }
  bind(op->getResults(), results);
}

void AbstractInterpreter::runAsync(Operation *op) {
  if (isDma(op))
    return runDma(op);
  if (auto call = dyn_cast<func::CallOp>(op))
    return runQueueCall(call);
  if (isa<async::ExecuteOp>(op))
    return runAsyncRegion(op);
  if (auto await = dyn_cast<async::AwaitOp>(op)) {
    waitFor(await.getOperand());
    return bind(op->getResults(), AbstractValue{unknown(), valueOf(await.getOperand()).view});
  }
  auto onGpu = cast<gpu::AsyncOpInterface>(op);
  if (onGpu.getAsyncToken())
    checker.waits.beginTask();
  for (Value token : onGpu.getAsyncDependencies())
    waitFor(token);
  dispatch(op);
  if (onGpu.getAsyncToken())
    at(onGpu.getAsyncToken()) = {{checker.waits.endTask()}};
}

} // namespace passlight::compiler
