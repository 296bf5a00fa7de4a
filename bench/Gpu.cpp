// Runs the kit of bundles that it is in, on an NVIDIA GPU: checks their values, and measures them
// against cuBLAS, PyTorch and a copy. bench/make-gpu-kit says what a kit holds.

#include "core/protocol/run/ReportFile.h"
#include "core/protocol/run/RunTables.h"
#include "core/protocol/values/Comparison.h"
#include "core/runtime/SharedLibrary.h"
#include "core/runtime/cuda/CudaDevice.h"
#include "core/support/Text.h"

#include <cmath>
#include <fcntl.h>
#include <fstream>
#include <iostream>
#include <iterator>
#include <set>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace passlight::runtime;
using Path = std::filesystem::path;

namespace {

constexpr int repeats = 10;

struct RunResult {
  RunValues values;
  RunReport report;
};

/// Returns the status that `waitpid` gives, or -1 if the program does not start.
int execute(std::vector<std::string> words, const Path &output) {
  std::vector<char *> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string &word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0)
    waitpid(child, &status, 0);
  posix_spawn_file_actions_destroy(&actions);
  return status;
}

class Kit {
public:
  Kit() { create_directories(scratch); }
  Kit(const Kit &) = delete;
  Kit &operator=(const Kit &) = delete;
  ~Kit() {
    std::error_code ignored;
    remove_all(scratch, ignored);
  }

  std::set<Path> casesOf(const char *kind) const {
    return {std::filesystem::directory_iterator(root / kind), {}};
  }

  /// Runs a case's bundle. The saved values last until the next run on that device.
  RunResult run(const Path &folder, const char *device, int times) const {
    Path saved = scratch / device;
    Path output = scratch / "output";
    Path report = scratch / "report";
    remove_all(saved);
    remove(report);
    if (!WIFEXITED(execute({root / "passlight-run", folder / device, "--for-passlight", "--report",
                            report, "--save", saved, "--repeat", std::to_string(times)},
                           output)))
      throw RunError("passlight-run crashed, or did not start");
    RunResult outcome{{readBundleFile(output), saved},
                      parseReportFile(report, readBundleFile(report)).report};
    if (!outcome.report.error.empty())
      throw RunError(outcome.report.error);
    return outcome;
  }

  /// Runs a case on the GPU, and throws unless it computes what its input does on the CPU.
  RunResult runChecked(const Path &folder, int times) const {
    RunResult outcome = run(folder, "cuda", times);
    Comparison compared = compareRuns(run(folder, "cpu", 0).values, outcome.values);
    if (compared.verdict != Verdict::Same)
      throw RunError(compared.explanation);
    return outcome;
  }

  Timing timeTorchConvolution(const std::vector<int64_t> &shape) const {
    std::vector<std::string> words{"python3", root / "torch_convolution.py",
                                   std::to_string(repeats)};
    for (int64_t size : shape)
      words.push_back(std::to_string(size));
    if (execute(words, scratch / "times") != 0)
      throw RunError("the python3 on PATH cannot run PyTorch on this GPU");
    std::ifstream times(scratch / "times");
    return Timing::of({std::istream_iterator<int64_t>(times), {}});
  }

private:
  Path root = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  Path scratch = root / ("scratch-" + std::to_string(getpid()));
};

/// Times a baseline with as many repeats as a bundle gets, by the same clock, after a warm-up.
Timing timeBaseline(const std::function<int64_t()> &once) {
  once();
  std::vector<int64_t> samples(repeats);
  std::ranges::generate(samples, once);
  return Timing::of(samples);
}

using DeviceMemory = std::unique_ptr<void, std::function<void(void *)>>;

DeviceMemory upload(Device &device, const DenseArray &array) {
  DeviceMemory memory(device.allocate(array.bytes.size(), /*hostShared=*/false),
                      [&device](void *freed) { device.release(freed); });
  device.copy(memory.get(), array.bytes.data(), array.bytes.size());
  return memory;
}

class Blas {
public:
  Blas() {
    const char *newest =
        dlopen("libcublas.so.13", RTLD_NOW) ? "libcublas.so.13" : "libcublas.so.12";
    SharedLibrary library(newest, "cuBLAS 12 or 13 is not on LD_LIBRARY_PATH");
    int (*create)(void **) = nullptr;
    int (*setMathMode)(void *, int) = nullptr;
    library.resolve("cublasCreate_v2", create);
    library.resolve("cublasSetMathMode", setMathMode);
    library.resolve("cublasSgemm_v2", sgemm);
    constexpr int defaultMathWithoutTf32 = 0;
    if (create(&handle) != 0 || setMathMode(handle, defaultMathWithoutTf32) != 0)
      throw RunError("cuBLAS does not start");
  }

