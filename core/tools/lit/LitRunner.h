#pragma once

// Runs the RUN lines of a lit test as lit's internal shell would, within the rules of LitCommand.h.
// The commands of a pipe run one after the other, with scratch files between them.

#include "core/client/Session.h"
#include "core/tools/lit/LitResult.h"

namespace passlight::tools {

struct LitRequest {
  /// The test, whose text may have edits that its file lacks.
  Source source;
  /// The features that are available, besides those of this machine's system and target.
  std::vector<std::string> features;
  /// The number of RUN lines to run. The first ones may write what a later one reads.
  size_t runCount = SIZE_MAX;
  /// Whether FileCheck accepts a prefix without checks, whatever the test says.
  bool allowsUnusedPrefixes = false;
};

/// Reads the test's directives. Throws InputError if the source cannot be a test.
LitScript readTestScript(const LitRequest &request);

/// Runs the test with the session's toolchain and limits. Unlike lit, it goes on after a RUN line
/// has failed. Deleting `owner` kills the commands.
Future<LitResult> runLitTest(QObject &owner, Session &session, LitRequest request);

} // namespace passlight::tools
