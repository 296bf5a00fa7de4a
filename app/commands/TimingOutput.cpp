#include "app/commands/TimingOutput.h"

namespace passlight {

Output toJson(const Timing &timing) {
  if (timing.samples == 0)
    return {};
  return {{"median_ns", timing.medianNs},
          {"spread_ns", timing.spreadNs()},
          {"samples", timing.samples},
          {"stable", timing.isStable()}};
}

Output toJson(const Trial &trial, const Trial &before, Measure measure) {
  return {{"status", nameOf(trial.status)},
          {"detail", trial.detail},
          {"over_budget", trial.isOverBudget},
          {"whole", toJson(trial.report.whole)},
          {"kernels", toJson(trial.report.kernels)},
          {"change", nameOf(trial.changeFrom(before, measure))}};
}

std::string describeTrials(const std::string &deviceName, Measure measure) {
  if (deviceName.empty())
    return "Nothing was timed.\n\n";
  return std::string(measure == Measure::Whole ? "The whole run" : "Kernels") + " on " +
         deviceName + ", as medians with their spread\n\n";
}

} // namespace passlight
