#include "core/runtime/level_zero/LevelZeroDevice.h"

#include "core/model/Text.h"
#include "core/runtime/level_zero/Discovery.h"

#include <fstream>
#include <sstream>

namespace passlight {
namespace {

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, ze_result_t (*)(Handle)>;

/// Calls a function whose last parameter receives a new handle.
template <typename Handle, typename Create, typename... Arguments>
Owned<Handle> create(const std::string &what, ze_result_t (*destroy)(Handle), Create function,
                     Arguments... arguments) {
  Handle handle = nullptr;
  check(function(arguments..., &handle), "create " + what);
  return {handle, destroy};
}

DeviceInfo describe(const FoundDevice &found) {
  return {"level-zero", found.properties.name, found.properties.type == ZE_DEVICE_TYPE_GPU};
}

class LevelZeroDevice : public Device {
public:
  LevelZeroDevice() {
    check(ze.zeDeviceGetComputeProperties(found.device, &limits), "read the device's limits");
    check(ze.zeDeviceGetModuleProperties(found.device, &features), "read the device's features");
  }

  const DeviceInfo &info() const override { return description; }
  bool reachesHostMemory() const override { return false; }

  void load(const Manifest &manifest, const std::filesystem::path &bundle, void *) override {
    for (size_t index = kernels.size(); index < manifest.kernels.size(); ++index) {
      const KernelInfo &kernel = manifest.kernels[index];
      if (kernel.usesF64 && !(features.flags & ZE_DEVICE_MODULE_FLAG_FP64))
        throw RunError("the kernel " + kernel.name + " uses f64, which " + description.name +
                       " lacks");
      if (!module)
        module = build(bundle / bundle::spirvFile);
      ze_kernel_desc_t request{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, kernel.symbol.c_str()};
      kernels.emplace_back(kernel, create("the kernel " + kernel.name, ze.zeKernelDestroy,
                                          ze.zeKernelCreate, module.get(), &request));
    }
  }

