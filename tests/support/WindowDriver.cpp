#include "tests/support/WindowDriver.h"

#include "core/client/files/Library.h"
#include "views/common/AfterPaint.h"
#include "views/common/Banner.h"
#include "views/flow/FlowText.h"
#include "views/pipeline/PipelineModel.h"
#include "views/pipeline/PipelineView.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QFileDialog>
#include <QMessageBox>
#include <QTreeWidget>

namespace passlight::test {

StartUp withMissingBarrier() {
  return {.file = PASSLIGHT_TESTS "/../docs/examples/missing-barrier.mlir",
          .pipeline = findPreset("offload").pipeline};
}

WindowDriver::WindowDriver(const StartUp &startUp) : window(startUp) {
  new QAbstractItemModelTester(passes().model(),
                               QAbstractItemModelTester::FailureReportingMode::Fatal, &passes());
  window.resize(1600, 1000);
  window.show();
  window.activateWindow();
  waitFor([&] { return window.isActiveWindow(); }, "the window");
}

QTreeView &WindowDriver::passes() { return find<PipelineView>(); }

void WindowDriver::settle(int passCount) {
  Workbench &workbench = window.workbench();
  waitFor(
      [&] {
        QCoreApplication::sendPostedEvents(nullptr, AfterPaint::eventType);
        return (passCount < 0 || workbench.rows().count() == passCount + 1) &&
               workbench.session().isSettled() && !workbench.devices().all().empty() &&
               !workbench.display().current().isLoading && !workbench.runner().isRunning() &&
               workbench.memory().isComplete() && !graph().isLayingOut() && !flow().isLayingOut();
      },
      "the window to settle");
}

QModelIndex WindowDriver::indexOf(int row, int column) {
  return passes().model()->index(window.workbench().outline().entryOfRow(row), column);
}

QString WindowDriver::cell(int row, int column) { return indexOf(row, column).data().toString(); }

QStringList WindowDriver::passNames() {
  QStringList names;
  for (const PipelineEntry &entry : window.workbench().outline().entries())
    if (entry.firstRow > 0 && !entry.isHeading())
      names += cell(entry.firstRow, PipelineModel::PassColumn);
  return names;
}

int WindowDriver::rowOf(const QString &pass) {
  for (const PipelineEntry &entry : window.workbench().outline().entries())
    if (!entry.isHeading() && cell(entry.firstRow, PipelineModel::PassColumn) == pass)
      return entry.firstRow;
  return 0;
}

QPoint WindowDriver::centerOf(int row, int column) {
  return passes().visualRect(indexOf(row, column)).center();
}

void WindowDriver::clickPass(const QString &pass) {
  QTest::mouseClick(passes().viewport(), Qt::LeftButton, {},
                    centerOf(rowOf(pass), PipelineModel::PassColumn));
}

void WindowDriver::tickPass(const QString &pass) {
  QTest::mouseClick(passes().viewport(), Qt::LeftButton, {},
                    centerOf(rowOf(pass), PipelineModel::NumberColumn));
}

void WindowDriver::dragPassAbove(const QString &pass, const QString &other) {
  QPoint target = centerOf(rowOf(other), PipelineModel::PassColumn) - QPoint(0, 6);
  QTest::mousePress(passes().viewport(), Qt::LeftButton, {},
                    centerOf(rowOf(pass), PipelineModel::PassColumn));
  QTest::mouseMove(passes().viewport(), target);
  QTest::mouseRelease(passes().viewport(), Qt::LeftButton, {}, target);
}

static QWidget *focused() {
  waitFor([] { return QApplication::focusWidget() != nullptr; }, "the focus");
  return QApplication::focusWidget();
}

void WindowDriver::press(const QKeySequence &keys) { QTest::keySequence(focused(), keys); }
void WindowDriver::type(const QString &text) { QTest::keyClicks(focused(), text); }

void WindowDriver::pressButtonOf(const QString &banner) {
  QTest::mouseClick(find<QWidget>(banner).findChild<QPushButton *>(), Qt::LeftButton);
}

void WindowDriver::trigger(const QString &text) {
  for (QAction *action : window.findChildren<QAction *>())
    if (action->text().remove('&') == text && action->isEnabled())
      return action->trigger();
  throw std::runtime_error("no enabled action is called " + text.toStdString());
}

void WindowDriver::choose(QComboBox &box, const QString &start) {
  waitFor([&] { return box.findText(start, Qt::MatchStartsWith) >= 0; }, "the choice");
  box.setCurrentIndex(box.findText(start, Qt::MatchStartsWith));
  emit box.activated(box.currentIndex());
}

void WindowDriver::click(Chart &chart, int item) {
  chart.repaint();
  QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.placeOf(item).center().toPoint());
}

