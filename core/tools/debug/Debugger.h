#pragma once

#include "core/protocol/pipeline/TestFiles.h"
#include "core/support/EnumNames.h"

namespace passlight::tools {

enum class Debugger : uint8_t { Gdb, Lldb };
PASSLIGHT_ENUM_NAMES(Debugger, "gdb", "lldb")

/// Returns a shell command that runs the test's one pass on `file`, on one thread and under the
/// debugger. It stops as the pass starts, and then at any error that is emitted, or at the crash.
/// Throws InputError if the opt tool is a script, which a debugger cannot start.
std::string debuggerCommand(Debugger debugger, const TestCase &test, const std::string &file);

} // namespace passlight::tools
