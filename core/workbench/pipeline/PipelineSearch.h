#pragma once

#include "core/client/Session.h"
#include "core/tools/search/StageSearch.h"

namespace passlight::workbench {

/// The user's search across the stages, which starts again whenever those are replaced.
class PipelineSearch : public QObject {
  Q_OBJECT

public:
  explicit PipelineSearch(const Session &session);

  /// Sets the query. An empty text ends the search.
  void setQuery(SearchQuery wanted);
  const SearchQuery &query() const { return currentQuery; }
  /// Returns the search, or null if there is no query or it is malformed.
  const StageSearch *current() const { return search.get(); }
  std::optional<int64_t> matchesAt(int stage) const;
  /// Returns why the query cannot be searched for, or nothing.
  const std::string &error() const { return failure; }

signals:
  /// Emitted when a search has begun or ended, or is dropped.
  void stateChanged();
  /// Emitted after stateChanged(), and a few times a second while counts arrive.
  void countsChanged();

private:
  void restart();

  const Session &session;
  SearchQuery currentQuery;
  std::unique_ptr<StageSearch> search;
  std::string failure;
  QTimer announceSoon;
};

} // namespace passlight::workbench
