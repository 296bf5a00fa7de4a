#pragma once

#include "core/workbench/Workbench.h"
#include "views/diff/DiffView.h"

namespace passlight::views {

/// Shows what only a stage's details tell: the type of the value under the pointer, and the file
/// that an op's location names.
class OpInspector : public QObject {
  Q_OBJECT

public:
  OpInspector(Workbench &workbench, DiffView *view);

  /// Opens the selected op's location, in the input editor or in a viewer if it names another file.
  void openLocation();

signals:
  void sourceRequested(int line);
  void failed(const QString &message);

private:
  void withDetails(bool isAfter,
                   const std::function<void(const StageDetails &, const Listing &)> &use);
  void describe(const ValueMention &mention, QPoint position);
  void showFile(const FilePlace &place);

  Workbench &workbench;
  DiffView *view;
  LatestRequest detailsRequest;
};

} // namespace passlight::views
