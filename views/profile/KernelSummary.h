#pragma once

#include "core/workbench/profile/ProfileWatch.h"
#include "views/common/Banner.h"

#include <QFormLayout>
#include <QScrollArea>

namespace passlight::views {

/// Says in words what holds one kernel back, which edits help, and what else its profile has found.
class KernelSummary : public QScrollArea {
  Q_OBJECT

public:
  KernelSummary();

  void showKernel(const KernelProfile &kernel, const DisplayedProfile &shown);

signals:
  void remedyChosen(const passlight::protocol::Pipeline &pipeline, const QString &title, int stage);
  /// Asks to begin or to stop an exact profile.
  void exactCountWanted(bool isWanted);

private:
  void showFacts(const KernelProfile &kernel, const DisplayedProfile &shown);
  void showRemedies(const Result<std::vector<Remedy>> &found);
  void setFact(const QString &title, const std::string &text, const QString &toolTip);

  Banner *diagnosis = new Banner;
  QVBoxLayout *remedies = new QVBoxLayout;
  /// The remedies that are listed, whose buttons must outlast other changes of the profile.
  Result<std::vector<Remedy>> listed{{Status::Skipped}};
  QFormLayout *facts = new QFormLayout;
  QPushButton *exact = new QPushButton;
};

} // namespace passlight::views
