// passlight-run: runs a bundle. It needs neither LLVM nor Qt.

#include "core/protocol/Json.h"
#include "core/protocol/run/ReportFile.h"
#include "core/protocol/run/RunTables.h"
#include "core/protocol/run/Timeline.h"
#include "core/runtime/Sanitizer.h"
#include "core/runtime/StackOverflow.h"
#include "core/runtime/remote/Server.h"

#include <CLI/CLI.hpp>

#include <atomic>
#include <cinttypes>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

using namespace passlight::runtime;

namespace {

struct Outputs {
  ReportFile file;
  std::string reportPath;
  std::string timelinePath;
  /// Whether passlight started the run. In that case the only output is the report, or the site and
  /// the cause of a crash.
  bool isForPasslight = false;
  bool isProgramAtFault = false;
  /// The descriptor of a report for passlight, kept open so that a signal handler can write it.
  int reportFile = -1;
};

// The strings are too short to allocate. NOLINTNEXTLINE(bugprone-throwing-static-initialization)
Outputs outputs;

bool writeReport(std::string_view text) {
  return write(outputs.reportFile, text.data(), text.size()) == std::ssize(text);
}

/// Reports a crash as only "SITE LINE CAUSE", since the heap may be corrupt, and raises it again.
void onFatalSignal(int signal, siginfo_t *info, void *) {
  static std::atomic_flag isReporting;
  while (isReporting.test_and_set())
    pause();
  StackOverflow overflow = signal == SIGSEGV ? explainFault(info->si_addr) : StackOverflow();
  std::array<char, 512> text{};
  if (outputs.isForPasslight) {
    std::snprintf(text.data(), text.size(), "%" PRId64 " %" PRId64 " %s", runningSite(),
                  overflow.sourceLine, overflow.message.data());
    writeReport(text.data());
  } else if (overflow.message.front() != 0) {
    dprintf(STDERR_FILENO, "passlight-run: error: %s\n", overflow.message.data());
    _exit(1);
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

void reportFatalSignals() {
  watchThisThreadsStack();
  struct sigaction action{};
  action.sa_sigaction = onFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGALRM})
    sigaction(signal, &action, nullptr);
}

void printSummary(const RunReport &report) {
  if (report.generatedConstants > 0)
    std::cerr << "passlight-run: warning: " << describeGeneratedConstants(report.generatedConstants)
              << '\n';
  if (int line = report.errorSite.sourceLine; !report.error.empty())
    std::cerr << "passlight-run: error: " << report.error
              << (line > 0 ? " (line " + std::to_string(line) + ")" : "") << '\n';
  else if (report.isSanitized)
    std::cerr << formatFindings(report) << formatTrafficTable(report);
  else
    std::cerr << formatTimingTable(report) << '\n' << formatKernelTable(report);
}

int finish() {
  const RunReport &report = outputs.file.report;
  std::fflush(nullptr);
  if (!outputs.isForPasslight)
    printSummary(report);
  try {
    if (outputs.reportFile >= 0 && !writeReport(printReportFile(outputs.file)))
      throw InputError("cannot write " + outputs.reportPath + ": " + std::strerror(errno));
    if (outputs.reportFile < 0 && !outputs.reportPath.empty())
      writeOutput(outputs.reportPath, printReportFile(outputs.file));
    if (report.error.empty() && !outputs.timelinePath.empty())
      writeOutput(outputs.timelinePath, exportTimeline(report, outputs.timelinePath));
  } catch (const InputError &error) {
    std::cerr << "passlight-run: error: " << error.what() << '\n';
    return 2;
  }
  if (outputs.isProgramAtFault && outputs.isForPasslight)
    return programFaultStatus;
  if (!report.error.empty())
    return report.badCall ? 2 : 1;
  return std::ranges::any_of(report.findings, &Finding::isSureFault) ? 1 : 0;
}

/// Measures the device's peak rates. A failure only warns, since the run is useful without them.
void addPeakRates(const RunSettings &settings, RunReport &report) {
  RunSettings probe{.bundle = settings.bundle / bundle::peakRatesFolder,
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
    report.peakRates = measurePeakRates(probe);
  } catch (const std::exception &error) {
    warn(error);
  }
}

int run(const RunSettings &settings, bool skipsPeakRates) {
  // What a program printed before it crashed is often the best clue.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Manifest manifest;
  RunReport &report = outputs.file.report;
  auto noteError = [&](const std::exception &error) {
    report.error = dynamic_cast<const std::bad_alloc *>(&error)
                       ? "there is not enough memory for the program's arguments and results"
                       : error.what();
    report.badCall = dynamic_cast<const InputError *>(&error) != nullptr;
    report.isOverLimit = dynamic_cast<const LimitError *>(&error) != nullptr;
  };
  Execution::onError = [&](const std::exception &error) {
    noteError(error);
    report.errorSite = manifest.sites.at(runningSite());
    if (const auto *fault = dynamic_cast<const ProgramFault *>(&error)) {
      outputs.isProgramAtFault = true;
      report.errorSite.sourceLine = fault->sourceLine;
    }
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
    if (!skipsPeakRates)
      addPeakRates(settings, report);
  } catch (const std::exception &error) {
    noteError(error);
  }
  return finish();
}

/// Throws InputError if an output cannot be written, or is a part of the bundle or an argument.
void checkOutputs(const RunSettings &settings) {
  InputPaths inputs;
  for (const char *folder : {".", bundle::peakRatesFolder})
    for (const char *name :
         {bundle::manifestFile, bundle::hostFile, bundle::spirvFile, bundle::ptxFile,
          bundle::originFile, bundle::checkPlanFile, bundle::tracePlanFile})
      inputs.push_back(settings.bundle / folder / name);
  for (const std::string &assignment : settings.arguments)
    inputs.push_back(assignment.substr(assignment.find('=') + 1));
  OutputFolder saved(settings.saveDirectory, OutputFolder::Kind::Arrays);
  saved.check(inputs);
  saved.create();
  if (!outputs.isForPasslight)
    checkOutput(outputs.reportPath, inputs);
  checkOutput(outputs.timelinePath, inputs);
}

int runCommandLine(int argc, char **argv) {
  CLI::App app("Runs a bundle that 'passlight run --bundle' made.", "passlight-run");
  RunSettings settings;
  bool listOnly = false;
  bool skipsDrivers = false;
  int silenceSeconds = 0;
  bool skipsPeakRates = false;
  CLI::Option *bundle = app.add_option("BUNDLE", settings.bundle, "The bundle's folder");
  app.add_option("--device", settings.device,
                 "Such as cpu, level-zero or cuda:1; default: the first that the bundle is for");
  app.add_option("--repeat", settings.repeats, "Timed runs after the first; default: until stable")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--timeout", settings.timeoutSeconds, "Seconds that each run may take")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--arg", settings.arguments,
                 "N=VALUE: a number, a shape, a .npy file, or a distribution such as signs")
      ->allow_extra_args(false);
  app.add_option("--shared-libs", settings.sharedLibraries,
                 "Libraries with functions that the program calls, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--save", settings.saveDirectory, "Write results to this folder as .npy files");
  app.add_option("--report", outputs.reportPath, "Write a report that passlight's window opens");
  app.add_option("--timeline", outputs.timelinePath, "Write a trace for Perfetto, or a .csv file");
  // The remaining options are hidden, and are for passlight.
  app.add_option("--threads-file", settings.threadsFile)->group("");
  app.add_option("--threads-launch", settings.threads.launch)
      ->group("")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--threads-workgroup", settings.threads.workgroup)->group("");
  app.add_option("--profile-file", settings.profileFile)->group("");
  app.add_flag("--profile-exactly", settings.profilesExactly)->group("");
  app.add_option("--memory-limit", settings.memoryMiB)->group("");
  app.add_option("--variant", settings.variant)
      ->group("")
      ->check(CLI::Range(0, static_cast<int>(RunVariant::RoundDown)));
  app.add_option("--printed-file", settings.printedFile)->group("");
  app.add_flag("--only-races", settings.findsOnlyRaces)->group("");
  app.add_flag("--no-roofs", skipsPeakRates)->group("");
  app.add_flag("--for-passlight", outputs.isForPasslight)->group("");
  app.add_flag("--list-devices", listOnly)->group("");
  app.add_flag("--no-drivers", skipsDrivers)->group("");
  CLI::Option *serve = app.add_option("--serve", silenceSeconds)->group("");
  app.set_version_flag("--version", PASSLIGHT_VERSION);
  try {
    app.parse(argc, argv);
    if (!listOnly && !*serve && !*bundle)
      throw CLI::RequiredError("BUNDLE");
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  if (*serve) {
    serveRemoteClient(argv[0], silenceSeconds);
    return 0;
  }
  checkOutputs(settings);
  if (const std::string &path = outputs.reportPath; outputs.isForPasslight) {
    outputs.reportFile = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (outputs.reportFile < 0)
      throw InputError("cannot write " + path + ": " + std::strerror(errno));
  }
  reportFatalSignals();
  if (!listOnly)
    return run(settings, skipsPeakRates);
  writeReport(toText(Json(listDevices(!skipsDrivers))));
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
