#pragma once

#include "tests/support/Support.h"
#include "views/diff/DiffPanel.h"
#include "views/diff/DiffView.h"
#include "views/flow/FlowView.h"
#include "views/graph/GraphView.h"
#include "views/performance/Chart.h"
#include "views/window/MainWindow.h"

#include <QComboBox>
#include <QTreeView>

namespace passlight::test {

constexpr int offloadPasses = 19;
constexpr int tiledPasses = 30;
constexpr int dmaPasses = 22;

/// Returns the start-up options for the docs' faulty program, with the offload preset.
StartUp withMissingBarrier();

/// Uses the real window as a person does, by mouse and keys, and reads what it shows.
class WindowDriver {
public:
  explicit WindowDriver(const StartUp &startUp = {});

  template <typename Widget>
  Widget &find(const QString &name = {}) {
    if (auto *widget = window.findChild<Widget *>(name))
      return *widget;
    throw std::runtime_error("the window has no widget " + name.toStdString());
  }

  QTreeView &passes();
  DiffView &diff() { return *find<DiffPanel>().findChild<DiffView *>(); }
  FlowView &flow() { return find<FlowView>(); }
  GraphView &graph() { return find<GraphView>(); }

  /// Waits until the stages, the diff, the buffers and any run are done, and this many passes are
  /// listed.
  void settle(int passCount = -1);

  int rowOf(const QString &pass);
  /// Returns the list's index for a row of PipelineRows.
  QModelIndex indexOf(int row, int column);
  QString cell(int row, int column);
  QStringList passNames();
  void clickPass(const QString &pass);
  /// Clicks a pass, and waits for the window to settle.
  void selectPass(const QString &pass) {
    clickPass(pass);
    settle();
  }
  void tickPass(const QString &pass);
  void dragPassAbove(const QString &pass, const QString &other);

  /// Sends keys to the widget that has the focus.
  void press(const QKeySequence &keys);
  void type(const QString &text);
  void pressButtonOf(const QString &banner);
  /// Triggers the enabled action that has this text, not counting ampersands.
  void trigger(const QString &text);
  void choose(QComboBox &box, const QString &start);
  void click(Chart &chart, int item);
  /// Waits for a message box, and presses its button with this text.
  void answer(const QString &text);
  /// Answers the file dialog with a scratch file, and returns its path once it exists.
  QString saveAs(const QString &name);

  /// Returns the text of a label, or of a banner, which has none while it is hidden.
  QString textOf(const QString &name);
  /// Returns the graph's item whose first line of text is this, or null.
  GraphItem *graphItem(const QString &label);
  int countGraphItems(const QString &containing);
  void clickGraphItem(const QString &label);
  /// Returns a row of the flow view, or throws if it has none of this name.
  const FlowRow &flowRow(const QString &name);
  const FlowColumn &flowColumn(const QString &title);
  void clickFlow(QPoint position) {
    QTest::mouseClick(flow().viewport(), Qt::LeftButton, {}, position);
  }
  /// Returns the rows of a panel's list, with a tab between columns.
  static QStringList rowsOf(const QWidget &panel);
  /// Returns the first line of the displayed stage that has the text, or 0.
  int lineWith(const QString &text);

  MainWindow window;

private:
  QPoint centerOf(int row, int column);
};

} // namespace passlight::test
