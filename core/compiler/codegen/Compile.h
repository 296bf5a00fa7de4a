#pragma once

#include "core/compiler/analysis/Buffers.h"
#include "core/protocol/profile/TracePlan.h"
#include "core/protocol/run/RunVariant.h"

namespace passlight::compiler {

struct CompileOptions {
  /// An existing folder for the bundle's code.
  std::string directory;
  KernelFormat format = KernelFormat::Cpu;
  /// The entry's signature as it was in the input, so that all stages run on the same arguments.
  EntrySignature entry;
  /// Whether the code is for any CPU of this architecture, and not only this one.
  bool portable = false;
  /// The plan that instrumenting for the sanitizer fills, or null for code without the sanitizer.
  CheckPlan *checks = nullptr;
  /// Whether the bundle gets the functions of WorkCounters.h.
  bool countsWork = false;
  CheckCode checkCode = CheckCode::None;
  Tracing tracing = Tracing::None;
  /// The plan that describes the tracers, which is needed unless `tracing` is None.
  TracePlan *traces = nullptr;
  /// A callback for each step as it begins, in words such as "optimizing".
  std::function<void(const Twine &)> reportProgress;
};

/// Finishes lowering a stage, in place, and writes its code. Failures are reported as
/// diagnostics. The caller stores the manifest.
FailureOr<Manifest> compileBundle(ModuleOp module, const CompileOptions &options, AsmState &names,
                                  PlaceLookup placeOf);

} // namespace passlight::compiler
