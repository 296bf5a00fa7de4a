#pragma once

#include "core/workbench/runs/DeviceList.h"

#include <QScrollArea>

namespace passlight::views {

/// Offers a button for each GPU, which makes it the target as the Target menu does.
class ChipOffer : public QScrollArea {
  Q_OBJECT

public:
  /// `reason` is a sentence that says what the chip is needed for.
  ChipOffer(DeviceList &devices, const QString &reason);

signals:
  void chosen();
};

} // namespace passlight::views
