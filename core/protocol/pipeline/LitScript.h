#pragma once

// The directives of a lit test, read as lit reads them. lit is a Python program that also runs the
// commands, and the lit.cfg.py beside the test, so it cannot be asked.

#include "core/support/Diagnostic.h"

#include <functional>
#include <optional>
#include <string_view>

namespace passlight::protocol {

struct RunLine {
  /// The line of the first RUN directive, and that of its last continuation.
  int line = 0;
  int lastLine = 0;
  /// The command, with DEFINEs and %if expanded. Paths and "%%" are left to expandLitPaths().
  std::string command;
  /// The text before "RUN:", such as "// ".
  std::string leader;
};

struct LitScript {
  std::vector<RunLine> runs;
  /// Why a REQUIRES or an UNSUPPORTED line rules the test out, or an empty string.
  std::string exclusion;
  bool isExpectedToFail = false;
  /// Whether anything in the test asks for a feature.
  bool usesFeatures = false;
  /// The first malformed directive, for which lit calls the test unresolved.
  std::optional<Diagnostic> error;
};

/// Returns whether a feature is available. Its name may have regular expressions in "{{" and "}}".
using FeatureTest = std::function<bool(std::string_view name)>;

LitScript readLitScript(std::string_view text, const FeatureTest &hasFeature);

struct LitPaths {
  /// The values of %s, %S and %t. A substitution whose path is empty stays as it is.
  std::string source, folder, temporary;
};

/// Expands the paths and "%%" in one word of a command, so that a path is never split or unquoted.
/// `unknown` gets the first substitution that only the project's lit.cfg.py could define.
std::string expandLitPaths(std::string_view word, const LitPaths &paths,
                           std::string *unknown = nullptr);

} // namespace passlight::protocol
