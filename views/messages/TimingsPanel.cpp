#include "views/messages/TimingsPanel.h"

#include "core/model/RunTables.h"
#include "core/model/Text.h"
#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

#include <QHeaderView>

namespace passlight {

enum TimingColumn : uint8_t {
  Name,
  Kind,
  MeasuredOn,
  Time,
  Spread,
  Share,
  Calls,
  Rate,
  Line,
  Spare
};

TimingsPanel::TimingsPanel(Workbench &workbench, QWidget *parent)
    : QWidget(parent), workbench(workbench) {
  table->setHeaderLabels(
      {"What", "Kind", "Timed on", "Median", "Spread", "Share", "Calls", "Rate", "Line", ""});
  makeFlatList(table);
  table->header()->setMinimumSectionSize(0);
  table->header()->setDefaultSectionSize(fontMetrics().horizontalAdvance("0.000 ms") + 24);
  table->setColumnWidth(Name, fontMetrics().averageCharWidth() * 28);
  table->setColumnWidth(MeasuredOn, fontMetrics().averageCharWidth() * 38);
  table->setColumnWidth(Spare, 0);
  for (int column : {Time, Spread, Share, Calls, Rate, Line})
    table->headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  summary->setObjectName("timingSummary");
  stack(this, {summary, table});
  setFocusProxy(table);
  onRowPicked(table, this, [this](QTreeWidgetItem *item) { revealInIr(item); });
  connect(&workbench, &Workbench::runStateChanged, this, &TimingsPanel::refresh);
  connect(&workbench, &Workbench::changeExplained, this, &TimingsPanel::showSummary);
  connect(&workbench, &Workbench::overlayChanged, this, &TimingsPanel::showStaleness);
  refresh();
}

void TimingsPanel::showStaleness() {
  QPalette colors = palette();
  if (workbench.overlay().isStale)
    colors.setColor(QPalette::Text, Theme::current().dimText);
  table->setPalette(colors);
  table->headerItem()->setText(Name, workbench.overlay().isStale ? "What (out of date)" : "What");
}

void TimingsPanel::showSummary() {
  const std::optional<PastRun> &run = workbench.timedRun();
  if (!run || run->options.sanitize)
    return summary->hide();
  if (const std::optional<Comparison> &check = run->result.check;
      check && check->verdict == Verdict::Different)
    return summary->showMessage(
        Severity::Error, toQt("These are the times of a wrong result: " + check->explanation));
  summary->showMessage(Severity::Note, toQt(workbench.change().empty()
                                                ? describeTotals(run->result.report)
                                                : "Against the run before. " + workbench.change()));
  summary->setToolTip(plainToolTip(toQt(describeTotals(run->result.report))));
}

void TimingsPanel::refresh() {
  showSummary();
  QSignalBlocker blocker(table);
  table->clear();
  const std::optional<PastRun> &run = workbench.timedRun();
  if (!run)
    return addPlaceholder(table, "Run the program (F5) to time it.");
  if (run->options.sanitize)
    return addPlaceholder(table,
                          "A sanitized run is not timed. Switch Sanitize off, and run again.");
  table->headerItem()->setText(Line, QString("Line in stage %1").arg(run->stageIndex));
  table->setColumnWidth(Line, fontMetrics().horizontalAdvance("Line in stage 000") + 16);
  const RunReport &report = run->result.report;
  std::vector<TimedEvent> events = report.events;
  std::ranges::sort(events, std::greater(),
                    [](const TimedEvent &event) { return event.time.medianNs; });
  double total = static_cast<double>(std::max<int64_t>(report.totalNs(), 1));
  for (const TimedEvent &event : events) {
    auto *item = new QTreeWidgetItem(
        table,
        {toQt(event.site.name), nameOf(event.site.kind), toQt(event.measuredOn),
         toQt(formatDuration(event.time.medianNs)), toQt(event.time.describeSpread()),
         QString("%1%").arg(100 * static_cast<double>(event.time.medianNs) / total, 0, 'f', 1),
         QString::number(event.calls), toQt(describeRate(event, event.bytes, "B/s")),
         QString::number(event.site.line)});
    for (int column : {Time, Spread, Share, Calls, Rate, Line})
      item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  }
}

void TimingsPanel::revealInIr(QTreeWidgetItem *item) {
  if (workbench.timedRun() && !workbench.overlay().isStale)
    workbench.reveal(workbench.timedRun()->stageIndex, item->text(Line).toInt());
}

} // namespace passlight
