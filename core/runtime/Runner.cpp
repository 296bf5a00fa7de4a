#include "core/runtime/Runner.h"

#include "core/runtime/Arguments.h"
#include "core/runtime/OutputRecorder.h"
#include "core/runtime/Sanitizer.h"
#include "core/runtime/Variant.h"
#include "core/runtime/cpu/CpuDevice.h"
#include "core/runtime/profile/Profiler.h"
#include "core/support/InputError.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fstream>
#include <set>
#include <sstream>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

namespace passlight::runtime {
namespace {

Manifest readManifest(const std::filesystem::path &bundle) {
  std::filesystem::path file = bundle / bundle::manifestFile;
  if (!std::ifstream(file))
    throw InputError(bundle.string() + " is not a bundle: it has no " + bundle::manifestFile);
  return parseManifest(file, readBundleFile(file));
}

using HostLibrary = std::unique_ptr<void, int (*)(void *)>;
using BundleEntry = void(const int64_t *arguments, int64_t *results);

HostLibrary loadHostLibrary(const std::filesystem::path &bundle) {
  if (void *handle = dlopen(absolute(bundle / bundle::hostFile).c_str(), RTLD_NOW))
    return {handle, dlclose};
  std::string problem = dlerror();
  constexpr std::string_view undefined = "undefined symbol: ";
  if (size_t at = problem.find(undefined); at != std::string::npos)
    throw RunError(
        "the program calls @" + problem.substr(at + undefined.size()) +
        ", which is defined neither in it nor in the runtime; --shared-libs loads a library "
        "that has it");
  throw InputError(problem);
}

/// Loads a library for the rest of the process's life. The runtime's own functions come before the
/// library's, so printed values are still recorded if it is MLIR's runner utilities.
void loadSharedLibrary(const std::filesystem::path &library) {
  if (!dlopen(absolute(library).c_str(), RTLD_LAZY | RTLD_GLOBAL))
    throw InputError(std::string("cannot load a library of --shared-libs: ") + dlerror());
}

/// Discards what the program prints, for as long as the object lives.
class StdoutSuppressor : boost::noncopyable {
public:
  StdoutSuppressor() { redirect(open("/dev/null", O_WRONLY | O_CLOEXEC)); }
  ~StdoutSuppressor() { redirect(original); }

private:
  static void redirect(int file) {
    std::fflush(stdout);
    dup2(file, STDOUT_FILENO);
    close(file);
  }

