#include "views/start/StartPage.h"

#include "core/session/Library.h"
#include "views/common/Theme.h"

#include <QAbstractButton>
#include <QFileInfo>
#include <QLabel>
#include <QPainter>

namespace passlight {
namespace {

class Card : public QAbstractButton {
public:
  Card(const QString &title, const QString &description) {
    setText(title);
    setAccessibleDescription(description);
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFixedSize(fontMetrics().averageCharWidth() * 44, fontMetrics().height() * 4 + 22);
  }

protected:
  void paintEvent(QPaintEvent *) override {
    const Theme &theme = Theme::current();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(underMouse() || hasFocus() ? theme.accent : theme.line);
    painter.setBrush(underMouse() ? tint(theme.accent, 0.08) : theme.bar);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);

    QTextOption wrapping;
    wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    QRect area = rect().adjusted(14, 11, -14, -6);
    painter.setPen(theme.dimText);
    painter.drawText(area.adjusted(0, fontMetrics().height() + 3, 0, 0), accessibleDescription(),
                     wrapping);
    QFont bold = font();
    bold.setBold(true);
    painter.setFont(bold);
    painter.setPen(theme.value);
    painter.drawText(area, 0, QFontMetrics(bold).elidedText(text(), Qt::ElideMiddle, area.width()));
  }
};

QLabel *newHeading(const QString &text, double scale) {
  auto *label = new QLabel(text);
  QFont font = label->font();
  font.setPointSizeF(font.pointSizeF() * scale);
  label->setFont(font);
  return label;
}

} // namespace

StartPage::StartPage(const QStringList &recentFiles, QWidget *parent) : QWidget(parent) {
  setBackgroundRole(QPalette::Base);
  setAutoFillBackground(true);
  auto *logo = new QLabel;
  logo->setPixmap(icon("passlight").pixmap(56));
  auto *title = new QGridLayout;
  title->addWidget(logo, 0, 0, 2, 1);
  title->addWidget(newHeading("Passlight", 2.4), 0, 1);
  title->addWidget(
      newHeading("See what each MLIR pass does to your ops, your buffers and your run time.", 1.1),
      1, 1);
  title->setColumnStretch(1, 1);
  title->setHorizontalSpacing(16);
  title->setVerticalSpacing(0);

  auto *left = new QVBoxLayout;
  for (const Preset &preset : presets()) {
    QLabel *heading = newHeading("Examples for the " + preset.name + " preset", 1.15);
    heading->setToolTip(preset.description);
    left->addWidget(heading);
    auto *row = new QHBoxLayout;
    for (const Example &example : examples())
      if (example.preset == preset.name)
        addCard(row, example.title, example.description,
                [this, &example] { emit exampleChosen(example.name); });
    row->addStretch();
    left->addLayout(row);
    left->addSpacing(4);
  }
  left->addStretch();

  constexpr int mostShown = 4;
  auto *right = new QVBoxLayout;
  right->addWidget(newHeading("Your files", 1.15));
  addCard(right, "Open a file…",
          "MLIR text or bytecode, or a log of dumps. You can also drop a file on this window.",
          [this] { emit openRequested(); });
  for (const QString &path : recentFiles.mid(0, mostShown))
    addCard(right, QFileInfo(path).fileName(), QFileInfo(path).path(),
            [this, path] { emit fileChosen(path); });
  right->addStretch();

  auto *page = new QGridLayout(this);
  page->addLayout(title, 1, 1, 1, 2);
  page->addLayout(left, 2, 1);
  page->addLayout(right, 2, 2);
  page->setHorizontalSpacing(24);
  page->setVerticalSpacing(20);
  left->setSpacing(8);
  right->setSpacing(8);
  page->setRowStretch(0, 2);
  page->setRowStretch(3, 3);
  page->setColumnStretch(0, 1);
  page->setColumnStretch(3, 1);
}

void StartPage::addCard(QBoxLayout *cards, const QString &title, const QString &description,
                        const std::function<void()> &onClick) {
  auto *card = new Card(title, description);
  connect(card, &QAbstractButton::clicked, this, onClick);
  cards->addWidget(card);
}

} // namespace passlight
