#include "core/runtime/cuda/CudaDevice.h"

#include "core/runtime/cuda/Streams.h"
#include "core/support/Text.h"

#include <map>
#include <set>

namespace passlight::runtime {
namespace {

using namespace cuda;

/// One of the driver's devices, which can be queried without being opened.
struct Gpu {
  explicit Gpu(size_t index) {
    cu.check(cu.cuDeviceGet(&number, static_cast<int>(index)), "find the device");
  }

  int attribute(DeviceAttribute first, int axis = 0) const {
    int value = 0;
    cu.check(cu.cuDeviceGetAttribute(
                 &value, static_cast<DeviceAttribute>(static_cast<int>(first) + axis), number),
             "describe the device");
    return value;
  }

  LaunchLimits limits() const {
    auto along = [&](DeviceAttribute x) {
      return std::array<int64_t, 3>{attribute(x), attribute(x, 1), attribute(x, 2)};
    };
    return {along(DeviceAttribute::MaxBlocksAlongX), along(DeviceAttribute::MaxThreadsAlongX),
            attribute(DeviceAttribute::MaxThreads), attribute(DeviceAttribute::MaxSharedBytes)};
  }

  DeviceInfo describe() const {
    constexpr int oldestCapability = 70;
    std::array<char, 256> name{};
    int version = 0;
    cu.check(cu.cuDeviceGetName(name.data(), name.size() - 1, number), "describe the device");
    cu.check(cu.cuDriverGetVersion(&version), "describe the driver");
    int major = attribute(DeviceAttribute::CapabilityMajor);
    int minor = attribute(DeviceAttribute::CapabilityMinor);
    int capability = 10 * major + minor;
    TargetInfo target = findNvidiaChip(major, minor);
    target.maxThreads = attribute(DeviceAttribute::MaxThreads);
    target.workgroupBytes = attribute(DeviceAttribute::MaxStaticSharedBytes);
    std::string chip = "sm_" + std::to_string(capability);
    return {.name = name.data(),
            .isGpu = attribute(DeviceAttribute::Multiprocessors) > 0,
            .problem = capability < oldestCapability
                           ? name.data() + (" is " + chip) + ", and kernels need sm_70 or later."
                           : "",
            .details = chip + ", CUDA " + std::to_string(version / 1000) + '.' +
                       std::to_string(version % 1000 / 10) + ", " + limits().describe(),
            .target = target};
  }

  const Driver &cu = Driver::get();
  int number = 0;
};

struct CudaKernel {
  KernelInfo info;
  Handle aligned = nullptr;
  Handle unaligned = nullptr;
  /// The version that the last launch used.
  Handle chosen = aligned;

  std::set<void *> pointersIn(void *const *arguments) const {
    std::set<void *> pointers;
    for (size_t at = 0; at < info.parameters.size(); ++at)
      if (info.parameters[at].kind == ParameterKind::Pointer)
        pointers.insert(*static_cast<void **>(arguments[at]));
    return pointers;
  }

  Handle chooseFor(const std::set<void *> &pointers) {
    uintptr_t addresses = 0;
    for (void *pointer : pointers)
      addresses |= reinterpret_cast<uintptr_t>(pointer);
    return chosen = addresses % bundle::vectorAlignment == 0 ? aligned : unaligned;
  }
};

class CudaDevice : public Device {
public:
  explicit CudaDevice(size_t index) : gpu(index) {
    cu.check(cu.cuDevicePrimaryCtxRetain(&context, gpu.number), "create a context");
    cu.check(cu.cuCtxSetCurrent(context), "use the context");
    streams.emplace(context);
  }
  ~CudaDevice() override {
    streams.reset();
    gate.reset();
    module.reset();
    cu.cuDevicePrimaryCtxRelease(gpu.number);
  }

