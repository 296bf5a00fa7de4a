#pragma once

#include "core/compiler/codegen/LlvmTarget.h"
#include "core/protocol/run/Bundle.h"

namespace passlight::compiler {

/// The options of lower-kernels that only some formats use. Zero leaves a choice to the driver.
struct KernelLoweringOptions {
  unsigned maxRegisters = 0;
  unsigned simdWidth = 0;
};

/// Lowers and serializes the kernels of one KernelFormat. Each back end has a folder beside this
/// file, and no other part of the compiler branches on the format.
class KernelBackend {
public:
  virtual ~KernelBackend() = default;

  /// Returns the device that an error suggests for kernels of this format.
  virtual StringRef defaultDevice() const = 0;

  /// Returns whether the kernels are code for the CPU, which goes into the host library.
  virtual bool runsOnHost() const { return false; }

  /// Returns the passes that lower a gpu.module. They also finish one that is partly lowered.
  virtual std::string printPipeline(const KernelLoweringOptions &options) const = 0;

  /// Returns whether that pipeline can finish a kernel that another pass has converted.
  virtual bool accepts(LLVM::LLVMFuncOp kernel) const = 0;

  /// Returns LLVM's code generator. If `portable`, its code runs on other machines than this one.
  virtual LlvmTarget createTarget(bool portable) const = 0;

  /// Lets the kernel assume that its pointers are aligned, and returns a copy that does not.
  /// Returns null, and changes nothing, if the format's devices cannot choose one at a launch.
  virtual llvm::Function *splitByAlignment(llvm::Function &) const { return nullptr; }

  /// Writes the module's kernels into the bundle's folder, and completes their descriptions.
  /// Kernels that run on the host stay in the module instead, ready to be linked.
  virtual llvm::Error serialize(llvm::Module &module, MutableArrayRef<KernelInfo> kernels,
                                const LlvmTarget &target, const Twine &directory) const = 0;

protected:
  /// Returns the passes with which every format begins, given those for XeGPU's ops.
  static std::string preparation(StringRef xeGpuLowering) {
    return llvm::join_items(",",
                            "annotate-kernel-accesses,run-workgroup-ops-once,convert-dma-to-copies",
                            xeGpuLowering, "expand-kernel-ops,expand-subgroup-ops");
  }

  /// The passes that compute 16-bit floats in f32. Not every GPU has bf16, or f16 math functions.
  static constexpr const char *shortFloatEmulation =
      "widen-short-fmas,"
      "convert-linalg-to-loops,"
      "math-extend-to-supported-types{target-type=f32},"
      "arith-emulate-unsupported-floats{source-types=bf16 target-type=f32},"
      "arith-expand{include-bf16=true}";
};

const KernelBackend &cpuBackend();
const KernelBackend &spirvBackend();
const KernelBackend &nvvmBackend();

inline const KernelBackend &backendOf(KernelFormat format) {
  constexpr std::array backends{cpuBackend, spirvBackend, nvvmBackend};
  static_assert(backends.size() == namesOf(KernelFormat{}).size());
  return backends[static_cast<size_t>(format)]();
}

} // namespace passlight::compiler
