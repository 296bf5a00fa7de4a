#pragma once

#include "core/protocol/Json.h"
#include "core/protocol/pipeline/Schedule.h"

namespace passlight::protocol {

PASSLIGHT_JSON(ScheduleSize, name, values)
PASSLIGHT_JSON(ScheduleOutline, steps, sizes)

} // namespace passlight::protocol
