#pragma once

#include "core/support/EnumNames.h"

#include <bit>
#include <cstdint>
#include <span>
#include <string>

namespace passlight::target {

enum class Vendor : uint8_t { None, Intel, Nvidia };
PASSLIGHT_ENUM_NAMES(Vendor, "none", "Intel", "NVIDIA")

/// The form in which a device takes its kernels. Each has a KernelBackend in the compiler.
enum class KernelFormat : uint8_t { Cpu, Spirv, Nvvm };
PASSLIGHT_ENUM_NAMES(KernelFormat, "cpu", "spirv", "nvvm")

/// The sizes of the largest product of f16 matrices that a subgroup computes in one instruction.
/// They are zero for a chip that has no matrix units.
struct MatrixShape {
  int m = 0;
  int n = 0;
  int k = 0;

  bool operator==(const MatrixShape &) const = default;
};

/// What one Xe-core or streaming multiprocessor can hold at a time, which bounds occupancy.
struct CoreResources {
  /// Intel calls a resident subgroup a hardware thread, and NVIDIA calls it a warp.
  int subgroups = 0;
  int64_t registerBytes = 0;
  int64_t workgroupBytes = 0;
  int workgroups = 0;
  /// Each resident workgroup that waits at barriers takes one of these.
  int barriers = 0;
  /// The workgroup memory that the driver takes for each workgroup.
  int64_t reservedBytes = 0;
  /// NVIDIA's chips allocate workgroup memory in multiples of this.
  int64_t allocationBytes = 0;

  bool operator==(const CoreResources &) const = default;
};

/// One product that is built on a chip. Estimates and the model of the caches are for this product.
struct GpuProduct {
  std::string_view name;
  int cores = 0;
  int megahertz = 0;
  /// The f32 multiply-adds that a core does in each cycle.
  int fmaLanes = 0;
  int memoryGigabytesPerSecond = 0;
  /// The size of a core's L1 cache, of which its workgroup memory is a part.
  int64_t l1KiB = 0;
  int64_t l2MiB = 0;

  bool operator==(const GpuProduct &) const = default;
};

/// A range of PCI device ids, with both ends included.
struct PciIds {
  unsigned first = 0;
  unsigned last = 0;

  bool operator==(const PciIds &) const = default;
};

/// What passes, findings and code generation need to know of a chip.
struct TargetInfo {
  /// The name that --chip takes, which is also what the vendor's compiler calls the chip.
  std::string_view name;
  std::string_view description;
  Vendor vendor = Vendor::None;
  KernelFormat format = KernelFormat::Cpu;

  /// A kernel's subgroups may have any power of two between these sizes. Passes lay threads out
  /// for the largest, since accesses that coalesce there also coalesce in a smaller subgroup.
  int minSubgroupSize = 0;
  int maxSubgroupSize = 0;
  /// The subgroup size of a kernel that has subgroup ops and requires no size of its own.
  int subgroupSize = 0;
  /// The most threads in one workgroup.
  int64_t maxThreads = 0;
  /// The most 32-bit registers that one thread can have, in the smallest subgroup.
  int maxRegisters = 0;
  /// The workgroup memory that one workgroup can declare. This is the default budget of the passes.
  int64_t workgroupBytes = 0;
  /// The limit on workgroup memory that includes the dynamic part, which is given at the launch.
  int64_t maxDynamicWorkgroupBytes = 0;

  bool hasF64 = false;
  MatrixShape matrix;
  /// Whether a subgroup can load and store a two-dimensional block in one instruction.
  bool hasBlockLoads = false;

  CoreResources core;
  /// The smallest piece of global memory that a load or a store moves.
  int transactionBytes = 0;
  /// Workgroup memory has this many banks, each four bytes wide.
  int banks = 0;
  GpuProduct product;

  /// Intel's chips are recognized by these ids.
  std::array<PciIds, 2> pciIds{};
  /// The name of an Intel chip's instruction set for the disassembler, iga64.
  std::string_view isa;

  bool operator==(const TargetInfo &) const = default;
  bool hasSubgroupSize(int64_t size) const {
    return size >= minSubgroupSize && size <= maxSubgroupSize &&
           std::has_single_bit(static_cast<uint64_t>(size));
  }
};

/// The subgroup sizes that the user can choose. Each chip has some of them, and the CPU has all.
inline constexpr std::array subgroupSizes{1, 2, 4, 8, 16, 32};

/// Returns the table of chips: the CPU, and then Intel's and NVIDIA's GPUs.
std::span<const TargetInfo> chips();
/// Returns the chip of that name, or throws an InputError that lists all chips.
const TargetInfo &findChip(std::string_view name);

/// Returns the target of programs for which no chip has been chosen. Its limits are those that
/// most GPUs meet, so that the CPU can stand in for one.
inline const TargetInfo &cpuChip() noexcept { return chips().front(); }
/// Returns the chip that stands for a format when no device or user has named one.
const TargetInfo &defaultChipOf(KernelFormat format);
/// Returns the Intel chip with that PCI id, or null if the table has none.
const TargetInfo *findIntelChip(unsigned pciId);
/// Returns the newest chip whose code runs on a GPU of this compute capability, or else the oldest.
const TargetInfo &findNvidiaChip(int major, int minor);

/// Returns "512 threads, 64 KiB of workgroup memory, subgroups of 8 to 32, no f64".
std::string describeLimits(const TargetInfo &target);

/// Returns the options that make the pass attach-target attach this target.
std::string printTargetOptions(const TargetInfo &target);

} // namespace passlight::target
