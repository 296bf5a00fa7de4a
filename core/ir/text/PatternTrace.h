#pragma once

// Reads what another compiler prints about the patterns that it tries.

#include "core/protocol/engine/Patterns.h"

namespace passlight::ir {

/// The debug types whose output readDebugOutput() reads, as the value of --debug-only.
constexpr const char *patternDebugTypes = "greedy-rewriter,dialect-conversion,pattern-application";

/// Reads the output of --debug-only, from a compiler that is built with assertions. If the compiler
/// has read `input` as "<stdin>", an op's location tells which op of that it is.
PatternLog readDebugOutput(std::string_view text, const Listing *input);

/// Reads the output of --log-actions-to, from a compiler that has read `input` as "<stdin>".
PatternLog readActionLog(std::string_view text, const Listing &input);

} // namespace passlight::ir
