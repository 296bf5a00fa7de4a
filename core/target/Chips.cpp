// The table of chips. Intel's figures are from the oneAPI GPU Optimization Guide, in the chapter on
// the Xe architecture. NVIDIA's are from the CUDA C++ Programming Guide, in the table of compute
// capabilities. The products' figures are nominal ones, with the highest clock rate.

#include "core/target/TargetInfo.h"

namespace passlight::target {
namespace {

constexpr int64_t kiB = 1024;

/// What tells one of Intel's chips from another.
struct IntelRow {
  std::string_view name;
  std::string_view description;
  std::array<PciIds, 2> pciIds;
  std::string_view isa;
  int minSubgroupSize;
  int64_t maxThreads;
  int64_t workgroupKiB;
  int subgroupsPerCore;
  bool hasF64;
  bool hasMatrixUnits;
  bool hasBlockLoads;
  GpuProduct product;
};

constexpr TargetInfo intel(const IntelRow &row) {
  // A hardware thread has 128 registers, each with four bytes for each lane of the least subgroup.
  constexpr int registers = 128;
  return {.name = row.name,
          .description = row.description,
          .vendor = Vendor::Intel,
          .format = KernelFormat::Spirv,
          .minSubgroupSize = row.minSubgroupSize,
          .maxSubgroupSize = 32,
          .subgroupSize = 16,
          .maxThreads = row.maxThreads,
          .maxRegisters = registers,
          .workgroupBytes = row.workgroupKiB * kiB,
          .maxDynamicWorkgroupBytes = row.workgroupKiB * kiB,
          .hasF64 = row.hasF64,
          .matrix = row.hasMatrixUnits ? MatrixShape{8, row.minSubgroupSize, 16} : MatrixShape(),
          .hasBlockLoads = row.hasBlockLoads,
          .core = {row.subgroupsPerCore, row.subgroupsPerCore * registers * row.minSubgroupSize * 4,
                   128 * kiB, /*workgroups=*/row.subgroupsPerCore, /*barriers=*/32},
          .transactionBytes = 64,
          .banks = 16,
          .product = row.product,
          .pciIds = row.pciIds,
          .isa = row.isa};
}

/// What tells one of NVIDIA's chips from another.
struct NvidiaRow {
  std::string_view name;
  std::string_view description;
  int warpsPerCore;
  int64_t workgroupKiBPerCore;
  int64_t maxDynamicKiB;
  MatrixShape matrix;
  int blocksPerCore;
  GpuProduct product;
};

constexpr TargetInfo nvidia(const NvidiaRow &row) {
  int64_t reservedBytes = (row.workgroupKiBPerCore - row.maxDynamicKiB) * kiB;
  return {.name = row.name,
          .description = row.description,
          .vendor = Vendor::Nvidia,
          .format = KernelFormat::Nvvm,
          .minSubgroupSize = 32,
          .maxSubgroupSize = 32,
          .subgroupSize = 32,
          .maxThreads = 1024,
          .maxRegisters = 255,
          .workgroupBytes = 48 * kiB,
          .maxDynamicWorkgroupBytes = row.maxDynamicKiB * kiB,
          .hasF64 = true,
          .matrix = row.matrix,
          .core = {row.warpsPerCore, 256 * kiB, row.workgroupKiBPerCore * kiB, row.blocksPerCore,
                   /*barriers=*/row.blocksPerCore, reservedBytes,
                   /*allocationBytes=*/reservedBytes > 0 ? 128 : 256},
          .transactionBytes = 32,
          .banks = 32,
          .product = row.product};
}

/// The CPU has no such limits of its own, so it takes the strictest that current GPUs share. It
/// runs the subgroups of any of them.
constexpr TargetInfo cpu() {
  TargetInfo common = nvidia({});
  return {.name = "cpu",
          .description = "this machine",
          .minSubgroupSize = 1,
          .maxSubgroupSize = common.maxSubgroupSize,
          .subgroupSize = common.subgroupSize,
          .maxThreads = common.maxThreads,
          .maxRegisters = common.maxRegisters,
          .workgroupBytes = common.workgroupBytes,
          .maxDynamicWorkgroupBytes = common.workgroupBytes,
          .hasF64 = true,
          .transactionBytes = 64};
}

// clang-format off
constexpr std::array table{
    cpu(),
    //     name     description              PCI ids                                 ISA      subgroup threads KiB resident f64  matrix blocks
    //     product                 cores MHz   lanes GB/s  L1   L2
    intel({"tgllp", "Intel Iris Xe",         {{{0x9a40, 0x9aff}, {0x4620, 0x46ff}}}, "12p1",  8,       512,    64,  112,    false, false, false,
           {"Iris Xe with 96 EUs",  6,   1300, 128,  68,   192, 4}}),
    intel({"dg2",   "Intel Arc A-series",    {{{0x5690, 0x56ff}}},                   "12p71", 8,       1024,   64,  128,    false, true,  false,
           {"Arc A770",             32,  2400, 128,  560,  192, 16}}),
    intel({"mtl",   "Intel Meteor Lake",     {{{0x7d40, 0x7dff}}},                   "12p71", 8,       1024,   64,  128,    true,  false, false,
           {"Core Ultra 7 155H",    8,   2250, 128,  120,  192, 4}}),
    intel({"lnl",   "Intel Lunar Lake",      {{{0x6420, 0x64ff}}},                   "2",     16,      1024,   128, 64,     true,  true,  true,
           {"Arc 140V",             8,   2050, 128,  136,  192, 8}}),
    intel({"bmg",   "Intel Arc B-series",    {{{0xe200, 0xe2ff}}},                   "2",     16,      1024,   128, 64,     true,  true,  true,
           {"Arc B580",             20,  2850, 128,  456,  256, 18}}),
    intel({"pvc",   "Intel Data Center Max", {{{0x0bd0, 0x0bdf}, {0x0b69, 0x0b6e}}}, "12p72", 16,      1024,   128, 64,     true,  true,  true,
           {"Data Center Max 1100", 56,  1550, 128,  1229, 512, 108}}),
    //      name      description         warps KiB of a core, of a workgroup  matrix     blocks product     cores MHz   lanes GB/s  L1   L2
    nvidia({"sm_70",  "NVIDIA Volta",     64,   96,            96,             {8, 8, 4},   32, {"V100 SXM2", 80,  1530, 64,   900,  128, 6}}),
    nvidia({"sm_75",  "NVIDIA Turing",    32,   64,            64,             {16, 8, 8},  16, {"T4",        40,  1590, 64,   320,  96,  4}}),
    nvidia({"sm_80",  "NVIDIA A100",      64,   164,           163,            {16, 8, 16}, 32, {"A100 80GB", 108, 1410, 64,   2039, 192, 40}}),
    nvidia({"sm_86",  "NVIDIA Ampere",    48,   100,           99,             {16, 8, 16}, 16, {"RTX 3090",  82,  1695, 128,  936,  128, 6}}),
    nvidia({"sm_89",  "NVIDIA Ada",       48,   100,           99,             {16, 8, 16}, 24, {"RTX 4090",  128, 2520, 128,  1008, 128, 72}}),
    nvidia({"sm_90",  "NVIDIA Hopper",    64,   228,           227,            {16, 8, 16}, 32, {"H100 SXM",  132, 1980, 128,  3350, 256, 50}}),
    nvidia({"sm_100", "NVIDIA B200",      64,   228,           227,            {16, 8, 16}, 32, {"B200",      148, 1965, 128,  7700, 256, 126}}),
    nvidia({"sm_120", "NVIDIA Blackwell", 48,   100,           99,             {16, 8, 16}, 24, {"RTX 5090",  170, 2407, 128,  1792, 128, 96}}),
};
// clang-format on

} // namespace

std::span<const TargetInfo> chips() { return table; }

} // namespace passlight::target
