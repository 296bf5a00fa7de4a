#pragma once

#include "core/ir/search/SearchPattern.h"
#include "core/tools/search/StageScan.h"

namespace passlight::tools {

/// Counts the matches of a pattern in each stage, as its listing shows it. A log is searched in its
/// dumps, so the search does not wait until its stages have been read.
class StageSearch : public StageScan {
public:
  StageSearch(std::vector<Stage *> given, SearchPattern pattern);

  const SearchPattern &pattern() const { return wanted; }
  /// Return the first and the last stage that are known to have a match.
  std::optional<int> firstStage() const;
  std::optional<int> lastStage() const;
  /// Says where the matches first appear and where they go. The search must have finished.
  std::string describe() const;

protected:
  Future<int64_t> compute(Stage *stage) override;

private:
  class LogCounter;

  std::string nameStage(int index) const;

  SearchPattern wanted;
  std::shared_ptr<LogCounter> logCounter;
};

} // namespace passlight::tools
