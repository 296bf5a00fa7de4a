#include "core/runtime/level_zero/LevelZeroDevice.h"

#include "core/protocol/run/Spirv.h"
#include "core/runtime/level_zero/CommandLists.h"
#include "core/support/Text.h"

namespace passlight::runtime {
namespace {

/// Rounds a size up to a multiple of a vector's. The driver packs workgroup buffers by the
/// alignment of their elements, which is 1 for dynamic memory, so only such sizes keep each buffer
/// aligned for any access. They also hold the whole word that a narrow atomic swaps.
int64_t paddedSize(int64_t bytes) {
  return (std::max<int64_t>(bytes, 1) + bundle::vectorAlignment - 1) / bundle::vectorAlignment *
         bundle::vectorAlignment;
}

class LevelZeroDevice : public Device {
public:
  explicit LevelZeroDevice(size_t index) : found(findLevelZeroDevices().at(index)) {
    ze_context_desc_t contextRequest{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    context =
        create("a context", ze.zeContextDestroy, ze.zeContextCreate, found.driver, &contextRequest);
    ze_event_pool_desc_t poolRequest{
        ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
        ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, 1};
    events = create("an event pool", ze.zeEventPoolDestroy, ze.zeEventPoolCreate, context.get(),
                    &poolRequest, 1U, &found.device);
    ze_event_desc_t eventRequest{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0, ZE_EVENT_SCOPE_FLAG_HOST,
                                 ZE_EVENT_SCOPE_FLAG_HOST};
    done = create("an event", ze.zeEventDestroy, ze.zeEventCreate, events.get(), &eventRequest);
    // Synchronous copies go to the compute engine too, since a copy engine may give no timestamps.
    ze_command_queue_desc_t queue = describeEngineOf(Queue::Kernel, found);
    commands = create("a command list", ze.zeCommandListDestroy, ze.zeCommandListCreateImmediate,
                      context.get(), found.device, &queue);
    lists.emplace(found, context.get());
  }

  void load(const Manifest &manifest, const std::filesystem::path &bundle, void *) override {
    if (module || manifest.kernels.empty())
      return;
    kernels = manifest.kernels;
    for (const KernelInfo &kernel : kernels)
      checkFeatures(kernel);
    // The kernels of a stored bundle may have been written without this step.
    spirv = spellOutScalarNulls(readBundleFile(bundle / bundle::spirvFile));
    buildKernels();
  }

  void *allocate(size_t bytes, bool hostShared) override {
    std::string action = "allocate " + formatBytes(static_cast<int64_t>(bytes));
    bytes = paddedSize(static_cast<int64_t>(bytes));
    ze_relaxed_allocation_limits_exp_desc_t anySize{
        ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, nullptr,
        ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    ze_device_mem_alloc_desc_t onDevice{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    ze_host_mem_alloc_desc_t onHost{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    if (bytes >= found.properties.maxMemAllocSize) {
      if (!found.hasExtension(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME))
        throw RunError("cannot " + action + ": the device's limit for one buffer is " +
                       formatBytes(static_cast<int64_t>(found.properties.maxMemAllocSize)));
      onDevice.pNext = &anySize;
    }
    void *memory = nullptr;
    check(hostShared ? ze.zeMemAllocShared(context.get(), &onDevice, &onHost, bytes,
                                           allocationAlignment, found.device, &memory)
                     : ze.zeMemAllocDevice(context.get(), &onDevice, bytes, allocationAlignment,
                                           found.device, &memory),
          action);
    std::scoped_lock lock(mutex);
    // Kernels are otherwise compiled with offsets of 32 bits.
    if (bytes > UINT32_MAX && !std::exchange(hasHugeBuffers, true) && module)
      buildKernels();
    return memory;
  }

  void release(void *memory) override { ze.zeMemFree(context.get(), memory); }

  DeviceTime copy(void *to, const void *from, size_t bytes) override {
    return execute("start a copy", "finish a copy", [&] {
      return ze.zeCommandListAppendMemoryCopy(commands.get(), to, from, bytes, done.get(), 0,
                                              nullptr);
    });
  }

  DeviceTime launch(size_t index, const LaunchSizes &sizes, void *const *arguments) override {
    std::scoped_lock lock(mutex);
    ze_group_count_t grid = prepare(index, sizes, arguments);
    const KernelInfo &kernel = kernels[index];
    ze_kernel_handle_t handle = handles[index].get();
    return execute("launch " + kernel.name, "finish " + kernel.name, [&] {
      return kernel.prints ? launchAndFlush(handle, grid)
                           : ze.zeCommandListAppendLaunchKernel(commands.get(), handle, &grid,
                                                                done.get(), 0, nullptr);
    });
  }

  std::shared_ptr<Event> startCopy(Queue queue, const Events &after, void *to, const void *from,
                                   size_t bytes) override {
    std::scoped_lock lock(mutex);
    return lists->start(queue, after, "a copy", [&](auto list, auto... events) {
      return ze.zeCommandListAppendMemoryCopy(list, to, from, bytes, events...);
    });
  }

  std::shared_ptr<Event> startLaunch(Queue queue, const Events &after, size_t index,
                                     const LaunchSizes &sizes, void *const *arguments) override {
    std::scoped_lock lock(mutex);
    ze_group_count_t grid = prepare(index, sizes, arguments);
    return lists->start(queue, after, kernels[index].name, [&](auto list, auto... events) {
      return ze.zeCommandListAppendLaunchKernel(list, handles[index].get(), &grid, events...);
    });
  }

  KernelResources resourcesOf(size_t index, const LaunchSizes &sizes) const override {
    ze_kernel_properties_t properties{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    check(ze.zeKernelGetProperties(handles.at(index).get(), &properties), "describe a kernel");
    return {.spillBytes = info.isGpu ? int64_t{properties.spillMemSize} : -1,
            .workgroupBytes = sizes.totalWorkgroupBytes(kernels[index])};
  }

private:
  /// Gives the kernel its arguments and block size, which a command copies, and returns the grid.
  ze_group_count_t prepare(size_t index, const LaunchSizes &sizes, void *const *arguments) {
    const KernelInfo &kernel = kernels.at(index);
    ze_kernel_handle_t handle = handles[index].get();
    found.limits().check(sizes, sizes.totalWorkgroupBytes(kernel, bundle::vectorAlignment),
                         info.name);
    for (uint32_t at = 0; at < kernel.parameters.size(); ++at) {
      const KernelParameter &parameter = kernel.parameters[at];
      bool isLocal = parameter.kind == ParameterKind::Workgroup;
      int64_t bytes = isLocal ? paddedSize(sizes.bytesOf(parameter)) : parameter.bytes;
      check(ze.zeKernelSetArgumentValue(handle, at, bytes, isLocal ? nullptr : *arguments++),
            "set argument " + std::to_string(at) + " of " + kernel.name);
    }
    check(ze.zeKernelSetGroupSize(handle, sizes.block[0], sizes.block[1], sizes.block[2]),
          "set the block size");
    return {static_cast<uint32_t>(sizes.grid[0]), static_cast<uint32_t>(sizes.grid[1]),
            static_cast<uint32_t>(sizes.grid[2])};
  }

  /// Launches a kernel through a command queue. The driver need not print a kernel's output until a
  /// queue is synchronized, and an immediate command list has none.
  ze_result_t launchAndFlush(ze_kernel_handle_t kernel, const ze_group_count_t &grid) const {
    ze_command_queue_desc_t wanted = describeEngineOf(Queue::Kernel, found);
    auto queue = create("a command queue", ze.zeCommandQueueDestroy, ze.zeCommandQueueCreate,
                        context.get(), found.device, &wanted);
    ze_command_list_desc_t request{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, nullptr, wanted.ordinal};
    auto list = create("a command list", ze.zeCommandListDestroy, ze.zeCommandListCreate,
                       context.get(), found.device, &request);
    ze_command_list_handle_t handle = list.get();
    check(ze.zeCommandListAppendLaunchKernel(handle, kernel, &grid, done.get(), 0, nullptr),
          "add a launch to a command list");
    check(ze.zeCommandListClose(handle), "close a command list");
    ze_result_t result = ze.zeCommandQueueExecuteCommandLists(queue.get(), 1, &handle, nullptr);
    return result == ZE_RESULT_SUCCESS ? ze.zeCommandQueueSynchronize(queue.get(), UINT64_MAX)
                                       : result;
  }

  /// Checks the limits that the driver would enforce while it builds, without naming them.
  void checkFeatures(const KernelInfo &kernel) const {
    found.limits().check({{1, 1, 1}, kernel.requiredBlock}, 0, info.name);
    if (kernel.usesF64 && !(found.features.flags & ZE_DEVICE_MODULE_FLAG_FP64))
      throw RunError("the kernel " + kernel.name + " uses f64, which " + info.name + " lacks");
    // The chips that have these instructions are those that no longer have subgroups of 8.
    if (kernel.usesXeInstructions && std::ranges::count(found.compute.subGroupSizes, 8) > 0)
      throw RunError("the kernel " + kernel.name +
                     " has the dpas or the 2D block loads of a chip such as pvc, which " +
                     info.name + " lacks; compile it with this device as the target");
    constexpr int64_t workgroupPointerBytes = 4;
    int64_t bytes = 0;
    for (const KernelParameter &parameter : kernel.parameters)
      bytes += parameter.kind == ParameterKind::Workgroup ? workgroupPointerBytes : parameter.bytes;
    if (bytes > found.features.maxArgumentsSize)
      throw LimitError("the kernel " + kernel.name + " has " + std::to_string(bytes) +
                       " bytes of arguments, and " + info.name + " allows " +
                       std::to_string(found.features.maxArgumentsSize));
  }

  /// Builds the module and its kernels. Earlier ones are kept, since a queue may have yet to run
  /// them.
  void buildKernels() {
    earlierHandles = std::exchange(handles, {});
    earlierModule = std::move(module);
    module = build();
    for (const KernelInfo &kernel : kernels) {
      ze_kernel_desc_t request{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, kernel.symbol.c_str()};
      handles.push_back(create("the kernel " + kernel.name, ze.zeKernelDestroy, ze.zeKernelCreate,
                               module.get(), &request));
    }
  }

  Owned<ze_module_handle_t> build() const {
    std::string flags = bundle::spirvBuildFlags;
    if (hasHugeBuffers)
      flags += " -ze-opt-greater-than-4GB-buffer-required";
    ze_module_desc_t request{.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                             .format = ZE_MODULE_FORMAT_IL_SPIRV,
                             .inputSize = spirv.size(),
                             .pInputModule = reinterpret_cast<const uint8_t *>(spirv.data()),
                             .pBuildFlags = flags.c_str()};
    ze_module_handle_t built = nullptr;
    ze_module_build_log_handle_t logHandle = nullptr;
    ze_result_t result =
        ze.zeModuleCreate(context.get(), found.device, &request, &built, &logHandle);
    Owned<ze_module_build_log_handle_t> log(logHandle, ze.zeModuleBuildLogDestroy);
    if (log && (result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE ||
                result == ZE_RESULT_ERROR_MODULE_LINK_FAILURE)) {
      size_t size = 0;
      ze.zeModuleBuildLogGetString(log.get(), &size, nullptr);
      std::vector<char> text(size + 1);
      ze.zeModuleBuildLogGetString(log.get(), &size, text.data());
      throw RunError(std::string("the driver cannot compile the kernels:\n") + text.data());
    }
    check(result, "compile the kernels");
    return {built, ze.zeModuleDestroy};
  }

  /// Runs and times the one command that `append` starts, which must signal the event.
  template <typename Append>
  DeviceTime execute(const std::string &starting, const std::string &finishing, Append append) {
    int64_t waitedNs = timeOnHost([&] {
      check(append(), starting);
      check(ze.zeEventHostSynchronize(done.get(), UINT64_MAX), finishing);
    });
    ze_kernel_timestamp_result_t timestamps{};
    ze_result_t result = ze.zeEventQueryKernelTimestamp(done.get(), &timestamps);
    check(ze.zeEventHostReset(done.get()), "reset an event");
    if (result == ZE_RESULT_NOT_READY || found.properties.timerResolution == 0)
      return std::nullopt;
    check(result, "read the device's timestamps");
    int64_t nanoseconds = elapsedNanoseconds(
        timestamps.context.kernelStart, timestamps.context.kernelEnd,
        found.properties.kernelTimestampValidBits, found.properties.timerResolution, waitedNs);
    // Timestamps that claim far more than the host waited are no measurement.
    return nanoseconds > 2 * waitedNs ? std::nullopt : DeviceTime(nanoseconds);
  }

  const LevelZeroApi &ze = LevelZeroApi::get();
  FoundDevice found;
  std::vector<KernelInfo> kernels;
  std::string spirv;
  bool hasHugeBuffers = false;
  Owned<ze_context_handle_t> context;
  Owned<ze_event_pool_handle_t> events;
  Owned<ze_event_handle_t> done;
  Owned<ze_module_handle_t> earlierModule;
  std::vector<Owned<ze_kernel_handle_t>> earlierHandles;
  Owned<ze_module_handle_t> module;
  std::vector<Owned<ze_kernel_handle_t>> handles;
  Owned<ze_command_list_handle_t> commands;
  std::optional<CommandLists> lists;
  /// This lock guards the kernels, whose arguments are state, and `lists`.
  std::mutex mutex;
};

} // namespace

std::vector<DeviceInfo> listLevelZero() {
  std::vector<DeviceInfo> devices;
  for (const FoundDevice &found : findLevelZeroDevices())
    devices.push_back(found.describe());
  return devices;
}

std::unique_ptr<Device> openLevelZero(size_t index) {
  return std::make_unique<LevelZeroDevice>(index);
}

} // namespace passlight::runtime
