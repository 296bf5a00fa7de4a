#pragma once

#include "core/session/Workbench.h"

#include <QProgressBar>
#include <QStatusBar>

namespace passlight {

class ElidedLabel;

/// Says what is being worked on, or how the pipeline ended.
class StatusLine : public QStatusBar {
  Q_OBJECT

public:
  explicit StatusLine(Workbench &workbench, QWidget *parent = nullptr);

private:
  void refresh();
  QString describePipeline() const;

  Workbench &workbench;
  ElidedLabel *label;
  QProgressBar *progress = new QProgressBar;
};

} // namespace passlight
