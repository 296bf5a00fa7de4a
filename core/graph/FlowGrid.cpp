#include "core/graph/FlowGrid.h"

#include "core/graph/Repeats.h"

#include <utility>

namespace passlight {
namespace {

bool mentions(const std::string &text, const std::string &part) {
  auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return !std::ranges::search(text, part, {}, lower, lower).empty();
}

class GridPlanner {
public:
  GridPlanner(const FlowHistory &history, const FlowQuery &query)
      : history(history), query(query),
        order(history.steps.order().begin(), history.steps.order().end()),
        showsStep(history.steps.size(), !isFiltered()),
        showsBuffer(history.buffers.size(), !isFiltered()) {
    grid.isMatch.resize(history.buffers.size());
    grid.foldOfStep.resize(history.steps.size(), outOfSight);
  }

  FlowGrid plan() {
    constexpr size_t mostUnfolded = 24;
    if (isFiltered())
      filter();
    else if (order.size() > mostUnfolded)
      fold();
    placeColumns();
    constexpr int fewRows = 10;
    placeRows(query.listsViews.value_or(true));
    if (!query.listsViews && grid.rowCount > fewRows)
      placeRows(/*listsViews=*/false);
    return std::move(grid);
  }

private:
  bool isFiltered() const { return !query.search.empty() || !query.focus.empty(); }

  void findMatches() {
    const FlowHistory::Stage &shown = history.stages[query.stage];
    if (!query.focus.empty()) {
      for (const FlowHistory::Stage &stage : history.stages)
        for (size_t at = 0; at < stage.buffers.size(); ++at)
          if (stage.flow->buffers[at].key == query.focus)
            grid.isMatch[stage.buffers[at]] = true;
      return;
    }
    auto isSought = [&](const auto &item) {
      return mentions(item.name + ' ' + item.type, query.search);
    };
    for (size_t at = 0; at < shown.buffers.size(); ++at)
      grid.isMatch[shown.buffers[at]] =
          isSought(shown.flow->buffers[at]) ||
          std::ranges::any_of(shown.flow->buffers[at].views, isSought);
    for (size_t at = 0; at < shown.steps.size(); ++at)
      showsStep[shown.steps[at]] = mentions(shown.flow->steps[at].name, query.search);
  }

  void filter() {
    findMatches();
    showsBuffer = grid.isMatch;
    for (int slot : order) {
      const std::set<int> &touched = history.traits[slot].touchedBuffers;
      if (std::ranges::any_of(touched, [&](int buffer) { return grid.isMatch[buffer]; }))
        showsStep[slot] = true;
    }
    showTouchedBuffers(/*ofFolded=*/false);
  }

  void showTouchedBuffers(bool ofFolded) {
    for (int slot : order)
      if (showsStep[slot] && (grid.foldOfStep[slot] != outOfSight) == ofFolded)
        for (int buffer : history.traits[slot].touchedBuffers)
          showsBuffer[buffer] = !ofFolded;
  }

  void fold() {
    std::vector<uint64_t> signatures;
    for (int slot : order)
      signatures.push_back(history.traits[slot].signature);
    for (auto [first, period, times] : findRepeats(signatures)) {
      std::string key = std::to_string(first) + '+' + std::to_string(period);
      if (query.unfolded.contains(key))
        continue;
      for (int at = first + period; at < first + period * times; ++at)
        grid.foldOfStep[order[at]] = static_cast<int>(grid.folds.size());
      grid.folds.push_back({key, outOfSight, times - 1});
    }
    showTouchedBuffers(/*ofFolded=*/true);
    showTouchedBuffers(/*ofFolded=*/false);
  }

  void placeColumns() {
    std::vector<Slots::Slot> spans(grid.folds.size(), {static_cast<int>(history.stages.size()), 0});
    for (int slot : order) {
      if (int fold = grid.foldOfStep[slot]; fold != outOfSight)
        spans[fold] = {std::min(spans[fold].firstStage, history.steps.at(slot).firstStage),
                       std::max(spans[fold].lastStage, history.steps.at(slot).lastStage)};
    }
    Packer packer(static_cast<int>(history.stages.size()));
    grid.steps.resize(order.size(), outOfSight);
    for (int slot : order) {
      if (int fold = grid.foldOfStep[slot]; fold != outOfSight) {
        int &position = grid.folds[fold].position;
        grid.steps[slot] = position = position == outOfSight ? packer.place(spans[fold]) : position;
      } else if (showsStep[slot]) {
        grid.steps[slot] = packer.place(history.steps.at(slot));
      }
    }
    grid.columnCount = std::max(packer.level(), 1);
  }

  /// Each takes the first row under its buffer that is free for as long as it lasts.
  void placeViews(int buffer, Packer &packer) {
    size_t mostRows = grid.listsViews ? 8 : 0;
    const Slots &views = history.views[buffer];
    std::vector<int> inOrder(views.order().begin(), views.order().end());
    std::vector<std::pair<int, size_t>> starts;
    for (size_t at = 0; at < inOrder.size() && showsBuffer[buffer]; ++at)
      starts.emplace_back(views.at(inOrder[at]).firstStage, at);
    std::ranges::sort(starts);
    grid.views[buffer].assign(views.size(), outOfSight);
    std::vector<int> positions;
    std::vector<int> takenUntil;
    for (auto [first, at] : starts) {
      size_t row = std::ranges::find_if(takenUntil, [first](int last) { return last < first; }) -
                   takenUntil.begin();
      if (row >= mostRows && (query.focus.empty() || !grid.isMatch[buffer]))
        continue;
      if (row == positions.size()) {
        positions.push_back(packer.place(history.buffers.at(buffer)));
        takenUntil.emplace_back();
      }
      takenUntil[row] = views.at(inOrder[at]).lastStage;
      grid.views[buffer][inOrder[at]] = positions[row];
    }
  }

  void placeRows(bool listsViews) {
    grid.listsViews = listsViews;
    grid.rowCount = 0;
    grid.lanes.clear();
    Packer packer(static_cast<int>(history.stages.size()));
    grid.buffers.resize(history.buffers.size(), outOfSight);
    grid.views.resize(history.buffers.size());
    for (Lane lane : allLanes) {
      for (int slot : history.buffers.order()) {
        if (history.lanes[slot] != lane)
          continue;
        if (showsBuffer[slot])
          grid.buffers[slot] = packer.place(history.buffers.at(slot));
        placeViews(slot, packer);
      }
      int first = std::exchange(grid.rowCount, packer.level());
      if (grid.rowCount > first)
        grid.lanes.push_back({lane, first, grid.rowCount - first});
    }
  }

  const FlowHistory &history;
  const FlowQuery &query;
  std::vector<int> order;
  std::vector<bool> showsStep;
  std::vector<bool> showsBuffer;
  FlowGrid grid;
};

} // namespace

FlowGrid planGrid(const FlowHistory &history, const FlowQuery &query) {
  return GridPlanner(history, query).plan();
}

} // namespace passlight
