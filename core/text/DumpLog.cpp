#include "core/text/DumpLog.h"

#include "core/model/InputError.h"
#include "core/text/Outline.h"

#include <map>
#include <utility>

namespace passlight {

constexpr int noRun = -1;

/// Gathers dumps into runs of passes. A dump joins the first run of its pass that comes after all
/// which have touched its op, an op around it, or one in it.
class DumpLog::Grouper {
public:
  explicit Grouper(const std::vector<Placed> &dumps) : dumps(dumps), nextOfPlace(dumps.size()) {
    std::map<int, int> later;
    for (int at = static_cast<int>(dumps.size()); at-- > 0;) {
      auto [entry, isLast] = later.try_emplace(dumps[at].path.front(), at);
      nextOfPlace[at] = std::exchange(entry->second, at);
    }
    for (int at = 0; at < std::ssize(dumps); ++at)
      add(at);
  }

  std::vector<PassRun> runs;
  /// Indices of `runs`.
  std::vector<int> sequence;

private:
  struct Place {
    int lastDump = -1;
    int lastRun = noRun;
    int lastRunWithin = noRun;
  };

  int positionOf(int run) const { return run == noRun ? -1 : positions[run]; }

  bool isRunOf(int run, const Placed &placed) const {
    const Placed &first = dumps[firstDumps[run]];
    return first.dump.pass == placed.dump.pass && first.dump.options == placed.dump.options &&
           first.path.size() == placed.path.size();
  }

  /// The position of that run, or the end.
  int findRun(const Placed &placed, int after) const {
    auto found = std::find_if(sequence.begin() + (after + 1), sequence.end(),
                              [&](int run) { return isRunOf(run, placed); });
    return static_cast<int>(found - sequence.begin());
  }

  /// A log of changes has a pass only for some functions, so it may belong before known ones.
  int insertRun(int at, int after) {
    if (std::ssize(runs) == mostStages)
      throw InputError("the log has more than the limit of " + std::to_string(mostStages) +
                       " stages");
    int position = findRun(dumps[nextOfPlace[at]], after);
    sequence.insert(sequence.begin() + position, static_cast<int>(runs.size()));
    runs.emplace_back();
    firstDumps.push_back(at);
    positions.emplace_back();
    for (int moved = position; moved < std::ssize(sequence); ++moved)
      positions[sequence[moved]] = moved;
    return position;
  }

  void add(int at) {
    const Placed &placed = dumps[at];
    Place &own = places[placed.path.front()];
    int bound = positionOf(own.lastRunWithin);
    for (int around : placed.path)
      bound = std::max(bound, positionOf(places[around].lastRun));
    const Dump *last = own.lastRun != noRun && positionOf(own.lastRun) == bound
                           ? &dumps[own.lastDump].dump
                           : nullptr;
    bool endsLast = last && last->isBefore && !placed.dump.isBefore && isRunOf(own.lastRun, placed);
    int position = endsLast ? bound : findRun(placed, bound);
    if (position == std::ssize(sequence))
      position = insertRun(at, bound);

    int run = sequence[position];
    (placed.dump.isBefore ? runs[run].before : runs[run].after).push_back(at);
    runs[run].followsGap |= placed.dump.isBefore && last && !last->isBefore &&
                            last->scope.empty() && last->op.body != placed.dump.op.body;
    own.lastDump = at;
    own.lastRun = run;
    for (int around : placed.path)
      if (positionOf(places[around].lastRunWithin) < position)
        places[around].lastRunWithin = run;
  }

  const std::vector<Placed> &dumps;
  std::vector<int> nextOfPlace;
  std::map<int, Place> places;
  /// By run.
  std::vector<int> firstDumps;
  std::vector<int> positions;
};

static void addStrayText(Outcome &outcome, std::string_view text) {
  constexpr size_t longest = 64 << 10;
  if (!text.empty() && outcome.log.size() < longest)
    outcome.log.append(text.substr(0, longest - outcome.log.size())) += '\n';
}

DumpLog::DumpLog(std::string_view log) : stages(1) {
  Dumps found = findDumps(log);
  place(std::move(found.all));
  Grouper grouper(dumps);
  if (!found.result.body.empty() && dumps.back().dump.isBefore) {
    grouper.runs[grouper.sequence.back()].after.push_back(static_cast<int>(dumps.size()));
    dumps.push_back({.dump = {.pass = "the last pass", .op = found.result}, .path = {0}});
  }
  for (int run : grouper.sequence)
    addStage(grouper.runs[run]);

  addStrayText(stages.back().outcome, found.strayText);
  if (stages.front().end == 0)
    stages.front().outcome.diagnostics.push_back(
        {Severity::Note, "the log does not have the input; --mlir-print-ir-before-all adds it"});
  if (!steps.empty() && grouper.runs[grouper.sequence.back()].after.empty())
    stages.back().outcome.diagnostics.push_back(
        {Severity::Warning, "the log ends without the result of " + steps.back().pass +
                                "; if the compiler crashed, it did so in this pass"});
}

void DumpLog::place(std::vector<Dump> found) {
  Outline outline;
  std::map<std::string, int> numbers;
  std::map<std::tuple<std::string, std::string, bool>, int> turns;
  for (Dump &dump : found) {
    Placed &placed = dumps.emplace_back(Placed{std::move(dump)});
    if (!placed.dump.op.body.empty()) {
      placed.turn = turns[{Outline::keyOf(placed.dump), placed.dump.pass, placed.dump.isBefore}]++;
      for (const std::string &key : outline.put(placed.dump, placed.turn))
        placed.path.push_back(numbers.try_emplace(key, numbers.size() + 1).first->second);
    }
    if (placed.path.empty())
      turns.clear();
    placed.path.push_back(0);
  }
}

/// Adds them to the last stage.
void DumpLog::apply(const std::vector<int> &applied) {
  for (int at : applied) {
    const Dump &dump = dumps[at].dump;
    Outcome &outcome = stages.back().outcome;
    if (!dump.op.body.empty())
      order.push_back(at);
    addStrayText(outcome, dump.strayText);
    if (dump.hasFailed)
      outcome.diagnostics.push_back(
          {Severity::Warning, dump.pass + " failed; this is the IR as it left it"});
    if (dump.op.isCutOff)
      outcome.diagnostics.push_back(
          {Severity::Warning, std::string("the dump ") + (dump.isBefore ? "before " : "after ") +
                                  dump.pass + " is cut off, so its end is missing"});
  }
  stages.back().end = order.size();
}

/// What a pass got is what the one before it left.
void DumpLog::addStage(const PassRun &run) {
  if (run.followsGap) {
    steps.push_back({"(passes that were not dumped)"});
    stages.emplace_back();
  }
  apply(run.before);
  const Dump &first = dumps[(run.before.empty() ? run.after : run.before).front()].dump;
  steps.push_back({first.pass, first.options});
  stages.emplace_back();
  apply(run.after);
}

std::string DumpLog::textOf(int stage) const {
  size_t first = std::max<size_t>(stages[stage].end, 1) - 1;
  while (first > 0 && dumps[order[first]].path.size() > 1)
    --first;
  Outline outline;
  for (size_t at = first; at < stages[stage].end; ++at)
    outline.put(dumps[order[at]].dump, dumps[order[at]].turn);
  return outline.print();
}

} // namespace passlight
