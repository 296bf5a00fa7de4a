#pragma once

#include "core/runtime/LaunchLog.h"
#include "core/runtime/Queues.h"
#include "core/runtime/RegionThreads.h"

#include <deque>
#include <functional>
#include <map>
#include <memory_resource>
#include <mutex>
#include <span>

namespace passlight::runtime {

/// An error for an action that the program's semantics forbid, on any device.
struct ProgramFault : RunError {
  ProgramFault(const std::string &message, int64_t line)
      : RunError(message), sourceLine(static_cast<int>(line)) {}

  /// The line of the op in the user's file, or zero.
  int sourceLine;
};

/// A memref as compiled code passes it. `rank` sizes and then `rank` strides follow it in memory.
struct MemRefDescriptor {
  char *allocated;
  char *aligned;
  int64_t offset;

  int64_t size(int64_t dimension) const { return (&offset)[1 + dimension]; }
  int64_t stride(int64_t rank, int64_t dimension) const { return size(rank + dimension); }
};

struct UnrankedMemRef {
  int64_t rank;
  const MemRefDescriptor *descriptor;
};

/// Calls `visit(to, from, bytes)` for each range of elements that is contiguous in both memrefs.
void forEachContiguousRange(int64_t elementBytes, int64_t rank, const MemRefDescriptor &from,
                            const MemRefDescriptor &to,
                            const std::function<void(char *, const char *, size_t)> &visit);

/// One run of a bundle: its memory and its times. Compiled code reaches it through HostApi.cpp.
///
/// A copy, a fill or a launch may be given a stream. It then starts after the stream's token,
/// leaves its own token there, and is not waited for.
class Execution {
public:
  Execution(Device &device, const Manifest &manifest);
  /// Frees what the program did not.
  ~Execution();

  static Execution &current() { return *running; }

  /// Compiled code cannot be unwound, so errors under it go to this handler, which must not return.
  static inline std::function<void(const std::exception &)> onError;

  /// Runs and times the entry function, and then waits for all that it has left running.
  void runEntry(const std::function<void()> &entry);

  void *allocateOnHost(size_t bytes, size_t alignment);
  /// Allocates host-shared memory for an argument, which is not timed as the program's work.
  void *allocateHostShared(size_t bytes);
  void *allocateOnDevice(int64_t site, int64_t bytes, bool hostShared);
  /// Returns zeroed memory that lasts as long as the run, for a stream, an event or an async value.
  void *allocateCell(size_t bytes);
  /// Frees the memory for the op at that line, once the asynchronous ops that use it have ended.
  /// Throws ProgramFault if it is not allocated.
  void release(void *memory, int64_t sourceLine = 0);
  /// Notes that an asynchronous op uses the allocation around the address.
  void keepUntil(const void *address, Token token);
  bool isAllocated(const void *memory) const;
  void copy(int64_t site, int64_t elementBytes, int64_t rank, const MemRefDescriptor &from,
            const MemRefDescriptor &to, Token *stream = nullptr);
  void fill(int64_t site, std::span<const char> element, int64_t rank, const MemRefDescriptor &to,
            Token *stream = nullptr);
  /// Copies from any memory to the host's, without timing the copy.
  void read(void *to, const void *from, size_t bytes);
  void launch(int64_t site, size_t kernel, const LaunchSizes &sizes, void *const *arguments,
              Token *stream = nullptr);

  /// Returns a token for all that has been put on an OpenACC queue, or on any if none is named.
  Token tailOf(std::optional<int64_t> queue);
  void setTail(int64_t queue, Token token);

  Recording recording;
  Queues queues{recording};
  RegionThreads regions{recording};
  /// The log that records each launch, or null.
  LaunchLog *launches = nullptr;
  /// If this is set, it takes the place of each launch.
  std::function<void(int64_t site, size_t kernel, const LaunchSizes &, void *const *arguments)>
      profileLaunch;
  /// Whether copies and fills are left out, because nothing depends on the values in buffers.
  bool skipsData = false;
  /// Whether freed blocks are kept for a while, so that a second free cannot hit a new block.
  bool quarantines = false;
  /// Whether new device memory holds zeros, as a GPU's new pages do. Some of Intel's tests count on
  /// it.
  bool zeroesDeviceMemory = false;
  /// The number of buffers that the program has had filled with random values, which seeds the
  /// next.
  uint32_t randomFills = 0;

private:
  struct Block {
    void *memory;
    size_t bytes;
    bool onDevice;
    /// A token for all the asynchronous ops that have used the block.
    Token lastUse = 0;
  };

  using CopyFn = std::function<void(char *to, const char *from, size_t bytes)>;
  using Addresses = std::span<const void *const>;

  /// A copy or a fill, which consists of the contiguous copies that `forEachCopy` lists.
  struct Transfer {
    int64_t site;
    const void *from;
    const void *to;
    std::function<void(const CopyFn &)> forEachCopy;
    std::shared_ptr<const void> pattern;
  };

  void *track(Block block);
  void deallocate(Block block);
  void recycle(Block block);
  Block *blockAround(const void *address);
  bool isOnDevice(const void *address);
  void measure(int64_t site, Track track, const std::function<DeviceTime()> &work);
  bool isAlone() const { return queues.areIdle() && regions.areIdle(); }
  Token dependenciesOf(const Token *stream, Addresses used);
  void enqueue(int64_t site, Token *stream, Addresses used,
               const std::function<Token(Token)> &start);
  void transfer(const Transfer &work, Token *stream);

  static inline Execution *running = nullptr;

  Device &device;
  const Manifest &manifest;
  /// Regions, and kernels on the CPU, may allocate from many threads. Queues calls recycle() under
  /// its own lock, so it must not be called under this one.
  mutable std::mutex mutex;
  std::map<const void *, Block> allocations;
  /// The line of the op that freed each address that has not been allocated again.
  std::map<const void *, int64_t> freedAt;
  std::deque<Block> quarantine;
  size_t quarantinedBytes = 0;
  std::pmr::monotonic_buffer_resource cells;
  /// This lock makes reading and replacing a token one step, and comes before all the others.
  std::mutex tokenMutex;
  std::map<int64_t, Token> queueTails;
};

} // namespace passlight::runtime
