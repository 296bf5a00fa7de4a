#include "core/runtime/Device.h"

#include "core/protocol/run/RunTables.h"
#include "core/support/Text.h"

#include <bit>
#include <cstring>
#include <fstream>
#include <sstream>

namespace passlight::runtime {

void LaunchLimits::check(const LaunchSizes &sizes, int64_t wantedBytes,
                         const std::string &deviceName) const {
  auto require = [&](int64_t wanted, int64_t limit, const std::string &what) {
    if (wanted > limit)
      throw LimitError("the launch has " + std::to_string(wanted) + " " + what + ", and " +
                       deviceName + " allows " + std::to_string(limit));
  };
  require(sizes.threadCount(), threads, "threads in a block");
  for (size_t axis = 0; axis < 3; ++axis) {
    require(sizes.block[axis], block[axis], std::string("threads along ") + "xyz"[axis]);
    require(sizes.grid[axis], grid[axis], std::string("blocks along ") + "xyz"[axis]);
  }
  require(wantedBytes, workgroupBytes, "bytes of workgroup memory");
}

std::string LaunchLimits::describe() const {
  return std::to_string(threads) + " threads in a block, " + describeSizes(grid) + " blocks, " +
         formatBytes(workgroupBytes) + " of workgroup memory";
}

int64_t LaunchSizes::totalWorkgroupBytes(const KernelInfo &kernel, int64_t alignment) const {
  int64_t bytes = 0;
  for (const KernelParameter &parameter : kernel.parameters)
    if (parameter.kind == ParameterKind::Workgroup)
      bytes += (bytesOf(parameter) + alignment - 1) / alignment * alignment;
  return bytes;
}

SavedArguments::SavedArguments(const KernelInfo &kernel, void *const *given) {
  std::vector<size_t> sizes;
  size_t room = 0;
  for (const KernelParameter &parameter : kernel.parameters)
    if (parameter.kind != ParameterKind::Workgroup)
      room += 2 * std::bit_ceil(sizes.emplace_back(parameter.bytes));
  storage.resize(room);
  void *next = storage.data();
  for (size_t bytes : sizes) {
    // A vector is aligned to its whole size.
    std::align(std::bit_ceil(bytes), bytes, next, room);
    addresses.push_back(std::memcpy(next, *given++, bytes));
    next = static_cast<char *>(next) + bytes;
    room -= bytes;
  }
}

std::string readBundleFile(const std::filesystem::path &file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream)
    throw RunError("cannot read " + file.string());
  return (std::ostringstream() << stream.rdbuf()).str();
}

} // namespace passlight::runtime
