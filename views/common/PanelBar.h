#pragma once

#include <QHBoxLayout>
#include <QLabel>
#include <QSplitter>
#include <QToolButton>
#include <QTreeWidget>

namespace passlight {

/// One line of plain text that gives way, with an ellipsis, where there is no room.
class ElidedLabel : public QLabel {
public:
  explicit ElidedLabel(QWidget *parent = nullptr);
  QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }

  bool isDim = true;

protected:
  void paintEvent(QPaintEvent *event) override;
};

/// The strip along the top of a panel: a title, and then widgets and tool buttons.
class PanelBar : public QWidget {
public:
  explicit PanelBar(const QString &title, QWidget *parent = nullptr);

  void add(QWidget *widget, int stretch = 0) { row->addWidget(widget, stretch); }
  void addStretch() { row->addStretch(); }
  QToolButton *addButton(QAction *action);

protected:
  void paintEvent(QPaintEvent *event) override;

private:
  QHBoxLayout *row;
};

/// Stacks the widgets in the panel, with nothing between them. The last takes the spare room.
void stack(QWidget *panel, std::initializer_list<QWidget *> widgets);

/// The widgets share the room in the proportions of `sizes`, with a thin line between them.
QSplitter *split(Qt::Orientation orientation, const QList<QWidget *> &widgets,
                 const QList<int> &sizes);

/// Readies a flat list of rows, as the message panels have.
void makeFlatList(QTreeWidget *list);

/// Calls `pick` for the row that the user selects, and not for the one that a list makes current
/// when it gets the focus.
void onRowPicked(QTreeWidget *list, QObject *context,
                 const std::function<void(QTreeWidgetItem *)> &pick);

/// Says, in the list, why it is empty.
void addPlaceholder(QTreeWidget *list, const QString &text);

/// An action of `owner`, whose tool tip names its key.
QAction *newAction(QObject *owner, const QString &text, const QKeySequence &key,
                   const std::function<void()> &trigger, const QIcon &icon = {});

} // namespace passlight