  void load(const Manifest &manifest, const std::filesystem::path &bundle, void *) override {
    if (module || manifest.kernels.empty())
      return;
    module = build(readBundleFile(bundle / bundle::ptxFile));
    gate.emplace();
    for (const KernelInfo &kernel : manifest.kernels) {
      auto find = [&](const std::string &symbol) {
        Handle function = nullptr;
        cu.check(cu.cuModuleGetFunction(&function, module.get(), symbol.c_str()),
                 "find the kernel " + kernel.name);
        return function;
      };
      std::string general = kernel.unalignedSymbol.empty() ? kernel.symbol : kernel.unalignedSymbol;
      kernels.push_back({kernel, find(kernel.symbol), find(general)});
    }
  }

  void *allocate(size_t bytes, bool hostShared) override {
    auto lock = enter();
    void *memory = nullptr;
    cu.check(hostShared ? cu.cuMemAllocManaged(&memory, bytes, attachToAllStreams)
                        : cu.cuMemAlloc(&memory, bytes),
             "allocate " + formatBytes(static_cast<int64_t>(bytes)));
    if (hostShared)
      managedBytes[memory] = bytes;
    return memory;
  }

  void release(void *memory) override {
    auto lock = enter();
    managedBytes.erase(memory);
    cu.cuMemFree(memory);
  }

  DeviceTime copy(void *to, const void *from, size_t bytes) override {
    return timeOnCuda("finish a copy",
                      [&] { cu.check(cu.cuMemcpy(to, from, bytes), "start a copy"); });
  }

  DeviceTime launch(size_t index, const LaunchSizes &sizes, void *const *arguments) override {
    auto lock = enter();
    Launch prepared = prepare(index, sizes, arguments);
    prefetch(prepared);
    return timeOnCuda(
        "finish " + kernels[index].info.name, [&] { submit(prepared, arguments, nullptr); },
        gate ? &*gate : nullptr);
  }

  std::shared_ptr<Event> startCopy(Queue queue, const Events &after, void *to, const void *from,
                                   size_t bytes) override {
    auto lock = enter();
    return streams->start(queue, after, "a copy", [=, this](Handle stream) {
      cu.check(cu.cuMemcpyAsync(to, from, bytes, stream), "start a copy");
    });
  }

  /// Host-shared buffers are not prefetched here, since the host may be using their other parts.
  std::shared_ptr<Event> startLaunch(Queue queue, const Events &after, size_t index,
                                     const LaunchSizes &sizes, void *const *arguments) override {
    auto lock = enter();
    const KernelInfo &kernel = kernels.at(index).info;
    return streams->start(
        queue, after, kernel.name,
        [this, prepared = prepare(index, sizes, arguments),
         saved = std::make_shared<SavedArguments>(kernel, arguments)](Handle stream) {
          submit(prepared, saved->addresses.data(), stream);
        });
  }

  /// The driver does not tell spills from the rest of a thread's local memory.
  KernelResources resourcesOf(size_t index, const LaunchSizes &sizes) const override {
    int registers = attribute(index, FunctionAttribute::Registers);
    return {registers > 0 ? registers : -1,
            registers > 0 ? attribute(index, FunctionAttribute::LocalBytes) : -1,
            attribute(index, FunctionAttribute::SharedBytes) + sizes.dynamicWorkgroupBytes};
  }

private:
  struct Launch {
    size_t kernel;
    Handle function;
    LaunchSizes sizes;
    std::set<void *> pointers;
  };

  /// Gives the calling thread the device, and its context.
  std::unique_lock<std::mutex> enter() {
    cu.cuCtxSetCurrent(context);
    return std::unique_lock(mutex);
  }

  /// Chooses the version of the kernel, and checks its limits.
  Launch prepare(size_t index, const LaunchSizes &sizes, void *const *arguments) {
    std::set<void *> pointers = kernels.at(index).pointersIn(arguments);
    Handle function = kernels[index].chooseFor(pointers);
    // A kernel's registers may allow fewer threads than the device does.
    LaunchLimits allowed = limits;
    allowed.threads = attribute(index, FunctionAttribute::MaxThreads);
    allowed.check(sizes, resourcesOf(index, sizes).workgroupBytes, info.name);
    // The allowance only grows, since an earlier launch may not have reached the driver yet.
    if (int64_t &bytes = allowedDynamicBytes[function]; sizes.dynamicWorkgroupBytes > bytes) {
      bytes = sizes.dynamicWorkgroupBytes;
      cu.check(cu.cuFuncSetAttribute(function, FunctionAttribute::MaxDynamicSharedBytes,
                                     static_cast<int>(bytes)),
               "give " + kernels[index].info.name + " its workgroup memory");
    }
    return {index, function, sizes, std::move(pointers)};
  }

