#pragma once

// FileCheck decides what matches. This file only finds its directives, and reads its annotations.

#include "core/tools/lit/LitResult.h"

namespace passlight::tools {

struct CheckDirective {
  int line = 0;
  /// The offsets in the line of the prefix, and of the colon after it.
  size_t start = 0;
  size_t colon = 0;
  std::string prefix;
  /// The kind of check, such as "-NEXT", or an empty string for a plain one.
  std::string suffix;
};

std::vector<CheckDirective> findCheckDirectives(std::string_view text, const FileCheckFlags &flags);

/// Reads the arguments of a FileCheck command, and fills in the default prefixes.
FileCheckFlags readFileCheckFlags(const std::vector<std::string> &arguments);

/// With these flags, FileCheck prints what readAnnotations() reads, and decides as without them.
constexpr const char *annotationFlags[] = {"-vv", "--dump-input=always", "--color=false",
                                           "--dump-input-filter=annotation",
                                           "--dump-input-context=0"};

/// Returns the checks of `checkText` with their places in `input`, given what FileCheck printed.
CheckedOutput readAnnotations(std::string_view checkText, const FileCheckFlags &flags,
                              std::string_view input, std::string_view printed);

/// Returns what FileCheck printed before its annotations.
std::string_view withoutAnnotations(std::string_view printed);

} // namespace passlight::tools
