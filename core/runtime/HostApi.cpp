// The functions that core/codegen makes host code call. Exported bundles depend on their names and
// signatures, so those are part of the bundle format.

#include "core/runtime/Execution.h"

#include <cstring>

using namespace passlight;

template <typename Work>
static auto guarded(Work work) {
  try {
    return work(Execution::current());
  } catch (const std::exception &error) {
    Execution::onError(error);
    std::abort();
  }
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void *passlight_malloc(size_t bytes) {
  return guarded([&](Execution &run) { return run.allocateOnHost(bytes, 1); });
}

void *passlight_calloc(size_t count, size_t bytes) {
  return std::memset(passlight_malloc(count * bytes), 0, count * bytes);
}

void *passlight_aligned_alloc(size_t alignment, size_t bytes) {
  return guarded([&](Execution &run) { return run.allocateOnHost(bytes, alignment); });
}

void passlight_free(void *memory) {
  guarded([&](Execution &run) { run.release(memory); });
}

void *passlight_allocate(int64_t site, int64_t bytes, int64_t shared) {
  return guarded([&](Execution &run) { return run.allocateOnDevice(site, bytes, shared != 0); });
}

void passlight_release(void *memory) { passlight_free(memory); }

void passlight_copy(int64_t site, int64_t elementBytes, int64_t rank, const MemRefDescriptor *from,
                    const MemRefDescriptor *to) {
  guarded([&](Execution &run) { run.copy(site, elementBytes, rank, *from, *to); });
}

void passlight_fill(int64_t site, int64_t elementBytes, int64_t rank, const char *element,
                    const MemRefDescriptor *to) {
  guarded([&](Execution &run) { run.fill(site, {element, element + elementBytes}, rank, *to); });
}

void passlight_launch(int64_t site, int64_t kernel, const LaunchSizes *sizes,
                      void *const *arguments) {
  guarded([&](Execution &run) { run.launch(site, kernel, *sizes, arguments); });
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
