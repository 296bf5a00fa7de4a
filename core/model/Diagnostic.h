#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace passlight {

enum class Severity : uint8_t { Error, Warning, Remark, Note };

inline const char *nameOf(Severity severity) {
  constexpr const char *names[] = {"error", "warning", "remark", "note"};
  return names[static_cast<int>(severity)];
}

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string message;
  /// In the user's file, from 1. Zero where the place is not known.
  int line = 0;
  int column = 0;
};

inline const Diagnostic *firstError(const std::vector<Diagnostic> &diagnostics) {
  auto found = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
  return found == diagnostics.end() ? nullptr : &*found;
}

/// How a piece of work in a worker process ended.
enum class Status : uint8_t { Pending, Ok, Error, Crash, Hang, Memory, Skipped };

inline const char *nameOf(Status status) {
  constexpr const char *names[] = {"pending", "ok", "error", "crash", "hang", "memory", "skipped"};
  return names[static_cast<int>(status)];
}

struct Outcome {
  Status status = Status::Pending;
  std::vector<Diagnostic> diagnostics;
  /// What the worker printed: a pass's debug output, or the stack trace of a crash.
  std::string log;

  bool ok() const { return status == Status::Ok; }
  bool failed() const { return !ok() && status != Status::Pending && status != Status::Skipped; }
  std::string errorMessage() const {
    const Diagnostic *error = firstError(diagnostics);
    return error ? error->message : std::string();
  }

  static Outcome failure(Status status, std::string message) {
    return {status, {{Severity::Error, std::move(message)}}};
  }
};

} // namespace passlight
