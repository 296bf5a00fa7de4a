#include "core/runtime/Execution.h"

#include "core/runtime/HostMemory.h"
#include "core/runtime/Sanitizer.h"
#include "core/runtime/Variant.h"

#include <cstring>

namespace passlight::runtime {

void forEachContiguousRange(int64_t elementBytes, int64_t rank, const MemRefDescriptor &from,
                            const MemRefDescriptor &to,
                            const std::function<void(char *, const char *, size_t)> &visit) {
  int64_t outer = rank;
  int64_t length = 1;
  for (; outer > 0; length *= from.size(--outer))
    if (from.size(outer - 1) != 1 &&
        (from.stride(rank, outer - 1) != length || to.stride(rank, outer - 1) != length))
      break;
  int64_t ranges = length > 0 ? 1 : 0;
  for (int64_t dimension = 0; dimension < outer; ++dimension)
    ranges *= from.size(dimension);

  for (int64_t range = 0; range < ranges; ++range) {
    int64_t source = from.offset;
    int64_t target = to.offset;
    for (int64_t dimension = outer - 1, rest = range; dimension >= 0; --dimension) {
      int64_t index = rest % from.size(dimension);
      rest /= from.size(dimension);
      source += index * from.stride(rank, dimension);
      target += index * to.stride(rank, dimension);
    }
    visit(to.aligned + target * elementBytes, from.aligned + source * elementBytes,
          length * elementBytes);
  }
}

Execution::Execution(Device &device, const Manifest &manifest)
    : recording(manifest.sites.size()), device(device), manifest(manifest) {
  PASSLIGHT_ASSERT(!running, "only one execution exists at a time");
  running = this;
}

Execution::~Execution() {
  for (const auto &[address, block] : allocations)
    deallocate(block);
  for (Block block : quarantine)
    deallocate(block);
  running = nullptr;
}

void Execution::runEntry(const std::function<void()> &entry) {
  recording.measureEntry([&] {
    entry();
    try {
      regions.waitForAll();
      queues.waitForAll();
    } catch (const std::exception &error) {
      onError(error);
    }
  });
}

void Execution::measure(int64_t site, Track track, const std::function<DeviceTime()> &work) {
  setRunningSite(site);
  recording.measure(site, track, work);
  setRunningSite(0);
}

void *Execution::track(Block block) {
  if (!block.onDevice || device.isHost())
    fillUndefined(block.memory, block.bytes);
  std::scoped_lock lock(mutex);
  allocations[block.memory] = block;
  freedAt.erase(block.memory);
  return block.memory;
}

void Execution::deallocate(Block block) {
  block.onDevice ? device.release(block.memory) : freeHostMemory(block.memory);
}

void *Execution::allocateOnHost(size_t bytes, size_t alignment) {
  void *memory =
      allocateHostMemory(std::max<size_t>(bytes, 1), std::max(alignment, allocationAlignment));
  if (!memory)
    throw RunError("cannot allocate " + std::to_string(bytes) + " bytes of host memory");
  return track({memory, bytes, false});
}

void *Execution::allocateHostShared(size_t bytes) {
  return track({device.allocate(bytes, /*hostShared=*/true), bytes, true});
}

void *Execution::allocateOnDevice(int64_t site, int64_t bytes, bool hostShared) {
  void *memory = nullptr;
  measure(site, Track::Host, [&] {
    if (bytes < 0)
      throw RunError("an allocation has a negative size");
    memory = device.allocate(std::max<size_t>(bytes, 1), hostShared);
    return std::nullopt;
  });
  if (zeroesDeviceMemory)
    std::memset(memory, 0, std::min<size_t>(bytes, maxFilledBytes));
  return track({memory, static_cast<size_t>(bytes), true});
}

void *Execution::allocateCell(size_t bytes) {
  std::scoped_lock lock(mutex);
  return std::memset(cells.allocate(bytes, alignof(Token)), 0, bytes);
}

void Execution::release(void *memory, int64_t sourceLine) {
  if (!memory)
    return;
  std::unique_lock lock(mutex);
  auto entry = allocations.extract(memory);
  if (!entry) {
    auto earlier = freedAt.find(memory);
    if (earlier == freedAt.end())
      throw ProgramFault("invalid free: the program frees memory that it did not allocate, such as "
                         "that of an alloca or a global",
                         sourceLine);
    throw ProgramFault(
        "double free: the program frees a buffer twice" +
            (earlier->second > 0 ? ", first at line " + std::to_string(earlier->second) : ""),
        sourceLine);
  }
  if (quarantines)
    freedAt[memory] = sourceLine;
  lock.unlock();
  Block block = entry.mapped();
  if (block.lastUse == 0)
    return recycle(block);
  queues.releaseAfter(block.lastUse, block.bytes, [this, block] { recycle(block); });
}

void Execution::recycle(Block block) {
  if (!block.onDevice || device.isHost())
    fillUndefined(block.memory, block.bytes);
  if (!quarantines)
    return deallocate(block);

  constexpr size_t maxBlocks = 4096;
  constexpr size_t maxBytes = 64 << 20;
  std::scoped_lock lock(mutex);
  quarantine.push_back(block);
  quarantinedBytes += block.bytes;
  for (; quarantine.size() > maxBlocks || quarantinedBytes > maxBytes; quarantine.pop_front()) {
    quarantinedBytes -= quarantine.front().bytes;
    deallocate(quarantine.front());
  }
}

bool Execution::isAllocated(const void *memory) const {
  std::scoped_lock lock(mutex);
  return allocations.contains(memory);
}

/// The caller holds the lock.
Execution::Block *Execution::blockAround(const void *address) {
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin())
    return nullptr;
  Block &block = std::prev(after)->second;
  return address <= static_cast<char *>(block.memory) + block.bytes ? &block : nullptr;
}

