#pragma once

// How the session and the engine talk.
//
// Each stage is a process that holds its IR and listens on a socket. It forks a worker for each
// connection. The worker sends its process id, reads one request, and sends one answer:
// {"outcome": Outcome, "value": ...}. A worker that loaded the input or ran a pass lives on as the
// next stage, until its connection is closed. All others exit.

#include <cstdint>
#include <string>

namespace passlight {

enum class RequestKind : uint8_t {
  // Of the engine's first process, which holds no IR.
  Catalog,
  Resolve,
  Load,
  // Of a stage.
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
};

inline std::string socketPathOf(const std::string &directory, int64_t pid) {
  return directory + "/" + std::to_string(pid) + ".socket";
}

/// Where a worker's standard output and standard error go.
inline std::string logPathOf(const std::string &directory, int64_t pid) {
  return directory + "/" + std::to_string(pid) + ".log";
}

/// A worker that cannot get memory writes this to its log before it dies.
constexpr const char *outOfMemoryMark = "Out of memory";

} // namespace passlight
