#pragma once

#include "core/protocol/memory/ThreadTrace.h"
#include "core/protocol/run/RunReport.h"
#include "core/protocol/run/RunVariant.h"

#include <filesystem>

namespace passlight::runtime {

struct RunSettings {
  std::filesystem::path bundle;
  /// The device's id. If it is empty, the first device that takes the bundle's format is used.
  std::string device;
  /// The number of timed runs after the first. If it is negative, they go on until the times are
  /// stable, for at most two seconds.
  int repeats = -1;
  /// The time limit of each run, after which the process dies of SIGALRM.
  double timeoutSeconds = 0;
  std::vector<std::string> arguments;
  std::vector<std::string> sharedLibraries;
  /// The folder for result-N.npy and argument-N.npy, as the first run left them.
  std::filesystem::path saveDirectory;
  /// The file in which a sanitized bundle writes the trace of `threads`, or empty.
  std::filesystem::path threadsFile;
  ThreadChoice threads;
  /// The file for the profile of a bundle that was compiled for one, or empty.
  std::filesystem::path profileFile;
  bool profilesExactly = false;
  /// Whether a sanitized bundle looks for nothing but a race, and ends at the first.
  bool findsOnlyRaces = false;
  /// The most memory that the arguments may need. Zero leaves only the limits of the machine.
  int64_t memoryMiB = 0;
  /// The variant holds for the first run alone, whose values are kept.
  RunVariant variant = RunVariant::Plain;
  /// The file for the values that the first run prints, or empty.
  std::filesystem::path printedFile;
};

/// Runs the bundle once for its output and as a warm-up, and then again for its times. Fills the
/// report as it goes, so that it is of use if the run is cut short. Throws InputError if the call
/// is at fault, and RunError if the program is.
void runBundle(const RunSettings &settings, Manifest &manifest, RunReport &report);

/// Runs a bundle of resources/roofs.mlir at growing sizes, and returns its kernels' best rates.
PeakRates measurePeakRates(RunSettings probe);

} // namespace passlight::runtime
