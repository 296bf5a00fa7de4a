#include "views/messages/ProblemsPanel.h"

#include "views/common/Banner.h"
#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

#include <QHeaderView>

namespace passlight {

enum ProblemRole : uint16_t { RowRole = Qt::UserRole, LineRole, ColumnRole, DetailsRole };

ProblemsPanel::ProblemsPanel(Workbench &workbench, QWidget *parent)
    : QWidget(parent), workbench(workbench) {
  list->setHeaderLabels({"Message", "From", "Input line"});
  makeFlatList(list);
  list->header()->setStretchLastSection(false);
  list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  details->setObjectName("problemDetails");
  details->setReadOnly(true);
  details->setFont(codeFont());
  details->setLineWrapMode(QPlainTextEdit::NoWrap);
  details->setFrameShape(QFrame::NoFrame);
  details->hide();
  stack(this, {split(Qt::Horizontal, {list, details}, {4000, 6000})});
  setFocusProxy(list);

  connect(list, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem *item) {
    details->setPlainText(item ? item->data(0, DetailsRole).toString() : QString());
    details->setVisible(!details->document()->isEmpty());
  });
  connect(list, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem *item) {
    if (int row = item->data(0, RowRole).toInt(); row >= 0)
      this->workbench.selectRow(row);
    if (int line = item->data(0, LineRole).toInt(); line > 0)
      emit sourceRequested(line, item->data(0, ColumnRole).toInt());
  });

  refreshSoon.setSingleShot(true);
  refreshSoon.setInterval(std::chrono::milliseconds(20));
  connect(&refreshSoon, &QTimer::timeout, this, &ProblemsPanel::refresh);
  auto schedule = [this] { refreshSoon.start(); };
  connect(&workbench.session(), &Session::inputChecked, this, schedule);
  connect(&workbench.session(), &Session::stagesReplaced, this, schedule);
  connect(&workbench.session(), &Session::stageFinished, this, schedule);
  connect(&workbench, &Workbench::rowSelected, this, schedule);
  connect(&workbench, &Workbench::runStateChanged, this, schedule);
}

void ProblemsPanel::add(const Outcome &outcome, const QString &origin, int row, bool withRemarks) {
  constexpr int mostRows = 1000;
  std::vector<Diagnostic> diagnostics = outcome.diagnostics;
  if (outcome.ok() && !outcome.log.empty())
    diagnostics.push_back({Severity::Remark, "printed some text"});
  const Diagnostic *alwaysShown = firstError(diagnostics);
  QString log = toQt(outcome.log);
  Severity leading = Severity::Note;
  for (const Diagnostic &diagnostic : diagnostics) {
    errors += diagnostic.severity == Severity::Error;
    warnings += diagnostic.severity == Severity::Warning;
    leading = diagnostic.severity == Severity::Note ? leading : diagnostic.severity;
    if (leading == Severity::Remark && !withRemarks)
      continue;
    if (list->topLevelItemCount() >= mostRows && &diagnostic != alwaysShown) {
      ++leftOut;
      continue;
    }
    QString message = toQt(diagnostic.message);
    QString firstLine = message.section('\n', 0, 0);
    bool isNote = diagnostic.severity == Severity::Note;
    auto *item =
        new QTreeWidgetItem(list, {(isNote ? "      note: " : "") + firstLine, origin,
                                   diagnostic.line ? QString::number(diagnostic.line) : ""});
    item->setIcon(0, isNote ? QIcon() : iconOf(diagnostic.severity));
    item->setToolTip(0, plainToolTip(message));
    item->setTextAlignment(2, Qt::AlignRight | Qt::AlignVCenter);
    item->setData(0, RowRole, row);
    item->setData(0, LineRole, diagnostic.line);
    item->setData(0, ColumnRole, diagnostic.column);
    item->setData(0, DetailsRole,
                  ((firstLine == message ? QString() : message + "\n\n") + log).trimmed());
    if (diagnostic.severity == Severity::Error && !list->currentItem())
      list->setCurrentItem(item);
  }
}

void ProblemsPanel::refresh() {
  list->clear();
  errors = warnings = leftOut = 0;
  add(workbench.session().inputOutcome(), "input", -1, true);
  if (const std::optional<PastRun> &run = workbench.lastRun(); run && run->result.outcome.failed())
    add(run->result.outcome, QString("run of stage %1").arg(run->stageIndex), -1, false);
  for (int row = 1; row < workbench.rowCount(); ++row)
    if (Stage *stage = workbench.stageAt(row))
      add(stage->outcome(), toQt(workbench.session().pipeline()[row - 1].pass), row,
          row == workbench.selectedRow());
  if (leftOut > 0)
    addPlaceholder(list, QString("%1 more; 'passlight trace' prints them all.").arg(leftOut));
  if (list->topLevelItemCount() == 0)
    addPlaceholder(list, "No errors or warnings, and no remarks from the selected pass.");
  emit countsChanged(errors, warnings);
}

} // namespace passlight
