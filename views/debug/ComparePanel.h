#pragma once

#include "core/session/Workbench.h"
#include "core/session/debug/Profile.h"

#include <QTreeWidget>

namespace passlight {

class Banner;
class DiffView;
class ElidedLabel;

/// A pinned pipeline, A, against the one being edited, B: their figures, and the IR that they end
/// with.
class ComparePanel : public QWidget {
  Q_OBJECT

public:
  explicit ComparePanel(Workbench &workbench, QWidget *parent = nullptr);

  QList<QAction *> menuActions() const { return {pin, runBoth, restore}; }

signals:
  void wanted();
  void restoreRequested(const passlight::Pipeline &pipeline);

protected:
  void showEvent(QShowEvent *) override { refresh(); }

private:
  void refresh();
  void time();
  void showChange(const Trial &a, const Trial &b);
  /// The side is 0 for A.
  void addFigures(int side, const Result<Profile> &profile);

  Workbench &workbench;
  QTreeWidget *table = new QTreeWidget;
  DiffView *view;
  Banner *banner;
  ElidedLabel *summary;
  QAction *pin;
  QAction *runBoth;
  QAction *restore;
  bool isCurrent = false;
  LatestRequest comparing;
  LatestRequest timing;
};

} // namespace passlight
