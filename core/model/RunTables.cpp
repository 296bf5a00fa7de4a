#include "core/model/RunTables.h"

#include "core/model/Text.h"

#include <iomanip>
#include <sstream>

namespace passlight {

std::string describeMethod(const RunReport &report) {
  if (report.repeats == 0)
    return "one run without a warm-up";
  return "median of " + countOf(report.repeats, "run") + " after a warm-up";
}

static std::string describeReturn(const RunReport &report) {
  return report.returned.empty() ? "" : "\nReturned " + join(report.returned, ", ") + '\n';
}

std::string formatTimingTable(const RunReport &report) {
  std::ostringstream out;
  out << "Ran on " << report.device.id << ": " << report.device.name << ", "
      << describeMethod(report) << "\n\n  line  kind         time   share  calls  name\n";
  double total = static_cast<double>(std::max<int64_t>(report.totalNs(), 1));
  for (const TimedEvent &event : report.events) {
    std::string time = formatDuration(event.medianNs);
    // "µ" takes two bytes and one column.
    int width = time.find("µ") == std::string::npos ? 11 : 12;
    out << std::setw(6) << event.site.line << "  " << std::left << std::setw(6)
        << nameOf(event.site.kind) << std::right << std::setw(width) << time << std::setw(7)
        << std::fixed << std::setprecision(1) << 100 * static_cast<double>(event.medianNs) / total
        << '%' << std::setw(7) << event.calls << "  " << event.site.name;
    if (event.measuredOn != report.device.name)
      out << "  [timed on " << event.measuredOn << ']';
    out << '\n';
  }
  return out.str() + describeReturn(report);
}

std::vector<Traffic> totalTrafficOf(const RunReport &report) {
  std::vector<Traffic> totals(memorySpaceCount);
  for (const Traffic &traffic : report.traffic) {
    Traffic &total = totals[static_cast<size_t>(traffic.space)];
    total.space = traffic.space;
    total.bytesRead += traffic.bytesRead;
    total.bytesWritten += traffic.bytesWritten;
  }
  std::erase_if(totals, [](const Traffic &total) { return total.bytes() == 0; });
  return totals;
}

std::string formatTrafficTable(const RunReport &report) {
  std::ostringstream out;
  out << "Ran on " << report.device.id << ": " << report.device.name << ", with "
      << countOf(std::ssize(report.findings), "finding")
      << "\n\n  line  memory           read     written  op\n";
  for (const std::vector<Traffic> &rows : {report.traffic, totalTrafficOf(report)})
    for (const Traffic &row : rows)
      out << std::setw(6) << (row.op.empty() ? "all" : std::to_string(row.place.line)) << "  "
          << std::left << std::setw(9) << nameOf(row.space) << std::right << std::setw(12)
          << formatBytes(row.bytesRead) << std::setw(12) << formatBytes(row.bytesWritten)
          << (row.op.empty() ? "" : "  ") << row.op << '\n';
  return out.str() + describeReturn(report);
}

std::string formatFindings(const RunReport &report) {
  std::string text;
  for (const Finding &finding : report.findings)
    text += "line " + std::to_string(finding.place().sourceLine) + ": " +
            nameOf(finding.severity()) + ": " + finding.describe() + '\n';
  return text;
}

} // namespace passlight
