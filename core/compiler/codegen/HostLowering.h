#pragma once

#include "core/compiler/analysis/Mlir.h"
#include "core/protocol/run/Bundle.h"

namespace passlight::compiler {

/// What the lowering needs to know about the bundle that it is for.
struct HostLoweringContext {
  ArrayRef<KernelInfo> kernels;
  /// The index in `kernels` of each symbol that launches use.
  const DenseMap<Attribute, int> &kernelIndices;
  /// Adds an op whose time is measured to the manifest's sites, and returns its index.
  function_ref<int64_t(Operation *, EventKind, std::string)> addSite;
  /// Whether each asynchronous op has to end before the next op starts.
  bool isInOrder;
};

/// Returns whether the module calls an mgpu* function that only a library has, such as a sparse
/// one. That cannot use the runtime's streams, so the module has to run in order, with null ones.
bool passesStreamsToLibrary(ModuleOp module);

/// Lowers host code without gpu.modules to the LLVM dialect. GPU ops and copies become calls of the
/// functions in core/runtime/HostApi.cpp.
LogicalResult lowerHost(ModuleOp module, const HostLoweringContext &context);

} // namespace passlight::compiler
