#pragma once

#include "core/ir/diff/FindingHistory.h"
#include "views/diff/DiffPainter.h"

#include <QAbstractScrollArea>

namespace passlight::views {

/// One occurrence of a value's name in the diff.
struct ValueMention {
  bool isAfter = true;
  OpIndex op = noOp;
  QString name;
};

/// Shows a diff side by side or unified, or one listing alone. It paints only the visible rows, so
/// its speed does not depend on the size of the IR. Line numbers are those of the new side, unless
/// a name says otherwise.
class DiffView : public QAbstractScrollArea {
  Q_OBJECT

public:
  DiffView();

  void setDiff(std::shared_ptr<const Diff> newDiff, std::vector<OpRemark> newRemarks,
               bool sideBySide);
  /// Names the pass that last touched each line, unless `passAt` is null. `passOfStage` stands out.
  void setBlame(std::function<QString(int line)> passAt, QString passOfStage);
  QString blameAt(int line) const { return blame && line > 0 ? blame(line) : QString(); }
  void setFolded(bool fold);
  /// Shows costs in the gutter, and unfolds the lines that have one.
  void setOverlay(const CostOverlay &costs);
  const CostOverlay &overlay() const { return costOverlay; }
  /// Marks the lines of the findings, and unfolds `newFindingLines`. The findings refer to
  /// `listing`, which may be another printing of the new side.
  void setFindings(SharedFindings all, std::shared_ptr<const Listing> listing,
                   std::vector<int> newFindingLines);

  /// Highlights the op at the line, and scrolls to it.
  void showLine(int line);
  void showOldOp(OpIndex op);
  /// Picks the next change in a direction, 1 or -1, and wraps around at the ends, as find() does.
  void goToChange(int direction);
  bool find(const QString &text, int direction);

  /// Returns the text of the selected op, with its body.
  QString selectedText() const;
  /// Returns the text of one side's rows that are not folded away.
  QStringList unfoldedText(bool isAfter) const;
  /// Returns the notes that are not folded away, each followed by a tab and the line below it.
  QStringList noteTexts() const;
  /// rectOfLine(), rectOfCost(), pointOf() and valueAt() use viewport coordinates.
  QRect rectOfLine(int line) const;
  QRect rectOfCost(int line) const;
  QPoint pointOf(int line, int column) const;
  std::optional<ValueMention> valueAt(QPoint position) const;

signals:
  /// Reports a row that the user picked. The line is zero if only the old side has the row.
  void linePicked(int line);
  void sourceRequested(int sourceLine);
  void valueHovered(const passlight::views::ValueMention &value, QPoint globalPosition);
  /// Reports a Ctrl+click on a value.
  void valueClicked(const passlight::views::ValueMention &value);
  /// Reports a click on a count in the gutter, after linePicked().
  void countClicked();
  /// Reports the new left edge of the new side.
  void dividerMoved(int x);

protected:
  void paintEvent(QPaintEvent *event) override;
  void resizeEvent(QResizeEvent *) override { updateMetrics(); }
  void mousePressEvent(QMouseEvent *event) override;
  void mouseDoubleClickEvent(QMouseEvent *) override { requestSource(); }
  void keyPressEvent(QKeyEvent *event) override;
  bool viewportEvent(QEvent *event) override;

private:
  void refold();
  bool hasRow(int line) const {
    return line > 0 && line < std::ssize(rowOfLine) && rowOfLine[line] >= 0;
  }
  int lineOf(OpPlace place) const;
  void placeFindings();
  QString describeFindingsAt(int line) const;
  void updateMetrics();
  std::optional<Folding::Item> itemAt(QPoint position) const;
  bool isOnNewSide(QPoint position, const DiffRow &row) const {
    return metrics.dividerX > 0 ? position.x() >= metrics.dividerX : row.after.line > 0;
  }
  void pickRow(int row, bool prefersOld = false);
  void revealAndPickRow(int row, bool prefersOld);
  void scrollToRow(int row);
  void requestSource();
  QString toolTipAt(QPoint position) const;

  std::shared_ptr<const Diff> diff;
  std::vector<OpRemark> remarks;
  SharedFindings findings = share({});
  std::shared_ptr<const Listing> listingOfFindings;
  std::vector<int> unfoldedLines;
  /// The worst severity among the findings of each line.
  std::vector<std::optional<Severity>> severityOfLine;
  std::function<QString(int line)> blame;
  QString currentPass;
  /// The row of each line, which is negative for a line that has none.
  std::vector<int> rowOfLine;
  bool isSideBySide = false;
  bool isFolded = true;
  Folding folding;
  CostOverlay costOverlay;
  /// The width of the gutter with costs, in characters.
  int costColumns = 0;
  DiffMetrics metrics;
  StaticTextCache textCache{4096};
  int currentRow = -1;
  OpIndex selectedOld = noOp;
  OpIndex selectedNew = noOp;
};

} // namespace passlight::views
