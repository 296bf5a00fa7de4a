#pragma once

// The tool's -verify-diagnostics decides whether an expected-error holds, but is silent about those
// that do. This file pairs them with the diagnostics of a second run, which does not verify.

#include "core/tools/lit/LitResult.h"

namespace passlight::tools {

/// Reads the diagnostics that a tool printed. Those that are not in `file` have no line.
std::vector<Diagnostic> readDiagnosticsIn(std::string_view printed, std::string_view file);

struct DiagnosticAnnotation {
  int line = 0;
  /// The offset in the line of "expected-".
  size_t start = 0;
  Severity severity = Severity::Error;
  /// The line that the diagnostic must be on, or 0 for an unknown location.
  int target = 0;
  /// The "+1" of "@+1", or an empty string if the target is given in another way.
  std::string offset;
  /// The text that the message must contain, which is empty for a regular expression.
  std::string wanted;
};

std::vector<DiagnosticAnnotation> findDiagnosticAnnotations(std::string_view text);

/// Returns the annotations of `text` beside the `emitted` diagnostics, given the `complaints` of
/// the run that verified them.
CheckedOutput pairDiagnostics(std::string_view text, const std::vector<Diagnostic> &complaints,
                              std::vector<Diagnostic> emitted);

} // namespace passlight::tools
