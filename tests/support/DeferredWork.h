#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <set>
#include <vector>

namespace passlight::test {

/// The commands that a stand-in driver has been given. None runs until the host waits, and then
/// they run in the worst order that their dependencies allow. So a missing wait or a missing
/// dependency gives a wrong result every time.
class DeferredWork {
public:
  struct Command {
    std::vector<std::shared_ptr<Command>> after;
    /// This is empty once the command has run.
    std::function<void()> work;

    bool isDone() const { return !work; }
  };
  using Handle = std::shared_ptr<Command>;

  /// Null handles among `after` are ignored.
  Handle add(std::vector<Handle> after, std::function<void()> work) {
    std::erase(after, nullptr);
    return pending.emplace_back(std::make_shared<Command>(Command{after, std::move(work)}));
  }

  /// Runs the command. Those that came later and do not depend on it overtake it.
  void finish(const Handle &wanted) {
    if (!wanted || wanted->isDone())
      return;
    std::set<Handle> followers{wanted};
    std::vector<Handle> overtakers;
    for (auto next = std::ranges::find(pending, wanted); ++next != pending.end();) {
      if (std::ranges::any_of((*next)->after, [&](auto &each) { return followers.contains(each); }))
        followers.insert(*next);
      else
        overtakers.push_back(*next);
    }
    std::for_each(overtakers.rbegin(), overtakers.rend(), run);
    run(wanted);
    std::erase_if(pending, std::mem_fn(&Command::isDone));
  }

  void finishAll() {
    std::for_each(pending.rbegin(), pending.rend(), run);
    pending.clear();
  }

private:
  static void run(const Handle &command) {
    if (command->isDone())
      return;
    std::for_each(command->after.rbegin(), command->after.rend(), run);
    command->work();
    *command = {};
  }

  std::vector<Handle> pending;
};

} // namespace passlight::test
