#include "core/compiler/engine/CrashReport.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

namespace passlight::compiler {

constexpr int maxFrames = 64;

/// Prints the source lines of the frames that are in plugins. They come after the whole trace,
/// which is then safe even if the symbolizer takes too long over a plugin's debug information.
[[gnu::noinline]] static void printSourceLines() {
  const char *symbolizer = std::getenv("LLVM_SYMBOLIZER_PATH");
  std::array<void *, maxFrames> frames{};
  std::vector<std::string> places;
  int count = backtrace(frames.data(), maxFrames);
  // This function is not inlined, so the handler and the kernel's return from it come next.
  constexpr int faultingFrame = 3;
  for (int at = faultingFrame; at < count; ++at) {
    void *frame = frames[at];
    Dl_info library{};
    if (!dladdr(frame, &library) || !llvm::is_contained(crashContext.plugins, library.dli_fname))
      continue;
    // A return address may already belong to the next line. The faulting address is exact.
    auto offset = static_cast<char *>(frame) - static_cast<char *>(library.dli_fbase);
    places.push_back(
        llvm::formatv("\"{0}\" {1:x}", library.dli_fname, offset - (at != faultingFrame)));
  }
  if (!symbolizer || places.empty())
    return;
  constexpr unsigned maxSeconds = 30;
  alarm(maxSeconds);
  llvm::errs() << "The frames in plugins are:\n";
  llvm::SmallVector<llvm::StringRef> command{symbolizer, "--pretty-print", "--output-style=GNU",
                                             "--no-debuginfod"};
  llvm::append_range(command, places);
  llvm::sys::ExecuteAndWait(symbolizer, command);
}

static void onFatalSignal(int signal) {
  // Printing allocates, and so can deadlock if the signal came from within malloc.
  alarm(3);
  if (!crashContext.plugin.empty())
    llvm::errs() << "While loading the plugin " << crashContext.plugin << "\n";
  llvm::errs() << (signal == SIGXCPU ? "Stopped" : strsignal(signal)) << " at:\n";
  std::string trace;
  llvm::raw_string_ostream stream(trace);
  llvm::sys::PrintStackTrace(stream, maxFrames);
  // Frames 0 to 2 are this handler's.
  size_t start = trace.find("\n3 ");
  llvm::errs() << trace.substr(start == std::string::npos ? 0 : start + 1);
  printSourceLines();
  if (crashContext.report && signal != SIGXCPU && !crashContext.rewrite.empty()) {
    Outcome crash = Outcome::failure(Status::Crash, "crashed");
    crash.diagnostics.push_back({.severity = Severity::Note,
                                 .message = crashContext.rewrite,
                                 .kind = DiagnosticKind::FatalRewrite});
    crashContext.report(crash);
  }
  _exit(1);
}

[[noreturn]] static void onOutOfMemory() {
  // The report needs a little memory itself. If even that is lacking, the worker simply crashes.
  std::set_new_handler(nullptr);
  if (crashContext.report)
    crashContext.report(Outcome::failure(Status::Memory, "ran out of memory"));
  _exit(1);
}

void reportCrashes() {
  // Debian's libraries have only their exported names, which need no slow symbolizer.
  setenv("LLVM_DISABLE_SYMBOLIZATION", "1", /*overwrite=*/0);
  std::set_new_handler(onOutOfMemory);
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { onOutOfMemory(); });

  static std::array<char, 1 << 18> spareStack;
  stack_t stack{.ss_sp = spareStack.data(), .ss_size = spareStack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = onFatalSignal;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGXCPU})
    sigaction(signal, &action, nullptr);
}

} // namespace passlight::compiler
