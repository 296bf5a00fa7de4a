#include "views/flow/BuffersPanel.h"

#include "views/common/Theme.h"

#include <QActionGroup>

namespace passlight::views {

BuffersPanel::BuffersPanel(Workbench &workbench) {
  auto *modes = new QActionGroup(this);
  for (auto [title, key] : {std::pair("F&low", "Ctrl+L"), {"&Graph", "Ctrl+G"}}) {
    auto index = static_cast<int>(modes->actions().size());
    QAction *mode = modes->addAction(newAction(this, title, {key}, [this, index] {
      setCurrentIndex(index);
      setFocusProxy(currentWidget());
    }));
    mode->setCheckable(true);
  }
  QAction *enlarge = newAction(this, icon("enlarge"), "&Enlarge", {"Ctrl+M"}, [] {});
  enlarge->setCheckable(true);
  connect(enlarge, &QAction::toggled, this, &BuffersPanel::enlarged);
  auto makeBar = [&] {
    auto *bar = new PanelBar("Buffers");
    for (QAction *mode : modes->actions())
      bar->addButton(mode);
    return bar;
  };
  PanelBar *flowBar = makeBar();
  PanelBar *graphBar = makeBar();
  addWidget(flowPanel = new FlowPanel(workbench, flowBar));
  addWidget(graphPanel = new GraphPanel(workbench, graphBar));
  flowBar->addButton(enlarge);
  graphBar->addButton(enlarge);

  // A log of other dialects has no buffers to show, so its diff gets the room.
  auto fitHeight = [this, &workbench] {
    Outcome analysis = workbench.memory().outcomeAt(workbench.display().current().stage);
    if (!workbench.session().isLog() || analysis.ok())
      setMaximumHeight(QWIDGETSIZE_MAX);
    else if (analysis.failed())
      setMaximumHeight(6 * fontMetrics().height());
  };
  connect(&workbench.memory(), &MemoryHistory::changed, this, fitHeight);
  connect(&workbench.display(), &StageDisplay::loaded, this, fitHeight);

  QAction *showFlow = modes->actions().front();
  showFlow->trigger();
  connect(flowPanel, &FlowPanel::wanted, showFlow, &QAction::trigger);
  connect(graphPanel, &GraphPanel::wanted, modes->actions().back(), &QAction::trigger);
  for (const QList<QAction *> &group :
       {modes->actions() << enlarge, flowPanel->menuActions(), graphPanel->menuActions()}) {
    actions->addSeparator();
    actions->addActions(group);
  }
}

} // namespace passlight::views
