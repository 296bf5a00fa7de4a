#pragma once

#include "core/client/Session.h"

namespace passlight::tools {

/// A pipeline as far as one build of a compiler can run it.
struct AdaptedPipeline {
  /// The resolved steps. A step whose options the build refuses is kept, and its stage fails.
  Pipeline steps;
  /// The passes that the build does not have, which are left out.
  std::vector<std::string> missing;
  /// Why each step that did not resolve was refused, by its position in the given pipeline.
  std::map<size_t, std::string> refusals;
};

/// Resolves the pipeline for the session's toolchain. Fails only if that cannot list its passes.
Future<AdaptedPipeline> adaptPipeline(QObject &context, Session &session, Pipeline pipeline);

/// Returns a sentence on the passes that the build called `name` lacks, or nothing.
std::string describeMissing(const AdaptedPipeline &adapted, const std::string &name);

} // namespace passlight::tools
