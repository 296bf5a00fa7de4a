#pragma once

// OpenACC's activity queues have numbers that are known only at run time, and outlive functions, so
// SSA values cannot carry their tokens. The runtime keeps the token of each queue's last op, its
// tail, and lowered code reads and replaces that with these calls:
//
//   %tail = func.call @passlight_queue_tail(%queue) : (i64) -> !gpu.async.token
//   %done = gpu.memcpy async [%tail] ...
//   func.call @passlight_set_queue_tail(%queue, %done) : (i64, !gpu.async.token) -> ()

#include "core/compiler/analysis/Mlir.h"

namespace passlight::compiler {

constexpr StringLiteral queueTailFunction = "passlight_queue_tail";
constexpr StringLiteral allQueueTailsFunction = "passlight_all_queue_tails";
constexpr StringLiteral setQueueTailFunction = "passlight_set_queue_tail";

/// Returns whether the op calls one of those functions, none of which accesses a buffer.
inline bool isQueueCall(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  if (!call)
    return false;
  auto is = [&](StringRef name, unsigned operands, unsigned results) {
    return call.getCallee() == name && op->getNumOperands() == operands &&
           op->getNumResults() == results;
  };
  return is(queueTailFunction, 1, 1) || is(allQueueTailsFunction, 0, 1) ||
         is(setQueueTailFunction, 2, 0);
}

} // namespace passlight::compiler
