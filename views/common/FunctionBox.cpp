#include "views/common/FunctionBox.h"

#include <QApplication>
#include <QListView>
#include <QProxyStyle>
#include <QStyleOptionComboBox>

namespace passlight {
namespace {

/// Pops up a list that scrolls, not a menu of all names. A style sheet would not follow the theme.
class ListStyle : public QProxyStyle {
public:
  explicit ListStyle(QObject *owner) : QProxyStyle(QApplication::style()->name()) {
    setParent(owner);
  }

  int styleHint(StyleHint hint, const QStyleOption *option, const QWidget *widget,
                QStyleHintReturn *data) const override {
    return hint == SH_ComboBox_Popup ? 0 : QProxyStyle::styleHint(hint, option, widget, data);
  }
};

} // namespace

FunctionBox::FunctionBox() {
  setAccessibleName("Function");
  setToolTip("The function whose buffers are shown");
  setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
  setMinimumContentsLength(4);
  setMaximumWidth(320);
  setMaxVisibleItems(20);
  setStyle(new ListStyle(this));
  auto *popup = new QListView;
  popup->setUniformItemSizes(true);
  popup->setLayoutMode(QListView::Batched);
  setView(popup);
  setModel(list);
  hide();
}

void FunctionBox::setNames(const QStringList &names) {
  if (names == list->stringList())
    return;
  longest = names.isEmpty() ? QString() : std::ranges::max(names, {}, &QString::size);
  list->setStringList(names);
  setCurrentIndex(0);
  updateGeometry();
  setVisible(names.size() > 1);
}

void FunctionBox::choose(const QString &wanted, const QString &fallback) {
  QStringList names = list->stringList();
  qsizetype at = names.indexOf(wanted);
  if (at < 0)
    at = names.indexOf(fallback);
  if (at >= 0)
    setCurrentIndex(static_cast<int>(at));
}

QSize FunctionBox::sizeHint() const {
  QStyleOptionComboBox option;
  initStyleOption(&option);
  // With room for a name that is shorter, but has wider letters.
  QSize text = fontMetrics().size(0, longest + "xx");
  return style()
      ->sizeFromContents(QStyle::CT_ComboBox, &option, text, this)
      .expandedTo(QComboBox::sizeHint());
}

} // namespace passlight
