#pragma once

#include "core/runtime/Device.h"

#include <span>

namespace passlight::runtime {

/// A launch's arguments, with workgroup memory of its own for the blocks that one core runs.
class BlockArguments : boost::noncopyable {
public:
  BlockArguments(const KernelInfo &kernel, const LaunchSizes &sizes, void *const *given) {
    memories.reserve(kernel.parameters.size());
    for (const KernelParameter &parameter : kernel.parameters) {
      if (parameter.kind != ParameterKind::Workgroup) {
        addresses.push_back(*given++);
        continue;
      }
      size_t bytes = sizes.bytesOf(parameter);
      memories.push_back(operator new(bytes, std::align_val_t(allocationAlignment)));
      addresses.push_back(static_cast<void *>(&memories.back()));
      workgroupMemory.emplace_back(static_cast<char *>(memories.back()), bytes);
    }
  }
  ~BlockArguments() {
    for (void *memory : memories)
      operator delete(memory, std::align_val_t(allocationAlignment));
  }

  std::vector<void *> addresses;
  std::vector<std::span<char>> workgroupMemory;

private:
  std::vector<void *> memories;
};

} // namespace passlight::runtime
