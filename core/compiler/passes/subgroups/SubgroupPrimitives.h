#pragma once

// The subgroup ops that expand-subgroup-ops leaves, and their lowering for each kind of device.

#include "core/compiler/passes/subgroups/SubgroupBuilder.h"

namespace passlight::compiler {

/// The functions `T passlight_shuffle_N(T words, i32 lane, i32 width)`, where T is vector<Nxi32>,
/// stand for shuffles on the CPU. The lane after the last is the first active one, and a width of
/// zero takes whichever lanes are active.
constexpr StringLiteral hostShufflePrefix = "passlight_shuffle_";

/// The names of Intel's built-ins for 2D block loads begin with the first of these, and those of
/// its built-ins for dpas have the second before their depth.
constexpr StringLiteral blockLoadPrefix = "__builtin_IB_subgroup_block_read_flat_";
constexpr StringLiteral matrixProductInfix = "_matrix_mad_k";

/// Builds a call of a built-in of SPIR-V kernels, which the lanes of a subgroup make together.
Value callSpirvBuiltin(SubgroupBuilder &b, StringRef name, ValueRange arguments, Type result);

/// Returns whether the op is a lane's or a subgroup's id, or a shuffle or a broadcast of a vector
/// of i32 from a given lane, whose validity is not asked for.
bool isSubgroupPrimitive(Operation *op);

/// Each of these lowers the primitives to the LLVM dialect, and reports any other subgroup op.
LogicalResult lowerSubgroupsForHost(gpu::GPUModuleOp module);
LogicalResult lowerSubgroupsForSpirv(gpu::GPUModuleOp module);
LogicalResult lowerSubgroupsForNvvm(gpu::GPUModuleOp module);

} // namespace passlight::compiler
