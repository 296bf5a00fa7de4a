#include "core/tools/search/StageScan.h"

#include "core/ir/diff/Fingerprint.h"
#include "core/support/qt/Coroutine.h"

namespace passlight::tools {

StageScan::StageScan(std::vector<Stage *> given) : stages(std::move(given)), found(stages.size()) {
  // The work starts from the event loop, by when the subclass has been constructed.
  QTimer::singleShot(0, this, [this] { computeAll().forwardTo(this, done); });
}

Future<bool> StageScan::computeAll() {
  std::vector<Future<bool>> workers;
  for (int count = stagesAtOnce; count > 0; --count)
    workers.push_back(computeRemaining());
  for (const Future<bool> &worker : workers) {
    Result<bool> ended = co_await worker;
    if (!ended.value)
      co_return ended;
  }
  co_return true;
}

Future<bool> StageScan::computeRemaining() {
  while (nextStage < stages.size()) {
    size_t index = nextStage++;
    Result<int64_t> value = co_await compute(stages[index]);
    if (value.outcome.failed()) {
      nextStage = stages.size();
      co_return value.outcome;
    }
    if (value.value)
      found[index] = *value.value;
    emit progressed();
  }
  co_return true;
}

Future<int64_t> StageScan::computeFromListing(Stage *stage,
                                              const std::function<int64_t(const Listing &)> &work) {
  return stage->summary().continueWith(this, [=, this](const Result<StageSummary> &summary) {
    if (!summary.value)
      return ready<int64_t>({{Status::Skipped}});
    return stage->listing().andThen(this, [=, this](const std::shared_ptr<const Listing> &listing) {
      return inBackground(this, [=] { return work(*listing); });
    });
  });
}

Future<int64_t> FunctionChanges::compute(Stage *stage) {
  return computeFromListing(stage, [name = function](const Listing &listing) {
    return static_cast<int64_t>(hashFunctionsNamed(listing, name));
  });
}

bool FunctionChanges::isUntouchedBy(int stage) const {
  return stage > 0 && stage < std::ssize(values()) && values()[stage] &&
         values()[stage] == values()[stage - 1];
}

bool FunctionChanges::isFound() const {
  return std::ranges::any_of(values(), [](auto hash) { return hash.value_or(0) != 0; });
}

} // namespace passlight::tools
