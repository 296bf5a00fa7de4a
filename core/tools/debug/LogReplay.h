#pragma once

// Runs passes of a log again, which needs the IR before them and headers that list their options.

#include "core/client/stages/Stage.h"
#include "core/ir/text/DumpLog.h"

namespace passlight::tools {

struct LogReplay {
  /// The IR that the first pass received, for the user's compiler.
  Stage::Input input;
  /// The passes, as the log gives them.
  Pipeline pipeline;
};

/// Returns the replay of the stages from `first` to `last`. `given` is the input that is the log.
/// It can block, and throws InputError if the log does not tell enough, or a pass is unsafe.
LogReplay replayOf(const DumpLog &log, Stage::Input given, int first, int last);

/// Returns the replay in which to look for a fault: the pass that the log shows to fail, or else as
/// many of the last passes as can be run again.
LogReplay replayOfFault(const DumpLog &log, Stage::Input given);

} // namespace passlight::tools
