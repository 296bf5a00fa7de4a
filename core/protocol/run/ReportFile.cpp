#include "core/protocol/run/ReportFile.h"

#include "core/protocol/run/Migration.h"
#include "core/support/Bytes.h"

namespace passlight::protocol {

// NOLINTBEGIN(readability-identifier-naming)
static void to_json(Json &json, const TimelineSpan &span) {
  json = {span.event, span.startNs, span.durationNs, span.lane.track, span.lane.number};
}

static void from_json(const Json &json, TimelineSpan &span) {
  span = {json.at(0), json.at(1), json.at(2), {json.at(3), json.at(4)}};
}

PASSLIGHT_JSON(Timing, medianNs, lowNs, highNs, samples, driftPercent)
PASSLIGHT_JSON(TimedEvent, site, time, calls, measuredOn, bytes, flops, memoryBytes, launch)
PASSLIGHT_JSON(PeakRates, flopsPerSecond, bytesPerSecond)
PASSLIGHT_JSON(SavedValue, file, name, space, place)
PASSLIGHT_JSON(RunReport, device, repeats, events, whole, kernels, overlap, compileNs, loadNs,
               timeline, peakRates, returned, error, badCall, isOverLimit, errorSite, isSanitized,
               findings, traffic, saved)

static void to_json(Json &json, const BundleOrigin &origin) {
  json = {{"name", origin.name},
          {"text", origin.text},
          {"pipeline", origin.pipeline},
          {"allowUnregisteredDialects", origin.allowUnregisteredDialects},
          {"compileNs", origin.compileNs},
          {"target", origin.target}};
  if (!isUtf8(origin.text))
    json["hexText"] = toHex(origin.text);
}

static void from_json(const Json &json, BundleOrigin &origin) {
  origin = {json.at("name"),
            json.contains("hexText") ? fromHex(json.at("hexText").get<std::string>())
                                     : json.at("text").get<std::string>(),
            json.at("pipeline"),
            json.at("allowUnregisteredDialects"),
            json.at("compileNs"),
            json.value("target", TargetChoice())};
  if (!json.contains("target"))
    origin.pipeline = migratePipelineOfOrigin(origin.pipeline);
}
// NOLINTEND(readability-identifier-naming)

constexpr std::string_view reportFormat = "passlight-run-report";

std::string printOrigin(const BundleOrigin &origin) { return toText(Json(origin), 1) + '\n'; }

std::string printReportFile(const ReportFile &file) {
  return toText(Json{{"format", reportFormat},
                     {"version", ReportFile::formatVersion},
                     {"origin", file.origin ? Json(*file.origin) : Json()},
                     {"report", file.report},
                     {"generatedConstants", file.report.generatedConstants}}) +
         '\n';
}

bool isReportFile(std::string_view text) { return isStoredAs(reportFormat, text); }

BundleOrigin parseOrigin(const std::string &name, std::string_view text) {
  return readStoredJson(name, text, std::nullopt,
                        [](const Json &json) -> BundleOrigin { return json; });
}

/// Checks the numbers and lists that readers of a report index without a check of their own.
static bool isConsistent(const RunReport &report) {
  auto isValid = [&](const TimelineSpan &span) {
    return span.event >= 0 && span.event < std::ssize(report.events) && span.startNs >= 0 &&
           span.durationNs >= 0 && span.lane.number >= 0;
  };
  auto hasPlace = [](const Finding &finding) { return !finding.places.empty(); };
  return std::ranges::all_of(report.timeline, isValid) &&
         std::ranges::all_of(report.findings, hasPlace);
}

ReportFile parseReportFile(const std::string &name, std::string_view text) {
  return readStoredJson(name, text, ReportFile::formatVersion, [](const Json &json) {
    Json report = json.at("report");
    if (json.at("version") == 1)
      migrateReportFromVersion1(report);
    if (json.at("version") <= 2)
      migrateReportFromVersion2(report);
    if (json.at("version") <= 3)
      migrateReportFromVersion3(report);
    ReportFile file{report};
    file.report.generatedConstants = json.value("generatedConstants", 0);
    if (!isConsistent(file.report))
      throw InputError("it refers to what it does not have");
    if (!json.at("origin").is_null())
      file.origin = json.at("origin").get<BundleOrigin>();
    return file;
  });
}

} // namespace passlight::protocol
