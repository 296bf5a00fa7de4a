#pragma once

#include "core/compiler/analysis/Mlir.h"
#include "core/compiler/engine/ScheduleRunner.h"
#include "core/protocol/engine/Requests.h"

#include "mlir/IR/AsmState.h"
#include "llvm/Support/SourceMgr.h"

namespace passlight::compiler {

struct SourcePosition {
  int line = 0;
  int column = 0;
};

/// Finds places in the user's file, even if that file gives its ops locations in other files.
struct SourceMap {
  StringAttr fileName;
  /// The position of the first op with each location, if the file has locations of its own.
  DenseMap<Location, SourcePosition> byLocation;
  /// The position of each op in a file with locations of its own. Running a pass clears it.
  DenseMap<Operation *, SourcePosition> byOp;
  /// The line in the user's file of each parsed line, if the text is another tool's output.
  std::optional<std::vector<int32_t>> sourceLines;

  SourcePosition positionOf(Location location) const;
  SourcePosition positionOf(Operation *op) const;
  /// Returns the position in the text that was parsed, be that the user's file or a tool's output.
  SourcePosition parsedPositionOf(Location location) const;
};

/// The IR of a stage's process. Each fork has its own copy, which it may destroy.
struct StageIr {
  explicit StageIr(const DialectRegistry &registry)
      : context(registry, MLIRContext::Threading::DISABLED) {}

  /// Threads do not survive a fork, so the context has them only while a pass runs.
  MLIRContext context;
  /// The input file, which is kept for bytecode because its resources point into it.
  std::unique_ptr<llvm::MemoryBuffer> file;
  std::shared_ptr<llvm::SourceMgr> source = std::make_shared<llvm::SourceMgr>();
  FallbackAsmResourceMap unknownResources;
  SourceMap sourceMap;
  /// The module is null if the input did not parse.
  OwningOpRef<ModuleOp> module;
  ScheduleRunner schedules;
  uint64_t fingerprint = 0;
  /// Whether passes use threads as in mlir-opt, so that one with a memory bug fails here as there.
  bool usesThreads = true;
};

/// Reads MLIR text or bytecode into the stage, and verifies it. Failures are reported as
/// diagnostics, but a file that is gone throws InputError.
LogicalResult parseInput(StageIr &stage, const InputFile &input);

} // namespace passlight::compiler
