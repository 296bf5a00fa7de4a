#include "views/pipeline/PassFilterMenu.h"

#include "core/ir/diff/Arrangement.h"
#include "views/common/Theme.h"

namespace passlight::views {

PassFilterMenu::PassFilterMenu(Workbench &workbench, QWidget *parent)
    : QMenu("&Filter", parent), workbench(workbench) {
  PipelineOutline *outline = &workbench.outline();
  setIcon(views::icon("filter"));
  menuAction()->setToolTip("Hide passes, and fold nests");
  unchanged = newAction(this, "Hide Passes That Changed &Nothing", {"Ctrl+Alt+H"},
                        [outline] { outline->setHidesUnchanged(!outline->hidesUnchanged()); });
  untouched = newAction(this, "Hide Passes That Did Not Touch the &Function", {"Ctrl+Alt+N"},
                        [this] { toggleFunction(); });
  for (QAction *action : {unchanged, untouched}) {
    action->setCheckable(true);
    addAction(action);
  }
  addSeparator();
  addAction(newAction(this, "Fold or Unfold &All Nests", {"Ctrl+Alt+M"}, [outline] {
    outline->setAllFolded(std::ranges::none_of(outline->entries(), &PipelineEntry::isFolded));
  }));
  connect(outline, &PipelineOutline::changed, this, &PassFilterMenu::refresh);
}

std::string PassFilterMenu::selectedFunction() const {
  const Listing *listing = workbench.display().current().listing();
  std::string name = listing ? functionAtLine(*listing, workbench.selection().line()) : "";
  return name.empty() ? workbench.display().diffSettings().function : name;
}

void PassFilterMenu::toggleFunction() {
  bool wasOn = !workbench.outline().function().empty();
  std::string name = wasOn ? "" : selectedFunction();
  workbench.outline().setFunction(name);
  if (!wasOn && name.empty())
    notice->showNotice(Severity::Remark, "First select a line of a function in the diff.");
}

void PassFilterMenu::refresh() {
  PipelineOutline *outline = &workbench.outline();
  unchanged->setChecked(outline->hidesUnchanged());
  untouched->setChecked(!outline->function().empty());
  if (!unchanged->isChecked() && !untouched->isChecked())
    return notice->hide();
  int hidden = outline->hiddenCount();
  QString reason = untouched->isChecked() ? "did not touch @" + toQt(outline->function())
                                          : QString("changed nothing");
  notice->showMessage(
      Severity::Note,
      QString("%1 of %2 passes %3.").arg(hidden).arg(workbench.rows().count() - 1).arg(reason),
      "Show All", [outline] {
        outline->setHidesUnchanged(false);
        outline->setFunction({});
      });
}

} // namespace passlight::views
