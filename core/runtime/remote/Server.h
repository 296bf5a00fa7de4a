#pragma once

#include "core/Layers.h"

namespace passlight::runtime {

/// Serves a passlight on another machine through standard input and output, with the frames of
/// core/protocol/remote/Frames.h. It keeps the files that it is sent in the current folder, which
/// its caller removes, and starts `program` there for each run. It ends any run and returns when
/// the connection closes, or has been silent for `silenceSeconds`.
void serveRemoteClient(const char *program, int silenceSeconds);

} // namespace passlight::runtime
