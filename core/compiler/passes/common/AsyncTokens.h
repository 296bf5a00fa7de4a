#pragma once

// Builds asynchronous ops of the gpu dialect, their waits, and the calls of QueueCalls.h.

#include "core/compiler/analysis/QueueCalls.h"

namespace passlight::compiler {

/// Replaces a synchronous op by one that has a token, and returns that.
gpu::AsyncOpInterface makeAsynchronous(Operation *op, ValueRange dependencies = {});

/// Builds a token that stands for all the given ones.
Value joinTokens(ImplicitLocOpBuilder &b, ValueRange tokens);

/// Makes the host wait for the tokens, if there are any.
void waitForTokens(ImplicitLocOpBuilder &b, ValueRange tokens);

/// Builds the call that gives the token of a queue's last op. A null queue stands for all.
Value createQueueTail(ImplicitLocOpBuilder &b, Value queue);
void setQueueTail(ImplicitLocOpBuilder &b, Value queue, Value token);

} // namespace passlight::compiler
