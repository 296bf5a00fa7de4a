// passlight-run: runs a bundle. It needs neither LLVM nor Qt.

#include "core/model/InputError.h"
#include "core/model/Json.h"
#include "core/model/ReportFile.h"
#include "core/model/RunTables.h"
#include "core/model/Timeline.h"
#include "core/runtime/Runner.h"
#include "core/runtime/Sanitizer.h"

#include <CLI/CLI.hpp>

#include <charconv>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

using namespace passlight;

namespace {

struct Outputs {
  ReportFile file;
  std::string reportPath;
  std::string timelinePath;
  /// passlight wants the report alone, and after a crash the site in its place.
  bool isForPasslight = false;
  int reportFile = -1;
} outputs;

bool writeReport(std::string_view text) {
  return write(outputs.reportFile, text.data(), text.size()) == std::ssize(text);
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

void printForPerson(const RunReport &report) {
  if (!report.error.empty())
    std::cerr << "passlight-run: error: " << report.error << '\n';
  else if (report.isSanitized)
    std::cerr << formatFindings(report) << formatTrafficTable(report);
  else
    std::cerr << formatTimingTable(report) << '\n' << formatKernelTable(report);
}

int finish() {
  const RunReport &report = outputs.file.report;
  std::fflush(nullptr);
  if (!outputs.isForPasslight)
    printForPerson(report);
  auto cannotWrite = [](const std::string &path) {
    std::perror(("passlight-run: error: cannot write " + path).c_str());
    return 2;
  };
  if (outputs.reportFile >= 0 && !writeReport(printReportFile(outputs.file)))
    return cannotWrite(outputs.reportPath);
  if (!report.error.empty())
    return report.badCall ? 2 : 1;
  if (const std::string &path = outputs.timelinePath;
      !path.empty() && !(std::ofstream(path) << exportTimeline(report, path)).flush())
    return cannotWrite(path);
  return std::ranges::any_of(report.findings, &Finding::isSureFault) ? 1 : 0;
}

/// A run is of use without its roofs.
void addRoofs(const RunSettings &settings, RunReport &report) {
  RunSettings probe{.bundle = settings.bundle / bundle::roofsFolder,
                    .device = report.device.id,
                    .timeoutSeconds = settings.timeoutSeconds};
  if (!exists(probe.bundle / bundle::manifestFile) || report.kernels.samples == 0)
    return;
  auto warn = [](const std::exception &error) {
    std::cerr << "passlight-run: warning: the roofs were not measured: " << error.what() << '\n';
  };
  Execution::onError = [&](const std::exception &error) {
    warn(error);
    _exit(finish());
  };
  try {
    report.roofs = measureRoofs(probe);
  } catch (const std::exception &error) {
    warn(error);
  }
}

int run(const RunSettings &settings) {
  // What a program printed before it crashed is often the best clue.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Manifest manifest;
  RunReport &report = outputs.file.report;
  auto noteError = [&](const std::exception &error) {
    report.error = error.what();
    report.badCall = dynamic_cast<const InputError *>(&error) != nullptr;
    report.isOverLimit = dynamic_cast<const LimitError *>(&error) != nullptr;
  };
  Execution::onError = [&](const std::exception &error) {
    noteError(error);
    report.errorSite = manifest.sites.at(Execution::currentSite());
    if (Sanitizer *sanitizer = Sanitizer::current())
      sanitizer->addResultsTo(report, /*hasEnded=*/false);
    _exit(finish());
  };
  try {
    if (std::filesystem::path origin = settings.bundle / bundle::originFile; exists(origin)) {
      outputs.file.origin = parseOrigin(origin, readBundleFile(origin));
      report.compileNs = outputs.file.origin->compileNs;
    }
    runBundle(settings, manifest, report);
    addRoofs(settings, report);
  } catch (const std::exception &error) {
    noteError(error);
  }
  return finish();
}

int runCommandLine(int argc, char **argv) {
  CLI::App app("Runs a bundle that 'passlight run --bundle' made.", "passlight-run");
  RunSettings settings;
  bool listOnly = false;
  CLI::Option *bundle = app.add_option("BUNDLE", settings.bundle, "The bundle's folder");
  app.add_option("--device", settings.device,
                 "Such as cpu, level-zero or cuda:1; default: the first that the bundle is for");
  app.add_option("--repeat", settings.repeats, "Timed runs after the first; default: until stable")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--timeout", settings.timeoutSeconds, "Seconds that each run may take")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--arg", settings.arguments, "N=VALUE: a number, a shape or a .npy file")
      ->allow_extra_args(false);
  app.add_option("--save", settings.saveDirectory, "Write results to this folder as .npy files");
  app.add_option("--report", outputs.reportPath, "Write a report that passlight's window opens");
  app.add_option("--timeline", outputs.timelinePath, "Write a trace for Perfetto, or a .csv file");
  // These are for passlight, and hidden.
  app.add_option("--threads-file", settings.threadsFile)->group("");
  app.add_option("--threads-launch", settings.threads.launch)
      ->group("")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--threads-workgroup", settings.threads.workgroup)->group("");
  app.add_flag("--for-passlight", outputs.isForPasslight)->group("");
  app.add_flag("--list-devices", listOnly)->group("");
  app.set_version_flag("--version", PASSLIGHT_VERSION);
  try {
    app.parse(argc, argv);
    if (!listOnly && !*bundle)
      throw CLI::RequiredError("BUNDLE");
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  if (const std::string &path = outputs.reportPath; !path.empty()) {
    outputs.reportFile = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (outputs.reportFile < 0)
      throw InputError("cannot write " + path + ": " + std::strerror(errno));
  }
  if (outputs.isForPasslight)
    reportFatalSignals();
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
