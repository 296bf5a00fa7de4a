#pragma once

#include "core/runtime/Device.h"
#include "core/runtime/WorkerThread.h"
#include "core/runtime/cuda/Driver.h"

namespace passlight::runtime::cuda {

/// A CUDA stream for each Queue, with a thread that feeds it. A copy from or to pageable memory may
/// block its caller until the stream gets to it, and the program's own thread must go on meanwhile.
class Streams : boost::noncopyable {
public:
  explicit Streams(Handle context) : context(context) {}

  /// Has `submit` put a command on the queue's stream, between two events and after those of
  /// `after`. `what` names the command in errors. Only one thread may call this at a time.
  std::shared_ptr<Event> start(Queue queue, const Events &after, std::string what,
                               std::function<void(Handle stream)> submit);

private:
  /// An event whose time the host knows, from which the others are measured.
  struct Origin {
    OwnedHandle event;
    HostClock::time_point time;
  };
  struct StreamEvent;

  struct Stream {
    OwnedHandle handle{nullptr, Driver::get().cuStreamDestroy};
    WorkerThread feeder;
  };

  void renewOrigin();

  const Driver &cu = Driver::get();
  Handle context;
  std::shared_ptr<const Origin> origin;
  std::array<Stream, queueCount> streams;
};

} // namespace passlight::runtime::cuda
