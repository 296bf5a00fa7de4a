#include "core/model/TimingTable.h"

#include "core/model/Text.h"

#include <iomanip>
#include <sstream>

namespace passlight {

std::string describeMethod(const RunReport &report) {
  if (report.repeats == 0)
    return "one run without a warm-up";
  return "median of " + countOf(report.repeats, "run") + " after a warm-up";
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
  if (!report.returned.empty())
    out << "\nReturned " << join(report.returned, ", ") << '\n';
  return out.str();
}

} // namespace passlight
