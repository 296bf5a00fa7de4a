#pragma once

#include "core/support/qt/Future.h"
#include "views/common/PanelBar.h"
#include "views/diff/DiffView.h"

#include <QLineEdit>

namespace passlight::views {

/// Finds text or a regular expression in a DiffView. It searches in the background as the user
/// types, and again for each new diff.
class FindBar : public PanelBar {
public:
  explicit FindBar(DiffView *view);
  ~FindBar() override { stopSource.request_stop(); }

  /// Shows the bar and gives it the focus. Text that is selected within a line becomes the pattern.
  void open();
  /// Selects the next match in a direction, 1 or -1, once the search has ended. It wraps around.
  void goToMatch(int direction);
  /// Searches for a pattern in place of the bar's own, until the user turns to the bar again.
  void highlight(const QRegularExpression &wanted);

private:
  QRegularExpression typedPattern() const;
  void searchTyped();
  void search();
  void showResult(const Result<DiffMatches> &result);
  void showStatus(const QString &text, bool isFailure);
  void showCount(int current);
  void scrollToMatchInCurrentRow();

  DiffView *view;
  QLineEdit *field = named(new QLineEdit, "find");
  ElidedLabel *status = named(new ElidedLabel, "findStatus");
  QAction *isRegex = nullptr;
  QAction *isCaseSensitive = nullptr;
  QRegularExpression pattern;
  /// Whether the pattern came from highlight().
  bool isGiven = false;
  /// Whether the user has picked a row since then.
  bool isPicked = false;
  std::shared_ptr<const DiffMatches> matches;
  DiffSpan lastMatch{-1};
  bool isSearching = false;
  /// The direction of a step that waits for the search, or 0.
  int pendingStep = 0;
  LatestRequest searching;
  std::stop_source stopSource;
};

} // namespace passlight::views
