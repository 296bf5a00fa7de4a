#pragma once

#include "core/protocol/engine/Listing.h"
#include "core/protocol/run/RunReport.h"

#include <map>

namespace passlight::workbench {

/// The time that a line took, the bytes that it moved, or what a profile counted for it.
struct LineCost {
  int64_t amount = 0;
  /// The line's share of the whole run, or the wasted share of a count, from 0 to 1.
  double share = 0;
  /// The amount with its unit.
  std::string text;
  /// The rest of the tool tip, which may have several lines.
  std::string detail;
  /// Whether the amount is an estimated time, which must not look like a measured one.
  bool isEstimate = false;

  bool operator==(const LineCost &) const = default;
};

/// What an overlay shows: a run's kernel and copy times, a sanitized run's traffic, or a profile.
enum class CostKind : uint8_t { Times, Traffic, Counts };

/// Costs on the lines of the displayed stage.
struct CostOverlay {
  std::map<int, LineCost> byLine;
  CostKind kind = CostKind::Times;
  /// Whether the input, the pipeline or the device has changed since the run.
  bool isStale = false;
  /// The device, the stage that ran, and the method.
  std::string caption;
  /// Whether the costs are times that the `cpu` device measured.
  bool hasCpuTimes = false;
  /// Whether costs are about to arrive. Their room is kept, so that the text does not jump.
  bool isPending = false;

  bool operator==(const CostOverlay &) const = default;
  std::string title() const {
    constexpr const char *prefixes[] = {"Times: ", "Bytes read and written: ", "Counts: "};
    return prefixes[static_cast<int>(kind)] + caption;
  }
  /// Returns the total cost of these ranges, each of which includes its first and its last line.
  LineCost sumOver(const std::vector<std::pair<int, int>> &lineRanges) const;
};

/// Returns whether a report's times are from the `cpu` device, and so need cpuTimesCaveat.
inline bool isTimedOnCpu(const RunReport &report) {
  return !report.isSanitized && backEndOf(report.device.id) == "cpu";
}

/// Returns a label such as "1.84 ms · 62%".
std::string labelOf(const LineCost &cost);

/// Returns the tool tip for a line's cost.
std::string describeCost(const LineCost &cost, const CostOverlay &overlay);

/// Moves a report's launches and copies to their lines in `listing`. A report from another version
/// of Passlight needs this, since its passes may have printed other lines.
void moveSitesTo(const Listing &listing, RunReport &report);

/// Returns the costs by line of `displayed`. If that is not the listing that ran, a time goes to
/// the launch or copy from the same line of the input, provided that both listings have as many of
/// those. Traffic shows only on the listing that ran, since passes are meant to change it.
std::map<int, LineCost> placeCosts(const RunReport &report, const Listing &measured,
                                   const Listing &displayed);

} // namespace passlight::workbench
