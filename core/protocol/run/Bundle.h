#pragma once

#include "core/protocol/memory/CheckPlan.h"
#include "core/protocol/values/Signature.h"

#include <algorithm>
#include <array>

namespace passlight::protocol {

/// A bundle is a folder of these files. The CPU's kernels are in the host library.
namespace bundle {
constexpr int formatVersion = 3;
constexpr const char *manifestFile = "manifest.json";
constexpr const char *hostFile = "host.so";
constexpr const char *spirvFile = "kernels.spv";
constexpr const char *ptxFile = "kernels.ptx";
/// The input and the pipeline that an exported bundle was made from, which go into its reports.
constexpr const char *originFile = "origin.json";
/// An optional bundle of resources/roofs.mlir, for the same target.
constexpr const char *peakRatesFolder = "roofs";
/// A kernel's symbol with this suffix names the function that counts its work, if there is one.
/// That function adds a block's flops and bytes to the two integers at `countsSymbol`.
constexpr const char *counterSuffix = "_work";
constexpr const char *countsSymbol = "passlight_counts";
/// A kernel's symbol with this suffix names its tracer. A bundle with tracers has this plan of
/// them.
constexpr const char *tracerSuffix = "_trace";
constexpr const char *tracePlanFile = "traces.json";
/// The check plan, which only a bundle that is instrumented for the sanitizer has.
constexpr const char *checkPlanFile = "checks.json";
constexpr const char *entrySymbol = "passlight_entry";
/// Each argument and result scalar is passed to the entry in a slot of this size.
constexpr int slotBytes = 8;
/// The alignment that a GPU's widest loads need.
constexpr int vectorAlignment = 16;
/// Without this flag, Intel's compiler approximates f32 division, and floor(n / n) can be 0.
constexpr const char *spirvBuildFlags = "-ze-fp32-correctly-rounded-divide-sqrt";
} // namespace bundle

/// The tracers that a bundle gets. `ForTraffic` adds those that need no data to a bundle that is to
/// be timed. `ForProfile` makes a bundle for the CPU that has all of them, and serves only to
/// profile.
enum class Tracing : uint8_t { None, ForTraffic, ForProfile };
PASSLIGHT_ENUM_NAMES(Tracing, "none", "traffic", "profile")

enum class EventKind : uint8_t { Kernel, Copy, Alloc, Host };
PASSLIGHT_ENUM_NAMES(EventKind, "kernel", "copy", "alloc", "host")

/// An op whose time is measured. Host code passes its index to the runtime.
struct Site {
  EventKind kind = EventKind::Host;
  std::string name;
  /// The op's line in the listing of the stage that was compiled.
  int line = 0;
  int sourceLine = 0;
};

/// Returns the indices of the sites that launch kernels, in the order of the text.
std::vector<size_t> launchesAmong(const std::vector<Site> &sites);

enum class ParameterKind : uint8_t { Value, Pointer, Workgroup };
PASSLIGHT_ENUM_NAMES(ParameterKind, "value", "pointer", "workgroup")

struct KernelParameter {
  ParameterKind kind = ParameterKind::Value;
  /// The size of the value, or of the workgroup memory. Zero stands for the launch's dynamic size.
  int64_t bytes = 0;
};

/// Whose work a kernel's code describes. Only XeGPU has kernels above the level of a lane. The
/// first thread of the subgroup or the workgroup runs such a kernel for all of them.
enum class KernelLevel : uint8_t { Lane, Subgroup, Workgroup };
PASSLIGHT_ENUM_NAMES(KernelLevel, "lane", "subgroup", "workgroup")

/// Returns the distance between the threads that run a kernel of that level.
inline int64_t threadStrideAt(KernelLevel level, int64_t subgroupSize, int64_t threadCount) {
  int64_t stride = level == KernelLevel::Workgroup ? threadCount : subgroupSize;
  return level == KernelLevel::Lane ? 1 : std::max<int64_t>(stride, 1);
}

struct KernelInfo {
  std::string name;
  /// The kernel's name in the host library or in the file of kernels. Identical kernels share one.
  std::string symbol;
  std::vector<KernelParameter> parameters;
  bool hasBarriers = false;
  bool prints = false;
  bool usesF64 = false;
  /// The version of the kernel that runs unless all pointers have `vectorAlignment`, or empty.
  std::string unalignedSymbol;
  /// The block size that the kernel was compiled for, or ones if it takes any.
  std::array<int64_t, 3> requiredBlock{1, 1, 1};
  /// The subgroup size that the kernel was compiled for, or zero if it has no subgroup ops.
  int64_t subgroupSize = 0;
  KernelLevel level = KernelLevel::Lane;
  /// Whether the kernel has 2D block loads, or dpas for 16 lanes. The same chips have both.
  bool usesXeInstructions = false;
};

struct Manifest {
  int version = bundle::formatVersion;
  KernelFormat target = KernelFormat::Cpu;
  EntrySignature entry;
  /// The first site stands for the host's own time, in the entry function.
  std::vector<Site> sites;
  std::vector<KernelInfo> kernels;
  /// The number of constants whose data was elided, and that hold generated values.
  int generatedConstants = 0;
};

enum class ValueRole : uint8_t { Argument, Result };
PASSLIGHT_ENUM_NAMES(ValueRole, "argument", "result")

/// Returns the name under which a run saves a value, such as "result-0", without ".npy".
inline std::string savedName(ValueRole role, size_t position) {
  return nameOf(role) + ("-" + std::to_string(position));
}

/// Reads a manifest.json. Throws InputError, which begins with `name`.
Manifest parseManifest(const std::string &name, std::string_view text);
/// Reads the checks.json of a bundle of that version. Throws InputError, which begins with `name`.
CheckPlan parseCheckPlan(const std::string &name, std::string_view text, int version);

} // namespace passlight::protocol
