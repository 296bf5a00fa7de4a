#pragma once

// The stored format that `passlight-run --report` writes.

#include "core/protocol/engine/TargetChoice.h"
#include "core/protocol/run/RunReport.h"

#include <optional>

namespace passlight::protocol {

/// The input and the pipeline from which a bundle's stage can be reproduced.
struct BundleOrigin {
  std::string name;
  std::string text;
  /// The passes up to that stage, in the syntax of --pass-pipeline.
  std::string pipeline;
  bool allowUnregisteredDialects = false;
  int64_t compileNs = 0;
  TargetChoice target;
};

struct ReportFile {
  static constexpr int formatVersion = 4;

  RunReport report;
  /// The origin, which only an exported bundle has.
  std::optional<BundleOrigin> origin;
};

std::string printOrigin(const BundleOrigin &origin);
std::string printReportFile(const ReportFile &file);

bool isReportFile(std::string_view text);

/// The parsers throw an InputError whose message begins with `name`.
BundleOrigin parseOrigin(const std::string &name, std::string_view text);
ReportFile parseReportFile(const std::string &name, std::string_view text);

} // namespace passlight::protocol
