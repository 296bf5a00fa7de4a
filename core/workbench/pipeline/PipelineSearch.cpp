#include "core/workbench/pipeline/PipelineSearch.h"

#include "core/support/InputError.h"

namespace passlight::workbench {

PipelineSearch::PipelineSearch(const Session &session) : session(session) {
  announceSoon.setSingleShot(true);
  announceSoon.setInterval(std::chrono::milliseconds(30));
  connect(&announceSoon, &QTimer::timeout, this, &PipelineSearch::countsChanged);
  connect(this, &PipelineSearch::stateChanged, this, &PipelineSearch::countsChanged);
  connect(&session, &Session::stagesReplaced, this, [this] {
    if (!currentQuery.text.empty())
      restart();
  });
}

void PipelineSearch::setQuery(SearchQuery wanted) {
  if (wanted == currentQuery)
    return;
  currentQuery = std::move(wanted);
  restart();
}

std::optional<int64_t> PipelineSearch::matchesAt(int stage) const {
  return search && stage < std::ssize(search->values()) ? search->values()[stage] : std::nullopt;
}

void PipelineSearch::restart() {
  search.reset();
  failure.clear();
  try {
    if (!currentQuery.text.empty())
      search = std::make_unique<StageSearch>(session.stages(), SearchPattern(currentQuery));
  } catch (const InputError &error) {
    failure = error.what();
  }
  if (search) {
    connect(search.get(), &StageScan::progressed, this, [this] {
      if (!announceSoon.isActive())
        announceSoon.start();
    });
    search->finished().then(search.get(), [this](const Result<bool> &result) {
      failure = result.outcome.errorMessage();
      emit stateChanged();
    });
  }
  emit stateChanged();
}

} // namespace passlight::workbench
