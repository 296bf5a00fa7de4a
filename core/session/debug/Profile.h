#pragma once

#include "core/session/perf/Trials.h"

namespace passlight {

/// What two pipelines are compared by, as pairs of a title and a value.
using Profile = std::vector<std::pair<std::string, std::string>>;

/// Of the pipeline that ends in this stage. It fails if a pass does.
Later<Profile> profileOf(QObject &context, Stage *last);

/// A wrong result has no time.
Profile profileOf(const Trial &trial);

} // namespace passlight
