// The functions that instrumented code calls (see Instrumentation.h). All arguments have 64 bits.

#include "core/runtime/Sanitizer.h"

#include <bit>

using namespace passlight::runtime;

static Sanitizer &sanitizer() { return *Sanitizer::current(); }
static MemoryChecker &checker() { return sanitizer().checker; }

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void passlight_check_declare(size_t buffer, char *address, int64_t bytes) {
  sanitizer().declare(buffer, address, bytes);
}

void passlight_check_free(int64_t op, const char *address) {
  sanitizer().release(static_cast<OpId>(op), address);
}

void passlight_check_hand_out(const char *address) { sanitizer().markEscaped(address); }
void passlight_check_forget(const char *address) { sanitizer().untrack(address); }
void passlight_check_privatize(const char *address) { sanitizer().privatize(address); }
void passlight_check_share(const char *address) { sanitizer().setHostShared(address, true); }
void passlight_check_unshare(const char *address) { sanitizer().setHostShared(address, false); }
/// Names the op of the next call of the runtime, which may be a print, a wait or a block check.
void passlight_check_print(int64_t op) { sanitizer().callingOp = static_cast<OpId>(op); }

void passlight_check_block(uint64_t address, int64_t widthBytes, int64_t height, int64_t pitchBytes,
                           int64_t columnBytes) {
  sanitizer().checkBlock({address, widthBytes, height, pitchBytes, columnBytes});
}

void passlight_check_begin_async() { checker().waits.beginTask(); }
Token passlight_check_end_async() { return checker().waits.endTask(); }
void passlight_check_wait(Token token) { checker().waits.waitFor(token); }
void passlight_check_wait_for_all() { checker().waits.waitForAll(); }

void passlight_check_begin_dma(const void *tags, int64_t offset) {
  checker().waits.beginTask(DmaTag(tags, offset));
}

void passlight_check_end_dma() { checker().waits.endTask(); }

void passlight_check_wait_for_dma(const void *tags, int64_t offset) {
  checker().waits.waitFor(DmaTag(tags, offset));
}

void passlight_check_begin_loop(int64_t op) { checker().beginLoop(static_cast<OpId>(op)); }
void passlight_check_iteration(int64_t op) { checker().beginIteration(static_cast<OpId>(op)); }
void passlight_check_end_loop(int64_t op) { checker().endLoop(static_cast<OpId>(op)); }

void passlight_check_loop_range(int64_t lower, int64_t upper, int64_t step) {
  checker().addLoopRange({lower, step, step > 0 ? (upper - lower + step - 1) / step : 1});
}

void passlight_check_index(int64_t op, int64_t dimension, int64_t index, int64_t size) {
  sanitizer().reportIndex(static_cast<OpId>(op), dimension, index, size);
}

char *passlight_check_access(int64_t op, const char *base, char *address, int64_t bytes,
                             int64_t mode) {
  return sanitizer().access(static_cast<OpId>(op), base, address, bytes,
                            static_cast<AccessMode>(mode));
}

char *passlight_check_lanes(int64_t op, const char *base, char *address, int64_t laneBytes,
                            int64_t mode, uint64_t mask) {
  char *result = address;
  for (; mask != 0; mask &= mask - 1) {
    char *lane = address + std::countr_zero(mask) * laneBytes;
    if (char *allowed = passlight_check_access(op, base, lane, laneBytes, mode); allowed != lane)
      result = allowed;
  }
  return result;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
