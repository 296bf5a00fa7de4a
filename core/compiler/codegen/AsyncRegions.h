#pragma once

#include "core/compiler/codegen/HostLowering.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace passlight::compiler {

/// Turns each async.execute into a function that the runtime calls on another thread, and the rest
/// of the async dialect into calls. `converter` is the one that will lower the module.
void outlineAsyncRegions(ModuleOp module, const LLVMTypeConverter &converter,
                         const HostLoweringContext &context);

} // namespace passlight::compiler
