#include "views/window/ChipMenu.h"

#include "views/common/Theme.h"

#include <QActionGroup>

namespace passlight::views {

static void addSubgroupSizes(QMenu &menu, DeviceList &devices) {
  auto *group = new QActionGroup(&menu);
  auto add = [&](int size) {
    QAction *choice =
        menu.addAction(size > 0 ? QString::number(size) : "The Chip's &Usual Size", &devices,
                       [&devices, size] { devices.chooseSubgroupSize(size); });
    choice->setActionGroup(group);
    choice->setCheckable(true);
    auto follow = [&devices, choice, size] {
      choice->setChecked(devices.chosenSubgroupSize() == size);
      TargetInfo chip = devices.chosenChip().value_or(devices.chosen().target);
      choice->setEnabled(size == 0 || chip.hasSubgroupSize(size));
    };
    follow();
    QObject::connect(&devices, &DeviceList::changed, &menu, follow);
  };
  add(0);
  std::ranges::for_each(subgroupSizes, add);
}

ChipMenu::ChipMenu(DeviceList &devices, QWidget *parent) : QMenu(parent) {
  setObjectName("chipMenu");
  setIcon(views::icon("target"));
  setToolTipsVisible(true);
  menuAction()->setToolTip("The chip whose limits the passes and the findings follow");
  auto *group = new QActionGroup(this);
  auto add = [&](const QString &text, const std::optional<TargetInfo> &chip) {
    QAction *choice = addAction(text, &devices, [&devices, chip] { devices.chooseChip(chip); });
    choice->setActionGroup(group);
    choice->setCheckable(true);
    auto follow = [this, &devices, choice, chip] {
      choice->setChecked(devices.chosenChip() == chip);
      if (choice->isChecked())
        setTitle("Target: " + (chip ? toQt(chip->name) : "the device"));
    };
    follow();
    connect(&devices, &DeviceList::changed, this, follow);
    return choice;
  };
  add("Follow the &Device", std::nullopt);
  for (std::optional<Vendor> vendor; const TargetInfo &chip : chips()) {
    if (std::exchange(vendor, chip.vendor) != chip.vendor)
      addSeparator();
    add(toQt(chip.name) + ": " + toQt(chip.description), chip)
        ->setToolTip(toQt(describeLimits(chip)));
  }
  addSeparator();
  addSubgroupSizes(*addMenu("&Subgroup Size"), devices);
}

} // namespace passlight::views
