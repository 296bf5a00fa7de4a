#pragma once

// The protocol between the session and the engine.
//
// Each stage is a process that holds its IR and listens on a socket. It forks a worker for each
// connection. The worker sends its process id, reads one request, and sends one answer. A worker
// that loaded the input or ran a pass lives on as the next stage, until its connection is closed.
// A further request on that connection consumes the stage and saves a fork. Other workers exit.
//
// The engine's first process holds no IR and no plugins. A request to it names them as "toolchain"
// and "input", and its worker loads them first.

#include "core/protocol/engine/TargetChoice.h"

namespace passlight::protocol {

enum class RequestKind : uint8_t {
  Catalog,
  Resolve,
  Expand,
  Load,
  RunPass,
  TraceOrigins,
  ListRewrites,
  ShowRewrite,
  List,
  Details,
  Shrink,
  Buffers,
  Memory,
  DescribeEntry,
  Compile,
  DeepFindings,
  RaceRisk,
  Layouts,
  ListPatterns,
  OutlineSchedule,
  WriteSchedule,
};

struct InputFile {
  /// The name that locations and messages use for the file.
  std::string name;
  std::string path;
  bool allowUnregisteredDialects = false;
  /// A file with the source line of each line of the input, as an int32_t. It is given only for a
  /// stage that was made outside the engine, whose locations are lines of its listing.
  std::string sourceLinesPath;
  TargetChoice target;
};

/// A request with this value gets a worker that outlives its stage and has a lower priority.
constexpr const char *backgroundMark = "aside";

/// Returns the file that a worker's standard output and standard error go to.
inline std::string logPathOf(const std::string &directory, int64_t pid) {
  return directory + "/" + std::to_string(pid) + ".log";
}

} // namespace passlight::protocol
