#include "core/protocol/run/Migration.h"

namespace passlight::protocol {

/// Replaces the number under `key` of each item by the name at that index.
static void nameNumbers(Json &items, const char *key, const Json &names) {
  for (Json &item : items)
    item.at(key) = names.at(item.at(key).get<size_t>());
}

// The lists of version 1 are frozen: they say what its numbers meant.
constexpr std::array findingKindsOfVersion1{"redundant-copy",
                                            "stale-read",
                                            "missing-barrier",
                                            "host-memory-on-device",
                                            "device-memory-on-host",
                                            "uninitialized-read",
                                            "out-of-bounds",
                                            "use-after-free",
                                            "double-free",
                                            "leak",
                                            "over-budget"};
constexpr std::array memorySpacesOfVersion1{"host", "device",  "shared", "workgroup",
                                            "fast", "private", "unknown"};

/// Returns the values and globals that a message names, which version 1 did not list.
static Json buffersNamedIn(const std::string &message) {
  Json names = Json::array();
  for (size_t at = 0, end = 0; (at = message.find_first_of("%@", end)) != npos;) {
    end = message.find_first_of(" ,[", at);
    names.push_back(message.substr(at, end - at));
  }
  return names;
}

void migrateReportFromVersion1(Json &report) {
  for (Json &finding : report.at("findings"))
    finding["buffers"] = buffersNamedIn(finding.at("message"));
  nameNumbers(report.at("findings"), "kind", findingKindsOfVersion1);
  nameNumbers(report.at("traffic"), "space", memorySpacesOfVersion1);
  nameNumbers(report.at("saved"), "space", memorySpacesOfVersion1);
  report["peakRates"] = report.at("roofs");
  // Version 1 recorded no chip, and knew only these two kinds of GPU.
  std::string id = report.at("device").at("id");
  report["device"]["target"] = defaultChipOf(id.starts_with("level-zero") ? KernelFormat::Spirv
                                             : id.starts_with("cuda")     ? KernelFormat::Nvvm
                                                                          : KernelFormat::Cpu);
}

void migrateReportFromVersion2(Json &report) {
  report["overlap"] = {
      {"medianNs", 0}, {"lowNs", 0}, {"highNs", 0}, {"samples", 0}, {"driftPercent", 0}};
  for (Json &span : report.at("timeline")) {
    const Json &event = report.at("events").at(span.at(0).get<size_t>());
    span = {span.at(0), span.at(1), span.at(2), trackOf(event.at("site").at("kind")), 0};
  }
}

void migrateReportFromVersion3(Json &report) {
  for (Json &event : report.at("events"))
    event["memoryBytes"] = -1;
}

void migrateCheckPlanFromVersion1(Json &plan) {
  nameNumbers(plan.at("buffers"), "space", memorySpacesOfVersion1);
}

std::string migratePipelineOfOrigin(std::string_view pipeline) {
  return printPipeline(parsePipeline(pipeline).edited([](PassStep &step) {
    if (step.pass == "lower-kernels" || step.pass == "map-to-workgroups")
      step.options = withOption(step.options, {"target", ""});
  }));
}

} // namespace passlight::protocol
