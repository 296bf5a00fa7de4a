#pragma once

#include "core/session/Run.h"

namespace passlight {

/// What two pipelines are compared by, as pairs of a title and a value.
using Profile = std::vector<std::pair<std::string, std::string>>;

/// Of the pipeline that ends in this stage. It fails if a pass does.
Later<Profile> profileOf(QObject &context, Stage *last);

/// Runs the stage, checked against the input. A wrong result has no time.
Later<Profile> timingOf(QObject &context, Stage *last, RunOptions options);

} // namespace passlight
