#pragma once

#include "core/session/Workbench.h"
#include "core/session/debug/Export.h"

#include <QAction>

namespace passlight {

/// Writing the selected pass as a lit test, or as a reproducer.
class ExportActions : public QObject {
public:
  ExportActions(Workbench &workbench, QWidget *window);

  const QList<QAction *> &actions() const { return all; }

private:
  void exportSelected(ExportKind kind);

  Workbench &workbench;
  QWidget *window;
  QList<QAction *> all;
};

} // namespace passlight
