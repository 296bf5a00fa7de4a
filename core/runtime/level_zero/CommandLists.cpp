#include "core/runtime/level_zero/CommandLists.h"

namespace passlight::runtime {

ze_command_queue_desc_t describeEngineOf(Queue queue, const FoundDevice &found) {
  const LevelZeroApi &ze = LevelZeroApi::get();
  uint32_t count = 0;
  check(ze.zeDeviceGetCommandQueueGroupProperties(found.device, &count, nullptr), "list queues");
  std::vector<ze_command_queue_group_properties_t> groups(
      count, {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES});
  check(ze.zeDeviceGetCommandQueueGroupProperties(found.device, &count, groups.data()),
        "list queues");
  std::vector<ze_command_queue_desc_t> computeEngines;
  std::vector<ze_command_queue_desc_t> copyEngines;
  for (uint32_t ordinal = 0; ordinal < count; ++ordinal) {
    bool computes = groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
    bool copies = groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    for (uint32_t index = 0; (computes || copies) && index < groups[ordinal].numQueues; ++index)
      (computes ? computeEngines : copyEngines)
          .push_back({.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                      .ordinal = ordinal,
                      .index = index,
                      .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS});
  }
  if (computeEngines.empty())
    throw RunError("the device has no queue that can run kernels");
  if ((queue == Queue::CopyIn || queue == Queue::CopyOut) && !copyEngines.empty())
    return copyEngines[(queue == Queue::CopyOut) % copyEngines.size()];
  size_t wanted = queue == Queue::Kernel ? 0 : queue == Queue::SecondKernel ? 1 : 2;
  return computeEngines[std::min(wanted, computeEngines.size() - 1)];
}

struct CommandLists::ListEvent : Event {
  ListEvent(CommandLists &owner, std::string what) : owner(owner), what(std::move(what)) {}

  ~ListEvent() override {
    if (owner.ze.zeEventHostReset(handle) != ZE_RESULT_SUCCESS)
      return;
    std::scoped_lock lock(owner.freeEventsMutex);
    owner.freeEvents.push_back(handle);
  }

  void wait() override {
    check(owner.ze.zeEventHostSynchronize(handle, UINT64_MAX), "finish " + what);
  }

  std::optional<TimeInterval> interval() override {
    using std::chrono::nanoseconds;
    const ze_device_properties_t &properties = owner.found.properties;
    ze_kernel_timestamp_result_t stamps{};
    if (!origin || properties.timerResolution == 0 ||
        owner.ze.zeEventQueryKernelTimestamp(handle, &stamps) != ZE_RESULT_SUCCESS)
      return std::nullopt;
    HostClock::time_point now = HostClock::now();
    auto timeAt = [&](uint64_t ticks, Origin from) {
      return from.time + nanoseconds(elapsedNanoseconds(
                             from.ticks, ticks, properties.kernelTimestampValidBits,
                             properties.timerResolution, nanoseconds(now - from.time).count()));
    };
    Origin began{stamps.global.kernelStart, timeAt(stamps.global.kernelStart, *origin)};
    TimeInterval ran{began.time, timeAt(stamps.global.kernelEnd, began)};
    // Timestamps from outside the command's life, as a copy engine may give, are no measurement.
    constexpr std::chrono::milliseconds margin(1);
    if (ran.start < appended - margin || ran.end > now + margin)
      return std::nullopt;
    return ran;
  }

  CommandLists &owner;
  std::string what;
  ze_event_handle_t handle = owner.takeEvent();
  std::optional<Origin> origin = owner.origin;
  HostClock::time_point appended = HostClock::now();
};

ze_event_handle_t CommandLists::takeEvent() {
  constexpr uint32_t eventsPerPool = 64;
  if (std::scoped_lock lock(freeEventsMutex); !freeEvents.empty()) {
    ze_event_handle_t event = freeEvents.back();
    freeEvents.pop_back();
    return event;
  }
  auto index = static_cast<uint32_t>(events.size() % eventsPerPool);
  if (index == 0) {
    ze_event_pool_desc_t request{
        ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
        ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, eventsPerPool};
    ze_device_handle_t device = found.device;
    pools.push_back(create("an event pool", ze.zeEventPoolDestroy, ze.zeEventPoolCreate, context,
                           &request, 1U, &device));
  }
  ze_event_desc_t request{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, index, ZE_EVENT_SCOPE_FLAG_HOST,
                          ZE_EVENT_SCOPE_FLAG_HOST};
  events.push_back(
      create("an event", ze.zeEventDestroy, ze.zeEventCreate, pools.back().get(), &request));
  return events.back().get();
}

/// The two clocks drift apart, so an origin serves for only a second. The driver's own reading of
/// the host's clock is not used, since it does not say which clock that is.
void CommandLists::renewOrigin() {
  HostClock::time_point before = HostClock::now();
  if (origin && before - origin->time < std::chrono::seconds(1))
    return;
  uint64_t hostTicks = 0;
  uint64_t ticks = 0;
  origin.reset();
  if (ze.zeDeviceGetGlobalTimestamps(found.device, &hostTicks, &ticks) == ZE_RESULT_SUCCESS)
    origin = {ticks, before + (HostClock::now() - before) / 2};
}

std::shared_ptr<Event> CommandLists::start(Queue queue, const Events &after, std::string what,
                                           const Append &append) {
  Owned<ze_command_list_handle_t> &list = lists[static_cast<size_t>(queue)];
  if (!list) {
    ze_command_queue_desc_t engine = describeEngineOf(queue, found);
    list = create("a command list", ze.zeCommandListDestroy, ze.zeCommandListCreateImmediate,
                  context, found.device, &engine);
  }
  renewOrigin();
  std::vector<ze_event_handle_t> waits;
  for (const std::shared_ptr<Event> &earlier : after)
    waits.push_back(static_cast<ListEvent &>(*earlier).handle);
  auto event = std::make_shared<ListEvent>(*this, std::move(what));
  check(append(list.get(), event->handle, waits.size(), waits.empty() ? nullptr : waits.data()),
        "start " + event->what);
  return event;
}

} // namespace passlight::runtime
