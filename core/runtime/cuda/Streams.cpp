#include "core/runtime/cuda/Streams.h"

namespace passlight::runtime::cuda {

struct Streams::StreamEvent : Event {
  StreamEvent(Handle context, std::shared_ptr<const Origin> origin, std::string what)
      : context(context), origin(std::move(origin)), what(std::move(what)) {}

  /// The driver takes an event that has not been recorded yet for one that has come.
  void waitUntilRecorded() const { std::shared_future(recorded).get(); }

  void wait() override {
    waitUntilRecorded();
    cu.check(cu.cuCtxSetCurrent(context), "use the context");
    cu.check(cu.cuEventSynchronize(end.get()), "finish " + what);
  }

  std::optional<TimeInterval> interval() override {
    using std::chrono::nanoseconds;
    auto began =
        origin->time + nanoseconds(cu.nanosecondsBetween(origin->event.get(), start.get()));
    return {{began, began + nanoseconds(cu.nanosecondsBetween(start.get(), end.get()))}};
  }

  const Driver &cu = Driver::get();
  Handle context;
  std::shared_ptr<const Origin> origin;
  std::string what;
  OwnedHandle start = cu.createEvent();
  OwnedHandle end = cu.createEvent();
  std::shared_future<void> recorded;
};

/// The driver gives times as floats, so an origin serves for only a second.
void Streams::renewOrigin() {
  if (origin && HostClock::now() - origin->time < std::chrono::seconds(1))
    return;
  OwnedHandle event = cu.createEvent();
  cu.check(cu.cuEventRecord(event.get(), nullptr), "read the device's clock");
  cu.check(cu.cuEventSynchronize(event.get()), "read the device's clock");
  origin = std::make_shared<Origin>(Origin{std::move(event), HostClock::now()});
}

std::shared_ptr<Event> Streams::start(Queue queue, const Events &after, std::string what,
                                      std::function<void(Handle)> submit) {
  Stream &stream = streams[static_cast<size_t>(queue)];
  if (Handle created = nullptr; !stream.handle) {
    cu.check(cu.cuStreamCreate(&created, nonBlockingStream), "create a stream");
    stream.handle.reset(created);
  }
  renewOrigin();
  auto event = std::make_shared<StreamEvent>(context, origin, std::move(what));
  event->recorded = stream.feeder.post(
      [this, event, after, on = stream.handle.get(), submit = std::move(submit)] {
        std::string action = "start " + event->what;
        cu.check(cu.cuCtxSetCurrent(context), action);
        for (const std::shared_ptr<Event> &each : after) {
          const auto &earlier = static_cast<const StreamEvent &>(*each);
          earlier.waitUntilRecorded();
          cu.check(cu.cuStreamWaitEvent(on, earlier.end.get(), 0), action);
        }
        cu.check(cu.cuEventRecord(event->start.get(), on), action);
        submit(on);
        cu.check(cu.cuEventRecord(event->end.get(), on), action);
      });
  return event;
}

} // namespace passlight::runtime::cuda