  /// Adds the product to `c`. For cuBLAS, row-major matrices are their own transposes.
  void multiply(int size, const void *a, const void *b, void *c) const {
    const float one = 1;
    if (sgemm(handle, 0, 0, size, size, size, &one, b, size, a, size, &one, c, size) != 0)
      throw RunError("cuBLAS fails");
  }

private:
  void *handle = nullptr;
  int (*sgemm)(void *, int, int, int, int, int, const float *, const void *, int, const void *, int,
               const float *, void *, int) = nullptr;
};

void printShare(const std::string &name, double share, const Timing &ours, const char *baselineName,
                const Timing &baseline) {
  std::cout << name << ": " << std::lround(100 * share) << "% of " << baselineName << " ("
            << ours.describe() << " against " << baseline.describe() << ")\n";
}

double speedOver(const Timing &ours, const Timing &baseline) {
  return static_cast<double>(baseline.medianNs) /
         static_cast<double>(std::max<int64_t>(ours.medianNs, 1));
}

void measureMatmul(const Kit &kit, const Path &folder, Device &device) {
  static const Blas blas;
  RunResult outcome = kit.run(folder, "cuda", repeats);
  DenseArray result = readNpy(outcome.values.saved / "result-0.npy");
  DenseArray expected{result.type, result.shape, std::string(result.bytes.size(), 0)};
  DeviceMemory a = upload(device, readNpy(outcome.values.saved / "argument-0.npy"));
  DeviceMemory b = upload(device, readNpy(outcome.values.saved / "argument-1.npy"));
  DeviceMemory c = upload(device, expected);
  cuda::StreamGate gate;
  auto multiply = [&] {
    return timeOnCuda(
        "run cuBLAS",
        [&] { blas.multiply(static_cast<int>(result.shape[0]), a.get(), b.get(), c.get()); },
        &gate);
  };
  multiply();
  device.copy(expected.bytes.data(), c.get(), expected.bytes.size());
  if (std::vector<bool> marks = markDifferences(expected, result);
      std::find(marks.begin(), marks.end(), true) != marks.end())
    throw RunError("the result is not that of cuBLAS");
  Timing baseline = timeBaseline(multiply);
  printShare("matmul " + folder.filename().string(), speedOver(outcome.report.kernels, baseline),
             outcome.report.kernels, "cuBLAS's speed", baseline);
  std::cout << formatKernelTable(outcome.report) << '\n';
}

void measureConvolution(const Kit &kit, const Path &folder, Device &) {
  RunResult outcome = kit.runChecked(folder, repeats);
  Timing baseline =
      kit.timeTorchConvolution(readNpy(outcome.values.saved / "argument-0.npy").shape);
  printShare("convolution " + folder.filename().string(),
             speedOver(outcome.report.kernels, baseline), outcome.report.kernels, "PyTorch's speed",
             baseline);
  std::cout << formatKernelTable(outcome.report) << '\n';
}

/// Compares a kernel's bandwidth with a copy's. Each argument and each result counts once.
void measureBandwidth(const Kit &kit, const Path &folder, Device &device) {
  RunResult outcome = kit.runChecked(folder, repeats);
  DenseArray array = readNpy(outcome.values.saved / "argument-0.npy");
  DeviceMemory from = upload(device, array);
  DeviceMemory to = upload(device, array);
  Timing baseline = timeBaseline(
      [&] { return device.copy(to.get(), from.get(), array.bytes.size()).value_or(0); });
  double bytes = 0;
  for (const auto &file : std::filesystem::directory_iterator(outcome.values.saved)) {
    if (file.path().extension() == ".npy")
      bytes += static_cast<double>(readNpy(file).bytes.size());
  }
  double copies = bytes / (2 * static_cast<double>(array.bytes.size()));
  printShare(folder.filename(), copies * speedOver(outcome.report.kernels, baseline),
             outcome.report.kernels, "a copy's bandwidth", baseline);
  std::cout << formatKernelTable(outcome.report) << '\n';
}

void checkValues(const Kit &kit, const Path &folder, Device &) {
  kit.runChecked(folder, 0);
  std::cout << folder.filename().string() << ": right\n";
}

int runKit() {
  setenv("NVIDIA_TF32_OVERRIDE", "0", /*overwrite=*/1);
  Kit kit;
  std::unique_ptr<Device> device = openDevice("cuda");
  std::cout << device->info.name << "; medians of " << repeats << "\n\n";
  int failures = 0;
  for (auto [kind, measure] : {std::pair("matmul", &measureMatmul),
                               {"convolution", &measureConvolution},
                               {"bandwidth", &measureBandwidth},
                               {"values", &checkValues}}) {
    for (const Path &folder : kit.casesOf(kind)) {
      try {
        measure(kit, folder, *device);
      } catch (const std::exception &error) {
        std::cout << kind << ' ' << folder.filename().string() << " FAILED: " << error.what()
                  << '\n';
        ++failures;
      }
    }
  }
  return failures > 0;
}

} // namespace

int main() {
  try {
    return runKit();
  } catch (const std::exception &error) {
    std::cerr << "bench-gpu: error: " << error.what() << '\n';
    return 2;
  }
}