  int original = dup(STDOUT_FILENO);
};

void restartTimer(double seconds) {
  auto microseconds = static_cast<int64_t>(seconds * 1e6);
  itimerval timer{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

std::string describeResult(const ValueSpec &spec, const int64_t *slots) {
  std::ostringstream text;
  if (spec.isBuffer) {
    for (int64_t at = 0; at < std::ssize(spec.shape); ++at)
      text << asDescriptor(slots).size(at) << 'x';
  } else {
    const ElementType &type = *findElementType(spec.element);
    DenseArray value = fromSlots(spec, slots, Execution::current());
    text << formatNumber(value.numberAt(0), type.isIntegral(), 6);
    if (type.kind == NumberKind::Complex)
      text << std::showpos << value.numberAt(1) << 'i';
    text << " : ";
  }
  return text.str() + spec.element;
}

/// Returns the least of the user's limit, the machine's memory and this process's limits.
int64_t usableBytes(int64_t memoryMiB) {
  rlim_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (auto resource : {RLIMIT_DATA, RLIMIT_AS})
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      bytes = std::min(bytes, limit.rlim_cur);
  return static_cast<int64_t>(memoryMiB > 0 ? std::min<rlim_t>(bytes >> 20, memoryMiB) << 20
                                            : bytes);
}

/// Returns the profiler of a bundle with tracers. Beside times, it is about the device's own chip.
std::optional<Profiler> makeProfiler(const RunSettings &settings, const Manifest &manifest,
                                     const Device &device) {
  std::filesystem::path file = settings.bundle / bundle::tracePlanFile;
  if (settings.profileFile.empty() && !exists(file))
    return std::nullopt;
  TracePlan plan = parseTracePlan(file, readBundleFile(file));
  if (!settings.profileFile.empty())
    return Profiler(std::move(plan), manifest,
                    settings.profilesExactly ? Profiler::Effort::Exact : Profiler::Effort::Sampled);
  plan.chip = device.info.target;
  return Profiler(std::move(plan), manifest, Profiler::Effort::Traffic);
}

class Runner {
public:
  Runner(const RunSettings &settings, const Manifest &manifest, Device &device, RunReport &report)
      : settings(settings), manifest(manifest), device(device), report(report),
        profiler(makeProfiler(settings, manifest, device)),
        arguments(prepareArguments(manifest.entry, settings.arguments,
                                   usableBytes(settings.memoryMiB), !skipsData())) {}

  void run() {
    if (std::filesystem::path file = settings.bundle / bundle::checkPlanFile; exists(file)) {
      sanitizer.emplace(parseCheckPlan(file, readBundleFile(file), manifest.version),
                        manifest.sites, settings);
      report.device.name += ", sanitized";
    }
    std::set<std::string> unsaved = prepareSaveFolder();
    runOnce(/*isFirst=*/true);
    if (!settings.profileFile.empty())
      return writeOutput(settings.profileFile, printProfile(profiler->profile()));
    if (sanitizer)
      sanitizer->addResultsTo(report, /*hasEnded=*/true);
    for (const SavedValue &value : report.saved)
      unsaved.erase(value.file);
    for (const std::string &name : unsaved)
      saveFolder.omit(name);
    StdoutSuppressor suppressor;
    auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    for (; !sanitizer && wantsRepeat(deadline); ++report.repeats) {
      if (report.repeats == 0)
        samples.clear();
      runOnce(/*isFirst=*/false);
    }
    restartTimer(0);
    std::string hostName = sanitizer ? report.device.name : listCpu().front().name;
    samples.fill(report, hostName, [&](int64_t site, TimedEvent &event) {
      launches.describe(site, device, library.get(), profiler ? &*profiler : nullptr, event);
    });
  }

private:
  bool skipsData() const { return profiler && profiler->needsNoData(); }

  /// Returns the names of the files that the run may save.
  std::set<std::string> prepareSaveFolder() const {
    if (settings.saveDirectory.empty())
      return {};
    std::vector<std::string> names;
    for (size_t at = 0; at < manifest.entry.arguments.size(); ++at)
      names.push_back(savedName(ValueRole::Argument, at) + ".npy");
    for (size_t at = 0; at < manifest.entry.results.size(); ++at)
      names.push_back(savedName(ValueRole::Result, at) + ".npy");
    for (size_t at = 0; sanitizer && at < sanitizer->plan.buffers.size(); ++at)
      names.push_back(BufferSaver::fileOf(at));
    saveFolder.prepare(names);
    return {names.begin(), names.end()};
  }

  bool wantsRepeat(std::chrono::steady_clock::time_point deadline) const {
    constexpr int maxRepeats = 50;
    constexpr int64_t slowNs = 5'000'000'000;
    if (settings.repeats >= 0)
      return report.repeats < settings.repeats;
    // Three repeats give a spread, without which no two times can be told apart.
    if (report.repeats < (samples.whole().medianNs < slowNs ? 3 : 1))
      return true;
    bool isStable = samples.whole().isStable() &&
                    (samples.kernels().samples == 0 || samples.kernels().isStable());
    return !isStable && report.repeats < maxRepeats && std::chrono::steady_clock::now() < deadline;
  }

  void runOnce(bool isFirst) {
    restartTimer(settings.timeoutSeconds);
    // Loading the library afresh for each run resets the program's globals.
    library.reset();
    int64_t loadNs = timeOnHost([&] {
      library = loadHostLibrary(settings.bundle);
      if (!skipsData())
        device.load(manifest, settings.bundle, library.get());
    });
    auto *entry = reinterpret_cast<BundleEntry *>(dlsym(library.get(), bundle::entrySymbol));
    Execution execution(device, manifest);
    execution.skipsData = skipsData();
    if (!settings.profileFile.empty())
      execution.profileLaunch = [this](auto... launch) {
        profiler->launch(launch..., device, library.get());
      };
    EntrySlots inputs;
    for (size_t at = 0; at < arguments.size(); ++at) {
      const ValueSpec &spec = manifest.entry.arguments[at];
      EntrySlots slots = toSlots(spec, arguments[at], execution);
      if (sanitizer && spec.isBuffer)
        sanitizer->declareArgument(at, spec, asDescriptor(slots.data()));
      inputs.insert(inputs.end(), slots.begin(), slots.end());
    }
    EntrySlots outputs;
    for (const ValueSpec &spec : manifest.entry.results)
      outputs.resize(outputs.size() + spec.slotCount());

    execution.launches = isFirst ? &launches : nullptr;
    execution.quarantines = isFirst;
    execution.zeroesDeviceMemory = isFirst && device.isHost() && !skipsData();
    // A GPU's driver prints past the C library, so the places of the host's values are not known.
    std::optional<OutputRecorder> recorder;
    if (isFirst && !settings.printedFile.empty() &&
        (device.isHost() || std::ranges::none_of(manifest.kernels, &KernelInfo::prints)))
      recorder.emplace();
    setRunVariant(isFirst ? settings.variant : RunVariant::Plain);
    execution.runEntry([&] { entry(inputs.data(), outputs.data()); });
    setRunVariant(RunVariant::Plain);
    if (recorder)
      writePrintedValues(settings.printedFile, recorder->values());
    if (isFirst) {
      report.loadNs = loadNs;
      saveValues(ValueRole::Argument, manifest.entry.arguments, inputs);
      saveValues(ValueRole::Result, manifest.entry.results, outputs);
    }
    if (sanitizer)
      sanitizer->saveLiveBuffers();
    samples.add(std::move(execution.recording));
  }

  void saveValues(ValueRole role, const std::vector<ValueSpec> &specs, const EntrySlots &slots) {
    bool isArgument = role == ValueRole::Argument;
    const int64_t *next = slots.data();
    Execution &run = Execution::current();
    for (size_t at = 0; at < specs.size(); next += specs[at++].slotCount()) {
      if (sanitizer && specs[at].isBuffer)
        sanitizer->markEscaped(asDescriptor(next).aligned);
      if (!isArgument)
        report.returned.push_back(describeResult(specs[at], next));
      if (settings.saveDirectory.empty() || (isArgument && !specs[at].isBuffer))
        continue;
      // A tensor keeps its value, whatever has become of the memory that it was passed in.
      bool isAsGiven = isArgument && specs[at].isTensor;
      if (isArgument && !isAsGiven && !run.isAllocated(asDescriptor(next).allocated))
        continue;
      std::string file = savedName(role, at) + ".npy";
      report.saved.push_back({file, nameOf(role) + (" " + std::to_string(at))});
      saveFolder.write(file, printNpy(isAsGiven ? arguments[at] : fromSlots(specs[at], next, run)));
    }
  }

  const RunSettings &settings;
  const Manifest &manifest;
  Device &device;
  RunReport &report;
  std::optional<Profiler> profiler;
  std::vector<DenseArray> arguments;
  OutputFolder saveFolder{settings.saveDirectory, OutputFolder::Kind::Arrays};
  std::optional<Sanitizer> sanitizer;
  HostLibrary library{nullptr, dlclose};
  LaunchLog launches{manifest};
  Samples samples{manifest};
};

} // namespace

void runBundle(const RunSettings &settings, Manifest &manifest, RunReport &report) {
  manifest = readManifest(settings.bundle);
  report.generatedConstants = manifest.generatedConstants;
  // The host code of a stage without kernels may run for long, and has nothing to count.
  if (!settings.profileFile.empty() && manifest.kernels.empty()) {
    std::filesystem::path plan = settings.bundle / bundle::tracePlanFile;
    return writeOutput(settings.profileFile,
                       printProfile({parseTracePlan(plan, readBundleFile(plan)).chip}));
  }
  restartTimer(settings.timeoutSeconds);
  std::string id = settings.device.empty() ? defaultDeviceFor(manifest.target) : settings.device;
  std::unique_ptr<Device> device = openDevice(id);
  report.device = device->info;
  if (device->info.target.format != manifest.target)
    throw InputError(std::string("the bundle was compiled for ") + nameOf(manifest.target) +
                     ", which " + id + " cannot run");
  std::ranges::for_each(settings.sharedLibraries, loadSharedLibrary);
  Runner(settings, manifest, *device, report).run();
}

} // namespace passlight::runtime
