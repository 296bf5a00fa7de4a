#include "core/compiler/passes/common/AsyncTokens.h"

#include "core/compiler/passes/common/RuntimeFunctions.h"

namespace passlight::compiler {

gpu::AsyncOpInterface makeAsynchronous(Operation *op, ValueRange dependencies) {
  OpBuilder b(op);
  SmallVector<Type> types(op->getResultTypes());
  types.push_back(b.getType<gpu::AsyncTokenType>());
  Operation *started = b.insert(Operation::create(
      op->getLoc(), op->getName(), types, op->getOperands(), op->getDiscardableAttrDictionary(),
      op->getPropertiesStorage(), BlockRange(), op->getNumRegions()));
  for (auto [to, from] : llvm::zip(started->getRegions(), op->getRegions()))
    to.takeBody(from);
  for (Value token : llvm::reverse(dependencies))
    gpu::addAsyncDependency(started, token);
  op->replaceAllUsesWith(started->getResults().drop_back());
  op->erase();
  return cast<gpu::AsyncOpInterface>(started);
}

Value joinTokens(ImplicitLocOpBuilder &b, ValueRange tokens) {
  return tokens.size() == 1
             ? tokens.front()
             : gpu::WaitOp::create(b, b.getType<gpu::AsyncTokenType>(), tokens).getAsyncToken();
}

void waitForTokens(ImplicitLocOpBuilder &b, ValueRange tokens) {
  if (!tokens.empty())
    gpu::WaitOp::create(b, Type(), tokens);
}

Value createQueueTail(ImplicitLocOpBuilder &b, Value queue) {
  Type token = b.getType<gpu::AsyncTokenType>();
  return queue ? createFuncCall(b, queueTailFunction, queue, token)
               : createFuncCall(b, allQueueTailsFunction, {}, token);
}

void setQueueTail(ImplicitLocOpBuilder &b, Value queue, Value token) {
  createFuncCall(b, setQueueTailFunction, {queue, token});
}

} // namespace passlight::compiler
