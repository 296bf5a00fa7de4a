// A Level Zero driver for tests, which runs kernels on the CPU through PoCL, or as fibers if they
// have subgroup built-ins. Name it in ZE_ENABLE_ALT_DRIVERS, and the real loader uses it.
//
// It is as strict as Intel's where that matters. The host cannot touch device memory, a kernel
// takes only pointers that the driver allocated, and timestamps have 32 bits. What a kernel prints
// is lost unless a command queue is synchronized. Where Intel's would compute wrongly, it refuses:
// a module that is built without exact division, and workgroup memory that would be misaligned.
//
// The commands of an immediate list are put off until the host waits, and only their events order
// them. They never overlap. The device has a copy engine, which runs no kernels.
//
// ZE_TEST_DRIVER_FAULT makes it misbehave: "no-f64", "old-spirv", "few-arguments", "build",
// "out-of-memory", "device-lost", "lost-while-waiting", "timestamp-wrap", "no-timestamps",
// "no-large-buffers", "no-copy-engine"; "two-devices", of which the second is the better and has
// more workgroup memory; "failing-device", which is the first of two; or "npu", whose driver fails
// to start unless only GPUs are asked for.

#include "tests/level_zero_driver/Pocl.h"
#include "tests/level_zero_driver/Spirv.h"
#include "tests/level_zero_driver/SubgroupModule.h"
#include "tests/support/DeferredWork.h"
#include "tests/support/DeviceMemory.h"

#include <level_zero/ze_ddi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <fcntl.h>
#include <functional>
#include <mutex>
#include <unistd.h>
#include <utility>
#include <vector>

using namespace passlight::test;

namespace {

constexpr ze_result_t ok = ZE_RESULT_SUCCESS;
constexpr uint64_t nanosecondsPerTick = 10;

Pocl pocl;

/// This lock guards the memory, the commands and the events.
std::mutex mutex;
DeferredWork deferred;
DeviceMemory memory;
std::array<char, 2> devices;
bool hasHugeBuffer = false;

struct Event {
  bool signalled = false;
  ze_kernel_timestamp_data_t ticks{};
  ze_result_t result = ok;
  /// The command that signals the event, and the number of those that have yet to wait for it.
  DeferredWork::Handle command;
  int waiters = 0;

