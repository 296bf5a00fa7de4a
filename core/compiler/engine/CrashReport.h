#pragma once

#include "core/support/Diagnostic.h"

#include <functional>
#include <string>

namespace passlight::compiler {

/// Installs handlers that print a fatal signal's name and a stack trace to standard error. That
/// includes SIGXCPU, which the client sends to a worker that has timed out, to see where it hangs.
void reportCrashes();

/// The worker's state, as the crash handlers read it. A field is empty if it does not apply.
struct CrashContext {
  /// Tells the client why the worker dies. The worker is not its child, so it sees no exit status.
  std::function<void(const Outcome &)> report;
  std::string rewrite;
  /// The plugin that is being loaded, and all that have been.
  std::string plugin;
  std::vector<std::string> plugins;
};
inline CrashContext crashContext;

} // namespace passlight::compiler
