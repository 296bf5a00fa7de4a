#pragma once

#include "core/protocol/values/NpyFile.h"
#include "core/runtime/Execution.h"

namespace passlight::runtime {

/// A scalar or a memref in the slots that a bundle's entry reads and writes.
using EntrySlots = std::vector<int64_t>;

inline const MemRefDescriptor &asDescriptor(const int64_t *firstSlot) {
  return *reinterpret_cast<const MemRefDescriptor *>(firstSlot);
}

/// Returns the contents of each argument: as an "N=VALUE" says, or else generated from a fixed
/// seed. Throws InputError, and does so before it allocates if they exceed `memoryLimit` bytes.
/// Without `fillsBuffers`, a buffer gets its shape and no bytes.
std::vector<DenseArray> prepareArguments(const EntrySignature &entry,
                                         const std::vector<std::string> &assignments,
                                         int64_t memoryLimit = INT64_MAX, bool fillsBuffers = true);

/// Copies the array into fresh memory with the layout that `spec` asks for.
EntrySlots toSlots(const ValueSpec &spec, const DenseArray &array, Execution &execution);

/// Copies a value out of its slots. A buffer may be on the device.
DenseArray fromSlots(const ValueSpec &spec, const int64_t *slots, Execution &execution);

} // namespace passlight::runtime
