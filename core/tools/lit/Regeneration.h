#pragma once

#include "core/tools/lit/LitRunner.h"

namespace passlight::tools {

struct RegeneratedTest {
  /// The new text, with LF line ends.
  QByteArray text;
  /// The prefixes whose checks were replaced.
  std::vector<std::string> prefixes;
  /// The result of the new text.
  LitResult result;
};

/// Returns why the checks of a RUN line cannot be regenerated, or an empty string.
std::string findObstacleToRegenerating(const LitRun &run);

/// Replaces the checks of the RUN line at `index`, or without one of each that fails, by checks of
/// what it prints now. A prefix that it shares with a different FileCheck command keeps its checks.
/// It fails unless those RUN lines then pass, and no other is the worse for it.
Future<RegeneratedTest> regenerateChecks(QObject &owner, Session &session, LitRequest request,
                                         std::optional<size_t> index);

} // namespace passlight::tools