void WindowDriver::answer(const QString &text) {
  waitFor([&] { return window.findChild<QMessageBox *>() != nullptr; }, "the question");
  for (QAbstractButton *button : find<QMessageBox>().buttons())
    if (button->text().remove('&') == text)
      button->click();
  waitFor([&] { return window.findChild<QMessageBox *>() == nullptr; }, "the answer");
  window.activateWindow();
}

QString WindowDriver::saveAs(const QString &name) {
  waitFor([&] { return window.findChild<QFileDialog *>() != nullptr; }, "the file dialog");
  QString path = scratchPath(name);
  emit find<QFileDialog>().fileSelected(path);
  delete &find<QFileDialog>();
  waitFor([&] { return QFile::exists(path); }, "the file");
  window.activateWindow();
  return path;
}

QString WindowDriver::textOf(const QString &name) {
  auto &widget = find<QWidget>(name);
  auto *banner = dynamic_cast<Banner *>(&widget);
  return banner ? banner->text() : widget.property("text").toString();
}

GraphItem *WindowDriver::graphItem(const QString &label) {
  for (GraphItem *item : graph().graphItems())
    if (item->text().value(0) == label)
      return item;
  return nullptr;
}

int WindowDriver::countGraphItems(const QString &containing) {
  return static_cast<int>(std::ranges::count_if(graph().graphItems(), [&](GraphItem *item) {
    return item->text().join(' ').contains(containing);
  }));
}

void WindowDriver::clickGraphItem(const QString &label) {
  GraphItem *item = graphItem(label);
  if (!item)
    throw std::runtime_error("the graph has no " + label.toStdString());
  auto *edge = dynamic_cast<EdgeItem *>(item);
  QPointF center = edge ? edge->labelBox().center() : item->scenePos();
  QTest::mouseClick(graph().viewport(), Qt::LeftButton, {}, graph().mapFromScene(center));
}

const FlowRow &WindowDriver::flowRow(const QString &name) {
  for (const FlowRow &row : flow().flowLayout()->rows)
    if (!isGone(row.change) && (row.view ? row.view->name : row.buffer->name) == name.toStdString())
      return row;
  throw std::runtime_error("the flow view has no row " + name.toStdString());
}

const FlowColumn &WindowDriver::flowColumn(const QString &title) {
  for (const FlowColumn &column : flow().flowLayout()->columns)
    if (titleOf(column) == title)
      return column;
  throw std::runtime_error("the flow view has no column " + title.toStdString());
}

QStringList WindowDriver::rowsOf(const QWidget &panel) {
  const auto *list = qobject_cast<const QTreeWidget *>(&panel);
  list = list ? list : panel.findChild<QTreeWidget *>();
  QStringList rows;
  for (int row = 0; row < list->topLevelItemCount(); ++row) {
    QStringList cells;
    for (int column = 0; column < list->columnCount(); ++column)
      cells += list->topLevelItem(row)->text(column).trimmed();
    rows += cells.join('\t').trimmed();
  }
  return rows;
}

int WindowDriver::lineWith(const QString &text) {
  const Listing &listing = *window.workbench().display().current().diff.value->after;
  for (int line = 1; line <= listing.lineCount(); ++line)
    if (listing.lineText(line).find(text.toStdString()) != std::string_view::npos)
      return line;
  return 0;
}

} // namespace passlight::test
