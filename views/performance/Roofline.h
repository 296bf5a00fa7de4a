#pragma once

#include "views/performance/Chart.h"

namespace passlight {

/// Each kernel's flops per second over its flops per byte, under the device's roofs.
class Roofline : public Chart {
  Q_OBJECT

public:
  Roofline() : Chart("Roofline") {}

  void showKernels(std::vector<TimedEvent> timed, const Roofs &measured);
  QString describe(int kernel) const override;

protected:
  void paintChart(QPainter &painter) override;

private:
  void paintRoofs(QPainter &painter, const Scale &across, const Scale &up) const;

  std::vector<TimedEvent> kernels;
  Roofs roofs;
};

} // namespace passlight
