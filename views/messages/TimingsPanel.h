#pragma once

#include "core/session/Workbench.h"
#include "views/common/Banner.h"

#include <QTreeWidget>

namespace passlight {

/// All that the last run timed, slowest first, and what changed since the run before.
class TimingsPanel : public QWidget {
  Q_OBJECT

public:
  explicit TimingsPanel(Workbench &workbench, QWidget *parent = nullptr);

private:
  void refresh();
  void showSummary();
  void showStaleness();
  void revealInIr(QTreeWidgetItem *item);

  Workbench &workbench;
  Banner *summary = new Banner;
  QTreeWidget *table = new QTreeWidget;
};

} // namespace passlight
