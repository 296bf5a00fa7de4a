#pragma once

#include "core/tools/debug/Advisor.h"
#include "views/common/Banner.h"
#include "views/common/PanelBar.h"
#include "views/pipeline/PipelineEditor.h"

namespace passlight::views {

/// Offers edits when a pass fails, when the selected one does nothing, when no kernel is left, or
/// when a lowering is incomplete.
class AdviceBar : public QWidget {
  Q_OBJECT

public:
  AdviceBar(Workbench &workbench, PipelineEditor &editor);

signals:
  /// Emitted when the user asks for the list of the ops that a lowering has left.
  void leftoversWanted();

private:
  /// Stops the search. The advice that has been found stays on offer.
  void stop();
  void reconsider();
  void examine();
  void search(const Diagnosis &diagnosis);
  void conclude(const Diagnosis &diagnosis, const QString &text);
  void offer(const Advice &advice);

  Workbench &workbench;
  PipelineEditor &editor;
  Banner *banner = named(new Banner, "adviceBanner");
  std::vector<Banner *> offers;
  QTimer debounce;
  LatestRequest examining;
  std::unique_ptr<Advisor> advisor;
  /// Whether the advice is for the pipeline as a whole, whatever is selected.
  bool isForPipeline = false;
  /// What to show if the search is stopped, since leftovers are worth knowing without an edit.
  std::function<void()> showWithoutAdvice;
};

} // namespace passlight::views