  /// Page faults would otherwise be in the kernel's time. Not every system can prefetch.
  void prefetch(const Launch &launch) {
    for (void *pointer : launch.pointers)
      if (auto managed = managedBytes.find(pointer); managed != managedBytes.end())
        cu.cuMemPrefetchAsync(pointer, managed->second, gpu.number, nullptr);
  }

  void submit(const Launch &launch, void *const *arguments, Handle stream) const {
    const auto &[grid, block, dynamicBytes] = launch.sizes;
    cu.check(cu.cuLaunchKernel(launch.function, grid[0], grid[1], grid[2], block[0], block[1],
                               block[2], dynamicBytes, stream, arguments, nullptr),
             "launch " + kernels[launch.kernel].info.name);
  }

  int attribute(size_t kernel, FunctionAttribute which) const {
    int value = 0;
    cu.check(cu.cuFuncGetAttribute(&value, which, kernels.at(kernel).chosen), "describe a kernel");
    return value;
  }

  OwnedHandle build(const std::string &ptx) const {
    std::vector<char> log(1 << 16);
    std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the API passes the size in a pointer's place.
    std::array<void *, 2> values{log.data(), reinterpret_cast<void *>(log.size() - 1)};
    Handle built = nullptr;
    CuResult result =
        cu.cuModuleLoadDataEx(&built, ptx.c_str(), options.size(), options.data(), values.data());
    // The driver has no error code of its own for this limit.
    if (result != 0 &&
        std::string_view(log.data()).find("too much shared data") != std::string_view::npos)
      throw LimitError("a kernel has more than " + formatBytes(info.target.workgroupBytes) +
                       " of workgroup memory of a fixed size, which is CUDA's limit");
    if (result != 0 && log.front())
      throw RunError(std::string("the driver cannot compile the kernels:\n") + log.data());
    cu.check(result, "compile the kernels");
    return {built, cu.cuModuleUnload};
  }

  const Driver &cu = Driver::get();
  Gpu gpu;
  LaunchLimits limits = gpu.limits();
  OwnedHandle module{nullptr, cu.cuModuleUnload};
  std::vector<CudaKernel> kernels;
  std::map<void *, size_t> managedBytes;
  /// The most dynamic workgroup memory that each function has been allowed.
  std::map<Handle, int64_t> allowedDynamicBytes;
  Handle context = nullptr;
  std::optional<Streams> streams;
  std::optional<StreamGate> gate;
  std::mutex mutex;
};

} // namespace

std::vector<DeviceInfo> listCuda() {
  const Driver &cu = Driver::get();
  int count = 0;
  cu.check(cu.cuDeviceGetCount(&count), "list devices");
  if (count == 0)
    cu.check(noDevice, "list devices");
  std::vector<DeviceInfo> devices;
  for (int index = 0; index < count; ++index)
    devices.push_back(Gpu(index).describe());
  return devices;
}

std::unique_ptr<Device> openCuda(size_t index) { return std::make_unique<CudaDevice>(index); }

int64_t timeOnCuda(const std::string &action, const std::function<void()> &submit,
                   StreamGate *gate) {
  const Driver &cu = Driver::get();
  OwnedHandle start = cu.createEvent();
  OwnedHandle end = cu.createEvent();
  if (gate)
    gate->close();
  cu.check(cu.cuEventRecord(start.get(), nullptr), action);
  submit();
  cu.check(cu.cuEventRecord(end.get(), nullptr), action);
  if (gate)
    gate->open();
  // Unlike a wait for the event, this is sure to flush what a kernel printed.
  cu.check(cu.cuCtxSynchronize(), action);
  return cu.nanosecondsBetween(start.get(), end.get());
}

} // namespace passlight::runtime
