#pragma once

// The tables that the compiler passes to the profiler. A *tracer* is a copy of a kernel that runs
// on the CPU, and lists for each thread the basic blocks that it runs and the addresses that it
// uses.

#include "core/protocol/profile/Profile.h"

namespace passlight::protocol {

/// A tracer records an access as its address, with its size in the bits from this one up. The size
/// is zero if a mask turns the access off.
constexpr int tracedSizeShift = 56;

struct TracedOp {
  std::string name;
  OpPlace place;
};

struct TracedAccess {
  /// An index into the plan's ops.
  int32_t op = 0;
  AccessType kind = AccessType::Load;
  /// Whether the address is known to be in workgroup memory. Otherwise its value tells.
  bool isInWorkgroupMemory = false;
  /// Whether the access is a part of an XeGPU op, all of whose parts make one request.
  bool isPartOfBlock = false;
};

struct TracedBlock {
  /// The block's accesses are this many of the kernel's, from `firstAccess` on.
  int32_t firstAccess = 0;
  int32_t accessCount = 0;
  /// The op that the block's terminator comes from, or -1.
  int32_t op = -1;
  /// Whether the terminator tests the condition of a conditional or a loop of the stage.
  bool endsInBranch = false;
  /// Whether that op is a loop, one execution of which lasts until all lanes have left it.
  bool testsLoop = false;
  /// The block at which that op is over, or -1.
  int32_t exit = -1;
  int32_t barriers = 0;
  /// The instructions that a GPU is expected to issue for a subgroup, apart from the accesses.
  double floatInstructions = 0;
  double otherInstructions = 0;
  /// The fewest instructions that come between a load of this block and the use of its value.
  double loadToUse = 0;
  /// Whether the block is in an innermost loop in which the loads of several iterations can
  /// overlap.
  bool isUnrollable = false;
};

struct TracedKernel {
  /// The blocks are in an order in which a loop's blocks are together, and every edge but a loop's
  /// back edge goes forward. A kernel without a tracer has none.
  std::vector<TracedBlock> blocks;
  std::vector<TracedAccess> accesses;
  int subgroupSize = 0;
  /// The workgroup memory that is in globals, and so not among the kernel's parameters.
  int64_t globalWorkgroupBytes = 0;
  /// The 32-bit words of data that a thread carries around its loops, and loads in one block.
  int carriedWords = 0;
  int loadedWords = 0;
  /// The most registers that the kernel allows a thread, or zero.
  int maxRegisters = 0;
  /// Whether a path or an address depends on memory. Only then does the tracer compute values.
  bool dependsOnData = false;
};

struct TracePlan {
  TargetInfo chip;
  std::vector<TracedOp> ops;
  /// There is an entry for each of the manifest's kernels.
  std::vector<TracedKernel> kernels;
  /// Whether nothing depends on the values in buffers, so that the bundle has no kernels but the
  /// tracers, and its buffers need not be filled or copied.
  bool needsNoData = false;
};

std::string printTracePlan(const TracePlan &plan);
/// Reads a bundle's traces.json. Throws InputError, which begins with `name`.
TracePlan parseTracePlan(const std::string &name, std::string_view text);

} // namespace passlight::protocol
