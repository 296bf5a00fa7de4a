#pragma once

// The parts of distribute-xegpu.

#include "core/compiler/passes/xegpu/Emulation.h"

namespace passlight::compiler {

/// Replaces the kernel's named barriers by plain ones, if its whole workgroup takes part in each.
void replaceNamedBarriers(gpu::GPUFuncOp kernel);

// These are in ToSubgroups.cpp.

/// Returns the threads in a workgroup of each launch of the kernel, with zero for an unknown
/// number.
SmallVector<int64_t> threadCountsOf(gpu::GPUFuncOp kernel);

/// Takes a kernel from workgroup to subgroup level with upstream's pass, which `runPass` runs.
/// Returns false, and changes nothing, if that pass fails or is not made for the kernel.
bool distributeToSubgroups(gpu::GPUFuncOp kernel,
                           function_ref<LogicalResult(gpu::GPUFuncOp)> runPass);

// These are in ToLanes.cpp.

/// What an op that is not control flow does to the memory that the lanes share.
enum class SharedEffect : uint8_t { None, Reads, Writes };
SharedEffect sharedEffectOf(Operation *op);

inline bool isControlFlow(Operation *op) { return isa<RegionBranchOpInterface>(op); }

/// Takes a kernel from subgroup to lane level.
void distributeToLanes(gpu::GPUFuncOp kernel);

// These are in FragmentOps.cpp.

/// Replaces an op on whole tiles by ops on fragments. Returns false, and changes nothing, if the op
/// or its shapes have no such form. A loop's or a branch's regions are left to the caller.
bool distributeOp(Operation *op);

/// Makes the terminators of a loop or a branch that distributeOp() has changed pass fragments.
void distributeYields(Operation *op);

/// Returns whether the op moves a block of which each lane has every 16th column.
bool accessesColumnsByLane(Operation *op);

} // namespace passlight::compiler
