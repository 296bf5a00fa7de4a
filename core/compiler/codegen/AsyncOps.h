#pragma once

// In a reference and under the sanitizer, asynchronous ops run in order, each to its end, which is
// one of the schedules that they allow. The sanitizer is told of their starts and of the waits, and
// so finds what another schedule breaks.

#include "core/compiler/analysis/Mlir.h"

namespace passlight::compiler {

/// Returns the module's ops of the async dialect, inner ones first and without terminators. Returns
/// none if some are of a lower level, and so cannot run.
SmallVector<Operation *> findAsyncDialectOps(ModuleOp module);

/// Replaces each async.execute by its body. With `isSanitized`, it also instruments those regions
/// and the gpu dialect's tokens.
void serializeAsyncOps(ModuleOp module, bool isSanitized);

/// Instruments the DMAs, which must be those of the memref dialect.
void instrumentDmas(ModuleOp module);

} // namespace passlight::compiler
