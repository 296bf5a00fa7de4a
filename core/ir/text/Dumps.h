#pragma once

// Finds the dumps in what an opt tool printed under --mlir-print-ir-after-all and similar flags.

#include "core/Layers.h"

#include <string>
#include <string_view>
#include <vector>

namespace passlight::ir {

/// One op as MLIR printed it. The views point into the log.
struct PrintedOp {
  /// The alias definitions above the op.
  std::string_view prologue;
  /// The op itself, which is empty if the dump cannot be read.
  std::string_view body;
  /// The location aliases and the resources below the op.
  std::string_view epilogue;
  bool isTruncated = false;
};

struct Dump {
  /// The pass's flag, or its class name if the header has no flag.
  std::string pass;
  std::string options;
  /// Whether the header has the form that lists all of the pass's options, if it has any.
  bool listsOptions = false;
  bool isBefore = false;
  bool hasFailed = false;
  /// The op that the pass ran on, as "func.func@name". Only --mlir-print-ir-module-scope gives it.
  std::string scope;
  PrintedOp op;
  /// The other output between the previous dump and this one.
  std::string_view strayText;
  /// The position of the dump in the log, from 1.
  int number = 0;
  /// The passes that this pass ran itself, and the other output between their dumps.
  std::vector<std::string> nestedPasses;
  std::vector<std::string_view> nestedStrayText;
};

struct Dumps {
  std::vector<Dump> all;
  /// The other output after the last dump.
  std::string_view strayText;
  /// The module that the tool printed as its result, if that follows the last dump.
  PrintedOp result;
};

/// Counts the dumps in a log, but stops at `limit`.
int countDumps(std::string_view log, int limit);
Dumps findDumps(std::string_view log);

/// Returns the length of the op that the text starts with, or npos if it is not closed.
size_t lengthOfOp(std::string_view text);

} // namespace passlight::ir
