#pragma once

#include "views/performance/Chart.h"

namespace passlight {

/// A bar for each stage's time, in the colour of what its pass did to it.
class StageChart : public Chart {
  Q_OBJECT

public:
  StageChart() : Chart("Time by stage") {}

  /// There is a title for each trial.
  void showTrials(QStringList stageTitles, std::vector<Trial> stageTrials, Measure by);
  QString describe(int stage) const override;

protected:
  void paintChart(QPainter &painter) override;

private:
  void paintBar(QPainter &painter, int stage, const QRectF &row, const Scale &scale) const;
  const Trial &trialBefore(int stage) const;

  QStringList titles;
  std::vector<Trial> trials;
  Measure measure = Measure::Whole;
};

} // namespace passlight
