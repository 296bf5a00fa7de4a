#pragma once

#include "core/analysis/Mlir.h"

namespace passlight {

/// Erases a memref.alloc that nothing reads or hands out, with its views and the ops that write
/// only to it. Returns whether it did.
bool eraseIfNeverRead(Value buffer);

} // namespace passlight
