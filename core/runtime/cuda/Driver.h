#pragma once

// The part of CUDA's driver API that Passlight uses, declared here so that no toolkit is needed.

#include "core/Layers.h"

#include <cstddef>
#include <memory>
#include <string>

namespace passlight::runtime::cuda {

/// The driver's status code, in which zero is success.
using CuResult = int;
/// A context, module, function, event or stream.
using Handle = void *;
using OwnedHandle = std::unique_ptr<void, CuResult (*)(Handle)>;

// NOLINTBEGIN(performance-enum-size)
enum class DeviceAttribute : int {
  MaxThreads = 1,
  /// Each attribute for x is followed by those for y and z.
  MaxThreadsAlongX = 2,
  MaxBlocksAlongX = 5,
  MaxStaticSharedBytes = 8,
  Multiprocessors = 16,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  MaxSharedBytes = 97,
};

enum class FunctionAttribute : int {
  MaxThreads = 0,
  SharedBytes = 1,
  LocalBytes = 3,
  Registers = 4,
  MaxDynamicSharedBytes = 8,
};

enum class JitOption : int { ErrorLog = 5, ErrorLogBytes = 6 };
// NOLINTEND(performance-enum-size)

constexpr CuResult noDevice = 100;
constexpr unsigned attachToAllStreams = 1;
/// A stream with this flag does not wait for the default stream, nor that for it.
constexpr unsigned nonBlockingStream = 1;

// clang-format off
#define PASSLIGHT_CUDA_FUNCTIONS(X)                                                                \
  X(cuInit, , unsigned flags)                                                                      \
  X(cuDriverGetVersion, , int *version)                                                            \
  X(cuGetErrorString, , CuResult result, const char **text)                                          \
  X(cuDeviceGetCount, , int *count)                                                                \
  X(cuDeviceGet, , int *device, int ordinal)                                                       \
  X(cuDeviceGetName, , char *name, int size, int device)                                           \
  X(cuDeviceGetAttribute, , int *value, DeviceAttribute attribute, int device)                     \
  X(cuDevicePrimaryCtxRetain, , Handle *context, int device)                                       \
  X(cuDevicePrimaryCtxRelease, _v2, int device)                                                    \
  X(cuCtxSetCurrent, , Handle context)                                                             \
  X(cuCtxSynchronize, , void)                                                                      \
  X(cuModuleLoadDataEx, , Handle *module, const void *image, unsigned count, JitOption *options,   \
    void **values)                                                                                 \
  X(cuModuleUnload, , Handle module)                                                               \
  X(cuModuleGetFunction, , Handle *function, Handle module, const char *name)                      \
  X(cuFuncGetAttribute, , int *value, FunctionAttribute attribute, Handle function)                \
  X(cuFuncSetAttribute, , Handle function, FunctionAttribute attribute, int value)                 \
  X(cuMemAlloc, _v2, void **memory, size_t bytes)                                                  \
  X(cuMemAllocManaged, , void **memory, size_t bytes, unsigned flags)                              \
  X(cuMemAllocHost, _v2, void **memory, size_t bytes)                                              \
  X(cuMemFreeHost, , void *memory)                                                                 \
  X(cuMemPrefetchAsync, , const void *memory, size_t bytes, int device, Handle stream)             \
  X(cuMemFree, _v2, void *memory)                                                                  \
  X(cuMemcpy, , void *to, const void *from, size_t bytes)                                          \
  X(cuMemcpyAsync, , void *to, const void *from, size_t bytes, Handle stream)                      \
  X(cuStreamCreate, , Handle *stream, unsigned flags)                                              \
  X(cuStreamDestroy, _v2, Handle stream)                                                           \
  X(cuStreamWaitEvent, , Handle stream, Handle event, unsigned flags)                              \
  X(cuEventSynchronize, , Handle event)                                                            \
  X(cuEventCreate, , Handle *event, unsigned flags)                                                \
  X(cuEventDestroy, _v2, Handle event)                                                             \
  X(cuEventRecord, , Handle event, Handle stream)                                                  \
  X(cuEventElapsedTime, , float *milliseconds, Handle start, Handle end)                           \
  X(cuLaunchKernel, , Handle function, unsigned gridX, unsigned gridY, unsigned gridZ,             \
    unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes, Handle stream,        \
    void *const *arguments, void **extra)
// clang-format on

/// NVIDIA's driver, opened at run time so that Passlight works without it.
struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define PASSLIGHT_DECLARE(NAME, VERSION, ...) CuResult (*NAME)(__VA_ARGS__) = nullptr;
  PASSLIGHT_CUDA_FUNCTIONS(PASSLIGHT_DECLARE)
#undef PASSLIGHT_DECLARE

  /// Returns the driver. Throws RunError, with advice, if it is not installed or finds no GPU.
  static const Driver &get();

  /// Throws RunError, saying what `action` was, unless the result is a success.
  void check(CuResult result, const std::string &action) const;

  OwnedHandle createEvent() const;
  int64_t nanosecondsBetween(Handle firstEvent, Handle secondEvent) const;
};

} // namespace passlight::runtime::cuda
