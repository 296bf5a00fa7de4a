#pragma once

// This layout uses splitters and tab widgets, because QDockWidget in Qt 6.4 needs more code for it:
// - A dock behind another tab still counts as visible, and gets no hide or show event. Many panels
//   rely on both to do no work while they are out of sight.
// - A group of tabbed docks is not a widget. Hiding it for a presentation means hiding each dock,
//   and the group then comes back with another tab in front.
// - A dock's title bar repeats the name on its tab, and takes a line of text from each area.
// Docks are worth this work only once the user can move and close panels.

#include "core/workbench/files/Settings.h"
#include "views/common/PanelBar.h"

#include <QAction>
#include <QTabWidget>

namespace passlight::views {

/// Arranges the panels, decides which are visible, and has an action that shows each one.
class PanelLayout : public QWidget {
public:
  /// The places for a panel. `Code` and `Messages` have tabs, and the others hold one panel each. A
  /// `Chart` is a tab of `Code` that also takes the room of the buffers, and `Details` is a tab of
  /// `Messages` that does so. `Results` is like `Details`, but leaves most of it to the code. Only
  /// one panel can have that room at a time.
  enum class Area : uint8_t { Pipeline, Code, Chart, Buffers, Messages, Details, Results, Lesson };

  PanelLayout();

  /// Adds a panel. An ampersand in the title marks the mnemonic of its menu entry.
  void add(QWidget *panel, Area area, const QString &title, const QKeySequence &key);
  /// Restores the stored sizes. All the panels must have been added.
  void restore(const Settings &settings);
  void store(Settings &settings) const;
  void reset();

  const QList<QAction *> &menuActions() const { return entries; }
  /// Returns the panel with this title, or null.
  QWidget *findPanel(const QString &title) const { return byTitle.value(title); }
  void showPanel(QWidget *panel);
  bool isInFront(QWidget *panel) const;
  void setTabText(QWidget *panel, const QString &text);

  void setBuffersEnlarged(bool isEnlarged);
  /// Makes the messages higher, at the cost of the areas above them.
  void enlargeMessages(int pixels);
  /// Hides the buffers and the messages, for a presentation. Either comes back, alone, when needed.
  void setPresenting(bool isOn);
  void hideLowerArea();

private:
  QTabWidget *tabsOf(QWidget *panel) const;
  bool isPresenting() const { return !statesBeforePresenting.isEmpty(); }
  void arrangeColumns();
  void arrangeRows();
  void arrangeDetails();
  QList<int> rowsWithDetails() const;

  QTabWidget *code = new QTabWidget;
  QTabWidget *messages = new QTabWidget;
  QWidget *buffers = nullptr;
  QWidget *lessonArea = nullptr;
  QList<QWidget *> charts;
  /// The panels of `Details` and `Results`, and those of `Results` alone.
  QList<QWidget *> details;
  QList<QWidget *> results;
  /// The state of `rows` from before a `Details` panel came to the front, or empty if none is
  /// there.
  QByteArray rowsBeforeDetails;
  /// The area that a presentation shows under the code: `buffers`, `messages` or null.
  QWidget *lowerArea = nullptr;
  QSplitter *rows = named(split(Qt::Vertical, {code, messages}, {}), "rows");
  QSplitter *columns = named(split(Qt::Horizontal, {rows}, {}), "columns");
  QList<QAction *> entries;
  QMap<QString, QWidget *> byTitle;
  QList<int> rowsBeforeEnlarging;
  /// The splitters' states from before the presentation began, or empty if there is none.
  QMap<QSplitter *, QByteArray> statesBeforePresenting;
};

} // namespace passlight::views
