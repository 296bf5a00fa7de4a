#include "views/pipeline/PipelineView.h"

#include "views/common/PanelBar.h"
#include "views/common/Theme.h"
#include "views/pipeline/PipelineModel.h"

#include <QApplication>
#include <QHeaderView>
#include <QMouseEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace passlight::views {
namespace {

constexpr int nestIndent = 12;

class RowDelegate : public QStyledItemDelegate {
public:
  RowDelegate(const PipelineOutline &outline, QObject *parent)
      : QStyledItemDelegate(parent), outline(outline) {}

  /// Indents a pass under its headings. One that is alone in its nest is followed by the nest's op.
  void paint(QPainter *painter, const QStyleOptionViewItem &option,
             const QModelIndex &index) const override {
    if (index.column() != PipelineModel::PassColumn || index.row() >= std::ssize(outline.entries()))
      return QStyledItemDelegate::paint(painter, option, index);
    const PipelineEntry &entry = outline.entries()[index.row()];
    QStyleOptionViewItem indented = option;
    initStyleOption(&indented, index);
    QStyle *style = option.widget->style();
    style->drawPrimitive(QStyle::PE_PanelItemViewItem, &indented, painter, option.widget);
    indented.rect.adjust(entry.depth * nestIndent, 0, 0, 0);
    style->drawControl(QStyle::CE_ItemViewItem, &indented, painter, option.widget);
    for (int level = 0; level < entry.depth; ++level)
      painter->fillRect(option.rect.left() + level * nestIndent + 10, option.rect.top(), 1,
                        option.rect.height(), Theme::current().line);
    QString nest = entry.isHeading() ? QString() : toQt(join(entry.nests, " › "));
    QRect rest = style->subElementRect(QStyle::SE_ItemViewItemText, &indented, option.widget);
    rest.adjust(option.fontMetrics.horizontalAdvance(indented.text) + nestIndent, 0, 0, 0);
    if (nest.isEmpty() || rest.width() < option.fontMetrics.horizontalAdvance(nest))
      return;
    painter->setPen(option.state.testFlag(QStyle::State_Selected)
                        ? option.palette.highlightedText().color()
                        : Theme::current().dimText);
    painter->drawText(rest, Qt::AlignVCenter, nest);
  }

  QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &index) const override {
    return {QStyledItemDelegate::sizeHint(option, index).width(), option.fontMetrics.height() + 9};
  }

  void initStyleOption(QStyleOptionViewItem *option, const QModelIndex &index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    option->state &= ~QStyle::State_HasFocus;
    // A failed row stays red when it is selected.
    if (index.data(Qt::BackgroundRole).isValid())
      option->palette.setColor(QPalette::Highlight, Theme::current().errorHighlight);
  }

private:
  const PipelineOutline &outline;
};

} // namespace

PipelineView::PipelineView(Workbench &workbench, QAbstractItemModel *model) : workbench(workbench) {
  QTreeView::setModel(model);
  setItemDelegate(new RowDelegate(outline, this));
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setFrameShape(QFrame::NoFrame);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  header()->setStretchLastSection(false);
  header()->setSectionsMovable(false);
  header()->setSectionResizeMode(QHeaderView::Fixed);
  header()->setSectionResizeMode(PipelineModel::PassColumn, QHeaderView::Stretch);
  for (QEvent::Type type : {QEvent::Resize, QEvent::FontChange})
    onEvent(this, type, [this] { fitColumns(); });
  connect(&workbench.search(), &PipelineSearch::stateChanged, this, &PipelineView::fitColumns);
  connect(&workbench.session(), &Session::pipelineChanged, this, &PipelineView::fitColumns);
  connect(&workbench.selection(), &Selection::rowSelected, this, &PipelineView::showSelectedRow);
  connect(&outline, &PipelineOutline::changed, this, [this] {
    // Rows that come and go must not undo the user's scrolling.
    setAutoScroll(false);
    showSelectedRow();
    setAutoScroll(true);
  });
  showSelectedRow();
}

void PipelineView::showSelectedRow() {
  setCurrentIndex(
      model()->index(outline.entryOfRow(workbench.selection().row()), PipelineModel::PassColumn));
  if (hasAutoScroll())
    scrollTo(currentIndex());
}

/// Unfolds the current heading, or folds the innermost one around the current entry.
void PipelineView::foldAtCurrent(bool isFolded) {
  int at = currentIndex().row();
  if (at < 0 || (isFolded ? outline.entries()[at].depth == 0 : !outline.entries()[at].isFolded))
    return;
  for (int depth = outline.entries()[at].depth; isFolded && outline.entries()[at].depth >= depth;)
    --at;
  outline.setFolded(at, isFolded);
}

