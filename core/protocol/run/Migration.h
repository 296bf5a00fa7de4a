#pragma once

// Brings the JSON of older files up to date. Version 1 stored finding kinds and memory spaces as
// numbers, and the reports of version 2 had no lanes.

#include "core/protocol/Json.h"

namespace passlight::protocol {

void migrateReportFromVersion1(Json &report);
void migrateReportFromVersion2(Json &report);
/// Version 3 did not count the traffic past the caches.
void migrateReportFromVersion3(Json &report);
void migrateCheckPlanFromVersion1(Json &plan);

/// Version 1 wrote the device's format into the options of two passes. This removes it, so that
/// those passes follow the device as they did for the user. Throws InputError.
std::string migratePipelineOfOrigin(std::string_view pipeline);

} // namespace passlight::protocol