  void *allocate(size_t bytes, bool shared) override {
    std::string action = "allocate " + formatBytes(static_cast<int64_t>(bytes));
    if (bytes > found.properties.maxMemAllocSize)
      throw RunError("cannot " + action + ": the device's limit for one buffer is " +
                     formatBytes(static_cast<int64_t>(found.properties.maxMemAllocSize)));
    ze_device_mem_alloc_desc_t onDevice{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    ze_host_mem_alloc_desc_t onHost{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    void *memory = nullptr;
    check(shared ? ze.zeMemAllocShared(context.get(), &onDevice, &onHost, bytes,
                                       allocationAlignment, found.device, &memory)
                 : ze.zeMemAllocDevice(context.get(), &onDevice, bytes, allocationAlignment,
                                       found.device, &memory),
          action);
    return memory;
  }

  void release(void *memory) override { ze.zeMemFree(context.get(), memory); }

  int64_t copy(void *to, const void *from, size_t bytes) override {
    check(ze.zeCommandListAppendMemoryCopy(commands.get(), to, from, bytes, done.get(), 0, nullptr),
          "start a copy");
    return finish("finish a copy");
  }

  int64_t launch(size_t index, const LaunchSizes &sizes, void *const *arguments) override {
    const auto &[kernel, handle] = kernels.at(index);
    checkLimits(kernel, sizes);
    for (uint32_t at = 0; at < kernel.parameters.size(); ++at) {
      const KernelParameter &parameter = kernel.parameters[at];
      bool isLocal = parameter.kind == ParameterKind::Workgroup;
      check(ze.zeKernelSetArgumentValue(handle.get(), at, bytesOf(parameter, sizes),
                                        isLocal ? nullptr : *arguments++),
            "set argument " + std::to_string(at) + " of " + kernel.name);
    }
    check(ze.zeKernelSetGroupSize(handle.get(), sizes.block[0], sizes.block[1], sizes.block[2]),
          "set the block size");
    ze_group_count_t grid{static_cast<uint32_t>(sizes.grid[0]),
                          static_cast<uint32_t>(sizes.grid[1]),
                          static_cast<uint32_t>(sizes.grid[2])};
    check(ze.zeCommandListAppendLaunchKernel(commands.get(), handle.get(), &grid, done.get(), 0,
                                             nullptr),
          "launch " + kernel.name);
    return finish("finish " + kernel.name);
  }

private:
  static int64_t bytesOf(const KernelParameter &parameter, const LaunchSizes &sizes) {
    return parameter.bytes ? parameter.bytes : std::max<int64_t>(sizes.dynamicWorkgroupBytes, 1);
  }

  Owned<ze_context_handle_t> createContext() const {
    ze_context_desc_t request{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    return create("a context", ze.zeContextDestroy, ze.zeContextCreate, found.driver, &request);
  }

  /// Copies go to the compute engine too, since a copy engine may give no timestamps.
  Owned<ze_command_list_handle_t> createCommandList() const {
    uint32_t count = 0;
    check(ze.zeDeviceGetCommandQueueGroupProperties(found.device, &count, nullptr), "list queues");
    std::vector<ze_command_queue_group_properties_t> groups(
        count, {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES});
    check(ze.zeDeviceGetCommandQueueGroupProperties(found.device, &count, groups.data()),
          "list queues");
    ze_command_queue_desc_t queue{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                  .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    while (queue.ordinal < count &&
           !(groups[queue.ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
      ++queue.ordinal;
    return create("a command list", ze.zeCommandListDestroy, ze.zeCommandListCreateImmediate,
                  context.get(), found.device, &queue);
  }

  Owned<ze_event_pool_handle_t> createEventPool() {
    ze_event_pool_desc_t request{
        ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
        ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, 1};
    return create("an event pool", ze.zeEventPoolDestroy, ze.zeEventPoolCreate, context.get(),
                  &request, 1U, &found.device);
  }

  Owned<ze_event_handle_t> createEvent() const {
    ze_event_desc_t request{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0, ZE_EVENT_SCOPE_FLAG_HOST,
                            ZE_EVENT_SCOPE_FLAG_HOST};
    return create("an event", ze.zeEventDestroy, ze.zeEventCreate, events.get(), &request);
  }

  Owned<ze_module_handle_t> build(const std::filesystem::path &file) const {
    std::string code =
        (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
    if (code.empty())
      throw RunError("cannot read " + file.string());
    ze_module_desc_t request{ZE_STRUCTURE_TYPE_MODULE_DESC,
                             nullptr,
                             ZE_MODULE_FORMAT_IL_SPIRV,
                             code.size(),
                             reinterpret_cast<const uint8_t *>(code.data()),
                             ""};
    ze_module_handle_t built = nullptr;
    ze_module_build_log_handle_t logHandle = nullptr;
    ze_result_t result =
        ze.zeModuleCreate(context.get(), found.device, &request, &built, &logHandle);
    Owned<ze_module_build_log_handle_t> log(logHandle, ze.zeModuleBuildLogDestroy);
    if (result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE && log) {
      size_t size = 0;
      ze.zeModuleBuildLogGetString(log.get(), &size, nullptr);
      std::vector<char> text(size + 1);
      ze.zeModuleBuildLogGetString(log.get(), &size, text.data());
      throw RunError(std::string("the driver cannot compile the kernels:\n") + text.data());
    }
    check(result, "compile the kernels");
    return {built, ze.zeModuleDestroy};
  }

  void checkLimits(const KernelInfo &kernel, const LaunchSizes &sizes) const {
    auto require = [&](int64_t wanted, int64_t limit, const std::string &what) {
      if (wanted > limit)
        throw RunError("the launch has " + std::to_string(wanted) + " " + what + ", and " +
                       description.name + " allows " + std::to_string(limit));
    };
    require(sizes.threadCount(), limits.maxTotalGroupSize, "threads in a block");
    require(sizes.block[0], limits.maxGroupSizeX, "threads along x");
    require(sizes.block[1], limits.maxGroupSizeY, "threads along y");
    require(sizes.block[2], limits.maxGroupSizeZ, "threads along z");
    require(sizes.grid[0], limits.maxGroupCountX, "blocks along x");
    require(sizes.grid[1], limits.maxGroupCountY, "blocks along y");
    require(sizes.grid[2], limits.maxGroupCountZ, "blocks along z");
    int64_t localBytes = 0;
    for (const KernelParameter &parameter : kernel.parameters)
      if (parameter.kind == ParameterKind::Workgroup)
        localBytes += bytesOf(parameter, sizes);
    require(localBytes, limits.maxSharedLocalMemory, "bytes of workgroup memory");
  }

  int64_t finish(const std::string &action) {
    check(ze.zeEventHostSynchronize(done.get(), UINT64_MAX), action);
    ze_kernel_timestamp_result_t stamps{};
    check(ze.zeEventQueryKernelTimestamp(done.get(), &stamps), "read the device's timestamps");
    check(ze.zeEventHostReset(done.get()), "reset an event");
    return elapsedNanoseconds(stamps.context.kernelStart, stamps.context.kernelEnd,
                              found.properties.kernelTimestampValidBits,
                              found.properties.timerResolution);
  }

  const LevelZeroApi &ze = LevelZeroApi::get();
  FoundDevice found = findLevelZeroDevice();
  DeviceInfo description = describe(found);
  ze_device_compute_properties_t limits{ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  ze_device_module_properties_t features{ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  Owned<ze_context_handle_t> context = createContext();
  Owned<ze_event_pool_handle_t> events = createEventPool();
  Owned<ze_event_handle_t> done = createEvent();
  Owned<ze_module_handle_t> module{nullptr, ze.zeModuleDestroy};
  std::vector<std::pair<KernelInfo, Owned<ze_kernel_handle_t>>> kernels;
  Owned<ze_command_list_handle_t> commands = createCommandList();
};

} // namespace

DeviceInfo describeLevelZero() {
  try {
    return describe(findLevelZeroDevice());
  } catch (const RunError &error) {
    return {"level-zero", "Intel GPU", true, error.what()};
  }
}

std::unique_ptr<Device> openLevelZero() { return std::make_unique<LevelZeroDevice>(); }

} // namespace passlight
