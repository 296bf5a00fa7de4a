#pragma once

#include "core/session/Workbench.h"

#include <QTreeWidget>

namespace passlight {

/// All that the last run timed, slowest first.
class TimingsPanel : public QWidget {
  Q_OBJECT

public:
  explicit TimingsPanel(Workbench &workbench, QWidget *parent = nullptr);

private:
  void refresh();
  void showStaleness();
  void revealInIr(QTreeWidgetItem *item);

  Workbench &workbench;
  QTreeWidget *table = new QTreeWidget;
};

} // namespace passlight
