// passlight-run: runs a bundle. It needs neither LLVM nor Qt.

#include "core/model/InputError.h"
#include "core/model/Json.h"
#include "core/model/RunTables.h"
#include "core/runtime/Runner.h"
#include "core/runtime/Sanitizer.h"

#include <CLI/CLI.hpp>

#include <charconv>
#include <csignal>
#include <fcntl.h>
#include <unistd.h>

using namespace passlight;

namespace {

/// Where passlight wants the report, or -1 to print it for a person.
int reportFile = -1;

void writeReport(std::string_view json) {
  if (write(reportFile, json.data(), json.size()) < 0)
    std::perror("cannot write the report");
}

/// The heap may be in any state, so the report is only the site. The signal then takes its course.
void onFatalSignal(int signal) {
  std::array<char, 24> site{};
  char *end = std::to_chars(site.begin(), site.end(), Execution::currentSite()).ptr;
  writeReport({site.data(), end});
  raise(signal);
}

void reportFatalSignals() {
  struct sigaction action{};
  action.sa_handler = onFatalSignal;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGALRM})
    sigaction(signal, &action, nullptr);
}

int finish(const RunReport &report) {
  std::fflush(nullptr);
  if (reportFile >= 0)
    writeReport(toText(Json(report)));
  else if (report.error.empty())
    std::cerr << (report.isSanitized ? formatFindings(report) + formatTrafficTable(report)
                                     : formatTimingTable(report));
  else
    std::cerr << "passlight-run: error: " << report.error << '\n';
  if (report.error.empty())
    return std::ranges::any_of(report.findings, &Finding::isSureFault) ? 1 : 0;
  return report.badCall ? 2 : 1;
}

int run(const RunSettings &settings) {
  // What a program printed before it crashed is often the best clue.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Manifest manifest;
  RunReport report;
  Execution::onError = [&](const std::string &message) {
    report.error = message;
    report.errorSite = manifest.sites.at(Execution::currentSite());
    if (Sanitizer *sanitizer = Sanitizer::current())
      sanitizer->addResultsTo(report, /*hasEnded=*/false);
    _exit(finish(report));
  };
  try {
    runBundle(settings, manifest, report);
  } catch (const std::exception &error) {
    report.error = error.what();
    report.badCall = dynamic_cast<const InputError *>(&error) != nullptr;
  }
  return finish(report);
}

int runCommandLine(int argc, char **argv) {
  CLI::App app("Runs a bundle that 'passlight run --bundle' made.", "passlight-run");
  RunSettings settings;
  std::string reportPath;
  bool listOnly = false;
  CLI::Option *bundle = app.add_option("BUNDLE", settings.bundle, "The bundle's folder");
  app.add_option("--device", settings.device, "cpu or level-zero; default: what the bundle is for");
  app.add_option("--repeat", settings.repeats, "Timed runs after the first")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--timeout", settings.timeoutSeconds, "Seconds that each run may take")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--arg", settings.arguments, "N=VALUE: a number, a shape or a .npy file")
      ->allow_extra_args(false);
  app.add_option("--save", settings.saveDirectory, "Write results to this folder as .npy files");
  // These two are for passlight, and hidden.
  app.add_option("--report", reportPath)->group("");
  app.add_flag("--list-devices", listOnly)->group("");
  app.set_version_flag("--version", PASSLIGHT_VERSION);
  try {
    app.parse(argc, argv);
    if (!listOnly && !*bundle)
      throw CLI::RequiredError("BUNDLE");
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  if (!reportPath.empty()) {
    reportFile = open(reportPath.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    reportFatalSignals();
  }
  if (!listOnly)
    return run(settings);
  writeReport(toText(Json(listDevices())));
  return 0;
}

} // namespace

int main(int argc, char **argv) {
  try {
    return runCommandLine(argc, argv);
  } catch (const std::exception &error) {
    std::cerr << "passlight-run: error: " << error.what() << '\n';
    return 2;
  }
}