bool Execution::isOnDevice(const void *address) {
  std::scoped_lock lock(mutex);
  Block *block = blockAround(address);
  return block && block->onDevice;
}

void Execution::keepUntil(const void *address, Token token) {
  std::scoped_lock tokenLock(tokenMutex);
  token = queues.join(token, dependenciesOf(nullptr, {&address, 1}));
  std::scoped_lock lock(mutex);
  if (Block *block = blockAround(address))
    block->lastUse = token;
}

Token Execution::tailOf(std::optional<int64_t> queue) {
  std::scoped_lock lock(tokenMutex);
  if (queue)
    return queueTails[*queue];
  Token all = 0;
  for (auto [number, tail] : queueTails)
    all = queues.join(all, tail);
  return all;
}

void Execution::setTail(int64_t queue, Token token) {
  std::scoped_lock lock(tokenMutex);
  queueTails[queue] = queues.join(queueTails[queue], token);
}

/// Returns the token after which an op starts. One without a stream follows the asynchronous ops
/// that use its buffers, as it would on CUDA's default stream, which many programs count on.
Token Execution::dependenciesOf(const Token *stream, Addresses used) {
  if (stream)
    return *stream;
  Token all = 0;
  for (const void *address : used) {
    std::unique_lock lock(mutex);
    Block *block = blockAround(address);
    Token lastUse = block ? block->lastUse : 0;
    lock.unlock();
    all = queues.join(all, lastUse);
  }
  return all;
}

/// Has `start` put an op on a queue, and waits for it if there is no stream.
void Execution::enqueue(int64_t site, Token *stream, Addresses used,
                        const std::function<Token(Token)> &start) {
  setRunningSite(site);
  Token token = start(dependenciesOf(stream, used));
  setRunningSite(0);
  if (!stream)
    return queues.wait(token);
  *stream = token;
  for (const void *address : used)
    keepUntil(address, token);
}

void Execution::transfer(const Transfer &work, Token *stream) {
  if (skipsData)
    return;
  bool isFromDevice = isOnDevice(work.from);
  bool isToDevice = isOnDevice(work.to);
  bool needsDevice = !device.isHost() && (isFromDevice || isToDevice);
  bool isOnlyWork = !stream && isAlone();
  std::array used{work.from, work.to};

  if (!isOnlyWork && (needsDevice || (stream && device.isHost()))) {
    Track track = isFromDevice == isToDevice ? Track::Copy
                  : isToDevice               ? Track::CopyIn
                                             : Track::CopyOut;
    return enqueue(work.site, stream, used, [&](Token token) {
      bool continuesOp = false;
      work.forEachCopy([&](char *to, const char *from, size_t bytes) {
        token = queues.start({work.site, track, std::exchange(continuesOp, true), work.pattern},
                             token, [&](Queue queue, const Events &after) {
                               return device.startCopy(queue, after, to, from, bytes);
                             });
      });
      return token;
    });
  }

  if (!isOnlyWork)
    queues.wait(dependenciesOf(stream, used));
  // Beside other work, a copy that the host makes itself would collide with it in the copies' lane.
  measure(work.site, isOnlyWork ? Track::Copy : Track::Host, [&] {
    // The total becomes unknown if the device gives no time for a part.
    DeviceTime total = needsDevice ? DeviceTime(0) : std::nullopt;
    work.forEachCopy([&](char *to, const char *from, size_t bytes) {
      if (!needsDevice)
        return void(std::memmove(to, from, bytes));
      DeviceTime time = device.copy(to, from, bytes);
      total = total && time ? DeviceTime(*total + *time) : std::nullopt;
    });
    return total;
  });
}

