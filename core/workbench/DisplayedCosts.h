#pragma once

#include "core/workbench/profile/ProfileWatch.h"
#include "core/workbench/runs/CostOverlay.h"

namespace passlight::workbench {

/// Keeps the times or the traffic of the last timed run, and the counts of the profile, on the
/// lines of the displayed stage.
class DisplayedCosts : public QObject {
  Q_OBJECT

public:
  DisplayedCosts(const Session &session, Selection &selection, StageDisplay &display,
                 const RunHistory &runs, const ProfileWatch &profiles);

  /// Returns the costs of the last timed run.
  const CostOverlay &overlay() const { return costs; }
  /// Returns what the diff's gutter shows: the counts while the profile follows the selected stage,
  /// and otherwise overlay().
  const CostOverlay &gutter() const { return counts ? *counts : costs; }
  /// Selects a line of the timed stage. Returns false if the line is 0 or the run is stale.
  bool revealLine(int line) const;

signals:
  /// Emitted when overlay() may have changed.
  void changed();
  void gutterChanged();

private:
  void refresh();
  void refreshCounts();

  StageDisplay &display;
  const RunHistory &runs;
  const ProfileWatch &profiles;
  CostOverlay costs;
  std::optional<CostOverlay> counts;
};

} // namespace passlight::workbench
