#pragma once

#include "core/client/run/Run.h"

namespace passlight::tools {

struct KernelCode {
  std::string name;
  std::string symbol;
  KernelResources resources;
  /// The number of threads that share the registers of an Intel chip, or 0 on other chips.
  int simdWidth = 0;
  /// The line at which the kernel starts in each text, from 0.
  int portableLine = 0;
  int isaLine = 0;

  /// Returns a text such as "126 registers, no spills", or an empty one if that is not known.
  std::string describeResources() const;
};

/// A stage's kernels as a chip would get them.
struct ChipCode {
  std::vector<KernelCode> kernels;
  /// The SPIR-V or PTX text, which is empty for the CPU.
  std::string portable;
  std::string isa;
  /// The reason why a text is missing, which names the tool that is absent or has failed.
  std::string gap;
};

/// Compiles with the vendor's offline compiler, and so needs no GPU. Deleting `context` cancels it.
Future<ChipCode> compileForChip(QObject &context, Stage::Input input, Pipeline pipeline,
                                RunOptions options, TargetInfo chip);

/// Works like compileForChip(), but on a stage that is there, and leaves the texts out.
Future<ChipCode> findResources(QObject &context, Stage *stage, RunOptions options, TargetInfo chip);

} // namespace passlight::tools
