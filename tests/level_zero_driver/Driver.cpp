// A Level Zero driver for tests, which runs kernels on the CPU through PoCL. Name it in
// ZE_ENABLE_ALT_DRIVERS, and the real loader uses it.
//
// It is as strict as Intel's where that matters: the host cannot touch device memory, a kernel
// takes only pointers that the driver allocated, and timestamps have 32 bits. ZE_TEST_DRIVER_FAULT
// makes it misbehave: "no-f64", "build", "out-of-memory" or "device-lost".

#include "tests/level_zero_driver/Pocl.h"
#include "tests/level_zero_driver/Spirv.h"

#include <level_zero/ze_ddi.h>

#include <array>
#include <chrono>
#include <cstring>
#include <map>
#include <sys/mman.h>
#include <vector>

using namespace passlight::test;

namespace {

constexpr ze_result_t ok = ZE_RESULT_SUCCESS;
constexpr uint64_t nanosecondsPerTick = 10;

Pocl pocl;

struct Allocation {
  size_t bytes;
  bool shared;
};
std::map<char *, Allocation> allocations;

struct Event {
  bool signalled = false;
  ze_kernel_timestamp_data_t ticks{};
};

struct Module {
  cl_program program;
  std::vector<uint32_t> spirv;
};

struct Kernel {
  cl_kernel kernel;
  std::vector<bool> takesPointer;
  std::array<size_t, 3> group{1, 1, 1};
};

bool hasFault(std::string_view name) {
  const char *fault = std::getenv("ZE_TEST_DRIVER_FAULT");
  return fault && name == fault;
}

/// For objects that have no state here.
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

bool isAllocated(char *address) {
  auto after = allocations.upper_bound(address);
  return after != allocations.begin() &&
         address <= std::prev(after)->first + std::prev(after)->second.bytes;
}

void protectDeviceMemory(int protection) {
  for (const auto &[address, allocation] : allocations)
    if (!allocation.shared)
      mprotect(address, allocation.bytes, protection);
}

ze_result_t allocate(size_t bytes, bool shared, void **memory) {
  *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (*memory == MAP_FAILED || hasFault("out-of-memory"))
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  allocations[static_cast<char *>(*memory)] = {bytes, shared};
  protectDeviceMemory(PROT_NONE);
  return ok;
}

/// Device memory can be touched only while a command runs.
template <typename Command>
ze_result_t execute(ze_event_handle_t signal, Command command) {
  auto ticks = [] {
    std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<uint32_t>(now.count() / nanosecondsPerTick);
  };
  protectDeviceMemory(PROT_READ | PROT_WRITE);
  uint32_t start = ticks();
  bool done = command();
  if (signal)
    *reinterpret_cast<Event *>(signal) = {true, {start, ticks()}};
  protectDeviceMemory(PROT_NONE);
  return done ? ok : ZE_RESULT_ERROR_UNKNOWN;
}

ze_result_t createModule(ze_context_handle_t, ze_device_handle_t, const ze_module_desc_t *request,
                         ze_module_handle_t *module, ze_module_build_log_handle_t *logHandle) {
  std::vector<uint32_t> words(request->inputSize / sizeof(uint32_t));
  std::memcpy(words.data(), request->pInputModule, words.size() * sizeof(uint32_t));
  std::string log = "the test driver was told to fail";
  cl_program program = hasFault("build") ? nullptr : pocl.build(words, log);
  if (logHandle)
    give(logHandle, new std::string(log));
  return program ? give(module, new Module{program, words}) : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
}

ze_result_t setArgument(ze_kernel_handle_t handle, uint32_t index, size_t bytes,
                        const void *value) {
  const Kernel &kernel = *reinterpret_cast<Kernel *>(handle);
  if (index >= kernel.takesPointer.size())
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
  if (!kernel.takesPointer[index])
    return clSetKernelArg(kernel.kernel, index, bytes, value) == CL_SUCCESS
               ? ok
               : ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
  char *pointer = *static_cast<char *const *>(value);
  bool isSet =
      isAllocated(pointer) && clSetKernelArgSVMPointer(kernel.kernel, index, pointer) == CL_SUCCESS;
  return isSet ? ok : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

ze_result_t launch(ze_command_list_handle_t, ze_kernel_handle_t handle,
                   const ze_group_count_t *groups, ze_event_handle_t signal, uint32_t,
                   ze_event_handle_t *) {
  if (hasFault("device-lost"))
    return ZE_RESULT_ERROR_DEVICE_LOST;
  const auto &[kernel, takesPointer, group] = *reinterpret_cast<Kernel *>(handle);
  std::array<size_t, 3> threads{groups->groupCountX * group[0], groups->groupCountY * group[1],
                                groups->groupCountZ * group[2]};
  return execute(signal, [&] {
    return clEnqueueNDRangeKernel(pocl.queue, kernel, 3, nullptr, threads.data(), group.data(), 0,
                                  nullptr, nullptr) == CL_SUCCESS &&
           clFinish(pocl.queue) == CL_SUCCESS;
  });
}

} // namespace

extern "C" {

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t, ze_global_dditable_t *table) {
  table->pfnInit = [](ze_init_flags_t) {
    static bool isOpen = pocl.open();
    return isOpen ? ok : ZE_RESULT_ERROR_UNINITIALIZED;
  };
  return ok;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t, ze_driver_dditable_t *table) {
  table->pfnGet = giveOne;
  return ok;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t, ze_device_dditable_t *table) {
  table->pfnGet = [](auto, uint32_t *count, auto *devices) { return giveOne(count, devices); };
  table->pfnGetProperties = [](auto, ze_device_properties_t *properties) {
    properties->type = ZE_DEVICE_TYPE_CPU;
    properties->maxMemAllocSize = uint64_t{1} << 32;
    properties->kernelTimestampValidBits = 32;
    properties->timerResolution = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2
                                      ? 1'000'000'000 / nanosecondsPerTick
                                      : nanosecondsPerTick;
    std::snprintf(properties->name, sizeof properties->name,
                  "Test driver (PoCL on the CPU, not a GPU)");
    return ok;
  };
  table->pfnGetComputeProperties = [](auto, ze_device_compute_properties_t *limits) {
    limits->maxTotalGroupSize = limits->maxGroupSizeX = limits->maxGroupSizeY =
        limits->maxGroupSizeZ = 1024;
    limits->maxGroupCountX = limits->maxGroupCountY = limits->maxGroupCountZ = UINT32_MAX;
    limits->maxSharedLocalMemory = 64 << 10;
    return ok;
  };
  table->pfnGetModuleProperties = [](auto, ze_device_module_properties_t *features) {
    features->flags = hasFault("no-f64") ? 0 : ZE_DEVICE_MODULE_FLAG_FP64;
    return ok;
  };
  table->pfnGetCommandQueueGroupProperties = [](auto, uint32_t *count, auto *groups) {
    *count = 1;
    if (groups)
      groups->flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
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
  table->pfnCreateImmediate = [](auto, auto, auto, auto *list) { return giveToken(list); };
  table->pfnDestroy = ignore;
  table->pfnAppendLaunchKernel = launch;
  table->pfnAppendMemoryCopy = [](auto, void *to, const void *from, size_t bytes, auto signal, auto,
                                  auto) {
    return execute(signal, [&] { return std::memcpy(to, from, bytes) != nullptr; });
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
  table->pfnHostSynchronize = [](auto event, auto) {
    return reinterpret_cast<Event *>(event)->signalled ? ok : ZE_RESULT_NOT_READY;
  };
  table->pfnHostReset = [](auto event) {
    *reinterpret_cast<Event *>(event) = {};
    return ok;
  };
  table->pfnQueryKernelTimestamp = [](auto handle, ze_kernel_timestamp_result_t *result) {
    const Event &event = *reinterpret_cast<Event *>(handle);
    result->global = result->context = event.ticks;
    return event.signalled ? ok : ZE_RESULT_NOT_READY;
  };
  return ok;
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t, ze_mem_dditable_t *table) {
  table->pfnAllocDevice = [](auto, auto, size_t bytes, auto, auto, void **memory) {
    return allocate(bytes, /*shared=*/false, memory);
  };
  table->pfnAllocShared = [](auto, auto, auto, size_t bytes, auto, auto, void **memory) {
    return allocate(bytes, /*shared=*/true, memory);
  };
  table->pfnFree = [](auto, void *memory) {
    auto entry = allocations.extract(static_cast<char *>(memory));
    if (!entry)
      return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    munmap(memory, entry.mapped().bytes);
    return ok;
  };
  return ok;
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t, ze_module_dditable_t *table) {
  table->pfnCreate = createModule;
  table->pfnDestroy = [](auto module) {
    clReleaseProgram(reinterpret_cast<Module *>(module)->program);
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
    const auto &[program, spirv] = *reinterpret_cast<Module *>(module);
    cl_kernel kernel = clCreateKernel(program, request->pKernelName, nullptr);
    return kernel
               ? give(handle, new Kernel{kernel, findGlobalPointers(spirv, request->pKernelName)})
               : ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  };
  table->pfnDestroy = [](auto handle) {
    clReleaseKernel(reinterpret_cast<Kernel *>(handle)->kernel);
    return destroy<Kernel>(handle);
  };
  table->pfnSetGroupSize = [](auto handle, uint32_t x, uint32_t y, uint32_t z) {
    reinterpret_cast<Kernel *>(handle)->group = {x, y, z};
    return ok;
  };
  table->pfnSetArgumentValue = setArgument;
  return ok;
}

} // extern "C"
