#pragma once

#include "core/runtime/level_zero/Discovery.h"

#include <mutex>

namespace passlight::runtime {

/// Returns the engine on which a queue runs. Copies between the host and the device get a copy
/// engine if there is one, and queues share an engine only if there are too few.
ze_command_queue_desc_t describeEngineOf(Queue queue, const FoundDevice &found);

/// An immediate command list for each Queue, and the events of their commands. Such a list need not
/// run its commands in order, so only the events order them.
class CommandLists : boost::noncopyable {
public:
  CommandLists(const FoundDevice &found, ze_context_handle_t context)
      : found(found), context(context) {}

  using Append = std::function<ze_result_t(ze_command_list_handle_t, ze_event_handle_t signal,
                                           uint32_t waitCount, ze_event_handle_t *waits)>;

  /// Has `append` add a command to the queue's list. `what` names the command in errors. Only one
  /// thread may call this at a time.
  std::shared_ptr<Event> start(Queue queue, const Events &after, std::string what,
                               const Append &append);

private:
  /// A reading of the device's clock, and the host's time at that moment.
  struct Origin {
    uint64_t ticks = 0;
    HostClock::time_point time;
  };
  struct ListEvent;

  ze_event_handle_t takeEvent();
  void renewOrigin();

  const LevelZeroApi &ze = LevelZeroApi::get();
  const FoundDevice &found;
  ze_context_handle_t context;
  std::optional<Origin> origin;
  std::vector<Owned<ze_event_pool_handle_t>> pools;
  std::vector<Owned<ze_event_handle_t>> events;
  /// The events that no command uses. Any thread may return one.
  std::vector<ze_event_handle_t> freeEvents;
  std::mutex freeEventsMutex;
  std::array<Owned<ze_command_list_handle_t>, queueCount> lists;
};

} // namespace passlight::runtime
