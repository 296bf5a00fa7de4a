#include "core/tools/lowering/PipelinePlan.h"

#include "core/protocol/pipeline/PipelineText.h"
#include "core/support/Text.h"

namespace passlight::tools {

PipelinePlan::PipelinePlan(const Pipeline &original) : original(original.steps()) {
  for (const PassStep &step : this->original)
    entries.push_back({step, size()});
}

Pipeline PipelinePlan::pipeline() const {
  std::vector<PassStep> steps;
  for (const Entry &entry : entries)
    steps.push_back(entry.step);
  return Pipeline(steps);
}

int PipelinePlan::positionOfStage(int stage) const {
  int position = -1;
  while (stage > 0)
    stage -= entries[++position].step.enabled;
  return position;
}

PipelinePlan PipelinePlan::added(int position, const PassStep &step, bool isTentative) const {
  PipelinePlan plan = *this;
  int origin = position < size() ? entries[position].origin : static_cast<int>(original.size());
  plan.entries.insert(plan.entries.begin() + position,
                      {step, origin, /*isAdded=*/true, /*isMoved=*/false, isTentative});
  return plan;
}

PipelinePlan PipelinePlan::moved(int from, int position) const {
  if (position == from || position == from + 1)
    return *this;
  Entry entry = entries[from];
  entry.isMoved = !entry.isAdded;
  PipelinePlan plan = without(from);
  plan.entries.insert(plan.entries.begin() + position - (position > from), entry);
  return plan;
}

PipelinePlan PipelinePlan::changed(int position, const PassStep &step) const {
  PipelinePlan plan = *this;
  plan.entries[position].step = step;
  return plan;
}

PipelinePlan PipelinePlan::without(int position) const {
  PipelinePlan plan = *this;
  plan.entries.erase(plan.entries.begin() + position);
  return plan;
}

/// Names a pass that the user's pipeline runs several times as --stage does: "cse:2".
std::string PipelinePlan::nameAt(int position) const {
  const Entry &entry = entries[position];
  auto isRun = [&](const PassStep &step) { return step.enabled && step.pass == entry.step.pass; };
  if (entry.isAdded || std::ranges::count_if(original, isRun) < 2)
    return entry.step.pass;
  auto earlier = std::count_if(original.begin(), original.begin() + entry.origin, isRun);
  return entry.step.pass + ':' + std::to_string(earlier + 1);
}

/// Says where the steps from `first` up to `end` are, or returns nothing if they are the last.
std::string PipelinePlan::describePlace(int first, int end, bool prefersAfter) const {
  while (end < size() && !entries[end].isLandmark())
    ++end;
  while (first > 0 && !entries[first - 1].step.enabled)
    --first;
  if (end == size())
    return {};
  return prefersAfter && first > 0 ? " after " + nameAt(first - 1) : " before " + nameAt(end);
}

std::vector<std::string> PipelinePlan::describeEdits() const {
  std::vector<std::string> edits;
  for (int at = 0; at < size(); ++at) {
    const Entry &entry = entries[at];
    if (entry.isAdded) {
      int first = at;
      while (at + 1 < size() && entries[at + 1].isAdded)
        ++at;
      std::vector<std::string> added;
      for (int each = first; each <= at; ++each)
        added.push_back(printStep(entries[each].step));
      bool isRepeated = std::ranges::count(original, entry.step.pass, &PassStep::pass) > 0;
      std::string place = describePlace(first, at + 1, isRepeated);
      edits.push_back("add " + join(added, ", ") + (place.empty() ? " at the end" : place));
      continue;
    }
    const PassStep &before = original[entry.origin];
    if (entry.step.enabled != before.enabled)
      edits.push_back((entry.step.enabled ? "switch on " : "switch off ") + nameAt(at));
    if (entry.step.options != before.options || entry.step.anchor != before.anchor)
      edits.push_back("use " + printStep(entry.step));
    if (entry.isMoved) {
      bool isLater = std::any_of(entries.begin(), entries.begin() + at, [&](const Entry &other) {
        return other.isLandmark() && other.origin > entry.origin;
      });
      std::string place = describePlace(at, at + 1, isLater);
      edits.push_back("move " + nameAt(at) + (place.empty() ? " to the end" : place));
    }
  }
  return edits;
}

} // namespace passlight::tools
