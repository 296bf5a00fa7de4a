#pragma once

#include "core/protocol/run/Bundle.h"
#include "core/runtime/cpu/ThreadIds.h"

#include <functional>

namespace passlight::runtime {

using KernelEntry = void(void *const *arguments, const ThreadIds *ids);

/// Runs each thread of a block as a fiber on this core, so that they can wait for each other at
/// barriers and subgroup ops. If some never arrive, the others go on, and the sanitizer is told.
/// `onPause` is called whenever no thread can go on and some have paused, which then go on. If it
/// returns false, the block ends there instead, and its threads must hold nothing that needs
/// freeing.
void runBlockAsFibers(const KernelInfo &kernel, KernelEntry *entry, void *const *arguments,
                      const ThreadIds &block, const std::function<bool()> &onPause = {});

/// The position of the running fiber among those of its block.
inline thread_local size_t runningFiber = 0;

/// Suspends the running fiber until `onPause` has been called.
void pauseFiber();

/// Returns whether the address is in the stack of the fiber at that position, on this core.
bool isOnFiberStack(size_t fiber, uintptr_t address);

} // namespace passlight::runtime
