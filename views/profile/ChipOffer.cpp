#include "views/profile/ChipOffer.h"

#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

#include <QPushButton>

namespace passlight::views {

ChipOffer::ChipOffer(DeviceList &devices, const QString &reason) {
  constexpr int columns = 4;
  QLabel *hint = newHint(reason + " Choose one as the target. It need not be in this machine.");
  hint->setAlignment(Qt::AlignCenter);
  auto *grid = new QGridLayout;
  int cell = 0;
  int widest = 0;
  for (Vendor vendor = Vendor::None; const TargetInfo &chip : chips()) {
    if (chip.vendor == Vendor::None)
      continue;
    if (std::exchange(vendor, chip.vendor) != chip.vendor) {
      cell = (cell + columns - 1) / columns * columns;
      grid->addWidget(new QLabel(nameOf(vendor)), cell / columns, 0);
    }
    auto *button =
        named(new QPushButton(toQt(chip.name) + ": " + toQt(chip.product.name)), toQt(chip.name));
    button->setToolTip(toQt(chip.description) + ": " + toQt(describeLimits(chip)));
    grid->addWidget(button, cell / columns, 1 + cell % columns);
    ++cell;
    widest = std::max(widest, button->sizeHint().width());
    connect(button, &QPushButton::clicked, this, [this, &devices, &chip] {
      devices.chooseChip(chip);
      emit chosen();
    });
  }
  for (int at = 1; at <= columns; ++at)
    grid->setColumnMinimumWidth(at, widest + 8);
  auto *page = new QWidget;
  auto *column = new QVBoxLayout(page);
  column->setSpacing(8);
  column->addStretch();
  column->addWidget(hint);
  column->addLayout(grid);
  column->setAlignment(grid, Qt::AlignHCenter);
  column->addStretch();
  setWidget(page);
  setWidgetResizable(true);
  setFrameShape(QFrame::NoFrame);
  setBackgroundRole(QPalette::Base);
  page->setBackgroundRole(QPalette::Base);
  setAccessibleName("Chips");
}

} // namespace passlight::views
