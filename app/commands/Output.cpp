#include "app/commands/Output.h"

#include "core/protocol/run/RunTables.h"

namespace passlight::app {

OrderedJson toJson(const std::vector<Finding> &findings, const Job &job, int stage) {
  OrderedJson list = OrderedJson::array();
  for (const Finding &finding : findings) {
    OrderedJson lines = OrderedJson::array();
    OrderedJson sourceLines = OrderedJson::array();
    for (OpPlace place : finding.places) {
      if (int line = job.lineOf(place, stage)) {
        lines.push_back(line);
        sourceLines.push_back(orNull(place.sourceLine));
      }
    }
    list.push_back({{"kind", nameOf(finding.kind)},
                    {"certainty", finding.certainty()},
                    {"message", finding.message},
                    {"lines", lines},
                    {"source_line", orNull(finding.place().sourceLine)},
                    {"source_lines", sourceLines}});
  }
  return list;
}

void reportFindings(const std::vector<Finding> &findings, const Job &job) {
  Outcome outcome{Status::Ok};
  for (const Finding &finding : findings) {
    outcome.diagnostics.push_back(
        {finding.severity(), finding.describe(), finding.place().sourceLine});
    for (size_t at = 1; at < finding.places.size(); ++at)
      if (int line = finding.places[at].sourceLine; line > 0 && line != finding.place().sourceLine)
        outcome.diagnostics.push_back({Severity::Note, finding.roleOf(at), line});
  }
  job.report(outcome);
}

OrderedJson toJson(const Timing &timing) {
  if (timing.samples == 0)
    return {};
  return {{"median_ns", timing.medianNs},
          {"spread_ns", timing.spreadNs()},
          {"samples", timing.samples},
          {"stable", timing.isStable()}};
}

OrderedJson toJson(const Measurement &measurement, const Measurement &before, Measure measure) {
  return {{"status", nameOf(measurement.status)},
          {"detail", measurement.detail},
          {"over_budget", measurement.isOverBudget},
          {"whole", toJson(measurement.report.whole)},
          {"kernels", toJson(measurement.report.kernels)},
          {"estimate_ns", orNull(measurement.estimate.medianNs)},
          {"change", nameOf(measurement.changeFrom(before, measure))}};
}

std::string describeMeasurements(const std::string &deviceName, const DeviceInfo &device,
                                 Measure measure) {
  if (deviceName.empty())
    return measure == Measure::Estimate ? "Nothing was estimated.\n\n" : "Nothing was timed.\n\n";
  if (measure == Measure::Estimate)
    return "Estimates of the kernels on the " + deviceName +
           ", from counts. Nothing was timed, and no result was checked.\n\n";
  return std::string(measure == Measure::Whole ? "The whole run" : "Kernels") + " on " +
         deviceName + ", as medians with their spread\n" +
         (device.isCpu() ? cpuTimesCaveat + std::string(": try --by estimate --chip NAME.\n")
                         : "") +
         '\n';
}

TargetInfo requireGpuChip(const TargetChoice &target) {
  if (target.resolve().vendor == Vendor::None)
    throw InputError("profiles and estimates are for a GPU; choose one with --chip, such as sm_90 "
                     "or dg2. 'passlight devices --chips' lists them");
  return target.resolve();
}

} // namespace passlight::app
