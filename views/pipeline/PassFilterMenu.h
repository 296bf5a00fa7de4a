#pragma once

#include "core/workbench/Workbench.h"
#include "views/common/Banner.h"
#include "views/common/PanelBar.h"

#include <QMenu>

namespace passlight::views {

/// The menu that hides passes and folds nests in the pipeline's list.
class PassFilterMenu : public QMenu {
public:
  PassFilterMenu(Workbench &workbench, QWidget *parent);

  /// This says how many passes are hidden and why. The caller puts it under the list.
  Banner *const notice = named(new Banner, "filterBanner");

private:
  /// Returns the function of the selected line, or else the only one that the diff shows.
  std::string selectedFunction() const;
  void toggleFunction();
  void refresh();

  Workbench &workbench;
  QAction *unchanged;
  QAction *untouched;
};

} // namespace passlight::views
