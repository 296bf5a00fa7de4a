#pragma once

#include "core/protocol/pipeline/PipelineText.h"

namespace passlight::client {

/// Returns the index of the stage that a flag such as --stage names: by its number, as `input`, by
/// its pass, or as `PASS:N` for the Nth run of that pass. A step of a schedule needs only the last
/// part of its name. Throws InputError if there is none such.
int findStage(const Pipeline &pipeline, const std::string &name);

} // namespace passlight::client