static int64_t elementCountOf(int64_t rank, const MemRefDescriptor &buffer) {
  int64_t count = 1;
  for (int64_t dimension = 0; dimension < rank; ++dimension)
    count *= buffer.size(dimension);
  return count;
}

void Execution::copy(int64_t site, int64_t elementBytes, int64_t rank, const MemRefDescriptor &from,
                     const MemRefDescriptor &to, Token *stream) {
  if (Sanitizer *sanitizer = Sanitizer::current();
      sanitizer && !sanitizer->copy(site, elementBytes, rank, from, to))
    return;
  recording.addBytes(site, elementCountOf(rank, from) * elementBytes);
  auto forEachCopy = [&](const CopyFn &copy) {
    forEachContiguousRange(elementBytes, rank, from, to, copy);
  };
  transfer({site, from.aligned, to.aligned, std::ref(forEachCopy)}, stream);
}

void Execution::fill(int64_t site, std::span<const char> element, int64_t rank,
                     const MemRefDescriptor &to, Token *stream) {
  if (Sanitizer *sanitizer = Sanitizer::current();
      sanitizer && !sanitizer->fill(site, std::ssize(element), rank, to))
    return;
  recording.addBytes(site, elementCountOf(rank, to) * std::ssize(element));
  // Only this many bytes are copied from the host. The rest is filled by doubling them.
  constexpr size_t seedBytes = 64 << 10;
  auto pattern = std::make_shared<std::string>();
  auto forEachCopy = [&](const CopyFn &copy) {
    // All ranges are of one size, so the pattern does not move once the first has been copied.
    auto fillRange = [&](char *target, const char *, size_t bytes) {
      while (pattern->size() < std::min(bytes, seedBytes))
        pattern->append(element.data(), element.size());
      copy(target, pattern->data(), pattern->size());
      for (size_t done = pattern->size(); done < bytes; done *= 2)
        copy(target + done, target, std::min(done, bytes - done));
    };
    forEachContiguousRange(std::ssize(element), rank, to, to, fillRange);
  };
  transfer({site, to.aligned, to.aligned, std::ref(forEachCopy), pattern}, stream);
}

void Execution::read(void *to, const void *from, size_t bytes) {
  if (isOnDevice(from))
    device.copy(to, from, bytes);
  else
    std::memcpy(to, from, bytes);
}

static std::vector<const void *> pointersAmong(const KernelInfo &kernel, void *const *arguments) {
  std::vector<const void *> pointers;
  for (const KernelParameter &parameter : kernel.parameters) {
    if (parameter.kind == ParameterKind::Pointer)
      pointers.push_back(*static_cast<void **>(*arguments));
    arguments += parameter.kind != ParameterKind::Workgroup;
  }
  return pointers;
}

void Execution::launch(int64_t site, size_t kernel, const LaunchSizes &sizes,
                       void *const *arguments, Token *stream) {
  setRunningSite(site);
  if (std::min(std::ranges::min(sizes.grid), std::ranges::min(sizes.block)) < 0)
    throw RunError("a launch has a negative size");
  if (sizes.blockCount() == 0 || sizes.threadCount() == 0)
    return measure(site, Track::Kernel, [] { return 0; });
  const KernelInfo &info = manifest.kernels.at(kernel);
  if (profileLaunch) {
    profileLaunch(site, kernel, sizes, arguments);
    return setRunningSite(0);
  }
  std::vector<const void *> pointers = pointersAmong(info, arguments);
  if (!device.isHost() &&
      !std::ranges::all_of(pointers, [&](const void *each) { return isOnDevice(each); }))
    throw RunError("this kernel uses host memory, which the device cannot reach; run "
                   "insert-gpu-allocs{client-api=opencl} before gpu-kernel-outlining");
  if (std::scoped_lock lock(mutex); launches)
    launches->add(site, kernel, sizes, arguments);

  if (!info.prints && (stream || !isAlone()))
    return enqueue(site, stream, pointers, [&](Token token) {
      return queues.start({site}, token, [&](Queue queue, const Events &after) {
        return device.startLaunch(queue, after, kernel, sizes, arguments);
      });
    });
  // A kernel that prints is waited for, so that the program's output has the same order every time.
  queues.waitForAll();
  measure(site, Track::Kernel, [&] {
    Sanitizer *sanitizer = Sanitizer::current();
    if (sanitizer)
      sanitizer->beginKernel(site, sizes);
    DeviceTime time = device.launch(kernel, sizes, arguments);
    if (sanitizer)
      sanitizer->endKernel();
    return time;
  });
}

} // namespace passlight::runtime
