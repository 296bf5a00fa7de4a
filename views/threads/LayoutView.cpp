#include "views/threads/LayoutView.h"

#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

#include <QBuffer>
#include <QMouseEvent>
#include <QScrollBar>
#include <QSvgGenerator>

namespace passlight::views {

LayoutView::LayoutView() {
  setAccessibleName("Elements, by the subgroup or the lane that holds each");
  setContextMenuPolicy(Qt::ActionsContextMenu);
  setFrameShape(QFrame::NoFrame);
  setToolTips(viewport(),
              [this](QPoint position) { return plainToolTip(describe(position).join('\n')); });
}

void LayoutView::showTiles(std::vector<TileLayout> tiles, OwnerKind ownerKind) {
  kind = ownerKind;
  drawing = LayoutPicture(std::move(tiles), kind, font());
  fit();
}

void LayoutView::showOnly(int owner) {
  only = owner;
  viewport()->update();
}

QPoint LayoutView::scrolledBy() const {
  return {horizontalScrollBar()->value(), verticalScrollBar()->value()};
}

QPointF LayoutView::toPicture(QPoint pixel) const {
  return pixel + scrolledBy() + QPointF(0.5, 0.5);
}

void LayoutView::updateScrollBars() {
  QSize whole = drawing.size().toSize();
  auto update = [this](QScrollBar *bar, int length, int room) {
    bar->setRange(0, std::max(length - room, 0));
    bar->setPageStep(room);
    bar->setSingleStep(2 * fontMetrics().height());
  };
  // Otherwise each bar would stay because of the room that the other takes.
  QSize room = whole.boundedTo(maximumViewportSize()) == whole ? whole : viewport()->size();
  update(horizontalScrollBar(), whole.width(), room.width());
  update(verticalScrollBar(), whole.height(), room.height());
  viewport()->update();
}

void LayoutView::fit() {
  drawing.fit(maximumViewportSize());
  fittedCellSize = drawing.cellSize();
  updateScrollBars();
}

void LayoutView::zoomAt(QPoint anchor, double factor) {
  QPointF before = toPicture(anchor);
  QSizeF size = drawing.size();
  std::optional<LayoutPicture::Element> element = drawing.elementAt(before);
  drawing.setCellSize(std::max(drawing.cellSize() * factor, fittedCellSize));
  updateScrollBars();
  // The headings do not grow with the cells, so only an element stays exactly in its place.
  QPointF after = element ? drawing.rectOf(*element).center()
                          : QPointF(before.x() * drawing.size().width() / size.width(),
                                    before.y() * drawing.size().height() / size.height());
  horizontalScrollBar()->setValue(qRound(after.x()) - anchor.x());
  verticalScrollBar()->setValue(qRound(after.y()) - anchor.y());
}

QStringList LayoutView::describe(QPoint position) const {
  QStringList lines;
  if (std::optional<int> owner = drawing.ownerAt(toPicture(position)))
    lines += QString(kind == OwnerKind::Lane ? "Lane %1" : "Subgroup %1").arg(*owner) +
             ". Click to see it alone.";
  else if (std::optional element = drawing.elementAt(toPicture(position)))
    for (const std::string &line : drawing.tiles()[element->tile].describeElement(element->index))
      lines += asSentence(toQt(line));
  return lines;
}

std::string LayoutView::toSvg() const {
  // Zoomed in, a large tile would have a rectangle and a label for each of its elements.
  LayoutPicture fitted = drawing;
  fitted.setCellSize(fittedCellSize);
  QRect whole({}, fitted.size().toSize());
  QBuffer file;
  QSvgGenerator generator;
  generator.setOutputDevice(&file);
  generator.setSize(whole.size());
  generator.setViewBox(whole);
  generator.setResolution(logicalDpiY());
  generator.setTitle("XeGPU layouts");
  QPainter painter(&generator);
  painter.fillRect(whole, palette().base());
  fitted.paint(painter, whole, only);
  painter.end();
  // QSvgGenerator does not write that a gradient repeats, which the stripes of shared blocks do.
  return file.buffer()
      .replace("<linearGradient ", R"(<linearGradient spreadMethod="repeat" )")
      .toStdString();
}

void LayoutView::paintEvent(QPaintEvent *) {
  QPainter painter(viewport());
  painter.translate(-scrolledBy());
  drawing.paint(painter, viewport()->rect().translated(scrolledBy()), only);
}

void LayoutView::resizeEvent(QResizeEvent *) {
  drawing.cellSize() > fittedCellSize ? updateScrollBars() : fit();
}

void LayoutView::changeEvent(QEvent *event) {
  if (event->type() == QEvent::FontChange)
    showTiles(drawing.tiles(), kind);
  QAbstractScrollArea::changeEvent(event);
}

void LayoutView::wheelEvent(QWheelEvent *event) {
  if (event->angleDelta().y() == 0)
    return QAbstractScrollArea::wheelEvent(event);
  zoomAt(event->position().toPoint(), std::pow(1.002, event->angleDelta().y()));
}

/// The buffer graph has these keys with Ctrl, in the whole window.
void LayoutView::keyPressEvent(QKeyEvent *event) {
  if (event->key() == Qt::Key_Plus || event->key() == Qt::Key_Equal)
    zoomBy(zoomStep);
  else if (event->key() == Qt::Key_Minus)
    zoomBy(1 / zoomStep);
  else if (event->key() == Qt::Key_0)
    fit();
  else
    QAbstractScrollArea::keyPressEvent(event);
}

void LayoutView::mousePressEvent(QMouseEvent *event) {
  grabbed = event->pos() + scrolledBy();
  if (std::optional<int> owner = drawing.ownerAt(toPicture(event->pos())))
    emit ownerPicked(*owner);
  else if (drawing.elementAt(toPicture(event->pos())))
    emit elementPicked(describe(event->pos()).join(". ") + '.');
}

void LayoutView::mouseMoveEvent(QMouseEvent *event) {
  horizontalScrollBar()->setValue(grabbed.x() - event->pos().x());
  verticalScrollBar()->setValue(grabbed.y() - event->pos().y());
}

} // namespace passlight::views
