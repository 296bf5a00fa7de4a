#pragma once

#include "core/analysis/Mlir.h"

namespace passlight {

/// A memref, or a descriptor through which one is accessed, such as XeGPU's.
bool isBuffer(Value value);

/// The buffer that `value` is a view, cast or descriptor of, or null.
Value viewSourceOf(Value value);

/// The bytes from one element to the next, or nothing for a type without a layout.
std::optional<int64_t> elementBytesOf(Type element);

/// The bytes of all elements, or dynamicSize.
int64_t staticBytesOf(Type buffer);

std::optional<gpu::AddressSpace> gpuAddressSpaceOf(Value buffer);

/// Whether a kernel can use the memory of this root as it is.
bool isOnDevice(Value root);

bool isConstantGlobal(Value root);

/// A name that tells the kernel apart from others, though outlining calls them all alike.
std::string kernelNameOf(StringRef module, StringRef kernel);
std::string kernelNameOf(gpu::LaunchFuncOp launch);

/// How many arguments of an llvm.func a value of this type becomes.
unsigned expandedCountOf(Type type);

} // namespace passlight
