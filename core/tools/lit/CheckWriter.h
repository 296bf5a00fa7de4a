#pragma once

// Edits the text of a test, so that its CHECK lines describe an output.

#include "core/tools/lit/FileCheckOutput.h"

#include <map>

namespace passlight::tools {

struct CheckRewrite {
  /// The output to describe, and the result that it is a part of.
  const LitResult &result;
  const CheckedOutput &output;
  /// The prefixes whose checks are replaced. Each gets at least one new check.
  std::vector<std::string> prefixes;
  /// All prefixes of the test, none of which may turn up inside a new check.
  std::vector<std::string> allPrefixes;
  /// The comment marker, such as "//".
  std::string comment;
  /// For each output line that a remaining check matches, the first and last line of such checks.
  std::map<int, std::pair<int, int>> anchors;
};

/// Returns the text with the new checks, each function's above that function. All other lines stay,
/// and an expected diagnostic keeps its target.
std::string rewriteChecks(std::string_view text, const CheckRewrite &rewrite);

/// Returns a text with the same lines, in which the checks of `prefixes` are comments, and the
/// other checks of `flags` do not depend on where the one before them has matched.
std::string withoutChecksOf(std::string_view text, const FileCheckFlags &flags,
                            const std::vector<std::string> &prefixes);

} // namespace passlight::tools
