#pragma once

#include "core/tools/perf/Benchmark.h"

#include <QComboBox>
#include <QPainter>

#include <map>

namespace passlight::views {

/// Places the values from `low` to `high` on the pixels from `from` to `to`.
struct Scale {
  double low = 0;
  double high = 1;
  double from = 0;
  double to = 1;
  bool isLogarithmic = false;

  double pixelOf(double value) const;
  /// Returns round values that are at least `spacing` pixels apart.
  std::vector<double> ticks(double spacing) const;
};

/// The choice between comparing the times of whole runs, those of their kernels, and estimates.
class MeasureBox : public QComboBox {
public:
  MeasureBox() {
    addItems({"Whole run", "Kernels only", "Estimate"});
    setObjectName("measure");
    setAccessibleName("What to rank by");
    setToolTip("An estimate is computed from a profile for the target chip, and needs no GPU.");
  }

  Measure measure() const { return static_cast<Measure>(currentIndex()); }
  bool isEstimate() const { return measure() == Measure::Estimate; }
};

/// A plot of numbered items, which have tool tips and can be picked by mouse or arrow keys.
class Chart : public QWidget {
  Q_OBJECT

public:
  explicit Chart(const QString &name);

  /// Returns the selected item, or -1.
  int selected() const { return chosen; }
  void select(int item);
  /// Returns the area in which the item was last painted.
  QRectF placeOf(int item) const;
  /// Returns a new scroll area, which owns this chart.
  QWidget *wrapInScrollArea();
  virtual QString describe(int item) const = 0;

signals:
  void picked(int item);
  /// Emitted for a double click on an item, or for Enter.
  void activated(int item);

protected:
  virtual void paintChart(QPainter &painter) = 0;
  void place(int item, const QRectF &area) { places[item] = area; }
  /// Paints the grid lines of a scale across `plot`, with labels under it or to its left.
  static void paintGrid(QPainter &painter, const QRectF &plot, const Scale &scale,
                        Qt::Orientation along, const std::function<QString(double)> &labelOf);

  void paintEvent(QPaintEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void mouseDoubleClickEvent(QMouseEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;

private:
  int itemAt(QPointF position) const;
  void pick(int item);

  std::map<int, QRectF> places;
  int chosen = -1;
};

QString labelOfTime(double nanoseconds);
/// Returns the function that labels an axis of times, or of estimates.
std::function<QString(double)> axisLabelsFor(Measure measure);
/// Returns what bounds an estimate, or nothing for a measured time.
QString describeBottleneck(const Measurement &measurement);
/// Returns "Timed on" or "Estimated for" with the device, or nothing if that is not known yet.
QString describeOrigin(const std::string &device, Measure measure);

/// Returns a scale that covers all the measurements that have a time. It is linear from zero, or
/// logarithmic if the shortest time would otherwise be too small to see.
Scale scaleFor(const std::vector<const Measurement *> &measurements, Measure measure, double from,
               double to);

} // namespace passlight::views
