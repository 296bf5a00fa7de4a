#pragma once

#include "core/compiler/codegen/LlvmTarget.h"
#include "core/protocol/profile/TracePlan.h"

namespace passlight::compiler {

/// What the tracers need to know of an op of the stage.
struct StageOp {
  TracedOp traced;
  /// Whether the op is a conditional or a loop. Other ops may have branches once they are lowered.
  bool isBranch = false;
  bool isLoop = false;
  /// Whether the op is XeGPU's or XeVM's, and so one instruction that loops only stand in for.
  bool isXeOp = false;

  static StageOp of(Operation *op, OpPlace place);
};

/// Adds a tracer to the module for each of the kernels, whose ops markOps() has marked, and
/// describes it in `plan`. The module's triple must be the host's. Returns the tracers, for
/// addCpuEntries().
///
/// If a kernel's paths and addresses do not depend on memory, its tracer computes nothing else, and
/// the kernel may be of any format. Otherwise it gets a tracer only if `canCompute`.
std::vector<KernelInfo> addTracers(llvm::Module &module, ArrayRef<KernelInfo> kernels,
                                   ArrayRef<StageOp> ops, bool canCompute, const LlvmTarget &host,
                                   TracePlan &plan);

} // namespace passlight::compiler
