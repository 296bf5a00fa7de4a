#include "views/messages/TimingsPanel.h"

#include "core/model/Text.h"
#include "views/common/PanelBar.h"
#include "views/common/Theme.h"

#include <QHeaderView>

namespace passlight {

enum TimingColumn : uint8_t { Name, Kind, MeasuredOn, Time, Share, Calls, Line, Spare };

TimingsPanel::TimingsPanel(Workbench &workbench, QWidget *parent)
    : QWidget(parent), workbench(workbench) {
  table->setHeaderLabels({"What", "Kind", "Timed on", "Median", "Share", "Calls", "Line", ""});
  makeFlatList(table);
  table->header()->setMinimumSectionSize(0);
  table->header()->setDefaultSectionSize(fontMetrics().horizontalAdvance("0.000 ms") + 24);
  table->setColumnWidth(Name, fontMetrics().averageCharWidth() * 34);
  table->setColumnWidth(MeasuredOn, fontMetrics().averageCharWidth() * 46);
  table->setColumnWidth(Spare, 0);
  for (int column : {Time, Share, Calls, Line})
    table->headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  stack(this, {table});
  setFocusProxy(table);
  onRowPicked(table, this, [this](QTreeWidgetItem *item) { revealInIr(item); });
  connect(&workbench, &Workbench::runStateChanged, this, &TimingsPanel::refresh);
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

void TimingsPanel::refresh() {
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
  std::ranges::sort(events, std::greater(), &TimedEvent::medianNs);
  double total = static_cast<double>(std::max<int64_t>(report.totalNs(), 1));
  for (const TimedEvent &event : events) {
    auto *item = new QTreeWidgetItem(
        table, {toQt(event.site.name), nameOf(event.site.kind), toQt(event.measuredOn),
                toQt(formatDuration(event.medianNs)),
                QString("%1%").arg(100 * static_cast<double>(event.medianNs) / total, 0, 'f', 1),
                QString::number(event.calls), QString::number(event.site.line)});
    for (int column : {Time, Share, Calls, Line})
      item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  }
}

void TimingsPanel::revealInIr(QTreeWidgetItem *item) {
  if (workbench.timedRun() && !workbench.overlay().isStale)
    workbench.reveal(workbench.timedRun()->stageIndex, item->text(Line).toInt());
}

} // namespace passlight
