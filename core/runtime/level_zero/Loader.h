#pragma once

#include "core/Layers.h"

#include <level_zero/ze_api.h>

#include <functional>
#include <memory>
#include <string>

namespace passlight::runtime {

constexpr const char *driverPackages =
    "intel-opencl-icd (on Debian 12) or libze-intel-gpu1 (on later releases)";

// clang-format off
#define PASSLIGHT_LEVEL_ZERO_FUNCTIONS(X)                                                          \
  X(zeInit) X(zeDriverGet) X(zeDeviceGet) X(zeDeviceGetProperties)                                 \
  X(zeDeviceGetComputeProperties) X(zeDeviceGetModuleProperties)                                   \
  X(zeDeviceGetCommandQueueGroupProperties) X(zeContextCreate) X(zeContextDestroy)                 \
  X(zeCommandListCreateImmediate) X(zeCommandListDestroy) X(zeCommandListAppendMemoryCopy)         \
  X(zeCommandListAppendLaunchKernel) X(zeEventPoolCreate) X(zeEventPoolDestroy) X(zeEventCreate)   \
  X(zeEventDestroy) X(zeEventHostSynchronize) X(zeEventHostReset) X(zeEventQueryKernelTimestamp)   \
  X(zeMemAllocDevice) X(zeMemAllocShared) X(zeMemFree) X(zeModuleCreate) X(zeModuleDestroy)        \
  X(zeModuleBuildLogGetString) X(zeModuleBuildLogDestroy) X(zeKernelCreate) X(zeKernelDestroy)     \
  X(zeKernelSetGroupSize) X(zeKernelSetArgumentValue) X(zeKernelGetProperties)                     \
  X(zeDriverGetProperties) X(zeDriverGetExtensionProperties) X(zeCommandQueueCreate)               \
  X(zeCommandQueueDestroy) X(zeCommandQueueExecuteCommandLists) X(zeCommandQueueSynchronize)       \
  X(zeCommandListCreate) X(zeCommandListClose) X(zeDeviceGetGlobalTimestamps)
// clang-format on

/// The Level Zero loader, opened at run time so that Passlight works without it.
struct LevelZeroApi {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define PASSLIGHT_DECLARE(NAME) decltype(&::NAME) NAME = nullptr;
  PASSLIGHT_LEVEL_ZERO_FUNCTIONS(PASSLIGHT_DECLARE)
#undef PASSLIGHT_DECLARE

  /// Returns the loader's functions. Throws RunError if the loader is not installed.
  static const LevelZeroApi &get();
};

/// Throws RunError, saying what `action` was, unless the result is a success.
void check(ze_result_t result, const std::string &action);

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<ze_result_t(Handle)>>;

/// Calls a function whose last parameter receives a new handle.
template <typename Handle, typename Create, typename... Arguments>
Owned<Handle> create(const std::string &what, ze_result_t (*destroy)(Handle), Create function,
                     Arguments... arguments) {
  Handle handle = nullptr;
  check(function(arguments..., &handle), "create " + what);
  return {handle, destroy};
}

} // namespace passlight::runtime
