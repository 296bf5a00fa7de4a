#pragma once

#include "core/session/Workbench.h"

#include <QComboBox>
#include <QMenu>

namespace passlight {

class ElidedLabel;
class GraphView;

/// The buffer graph of the stage on screen, one function at a time.
class GraphPanel : public QWidget {
  Q_OBJECT

public:
  explicit GraphPanel(Workbench &workbench, QWidget *parent = nullptr);

  QMenu *menu() const { return actions; }

  /// Writes the function on screen as SVG, or as DOT if the name ends in .dot or .gv.
  Later<bool> exportTo(const QString &path);

signals:
  /// By the user, in the graph.
  void linePicked();
  void failed(const QString &message);

private:
  void listFunctions();
  void showFunction();
  void followLine(int line);
  void askToExport(const QString &suffix, const QString &filter);

  Workbench &workbench;
  GraphView *view;
  QComboBox *functions = new QComboBox;
  ElidedLabel *summary;
  QMenu *actions = new QMenu("&Buffers", this);
  std::shared_ptr<const BufferGraph> whole;
  BufferGraph part;
  CostOverlay shownOverlay;
};

} // namespace passlight
