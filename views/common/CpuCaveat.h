#pragma once

#include "core/Layers.h"

#include <QAbstractButton>

namespace passlight::views {

/// The warning that goes with times from the `cpu` device. It is hidden until it is needed, and the
/// window makes a click on it open the Profile panel.
class CpuCaveat : public QAbstractButton {
  Q_OBJECT

public:
  /// With `hasTwoLines`, the caveat leaves more of the width to a text beside it.
  explicit CpuCaveat(bool hasTwoLines = false);

  QSize sizeHint() const override;

protected:
  void paintEvent(QPaintEvent *event) override;
};

} // namespace passlight::views