/// Sizes the columns, and hides those of figures if the names of the passes need the room.
void PipelineView::fitColumns() {
  auto widthOf = [this](const QString &text) { return fontMetrics().horizontalAdvance(text) + 10; };
  qsizetype digits = std::max<qsizetype>(QString::number(workbench.rows().count() - 1).size(), 2);
  // A log's passes have no check boxes and no times.
  bool isLog = workbench.session().isLog();
  setColumnWidth(PipelineModel::NumberColumn, widthOf(QString(digits, '0')) + (isLog ? 4 : 20));
  setColumnWidth(PipelineModel::MatchesColumn, widthOf("00000") + 4);
  setColumnWidth(PipelineModel::FindingsColumn, widthOf("99+") + 20);
  setColumnWidth(PipelineModel::OpsColumn, widthOf("memory"));
  setColumnWidth(PipelineModel::CopiedColumn, widthOf("Copied") + 2);
  setColumnWidth(PipelineModel::PeakColumn, widthOf("≥00.0M"));
  setColumnWidth(PipelineModel::TimeColumn, widthOf("0.00 ms") + 4);
  bool isSearching = workbench.search().current() != nullptr;
  setColumnHidden(PipelineModel::MatchesColumn, !isSearching);
  int letters = width() / fontMetrics().averageCharWidth() - (isSearching ? 12 : 0);
  setColumnHidden(PipelineModel::OpsColumn, letters < 52);
  setColumnHidden(PipelineModel::TimeColumn, letters < 66 || isLog);
  setColumnHidden(PipelineModel::CopiedColumn, letters < 74);
  setColumnHidden(PipelineModel::PeakColumn, letters < 82);
}

void PipelineView::mousePressEvent(QMouseEvent *event) {
  QModelIndex index = indexAt(event->pos());
  if (!index.isValid())
    return;
  PipelineEntry entry = outline.entries()[index.row()];
  bool isLeft = event->button() == Qt::LeftButton;
  if (isLeft && index.flags().testFlag(Qt::ItemIsUserCheckable))
    return emit rowToggled(entry.firstRow);
  if (isLeft && entry.isHeading())
    return outline.setFolded(index.row(), !entry.isFolded);
  if (entry.isHeading())
    return;
  emit rowPicked(entry.firstRow);
  pressedAt = event->pos();
  draggedRow = isLeft ? entry.firstRow : 0;
}

void PipelineView::mouseMoveEvent(QMouseEvent *event) {
  bool hasLeft = (event->pos() - pressedAt).manhattanLength() >= QApplication::startDragDistance();
  if (draggedRow == 0 || (dropEntry == 0 && !hasLeft))
    return;
  QRect first = visualRect(model()->index(0, 0));
  dropEntry = std::clamp((event->pos().y() - first.top() + first.height() / 2) / first.height(), 1,
                         model()->rowCount());
  scrollTo(model()->index(std::min(dropEntry, model()->rowCount() - 1), 0));
  viewport()->setCursor(Qt::ClosedHandCursor);
  viewport()->update();
}

void PipelineView::mouseReleaseEvent(QMouseEvent *) {
  int from = std::exchange(draggedRow, 0);
  int entry = std::exchange(dropEntry, 0);
  int above = entry < std::ssize(outline.entries()) ? outline.entries()[entry].firstRow
                                                    : workbench.rows().count();
  viewport()->unsetCursor();
  viewport()->update();
  if (above > 0)
    emit rowDragged(from, above > from ? above - 1 : above);
}

void PipelineView::keyPressEvent(QKeyEvent *event) {
  if (event->key() == Qt::Key_Escape && dropEntry > 0) {
    draggedRow = dropEntry = 0;
    return viewport()->update();
  }
  if (event->key() == Qt::Key_Space) {
    if (currentIndex().isValid() && !outline.entries()[currentIndex().row()].isHeading())
      emit rowToggled(workbench.selection().row());
    return;
  }
  if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
    return foldAtCurrent(event->key() == Qt::Key_Left);
  int before = currentIndex().row();
  QTreeView::keyPressEvent(event);
  if (currentIndex().isValid() && currentIndex().row() != before)
    emit rowPicked(outline.entries()[currentIndex().row()].lastRow);
}

void PipelineView::paintEvent(QPaintEvent *event) {
  QTreeView::paintEvent(event);
  QPainter painter(viewport());
  if (dropEntry > 0)
    painter.fillRect(0, visualRect(model()->index(dropEntry - 1, 0)).bottom(), width(), 2,
                     Theme::current().accent);
  if (workbench.rows().count() == 1)
    paintHint(painter, viewport()->rect().adjusted(0, 24, 0, 0),
              "No passes yet.\n\nAdd one (Ctrl+K), choose a preset, or paste an mlir-opt "
              "command line (Ctrl+Shift+V).");
}

} // namespace passlight::views
