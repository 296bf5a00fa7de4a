#include "core/tools/search/StageSearch.h"

#include "core/client/stages/RecordedStage.h"

namespace passlight::tools {

/// Counts the matches in a log's stages, on any thread. It searches a fragment once, however many
/// stages share it, so the work grows with the log and not with the sum of its stages.
class StageSearch::LogCounter {
public:
  explicit LogCounter(std::shared_ptr<const DumpLog> log) : log(std::move(log)) {}

  int64_t count(int stage, const SearchPattern &pattern, const std::stop_token &stop) {
    int64_t total = 0;
    for (const DumpFragment &fragment : log->fragmentsOf(stage)) {
      std::unique_lock lock(mutex);
      Counted &known = counted[{fragment.lines.data(), fragment.lines.size(), fragment.indent}];
      lock.unlock();
      std::lock_guard counting(known.mutex);
      if (known.matches < 0)
        known.matches = pattern.countIn(fragment, stop);
      total += known.matches;
    }
    return total;
  }

  const std::shared_ptr<const DumpLog> log;

private:
  struct Counted {
    std::mutex mutex;
    int64_t matches = -1;
  };

  std::mutex mutex;
  std::map<std::tuple<const char *, size_t, size_t>, Counted> counted;
};

StageSearch::StageSearch(std::vector<Stage *> given, SearchPattern pattern)
    : StageScan(std::move(given)), wanted(std::move(pattern)) {
  if (auto log = stages.empty() ? nullptr : RecordedStage::logOf(*stages.front())) {
    logCounter = std::make_shared<LogCounter>(std::move(log));
    // A long queue keeps the pool's threads busy while the window paints the first counts.
    stagesAtOnce = 64;
  }
}

Future<int64_t> StageSearch::compute(Stage *stage) {
  std::stop_token stop = stopSource.get_token();
  if (!logCounter)
    return computeFromListing(stage, [pattern = wanted, stop](const Listing &listing) {
      return pattern.countIn(listing.text, stop);
    });
  if (!logCounter->log->outcomeOf(stage->index()).ok())
    return ready<int64_t>({{Status::Skipped}});
  return inBackground(this, [counter = logCounter, index = stage->index(), pattern = wanted, stop] {
    return counter->count(index, pattern, stop);
  });
}

std::optional<int> StageSearch::firstStage() const {
  for (int index = 0; index < std::ssize(values()); ++index)
    if (values()[index] > 0)
      return index;
  return std::nullopt;
}

std::optional<int> StageSearch::lastStage() const {
  for (int index = static_cast<int>(values().size()); index-- > 0;)
    if (values()[index] > 0)
      return index;
  return std::nullopt;
}

std::string StageSearch::nameStage(int index) const {
  return "stage " + std::to_string(index) + " (" + stages[index]->pass().pass + ")";
}

std::string StageSearch::describe() const {
  auto searched =
      static_cast<int>(std::ranges::find(values(), std::optional<int64_t>()) - values().begin());
  std::string unsearched = searched == std::ssize(values())
                               ? ""
                               : " The stages from " + std::to_string(searched) +
                                     " on have no IR, so they were not searched.";
  if (!firstStage())
    return "No stage has a match." + unsearched;
  int first = *firstStage();
  int last = *lastStage();
  std::string text = first == 0 ? "It is in the input" : "It first appears at " + nameStage(first);
  bool mayBeOlder = first > 0 && logCounter && logCounter->log->hasFirstDump(first);
  if (mayBeOlder)
    text = "It is first dumped at " + nameStage(first);
  text += last + 1 < searched  ? ", and is gone at " + nameStage(last + 1) + "."
          : unsearched.empty() ? ", and is still in the last stage."
                               : ", and is still in stage " + std::to_string(last) + ".";
  if (auto gaps = std::count(values().begin() + first, values().begin() + last, 0))
    text += " In between, it is missing from " + countOf(gaps, "stage") + ".";
  if (mayBeOlder)
    text += " It may be older, since part of that stage is in no earlier dump.";
  return text + unsearched;
}

} // namespace passlight::tools
