#include "views/window/PanelLayout.h"

#include "core/support/Assert.h"

#include <QApplication>
#include <QTabBar>

namespace passlight::views {

QList<int> PanelLayout::rowsWithDetails() const {
  return results.contains(messages->currentWidget()) ? QList{6600, 3500, 3400}
                                                     : QList{4300, 3500, 5700};
}

PanelLayout::PanelLayout() {
  for (auto [tabs, name] : {std::pair(code, "Upper panels"), {messages, "Lower panels"}}) {
    tabs->setDocumentMode(true);
    tabs->setAccessibleName(name);
    tabs->tabBar()->setAccessibleName(name);
    // Otherwise the widest panel, even a hidden one, would set the minimum size.
    tabs->setMinimumSize(200, 80);
  }
  stack(this, {columns});
  connect(code, &QTabWidget::currentChanged, this, [this] {
    if (charts.contains(code->currentWidget()) && details.contains(messages->currentWidget()))
      messages->setCurrentIndex(0);
    arrangeRows();
  });
  connect(messages, &QTabWidget::currentChanged, this, &PanelLayout::arrangeDetails);
}

void PanelLayout::add(QWidget *panel, Area area, const QString &title, const QKeySequence &key) {
  QString name = QString(title).remove('&');
  PASSLIGHT_ASSERT(!byTitle.contains(name), "each panel has a title of its own");
  byTitle[name] = panel;
  for (QWidget *part : QWidgetList{panel} + panel->findChildren<QWidget *>())
    if ((part == panel || qobject_cast<QAbstractScrollArea *>(part)) &&
        part->accessibleName().isEmpty())
      part->setAccessibleName(name);
  entries += newAction(this, title, key, [this, panel] {
    showPanel(panel);
    panel->setFocus();
  });
  switch (area) {
  case Area::Pipeline:
    columns->insertWidget(0, panel);
    break;
  case Area::Buffers:
    rows->insertWidget(1, buffers = panel);
    break;
  case Area::Lesson:
    columns->addWidget(lessonArea = panel);
    panel->hide();
    break;
  default:
    if (area == Area::Chart)
      charts += panel;
    if (area == Area::Details || area == Area::Results)
      details += panel;
    if (area == Area::Results)
      results += panel;
    (area == Area::Messages || details.contains(panel) ? messages : code)->addTab(panel, name);
  }
}

void PanelLayout::arrangeColumns() {
  // The application's font is measured, since a new font reaches the widgets only later.
  int charWidth = QFontMetrics(QApplication::font()).averageCharWidth();
  int whole = window()->width();
  bool hasLesson = !lessonArea->isHidden();
  bool isNarrow = hasLesson || isPresenting();
  int pipeline = std::min((isNarrow ? 56 : 84) * charWidth, whole * (hasLesson ? 24 : 35) / 100);
  int lesson = hasLesson ? std::min(64 * charWidth, whole * 26 / 100) : 0;
  columns->setStretchFactor(1, 1);
  columns->setSizes({pipeline, whole - pipeline - lesson, lesson});
}

void PanelLayout::arrangeRows() {
  if (!buffers)
    return;
  buffers->setVisible(!charts.contains(code->currentWidget()) &&
                      !details.contains(messages->currentWidget()) &&
                      (!isPresenting() || lowerArea == buffers));
  messages->setVisible(!isPresenting() || lowerArea == messages);
}

void PanelLayout::arrangeDetails() {
  bool hasDetails = details.contains(messages->currentWidget());
  if (!hasDetails && rowsBeforeDetails.isEmpty())
    return;
  if (hasDetails && charts.contains(code->currentWidget()))
    code->setCurrentIndex(0);
  if (rowsBeforeDetails.isEmpty())
    rowsBeforeDetails = rows->saveState();
  arrangeRows();
  if (hasDetails)
    rows->setSizes(rowsWithDetails());
  else
    rows->restoreState(std::exchange(rowsBeforeDetails, {}));
}

void PanelLayout::reset() {
  arrangeColumns();
  rows->setSizes(rowsBeforeDetails.isEmpty() ? QList{4600, 3500, 1900} : rowsWithDetails());
}

void PanelLayout::restore(const Settings &settings) {
  reset();
  for (QSplitter *splitter : findChildren<QSplitter *>())
    if (!splitter->objectName().isEmpty())
      splitter->restoreState(settings.windowState(splitter->objectName()).toByteArray());
}

void PanelLayout::store(Settings &settings) const {
  // Sizes are not worth keeping if they were never laid out, or made room for a lesson.
  if (!isVisible() || !lessonArea->isHidden())
    return;
  for (QSplitter *splitter : findChildren<QSplitter *>())
    if (!splitter->objectName().isEmpty())
      settings.setWindowState(splitter->objectName(), splitter->saveState());
  if (!rowsBeforeDetails.isEmpty())
    settings.setWindowState(rows->objectName(), rowsBeforeDetails);
}

QTabWidget *PanelLayout::tabsOf(QWidget *panel) const {
  return code->indexOf(panel) >= 0 ? code : messages->indexOf(panel) >= 0 ? messages : nullptr;
}

void PanelLayout::showPanel(QWidget *panel) {
  QTabWidget *tabs = tabsOf(panel);
  if (tabs)
    tabs->setCurrentWidget(panel);
  QWidget *area = tabs ? tabs : panel;
  if (!area->isHidden())
    return;
  if (area != buffers && area != messages) {
    area->show();
    return arrangeColumns();
  }
  if (area == buffers && charts.contains(code->currentWidget()))
    code->setCurrentIndex(0);
  if (area == buffers && details.contains(messages->currentWidget()))
    messages->setCurrentIndex(0);
  lowerArea = area;
  arrangeRows();
  if (isPresenting())
    rows->setSizes(details.contains(panel) ? rowsWithDetails() : QList{5200, 4800, 2600});
}

bool PanelLayout::isInFront(QWidget *panel) const {
  return tabsOf(panel)->currentWidget() == panel;
}

void PanelLayout::setTabText(QWidget *panel, const QString &text) {
  QTabWidget *tabs = tabsOf(panel);
  // Setting even the same text would repaint the whole window.
  if (QString label = QString(text).replace("&", "&&");
      label != tabs->tabText(tabs->indexOf(panel)))
    tabs->setTabText(tabs->indexOf(panel), label);
}

void PanelLayout::setBuffersEnlarged(bool isEnlarged) {
  if (isEnlarged)
    rowsBeforeEnlarging = rows->sizes();
  rows->setSizes(isEnlarged ? QList{2400, 6200, 1400} : rowsBeforeEnlarging);
}

void PanelLayout::enlargeMessages(int pixels) {
  QList<int> sizes = rows->sizes();
  int above = std::max(sizes[0] + sizes[1], 1);
  pixels = std::min(pixels, above / 3);
  int fromBuffers = pixels * sizes[1] / above;
  rows->setSizes({sizes[0] - (pixels - fromBuffers), sizes[1] - fromBuffers, sizes[2] + pixels});
}

void PanelLayout::hideLowerArea() {
  lowerArea = nullptr;
  arrangeRows();
}

void PanelLayout::setPresenting(bool isOn) {
  if (isOn) {
    statesBeforePresenting = {{rows, rows->saveState()}, {columns, columns->saveState()}};
    hideLowerArea();
    return arrangeColumns();
  }
  for (QSplitter *splitter : {rows, columns})
    splitter->restoreState(statesBeforePresenting.take(splitter));
  arrangeRows();
}

} // namespace passlight::views
