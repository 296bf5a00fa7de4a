#pragma once

#include "core/tools/lit/LitResult.h"

#include <QTreeView>

#include <memory>

namespace passlight::views {

class CheckTable;

/// Shows the checks of a RUN line, each beside the line of output that it matched or missed.
class CheckView : public QTreeView {
  Q_OBJECT

public:
  enum Column : uint8_t { CheckLine, CheckText, OutputLine, OutputText };

  struct Row : CheckRow {
    const CheckedOutput *output = nullptr;
    /// A heading comes before each output, if the RUN line has several.
    bool isHeading = false;

    std::string_view outputText() const;
  };

  CheckView();

  /// Shows a RUN line, or else the hint, and selects the first failed check.
  void showRun(std::shared_ptr<const LitRun> run, const QString &hint);
  /// Selects the next check that has failed, or the first after the last.
  void goToNextFailure();
  /// Returns the current row, or null.
  const Row *currentRow() const;

signals:
  void rowChanged();

protected:
  void paintEvent(QPaintEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;

private:
  void fitColumns();

  CheckTable *table;
  QString emptyHint;
};

} // namespace passlight::views
