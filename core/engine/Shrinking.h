#pragma once

#include "core/engine/StageIr.h"
#include "core/model/Debugging.h"

namespace passlight {

/// Edits the stage, which must be thrown away afterwards. An edit with a count of 0 only measures.
Shrunk shrink(StageIr &stage, const ShrinkEdit &edit);

} // namespace passlight
