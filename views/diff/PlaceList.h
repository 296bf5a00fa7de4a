#pragma once

#include "core/support/qt/Future.h"
#include "views/common/PanelBar.h"
#include "views/diff/DiffView.h"

#include <QLineEdit>
#include <QTableView>

namespace passlight::views {

struct ListedPlace {
  TextPlace place;
  /// The last of the lines for which this row is the current one.
  int lastLine = 0;
  QString text;
  /// A dim word after the text.
  QString kind;
};
using ListedPlaces = std::vector<ListedPlace>;

/// A list of places beside a DiffView, with a filter. It marks the place that the view is at, and
/// its speed does not depend on its length.
class PlaceList : public QWidget {
  Q_OBJECT

public:
  PlaceList(DiffView *view, const QString &name);

  /// Shows the list, and gives the focus to its filter.
  void open();
  /// Hides the list, and gives the focus back to the view.
  void dismiss();
  void setPlaces(const QString &heading, std::shared_ptr<const ListedPlaces> places);
  void clearFilter() { filter->clear(); }

signals:
  void picked(const passlight::views::TextPlace &place);
  void opened();

protected:
  void keyPressEvent(QKeyEvent *event) override;

  DiffView *view;

private:
  class Model;

  void applyFilter();
  void showPlaces(std::shared_ptr<const ListedPlaces> places);
  void markCurrentPlace();
  void pick(int row);

  ElidedLabel *title = new ElidedLabel;
  QLineEdit *filter = new QLineEdit;
  QTableView *table = new QTableView;
  Model *model;
  std::shared_ptr<const ListedPlaces> all;
  LatestRequest filtering;
};

} // namespace passlight::views