  bool isInUse() const { return waiters > 0 || (command && !command->isDone()); }
};

struct Module {
  cl_program program;
  std::vector<uint32_t> spirv;
  bool takesHugeBuffers;
  /// The code, if `program` is null.
  std::shared_ptr<SubgroupModule> withSubgroups;
  bool prints = false;
};

struct Kernel {
  cl_kernel kernel;
  std::vector<bool> takesPointer;
  bool takesHugeBuffers;
  std::array<size_t, 3> group{1, 1, 1};
  /// These stand in for `kernel` if that is null.
  std::shared_ptr<SubgroupModule> withSubgroups;
  std::string name;
  /// Whether the module has a printf. Only then is the output of an immediate list discarded, since
  /// another thread of the host may be printing.
  bool prints;
  std::vector<SubgroupModule::Argument> arguments{takesPointer.size()};
};

/// The commands of a list that is not immediate, or those that a queue has yet to run.
using Commands = std::vector<std::function<ze_result_t()>>;

struct CommandList {
  bool isImmediate = false;
  bool isOnCopyEngine = false;
  Commands commands;
};

uint32_t currentTicks() {
  std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<uint32_t>(now.count() / nanosecondsPerTick);
}

bool hasFault(std::string_view name) {
  const char *fault = std::getenv("ZE_TEST_DRIVER_FAULT");
  return fault && name == fault;
}

/// A handle for the objects that have no state here.
template <typename Handle>
ze_result_t giveToken(Handle *handle) {
  static char token;
  *handle = reinterpret_cast<Handle>(&token);
  return ok;
}

template <typename Handle>
ze_result_t giveOne(uint32_t *count, Handle *handles) {
  *count = 1;
  return handles ? giveToken(handles) : ok;
}

template <typename Handle, typename Object>
ze_result_t give(Handle *handle, Object *object) {
  *handle = reinterpret_cast<Handle>(object);
  return ok;
}

template <typename Object, typename Handle>
ze_result_t destroy(Handle handle) {
  delete reinterpret_cast<Object *>(handle);
  return ok;
}

constexpr auto ignore = [](auto) { return ok; };

bool isSecond(ze_device_handle_t device) { return static_cast<void *>(device) == &devices[1]; }

ze_result_t allocate(const ze_device_mem_alloc_desc_t &request, size_t bytes, bool shared,
                     void **allocated) {
  std::scoped_lock lock(mutex);
  if (bytes > UINT32_MAX && !request.pNext)
    return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  hasHugeBuffer |= bytes > UINT32_MAX;
  *allocated = hasFault("out-of-memory") ? nullptr : memory.allocate(bytes, shared);
  return *allocated ? ok : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

template <typename Command>
ze_result_t execute(ze_event_handle_t signal, Command command) {
  return memory.unlockedFor([&] {
    uint32_t start = currentTicks();
    ze_result_t result = command() ? ok : ZE_RESULT_ERROR_UNKNOWN;
    // With the fault, each command starts at the counter's last tick.
    uint32_t shift = hasFault("timestamp-wrap") ? UINT32_MAX - start : 0;
    if (auto *event = reinterpret_cast<Event *>(signal))
      std::tie(event->signalled, event->ticks, event->result) = std::tuple(
          true, ze_kernel_timestamp_data_t{start + shift, currentTicks() + shift}, result);
    return result;
  });
}

/// Adds a command to an immediate list. It is refused if it would wait for ever.
ze_result_t defer(ze_event_handle_t signal, std::span<ze_event_handle_t> waits,
                  const std::function<void()> &work) {
  std::scoped_lock lock(mutex);
  auto &signalled = *reinterpret_cast<Event *>(signal);
  std::vector<Event *> awaited;
  std::vector<DeferredWork::Handle> after;
  for (ze_event_handle_t wait : waits)
    if (!after.emplace_back(awaited.emplace_back(reinterpret_cast<Event *>(wait))->command))
      return ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT;
  if (signalled.command)
    return ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT;
  for (Event *event : awaited)
    ++event->waiters;
  signalled.command = deferred.add(after, [=] {
    for (Event *event : awaited)
      --event->waiters;
    work();
  });
  return ok;
}

ze_result_t createModule(ze_context_handle_t, ze_device_handle_t, const ze_module_desc_t *request,
                         ze_module_handle_t *module, ze_module_build_log_handle_t *logHandle) {
  std::vector<uint32_t> words(request->inputSize / sizeof(uint32_t));
  std::memcpy(words.data(), request->pInputModule, words.size() * sizeof(uint32_t));
  std::string log;
  if (!std::strstr(request->pBuildFlags, "-ze-fp32-correctly-rounded-divide-sqrt"))
    log = "f32 division would be approximate";
  else if (hasFault("build"))
    log = "the test driver was told to fail";
  Module built{nullptr, words, std::strstr(request->pBuildFlags, "greater-than-4GB") != nullptr};
  std::string spir = log.empty() ? translateToSpir(words, log) : "";
  built.prints = spir.find("printf") != std::string::npos;
  if (SubgroupModule::isNeededFor(spir))
    built.withSubgroups = SubgroupModule::build(spir, log);
  else if (!spir.empty())
    built.program = pocl.build(spir, log);
  if (logHandle)
    give(logHandle, new std::string(log));
  return built.program || built.withSubgroups ? give(module, new Module(built))
                                              : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
}

ze_result_t setArgument(ze_kernel_handle_t handle, uint32_t index, size_t bytes,
                        const void *value) {
  Kernel &kernel = *reinterpret_cast<Kernel *>(handle);
  if (index >= kernel.takesPointer.size())
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
  // Intel's driver puts the next workgroup buffer right after this one.
  if (constexpr size_t vectorBytes = 16; !value && bytes % vectorBytes != 0)
    return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
  char *pointer = kernel.takesPointer[index] ? *static_cast<char *const *>(value) : nullptr;
  std::scoped_lock lock(mutex);
  if (kernel.takesPointer[index] && !memory.holds(pointer, 0))
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  SubgroupModule::Argument &argument = kernel.arguments[index] = {std::vector<char>(bytes), !value};
  std::copy_n(static_cast<const char *>(value), value ? bytes : 0, argument.bytes.begin());
  return ok;
}

bool passArguments(const Kernel &kernel) {
  for (uint32_t index = 0; index < kernel.arguments.size(); ++index) {
    const auto &[bytes, isWorkgroupMemory] = kernel.arguments[index];
    const void *value = isWorkgroupMemory ? nullptr : bytes.data();
    if ((kernel.takesPointer[index]
             ? clSetKernelArgSVMPointer(kernel.kernel, index, *static_cast<void *const *>(value))
             : clSetKernelArg(kernel.kernel, index, bytes.size(), value)) != CL_SUCCESS)
      return false;
  }
  return true;
}

ze_result_t launch(const Kernel &kernel, ze_group_count_t groups, ze_event_handle_t signal) {
  const std::array<size_t, 3> &group = kernel.group;
  std::array<size_t, 3> threads{groups.groupCountX * group[0], groups.groupCountY * group[1],
                                groups.groupCountZ * group[2]};
  return execute(signal, [&] {
    if (kernel.withSubgroups)
      return kernel.withSubgroups->launch(
          kernel.name, kernel.arguments,
          {groups.groupCountX, groups.groupCountY, groups.groupCountZ}, group);
    return passArguments(kernel) &&
           clEnqueueNDRangeKernel(pocl.queue, kernel.kernel, 3, nullptr, threads.data(),
                                  group.data(), 0, nullptr, nullptr) == CL_SUCCESS &&
           clFinish(pocl.queue) == CL_SUCCESS;
  });
}

/// A command keeps the arguments and the block size that its kernel has now.
ze_result_t appendLaunch(ze_command_list_handle_t listHandle, ze_kernel_handle_t handle,
                         const ze_group_count_t *groups, ze_event_handle_t signal,
                         uint32_t waitCount, ze_event_handle_t *waits) {
  auto &list = *reinterpret_cast<CommandList *>(listHandle);
  const Kernel &kernel = *reinterpret_cast<Kernel *>(handle);
  if (hasFault("device-lost"))
    return ZE_RESULT_ERROR_DEVICE_LOST;
  if (list.isOnCopyEngine || (hasHugeBuffer && !kernel.takesHugeBuffers))
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  auto run = [kernel, signal, grid = *groups] { return launch(kernel, grid, signal); };
  if (!list.isImmediate) {
    list.commands.emplace_back(run);
    return ok;
  }
  return defer(signal, {waits, waitCount}, [run, prints = kernel.prints] {
    if (!prints)
      return void(run());
    int output = dup(STDOUT_FILENO);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    run();
    dup2(output, STDOUT_FILENO);
    close(nowhere);
    close(output);
  });
}

/// Intel's driver cannot tell that an event is in use, and would hang or run a command too early.
ze_result_t resetEvent(ze_event_handle_t handle) {
  std::scoped_lock lock(mutex);
  auto &event = *reinterpret_cast<Event *>(handle);
  if (event.isInUse())
    std::abort();
  event = {};
  return ok;
}

} // namespace

extern "C" {

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t, ze_global_dditable_t *table) {
  table->pfnInit = [](ze_init_flags_t flags) {
    static bool isOpen = pocl.open();
    return isOpen && (flags == ZE_INIT_FLAG_GPU_ONLY || !hasFault("npu"))
               ? ok
               : ZE_RESULT_ERROR_UNINITIALIZED;
  };
  return ok;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t, ze_driver_dditable_t *table) {
  table->pfnGet = giveOne;
  table->pfnGetProperties = [](auto, auto) { return ok; };
  table->pfnGetExtensionProperties = [](auto, uint32_t *count, auto *extensions) {
    *count = hasFault("no-large-buffers") ? 0 : 1;
    if (extensions && *count > 0)
      std::snprintf(extensions->name, sizeof extensions->name,
                    ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME);
    return ok;
  };
  return ok;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t, ze_device_dditable_t *table) {
  table->pfnGet = [](auto, uint32_t *count, auto *handles) {
    *count = hasFault("two-devices") || hasFault("failing-device") ? 2 : 1;
    for (uint32_t at = 0; handles && at < *count; ++at)
      give(handles + at, &devices[at]);
    return ok;
  };
  table->pfnGetProperties = [](auto device, ze_device_properties_t *properties) {
    properties->type = ZE_DEVICE_TYPE_CPU;
    properties->flags = isSecond(device) ? 0 : ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
    properties->maxMemAllocSize = uint64_t{1} << 32;
    properties->kernelTimestampValidBits = 32;
    properties->timerResolution = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2
                                      ? 1'000'000'000 / nanosecondsPerTick
                                      : nanosecondsPerTick;
    std::snprintf(properties->name, sizeof properties->name,
                  "Test driver%s (PoCL on the CPU, not a GPU)", isSecond(device) ? " 2" : "");
    return ok;
  };
  table->pfnGetComputeProperties = [](auto device, ze_device_compute_properties_t *limits) {
    if (hasFault("failing-device") && !isSecond(device))
      return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    limits->maxTotalGroupSize = limits->maxGroupSizeX = limits->maxGroupSizeY =
        limits->maxGroupSizeZ = 1024;
    limits->maxGroupCountX = limits->maxGroupCountY = limits->maxGroupCountZ = UINT32_MAX;
    limits->maxSharedLocalMemory = (isSecond(device) ? 128 : 64) << 10;
    return ok;
  };
  table->pfnGetModuleProperties = [](auto, ze_device_module_properties_t *features) {
    features->flags = hasFault("no-f64") ? 0 : ZE_DEVICE_MODULE_FLAG_FP64;
    features->spirvVersionSupported = ZE_MAKE_VERSION(1, (hasFault("old-spirv") ? 0 : 2));
    features->maxArgumentsSize = hasFault("few-arguments") ? 16 : 2048;
    return ok;
  };
  table->pfnGetCommandQueueGroupProperties = [](auto, uint32_t *count, auto *groups) {
    *count = hasFault("no-copy-engine") ? 1 : 2;
    for (uint32_t at = 0; groups && at < *count; ++at) {
      groups[at].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
                         (at == 0 ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0);
      groups[at].numQueues = 1;
    }
    return ok;
  };
  table->pfnGetGlobalTimestamps = [](auto, uint64_t *host, uint64_t *device) {
    *host = *device = currentTicks();
    return ok;
  };
  return ok;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t, ze_context_dditable_t *table) {
  table->pfnCreate = [](auto, auto, auto *context) { return giveToken(context); };
  table->pfnDestroy = ignore;
  return ok;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t, ze_command_list_dditable_t *table) {
  table->pfnCreateImmediate = [](auto, auto, const ze_command_queue_desc_t *engine, auto *list) {
    if (engine->index > 0 || engine->ordinal > (hasFault("no-copy-engine") ? 0 : 1))
      return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    return give(list, new CommandList{true, engine->ordinal == 1});
  };
  table->pfnCreate = [](auto, auto, auto, auto *list) { return give(list, new CommandList); };
  table->pfnClose = ignore;
  table->pfnDestroy = destroy<CommandList>;
  table->pfnAppendLaunchKernel = appendLaunch;
  table->pfnAppendMemoryCopy = [](auto, void *to, const void *from, size_t bytes, auto signal,
                                  uint32_t waitCount, auto *waits) {
    return defer(signal, {waits, waitCount},
                 [=] { execute(signal, [&] { return std::memcpy(to, from, bytes) != nullptr; }); });
  };
  return ok;
}

ze_result_t zeGetCommandQueueProcAddrTable(ze_api_version_t, ze_command_queue_dditable_t *table) {
  table->pfnCreate = [](auto, auto, auto, auto *queue) { return give(queue, new Commands); };
  table->pfnDestroy = destroy<Commands>;
  table->pfnExecuteCommandLists = [](auto queue, uint32_t count, auto *lists, auto) {
    for (ze_command_list_handle_t list : std::span(lists, count))
      std::ranges::copy(reinterpret_cast<CommandList *>(list)->commands,
                        std::back_inserter(*reinterpret_cast<Commands *>(queue)));
    return ok;
  };
  table->pfnSynchronize = [](auto queue, auto) {
    std::scoped_lock lock(mutex);
    for (const auto &command : std::exchange(*reinterpret_cast<Commands *>(queue), {}))
      if (ze_result_t result = command(); result != ok)
        return result;
    return ok;
  };
  return ok;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t, ze_event_pool_dditable_t *table) {
  table->pfnCreate = [](auto, auto, auto, auto, auto *pool) { return giveToken(pool); };
  table->pfnDestroy = ignore;
  return ok;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t, ze_event_dditable_t *table) {
  table->pfnCreate = [](auto, auto, auto *event) { return give(event, new Event); };
  table->pfnDestroy = destroy<Event>;
  table->pfnHostSynchronize = [](auto handle, auto) {
    std::scoped_lock lock(mutex);
    const Event &event = *reinterpret_cast<Event *>(handle);
    deferred.finish(event.command);
    if (hasFault("lost-while-waiting"))
      return ZE_RESULT_ERROR_DEVICE_LOST;
    return event.signalled ? event.result : ZE_RESULT_NOT_READY;
  };
  table->pfnHostReset = resetEvent;
  table->pfnQueryKernelTimestamp = [](auto handle, ze_kernel_timestamp_result_t *result) {
    std::scoped_lock lock(mutex);
    const Event &event = *reinterpret_cast<Event *>(handle);
    result->global = result->context = event.ticks;
    return event.signalled && !hasFault("no-timestamps") ? ok : ZE_RESULT_NOT_READY;
  };
  return ok;
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t, ze_mem_dditable_t *table) {
  table->pfnAllocDevice = [](auto, auto *request, size_t bytes, auto, auto, void **allocated) {
    return allocate(*request, bytes, /*shared=*/false, allocated);
  };
  table->pfnAllocShared = [](auto, auto *request, auto, size_t bytes, auto, auto,
                             void **allocated) {
    return allocate(*request, bytes, /*shared=*/true, allocated);
  };
  table->pfnFree = [](auto, void *allocated) {
    std::scoped_lock lock(mutex);
    return memory.release(allocated) ? ok : ZE_RESULT_ERROR_INVALID_ARGUMENT;
  };
  return ok;
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t, ze_module_dditable_t *table) {
  table->pfnCreate = createModule;
  table->pfnDestroy = [](auto module) {
    if (cl_program program = reinterpret_cast<Module *>(module)->program)
      clReleaseProgram(program);
    return destroy<Module>(module);
  };
  return ok;
}

ze_result_t zeGetModuleBuildLogProcAddrTable(ze_api_version_t,
                                             ze_module_build_log_dditable_t *table) {
  table->pfnDestroy = destroy<std::string>;
  table->pfnGetString = [](auto handle, size_t *size, char *text) {
    const std::string &log = *reinterpret_cast<std::string *>(handle);
    if (text)
      std::snprintf(text, *size, "%s", log.c_str());
    *size = log.size() + 1;
    return ok;
  };
  return ok;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t, ze_kernel_dditable_t *table) {
  table->pfnCreate = [](auto module, const ze_kernel_desc_t *request, auto *handle) {
    const auto &[program, spirv, takesHugeBuffers, withSubgroups, prints] =
        *reinterpret_cast<Module *>(module);
    const char *name = request->pKernelName;
    cl_kernel kernel = program ? clCreateKernel(program, name, nullptr) : nullptr;
    if (program ? !kernel : !withSubgroups->hasKernel(name))
      return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    return give(handle, new Kernel{.kernel = kernel,
                                   .takesPointer = findGlobalPointers(spirv, name),
                                   .takesHugeBuffers = takesHugeBuffers,
                                   .withSubgroups = withSubgroups,
                                   .name = name,
                                   .prints = prints});
  };
  table->pfnDestroy = [](auto handle) {
    if (cl_kernel kernel = reinterpret_cast<Kernel *>(handle)->kernel)
      clReleaseKernel(kernel);
    return destroy<Kernel>(handle);
  };
  table->pfnSetGroupSize = [](auto handle, uint32_t x, uint32_t y, uint32_t z) {
    reinterpret_cast<Kernel *>(handle)->group = {x, y, z};
    return ok;
  };
  table->pfnGetProperties = [](auto, auto) { return ok; };
  table->pfnSetArgumentValue = setArgument;
  return ok;
}

} // extern "C"
