#include "core/diff/Lineage.h"

#include <algorithm>
#include <numeric>

namespace passlight {

static Origins findParents(const Diff &diff) {
  Origins parents = diff.matching.standsFor;
  for (OpIndex op = 0; op < std::ssize(diff.origins) && op < diff.after->opCount(); ++op)
    if (parents[op] == noOp)
      parents[op] = diff.origins[op];
  // A new op without a location, such as a constant or a terminator, is there for the sake of its
  // first user, or else of the new op around it.
  for (OpIndex op = diff.after->opCount(); op-- > 0;)
    for (ValueRef operand : diff.after->operandsOf(op))
      if (operand.op != noOp && parents[operand.op] == noOp)
        parents[operand.op] = parents[op];
  for (OpIndex op = 1; op < diff.after->opCount(); ++op)
    if (OpIndex around = diff.after->ops[op].parent;
        parents[op] == noOp && diff.matching.oldOf[around] == noOp)
      parents[op] = parents[around];
  return parents;
}

Lineage::Lineage(std::vector<std::shared_ptr<const Diff>> given) : diffs(std::move(given)) {
  for (int stage = 0; stage < stageCount(); ++stage) {
    const Diff &diff = *diffs[stage];
    size_t count = diff.after->ops.size();
    parents.push_back(findParents(diff));
    isChanged.emplace_back(count);
    isMoved.emplace_back(count);
    for (const Change &change : diff.changes)
      if (change.kind == ChangeKind::Changed || change.kind == ChangeKind::Moved)
        (change.kind == ChangeKind::Changed ? isChanged : isMoved)[stage][change.newOp] = true;
    blame.emplace_back(count, stage);
    for (size_t op = 0; op < count && stage > 0; ++op)
      if (OpIndex old = diff.matching.oldOf[op];
          old != noOp && !isChanged[stage][op] && !isMoved[stage][op])
        blame[stage][op] = blame[stage - 1][old];
  }
}

void Lineage::addEventsOf(int stage, OpIndex op, std::vector<OpEvent> &events) const {
  if (stage == 0)
    events.push_back({0, Fate::Input, op});
  else if (diffs[stage]->matching.oldOf[op] == noOp)
    events.push_back({stage, parents[stage][op] == noOp ? Fate::Created : Fate::MadeFrom, op});
  if (isMoved[stage][op])
    events.push_back({stage, Fate::Moved, op});
  if (isChanged[stage][op])
    events.push_back({stage, Fate::Changed, op});
}

void Lineage::addFuture(int stage, OpIndex op, std::vector<OpEvent> &events) const {
  std::vector<bool> isKin(listingAt(stage).ops.size());
  isKin[op] = true;
  while (++stage < stageCount()) {
    std::vector<bool> hasHeir(isKin.size());
    std::vector<bool> isKinNow(parents[stage].size());
    std::vector<OpEvent> ofHeirs;
    for (OpIndex heir = 0; heir < std::ssize(isKinNow); ++heir) {
      if (OpIndex parent = parents[stage][heir]; parent != noOp && isKin[parent]) {
        isKinNow[heir] = hasHeir[parent] = true;
        addEventsOf(stage, heir, ofHeirs);
      }
    }
    for (OpIndex old = 0; old < std::ssize(isKin); ++old)
      if (isKin[old] && diffs[stage]->matching.newOf[old] == noOp)
        events.push_back({stage, hasHeir[old] ? Fate::Replaced : Fate::Erased, old});
    events.insert(events.end(), ofHeirs.begin(), ofHeirs.end());
    isKin = std::move(isKinNow);
  }
}

std::vector<OpEvent> Lineage::historyOf(int stage, OpIndex op) const {
  std::vector<OpEvent> events;
  for (auto [at, ancestor] = std::pair(stage, op); at >= 0 && ancestor != noOp;
       ancestor = parents[at--][ancestor])
    addEventsOf(at, ancestor, events);
  std::ranges::reverse(events);
  addFuture(stage, op, events);
  std::erase_if(events, [this](const OpEvent &event) {
    return listingAt(event.stageOfOp()).ops[event.op].line == 0;
  });
  return events;
}

Origins Lineage::originsBetween(int earlier, int stage) const {
  Origins origins(parents[stage].size());
  std::iota(origins.begin(), origins.end(), 0);
  for (; stage > earlier; --stage)
    for (OpIndex &origin : origins)
      origin = origin == noOp ? noOp : parents[stage][origin];
  return origins;
}

double Lineage::tracedShareAt(int stage) const {
  Origins origins = originsBetween(0, stage);
  return 1 - static_cast<double>(std::ranges::count(origins, noOp)) /
                 static_cast<double>(origins.size());
}

std::string Lineage::describe(const OpEvent &event) const {
  if (event.fate == Fate::MadeFrom)
    return "made from " + listingAt(event.stage - 1).nameOf(parents[event.stage][event.op]);
  int line = listingAt(0).ops[event.fate == Fate::Input ? event.op : 0].sourceLine;
  return event.fate == Fate::Input && line > 0 ? "written at line " + std::to_string(line)
                                               : nameOf(event.fate);
}

} // namespace passlight
