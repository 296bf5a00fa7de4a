#include "views/diff/PlaceList.h"

#include "views/common/Theme.h"

#include <QHeaderView>
#include <QKeyEvent>

namespace passlight::views {

class PlaceList::Model : public QAbstractTableModel {
public:
  enum Column : uint8_t { Line, Text, Kind, ColumnCount };

  using QAbstractTableModel::QAbstractTableModel;

  int rowCount(const QModelIndex & = {}) const override {
    return places ? static_cast<int>(places->size()) : 0;
  }
  int columnCount(const QModelIndex &) const override { return ColumnCount; }
  const ListedPlace &at(int row) const { return (*places)[row]; }

  QVariant data(const QModelIndex &index, int role) const override {
    const ListedPlace &listed = at(index.row());
    bool isText = index.column() == Text;
    switch (role) {
    case Qt::DisplayRole:
      return isText                   ? listed.text
             : index.column() == Kind ? listed.kind
                                      : QString::number(listed.place.line);
    case Qt::ToolTipRole:
      return plainToolTip(listed.text.trimmed());
    case Qt::FontRole:
      return isText ? codeFont() : QVariant();
    case Qt::ForegroundRole:
      return isText ? QVariant() : Theme::current().dimText;
    case Qt::TextAlignmentRole:
      return static_cast<int>(Qt::AlignVCenter | (isText ? Qt::AlignLeft : Qt::AlignRight));
    default:
      return {};
    }
  }

  void reset(std::shared_ptr<const ListedPlaces> shown) {
    beginResetModel();
    places = std::move(shown);
    endResetModel();
  }

private:
  std::shared_ptr<const ListedPlaces> places;
};

PlaceList::PlaceList(DiffView *view, const QString &name) : view(view), model(new Model(this)) {
  title->isDim = false;
  title->setText(name);
  title->setObjectName(name.toLower() + "Title");
  filter->setPlaceholderText("Filter");
  filter->setAccessibleName("Filter of " + name);
  auto *bar = new PanelBar;
  bar->add(title, 3);
  bar->add(filter, 2);
  bar->addButton(newAction(this, icon("close"), "Close", {}, [this] { dismiss(); }));
  table->setModel(model);
  table->setAccessibleName(name);
  table->setFrameShape(QFrame::NoFrame);
  table->setShowGrid(false);
  table->setWordWrap(false);
  table->setSelectionBehavior(QAbstractItemView::SelectRows);
  table->setSelectionMode(QAbstractItemView::SingleSelection);
  table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  table->setFocusProxy(filter);
  table->horizontalHeader()->hide();
  table->horizontalHeader()->setMinimumSectionSize(0);
  table->horizontalHeader()->setSectionResizeMode(Model::Text, QHeaderView::Stretch);
  table->verticalHeader()->hide();
  table->verticalHeader()->setMinimumSectionSize(0);
  stack(this, {bar, table});
  hide();

  connect(filter, &QLineEdit::textChanged, this, &PlaceList::applyFilter);
  connect(table, &QTableView::pressed, this, [this](const QModelIndex &at) { pick(at.row()); });
  connect(view, &DiffView::currentRowChanged, this, &PlaceList::markCurrentPlace);
}

void PlaceList::open() {
  show();
  filter->selectAll();
  filter->setFocus();
  emit opened();
}

void PlaceList::dismiss() {
  view->setFocus();
  hide();
}

void PlaceList::setPlaces(const QString &heading, std::shared_ptr<const ListedPlaces> places) {
  title->setText(heading);
  title->setToolTip(plainToolTip(heading));
  all = std::move(places);
  if (!all)
    showPlaces({});
  applyFilter();
}

void PlaceList::applyFilter() {
  QObject *context = filtering.renew();
  if (!all || filter->text().isEmpty())
    return showPlaces(all);
  inBackground(context, [places = all, words = filter->text().split(' ')] {
    ListedPlaces kept;
    for (const ListedPlace &listed : *places)
      if (std::ranges::all_of(words, [&](const QString &word) {
            return listed.text.contains(word, Qt::CaseInsensitive) || listed.kind == word;
          }))
        kept.push_back(listed);
    return kept;
  }).then(context, [this](const Result<ListedPlaces> &kept) { showPlaces(kept.value); });
}

void PlaceList::showPlaces(std::shared_ptr<const ListedPlaces> places) {
  model->reset(std::move(places));
  int count = model->rowCount();
  if (count == 0)
    return;
  auto widthOf = [this](const QString &text) { return fontMetrics().horizontalAdvance(text) + 12; };
  table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
  table->setColumnWidth(Model::Line, widthOf(QString::number(model->at(count - 1).place.line)));
  table->setColumnWidth(Model::Kind, widthOf("declaration"));
  table->setColumnHidden(Model::Kind, model->at(0).kind.isEmpty());
  markCurrentPlace();
}

void PlaceList::markCurrentPlace() {
  if (isHidden())
    return;
  std::optional<TextPlace> cursor = view->cursorPlace();
  int line = view->currentLine();
  auto isAt = [&](int row) {
    const ListedPlace &listed = model->at(row);
    int own = listed.place.isAfter ? line : cursor && !cursor->isAfter ? cursor->line : 0;
    return listed.place.line <= own && own <= listed.lastLine;
  };
  if (int current = table->currentIndex().row(); current >= 0 && cursor == model->at(current).place)
    return;
  int row = model->rowCount() - 1;
  while (row >= 0 && !isAt(row))
    --row;
  table->setCurrentIndex(model->index(row, Model::Text));
}

void PlaceList::pick(int row) {
  table->setCurrentIndex(model->index(row, Model::Text));
  emit picked(TextPlace(model->at(row).place));
}

void PlaceList::keyPressEvent(QKeyEvent *event) {
  static const QMap<int, int> steps{{Qt::Key_Up, -1},      {Qt::Key_Down, 1},
                                    {Qt::Key_PageUp, -10}, {Qt::Key_PageDown, 10},
                                    {Qt::Key_Return, 0},   {Qt::Key_Enter, 0}};
  if (event->key() == Qt::Key_Escape)
    return dismiss();
  if (!steps.contains(event->key()) || model->rowCount() == 0)
    return QWidget::keyPressEvent(event);
  int step = steps[event->key()];
  pick(std::clamp(table->currentIndex().row() + step, 0, model->rowCount() - 1));
  if (step == 0)
    view->setFocus();
}

} // namespace passlight::views
