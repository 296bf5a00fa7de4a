#pragma once

// Command lines, in the syntax of lit's internal shell. Nothing is expanded, and nothing is run.

#include "core/Layers.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace passlight::protocol {

struct ShellRedirect {
  /// The operator with its descriptor, such as ">" or "2>&".
  std::string op;
  std::string target;
};

/// The operator before a command: none or ";", "|", "&&", "||" and "&".
enum class ShellLink : uint8_t { Sequence, Pipe, And, Or, Background };

struct ShellCommand {
  ShellLink link = ShellLink::Sequence;
  /// The program and its arguments, without their quotes. There is at least one.
  std::vector<std::string> words;
  std::vector<ShellRedirect> redirects;
};

struct ShellLine {
  std::vector<ShellCommand> commands;
  /// The first syntax error, or an empty string.
  std::string error;
  /// The quote that the line leaves open, which lit tolerates, or zero.
  char openQuote = 0;
};

ShellLine parseShellLine(std::string_view text);

/// Returns whether one of `earlier` writes a file, by a redirect or -o, that `command` names.
bool readsOutputOf(const ShellCommand &command, const std::vector<ShellCommand> &earlier);

} // namespace passlight::protocol
