#pragma once

#include "core/session/Workbench.h"

#include <QLineEdit>
#include <QMenu>

namespace passlight {

class Banner;
class DiffView;
class ElidedLabel;
class PanelBar;

/// What the selected pass changed, with the last run's times in the gutter.
class DiffPanel : public QWidget {
  Q_OBJECT

public:
  explicit DiffPanel(Workbench &workbench, QWidget *parent = nullptr);

  QMenu *menu() const { return actions; }

signals:
  void sourceRequested(int sourceLine);
  /// One of the panel's actions was used, so it should be in sight.
  void wanted();

private:
  void addViewActions(PanelBar *bar);
  QWidget *makeFindBar();
  void find(int direction);
  void showStage();
  void showTitles();
  void explainRow();
  void showFindings();
  void showTimes();
  QString titleOf(int stage) const;

  Workbench &workbench;
  DiffView *view;
  ElidedLabel *beforeTitle;
  ElidedLabel *afterTitle;
  ElidedLabel *summary;
  Banner *rowBanner;
  Banner *timesBanner;
  QLineEdit *findField = new QLineEdit;
  QMenu *actions = new QMenu("&Diff", this);
  bool hadFreshTimes = false;
};

} // namespace passlight
