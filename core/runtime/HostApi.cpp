// The functions that compiled host code calls. Exported bundles depend on their names and
// signatures, so those are part of the bundle format.

#include "core/protocol/run/RunVariant.h"
#include "core/runtime/Sanitizer.h"
#include "core/runtime/StackOverflow.h"

#include <cstring>

using namespace passlight::runtime;

/// This lock lets only the first thread report, if several fail at once.
static std::mutex firstFailure;

template <typename Work>
static auto guarded(Work work) {
  try {
    return work(Execution::current());
  } catch (const std::exception &error) {
    firstFailure.lock();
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

void passlight_free_at(void *memory, int64_t sourceLine) {
  guarded([&](Execution &run) { run.release(memory, sourceLine); });
}

void passlight_abort_at(void *, int64_t sourceLine) {
  guarded([&](Execution &) {
    throw ProgramFault("the program aborts, as when an assertion fails; its output may say why",
                       sourceLine);
  });
}

void passlight_alloca(uint64_t bytes, int64_t sourceLine) { noteAlloca(bytes, sourceLine); }

void passlight_undefined(int64_t kind, int64_t sourceLine) {
  constexpr std::array descriptions{
      "an assertion fails", "an index or a size is out of bounds", "a loop's step is not positive",
      "an integer division is by zero or overflows",
      "poison is used, from an overflow, a shift, a conversion or a fast-math flag"};
  static_assert(descriptions.size() == static_cast<size_t>(UndefinedBehavior::Poison) + 1);
  guarded([&](Execution &) { throw ProgramFault(descriptions.at(kind), sourceLine); });
}

void *passlight_allocate(int64_t site, int64_t bytes, int64_t hostShared) {
  return guarded(
      [&](Execution &run) { return run.allocateOnDevice(site, bytes, hostShared != 0); });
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

// The asynchronous forms take a stream first. The compiler keeps a token of the gpu dialect in one.

void passlight_start_copy(Token *stream, int64_t site, int64_t elementBytes, int64_t rank,
                          const MemRefDescriptor *from, const MemRefDescriptor *to) {
  guarded([&](Execution &run) { run.copy(site, elementBytes, rank, *from, *to, stream); });
}

void passlight_start_fill(Token *stream, int64_t site, int64_t elementBytes, int64_t rank,
                          const char *element, const MemRefDescriptor *to) {
  guarded([&](Execution &run) {
    run.fill(site, {element, element + elementBytes}, rank, *to, stream);
  });
}

void passlight_start_launch(Token *stream, int64_t site, int64_t kernel, const LaunchSizes *sizes,
                            void *const *arguments) {
  guarded([&](Execution &run) { run.launch(site, kernel, *sizes, arguments, stream); });
}

/// Delays the free of the memory until the stream has done what it has been given so far.
void passlight_start_keep(Token *stream, void *memory) {
  guarded([&](Execution &run) { run.keepUntil(memory, stream ? *stream : 0); });
}

Token passlight_join(Token first, Token second) {
  return guarded([&](Execution &run) { return run.queues.join(first, second); });
}

void passlight_wait(Token token) {
  guarded([&](Execution &run) { run.queues.wait(token); });
}

void *passlight_cell(size_t bytes) {
  return guarded([&](Execution &run) { return run.allocateCell(bytes); });
}

// The streams and events of MLIR's GPU runtime wrappers each hold a token. A null stream is
// synchronous. None is destroyed, since gpu-to-llvm does that to a token that may be used again.

void *mgpuStreamCreate() { return passlight_cell(sizeof(Token)); }
void *mgpuEventCreate() { return passlight_cell(sizeof(Token)); }
void mgpuStreamDestroy(Token *) {}
void mgpuEventDestroy(Token *) {}
void mgpuStreamSynchronize(const Token *stream) { passlight_wait(stream ? *stream : 0); }
void mgpuEventSynchronize(const Token *event) { passlight_wait(*event); }
void mgpuEventRecord(Token *event, const Token *stream) { *event = stream ? *stream : 0; }

void mgpuStreamWaitEvent(Token *stream, const Token *event) {
  if (stream)
    *stream = passlight_join(*stream, *event);
  else
    passlight_wait(*event);
}

// OpenACC's queues, which acc-to-gpu-launch calls. A sanitized program's tokens are the checker's.

Token passlight_queue_tail(int64_t queue) {
  if (Sanitizer *sanitizer = Sanitizer::current())
    return sanitizer->checker.waits.tailOf(queue);
  return guarded([&](Execution &run) { return run.tailOf(queue); });
}

Token passlight_all_queue_tails() {
  if (Sanitizer *sanitizer = Sanitizer::current())
    return sanitizer->checker.waits.tailOfAllQueues();
  return guarded([&](Execution &run) { return run.tailOf(std::nullopt); });
}

void passlight_set_queue_tail(int64_t queue, Token token) {
  if (Sanitizer *sanitizer = Sanitizer::current())
    return sanitizer->checker.waits.setTail(queue, token);
  guarded([&](Execution &run) { run.setTail(queue, token); });
}

// The async dialect.

/// Starts a region, which gets a copy of the frame with the values that it captures.
Token passlight_execute(int64_t site, void (*body)(const char *), const char *frame, size_t bytes,
                        int64_t isInOrder) {
  return guarded([&](Execution &run) {
    return run.regions.start(
        site, [body, copy = std::string(frame, bytes)] { body(copy.data()); }, isInOrder != 0);
  });
}

Token passlight_create_group() {
  return guarded([&](Execution &run) { return run.regions.createGroup(); });
}

void passlight_add_to_group(Token group, Token token) {
  guarded([&](Execution &run) { run.regions.addToGroup(group, token); });
}

void passlight_await(Token token) {
  guarded([&](Execution &run) { run.regions.wait(token); });
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
