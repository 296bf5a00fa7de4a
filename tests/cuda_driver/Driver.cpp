// A stand-in for NVIDIA's driver, which interprets PTX on the CPU. Put its folder in
// LD_LIBRARY_PATH.
//
// The host cannot touch device memory, and a kernel fails on an access that is misaligned or
// outside any allocation. The work of a stream other than the default one is put off until the host
// waits for it, and never overlaps. CUDA_TEST_DRIVER_FAULT makes it misbehave: "no-device",
// "old-chip", "two-devices", "build" or "out-of-memory".

#include "core/runtime/cuda/Driver.h"
#include "tests/cuda_driver/Ptx.h"
#include "tests/support/DeferredWork.h"
#include "tests/support/DeviceMemory.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <mutex>
#include <optional>

using namespace passlight::runtime::cuda;
using namespace passlight::test;

namespace {

constexpr CuResult ok = 0;
constexpr CuResult invalidValue = 1;
constexpr CuResult outOfMemory = 2;
constexpr CuResult notFound = 500;
constexpr unsigned sharedBytesWithoutAsking = 48 << 10;

constexpr CuResult invalidContext = 201;
constexpr CuResult notReady = 600;

struct Event {
  /// The last command that records the event.
  DeferredWork::Handle record;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
};

struct Stream {
  DeferredWork::Handle last;
};

/// This lock guards all the state below, apart from modules, which are loaded before threads start.
std::mutex mutex;
thread_local bool hasContext = false;
DeferredWork deferred;
DeviceMemory memory;
std::list<ptx::Module> modules;
std::map<Handle, unsigned> dynamicSharedBytes;
/// A kernel's fault shows at the next wait, and ends the context.
std::optional<ptx::Fault> lastFault;

bool hasFault(std::string_view name) {
  const char *fault = std::getenv("CUDA_TEST_DRIVER_FAULT");
  return fault && name == fault;
}

template <typename Value, typename Given>
CuResult give(Value *to, Given value) {
  *to = static_cast<Value>(value);
  return ok;
}

/// Puts work on a stream. That of the default stream runs at once.
CuResult enqueue(Handle handle, const std::function<void()> &work,
                 const DeferredWork::Handle &after = nullptr) {
  auto *stream = static_cast<Stream *>(handle);
  if (!hasContext)
    return invalidContext;
  if (stream)
    stream->last = deferred.add({stream->last, after}, work);
  else
    work();
  return ok;
}

CuResult allocate(void **allocated, size_t bytes, bool shared) {
  std::scoped_lock lock(mutex);
  if (!hasContext)
    return invalidContext;
  *allocated = hasFault("out-of-memory") ? nullptr : memory.allocate(bytes, shared);
  return *allocated ? ok : outOfMemory;
}

bool isGlobalMemory(char *address, size_t bytes) {
  return memory.holds(address, bytes) ||
         std::ranges::any_of(modules, [&](const ptx::Module &module) {
           return std::ranges::any_of(module.globals, [&](std::span<char> global) {
             return address >= global.data() && address + bytes <= global.data() + global.size();
           });
         });
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

// These declarations make a definition fail to compile if it differs from what Passlight calls.
#define DECLARE(NAME, VERSION, ...) CuResult NAME##VERSION(__VA_ARGS__);
PASSLIGHT_CUDA_FUNCTIONS(DECLARE)

CuResult cuInit(unsigned) { return hasFault("no-device") ? noDevice : ok; }
CuResult cuDriverGetVersion(int *version) { return give(version, 12000); }
CuResult cuDeviceGetCount(int *count) { return give(count, hasFault("two-devices") ? 2 : 1); }
CuResult cuDeviceGet(int *device, int ordinal) { return give(device, ordinal); }
CuResult cuDevicePrimaryCtxRetain(Handle *context, int) { return give(context, &memory); }
CuResult cuDevicePrimaryCtxRelease_v2(int) { return ok; }
CuResult cuCtxSetCurrent(Handle) { return give(&hasContext, true); }

CuResult cuCtxSynchronize() {
  std::scoped_lock lock(mutex);
  deferred.finishAll();
  return lastFault ? lastFault->code : ok;
}

CuResult cuGetErrorString(CuResult result, const char **text) {
  return give(text, result == outOfMemory                    ? "out of memory"
                    : lastFault && result == lastFault->code ? lastFault->what()
                                                             : "invalid argument");
}

CuResult cuDeviceGetName(char *name, int size, int device) {
  std::snprintf(name, size, "Stand-in driver%s (PTX interpreted on the CPU, not a GPU)",
                device ? " 2" : "");
  return ok;
}

CuResult cuDeviceGetAttribute(int *value, DeviceAttribute attribute, int) {
  constexpr std::array sizes{1024, 1024, 1024, 64, INT32_MAX, 65535, 65535};
  switch (attribute) {
  case DeviceAttribute::Multiprocessors:
  case DeviceAttribute::CapabilityMinor:
    return give(value, 0);
  case DeviceAttribute::CapabilityMajor:
    return give(value, hasFault("old-chip") ? 6 : 7);
  case DeviceAttribute::MaxStaticSharedBytes:
    return give(value, 48 << 10);
  case DeviceAttribute::MaxSharedBytes:
    return give(value, ptx::maxSharedBytes);
  default:
    return give(value, sizes.at(static_cast<int>(attribute) - 1));
  }
}

CuResult cuModuleLoadDataEx(Handle *module, const void *image, unsigned count, JitOption *options,
                            void **values) {
  try {
    if (hasFault("build"))
      throw ptx::Fault(ptx::invalidPtx, "the stand-in driver was told to fail");
    return give(module, &modules.emplace_back(ptx::parse(static_cast<const char *>(image))));
  } catch (const std::exception &error) {
    auto valueOf = [&](JitOption option) {
      return values[std::find(options, options + count, option) - options];
    };
    std::snprintf(static_cast<char *>(valueOf(JitOption::ErrorLog)),
                  reinterpret_cast<size_t>(valueOf(JitOption::ErrorLogBytes)), "%s", error.what());
    return ptx::invalidPtx;
  }
}

CuResult cuModuleUnload(Handle module) {
  return modules.remove_if([&](ptx::Module &each) { return &each == module; }) ? ok : invalidValue;
}

CuResult cuModuleGetFunction(Handle *function, Handle module, const char *name) {
  auto &kernels = static_cast<ptx::Module *>(module)->kernels;
  return kernels.contains(name) ? give(function, &kernels[name]) : notFound;
}

CuResult cuFuncGetAttribute(int *value, FunctionAttribute attribute, Handle function) {
  const auto &kernel = *static_cast<ptx::Kernel *>(function);
  return attribute == FunctionAttribute::MaxThreads
             ? give(value, std::min<int64_t>(kernel.maxThreads, 1024))
             : give(value, attribute == FunctionAttribute::SharedBytes ? kernel.sharedBytes : 0);
}

CuResult cuFuncSetAttribute(Handle function, FunctionAttribute attribute, int value) {
  std::scoped_lock lock(mutex);
  return attribute == FunctionAttribute::MaxDynamicSharedBytes
             ? give(&dynamicSharedBytes[function], value)
             : invalidValue;
}

CuResult cuMemAlloc_v2(void **allocated, size_t bytes) { return allocate(allocated, bytes, false); }
CuResult cuMemAllocManaged(void **allocated, size_t bytes, unsigned) {
  return allocate(allocated, bytes, true);
}
CuResult cuMemAllocHost_v2(void **allocated, size_t bytes) {
  std::scoped_lock lock(mutex);
  return hasContext ? give(allocated, memory.allocate(bytes, true)) : invalidContext;
}
CuResult cuMemFreeHost(void *allocated) { return cuMemFree_v2(allocated); }
CuResult cuMemPrefetchAsync(const void *start, size_t bytes, int, Handle) {
  std::scoped_lock lock(mutex);
  return memory.holds(static_cast<char *>(const_cast<void *>(start)), bytes) ? ok : invalidValue;
}
CuResult cuMemFree_v2(void *allocated) {
  std::scoped_lock lock(mutex);
  return memory.release(allocated) ? ok : invalidValue;
}

CuResult cuMemcpyAsync(void *to, const void *from, size_t bytes, Handle stream) {
  std::scoped_lock lock(mutex);
  return enqueue(stream, [=] { memory.unlockedFor([&] { return std::memcpy(to, from, bytes); }); });
}
CuResult cuMemcpy(void *to, const void *from, size_t bytes) {
  return cuMemcpyAsync(to, from, bytes, nullptr);
}

CuResult cuStreamCreate(Handle *stream, unsigned flags) {
  return flags == nonBlockingStream ? give(stream, new Stream) : invalidValue;
}
CuResult cuStreamDestroy_v2(Handle stream) {
  std::scoped_lock lock(mutex);
  delete static_cast<Stream *>(stream);
  return ok;
}
/// As in NVIDIA's driver, a wait for an event that has not been recorded does nothing.
CuResult cuStreamWaitEvent(Handle stream, Handle event, unsigned) {
  std::scoped_lock lock(mutex);
  return enqueue(stream, [] {}, static_cast<Event *>(event)->record);
}

CuResult cuEventCreate(Handle *event, unsigned) {
  return hasContext ? give(event, new Event) : invalidContext;
}
CuResult cuEventDestroy_v2(Handle event) {
  std::scoped_lock lock(mutex);
  delete static_cast<Event *>(event);
  return ok;
}
CuResult cuEventRecord(Handle handle, Handle stream) {
  std::scoped_lock lock(mutex);
  Event &event = *static_cast<Event *>(handle);
  event.time = std::make_shared<std::chrono::steady_clock::time_point>();
  CuResult result =
      enqueue(stream, [time = event.time] { *time = std::chrono::steady_clock::now(); });
  event.record = stream ? static_cast<Stream *>(stream)->last : nullptr;
  return result;
}
CuResult cuEventSynchronize(Handle event) {
  std::scoped_lock lock(mutex);
  deferred.finish(static_cast<Event *>(event)->record);
  return lastFault ? lastFault->code : ok;
}
CuResult cuEventElapsedTime(float *milliseconds, Handle start, Handle end) {
  std::scoped_lock lock(mutex);
  std::array events{static_cast<Event *>(start), static_cast<Event *>(end)};
  for (const Event *event : events)
    if (!event->time || (event->record && !event->record->isDone()))
      return notReady;
  std::chrono::duration<float, std::milli> time = *events[1]->time - *events[0]->time;
  return give(milliseconds, time.count());
}

CuResult cuLaunchKernel(Handle function, unsigned gridX, unsigned gridY, unsigned gridZ,
                        unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                        Handle stream, void *const *arguments, void **) {
  std::scoped_lock lock(mutex);
  const auto &kernel = *static_cast<ptx::Kernel *>(function);
  if (sharedBytes > std::max(sharedBytesWithoutAsking, dynamicSharedBytes[function]))
    return invalidValue;
  std::vector<std::string> values;
  for (std::span<char> parameter : kernel.parameters)
    values.emplace_back(static_cast<const char *>(*arguments++), parameter.size());
  return enqueue(stream, [=, &kernel] {
    for (size_t at = 0; at < values.size(); ++at)
      std::ranges::copy(values[at], kernel.parameters[at].begin());
    memory.unlockedFor([&] {
      try {
        ptx::run(kernel, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, isGlobalMemory);
      } catch (const ptx::Fault &fault) {
        lastFault = fault;
      }
      return ok;
    });
  });
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
